"""Composing a request, taking a turn, and the transcript that records it."""
