"""One question at several moments, side by side."""
