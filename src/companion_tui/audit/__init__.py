"""Checks on a reply: quotations, anachronisms and what is not in the record."""
