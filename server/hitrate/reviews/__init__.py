"""The review queue and regrades."""
