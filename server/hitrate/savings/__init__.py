"""What automation saved, and what it did not."""
