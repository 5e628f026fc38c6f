"""The first screen: personas, and encounters to return to."""
