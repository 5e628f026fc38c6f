"""A verdict for each sentence of a reply, with the passage that bears on it."""

from companion_tui.audit.claims.check import ClaimCheck, check_claims, read_papers

__all__ = ["ClaimCheck", "check_claims", "read_papers"]
