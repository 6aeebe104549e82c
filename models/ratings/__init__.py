"""Team ratings: the papers' methods, and the dated ratings that give a game its prior."""
