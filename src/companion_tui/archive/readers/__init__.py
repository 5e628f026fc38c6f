"""One small reader for each format. `formats.read` chooses among them."""
