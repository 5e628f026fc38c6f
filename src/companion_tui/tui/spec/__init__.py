"""Reading, correcting, building and testing a behavioral specification."""
