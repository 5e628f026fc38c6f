"""Every saved encounter."""
