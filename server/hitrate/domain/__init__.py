"""Values, their validation and the errors. Nothing here does I/O."""
