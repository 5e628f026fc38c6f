"""What every layer shares: errors, text, folders, settings and safe files."""
