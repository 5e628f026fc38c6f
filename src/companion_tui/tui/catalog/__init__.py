"""The catalog screen, and the parts that it shares with the preview of an import."""
