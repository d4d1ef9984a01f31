"""File formats: bytes to fields and back. Nothing here knows the ledger."""
