"""The punt model: its data, its fit and scores, and the punt paper's studies."""
