"""The Prism protocol: seal, run, blind scoring, report and gate."""
