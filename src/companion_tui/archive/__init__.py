"""Sources and documents: reading, splitting, the catalog, downloads and search."""
