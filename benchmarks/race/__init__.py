"""Gainline against the usual stack. `make bench` runs it."""
