"""The SQL behind the report on cascades and shadows."""
