"""Sportradar's NFL and college football feeds."""
