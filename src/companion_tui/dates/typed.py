"""Dates as a person types them into a field or a command."""

from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate


def parse_date(
    text: str, life: tuple[HistoricalDate | None, HistoricalDate | None] | None = None
) -> HistoricalDate:
    try:
        return HistoricalDate(text.strip())
    except ValueError as error:
        raise InputError(f"{error}.", "Type a date such as 1848-03-01.") from error


def parse_anchor(text: str) -> Anchor:
    """`1848` means the last day of 1848."""
    return Anchor(parse_date(text).latest)
