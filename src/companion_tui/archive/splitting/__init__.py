"""Cutting a volume, letter book or diary into documents, each dated and attributed."""
