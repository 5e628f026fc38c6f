"""The behavioral specification as it is stored and read. `spec` builds and tests it."""
