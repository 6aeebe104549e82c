"""The run paper: its league model, team shifts, lookups and studies."""
