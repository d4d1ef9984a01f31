"""The arithmetic of the savings."""
