"""The screen that audits any pasted text."""
