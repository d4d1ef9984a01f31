"""Release checks, and replaying old questions to a new judge."""
