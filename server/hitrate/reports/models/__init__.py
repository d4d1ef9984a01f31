"""The queries and replies of `reports`."""
