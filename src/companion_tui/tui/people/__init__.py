"""The who's who."""
