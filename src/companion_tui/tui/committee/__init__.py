"""Several personas in one room."""
