"""The use cases and their transaction boundaries, as functions of a `Ledger`."""
