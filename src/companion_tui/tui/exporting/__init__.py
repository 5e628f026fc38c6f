"""Exporting an encounter from the app."""
