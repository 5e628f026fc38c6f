"""Encounters as HTML, Markdown and CSV."""
