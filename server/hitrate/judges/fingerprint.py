"""The mark that tells one way of measuring from another."""

import hashlib
import json

DIGITS = 6


def fingerprinted(name: str, *parts: object) -> str:
    """Return the name with a fingerprint, as in `name@abc123`, whose digits depend on `parts` alone."""
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
    return f"{name}@{digest[:DIGITS]}"
