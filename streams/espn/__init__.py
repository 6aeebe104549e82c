"""ESPN's unofficial feed, for the NFL and college football."""
