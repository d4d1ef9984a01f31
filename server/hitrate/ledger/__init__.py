"""The write engine: batches, group commit and judge jobs, and the `Ledger` that every use case takes."""
