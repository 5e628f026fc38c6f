"""Bringing documents in: choose files, look over what was found, and read the report."""
