"""Choosing a model, agreeing to send, and pasting."""
