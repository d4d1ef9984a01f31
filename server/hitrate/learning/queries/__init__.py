"""The SQL of the learned judge."""
