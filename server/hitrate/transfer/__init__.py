"""Import, export and restore."""
