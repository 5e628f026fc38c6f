"""Bringing files into a persona: gather, plan, write, report."""
