"""The persona folder, its moments, and the one decision of what is admitted."""
