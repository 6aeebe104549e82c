"""Rugby league as a sport of the engine: its events, rules, fold and signals."""
