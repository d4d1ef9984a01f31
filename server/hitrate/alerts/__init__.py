"""Storing, listing and posting alerts. The watchers and the policy raise them."""
