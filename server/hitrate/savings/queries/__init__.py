"""The SQL behind the savings."""
