"""The behavioral specification and its held-out test."""
