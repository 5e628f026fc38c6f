"""Choosing and trimming the exchanges for a wall label."""
