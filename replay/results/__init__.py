"""Games as results and box scores, from any file that holds them. Ratings are fitted on these."""
