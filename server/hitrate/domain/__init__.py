"""The values that features share, their validation and the errors. Nothing here does I/O."""
