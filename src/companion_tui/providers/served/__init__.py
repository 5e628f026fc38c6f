"""Models behind an HTTP address: hosted services, and servers on this machine."""
