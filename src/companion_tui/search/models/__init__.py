"""The small models that search and check: their pinned weights, and running them offline."""
