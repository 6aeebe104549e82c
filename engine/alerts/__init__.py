"""Alerts: what deserves a person's attention, judged from the signals alone."""
