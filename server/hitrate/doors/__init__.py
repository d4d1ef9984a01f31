"""The ways in. A door parses, calls the ledger and renders."""
