"""What a study and a held-out test share: running, blinding, statistics and reports."""
