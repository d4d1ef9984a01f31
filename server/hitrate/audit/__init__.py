"""The report on a file or a data frame, worked out on columns and with no database."""
