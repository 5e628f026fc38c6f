"""Reviewing another chatbot's answers: reading its log, judging them, and the gold set."""
