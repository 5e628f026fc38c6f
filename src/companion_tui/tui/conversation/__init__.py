"""A conversation and the desk around it, shared by the encounter and the committee."""
