"""The encounter: a conversation beside its sources."""
