"""A study in the app: the form, its steps, blind scoring and the report."""
