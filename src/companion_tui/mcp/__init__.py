"""The front end for the user's own chat app, over the Model Context Protocol."""
