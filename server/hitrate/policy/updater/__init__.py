"""Keeping proofs and calibrators up to date with the outcomes."""
