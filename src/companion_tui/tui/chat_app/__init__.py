"""Setting up the user's own chat app."""
