"""The source panel: a document above, and the ways to find one below."""
