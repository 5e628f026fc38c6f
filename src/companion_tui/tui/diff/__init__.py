"""Two encounters side by side."""
