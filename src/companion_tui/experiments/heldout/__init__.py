"""Testing a specification on what the person wrote next."""
