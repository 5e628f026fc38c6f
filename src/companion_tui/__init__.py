"""Companion: converse with a persona that is given only what was written by a date."""
