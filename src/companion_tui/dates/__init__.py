"""Historical dates, intervals and the anchor."""
