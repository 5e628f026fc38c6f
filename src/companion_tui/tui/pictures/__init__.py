"""The picture of a page, beside its text: in the terminal, or live in the browser."""
