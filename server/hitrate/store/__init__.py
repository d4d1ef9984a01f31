"""The tables, and the SQL that features share, as functions of a transaction."""
