"""Finding passages: by their words, and by their meaning where that extra is installed."""
