"""One streaming seam in front of every kind of model."""
