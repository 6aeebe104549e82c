"""Team ratings: a season's table, the engine's dated ratings, and the two papers' studies."""
