"""Checks of a running set-up. They publish no event and change no game."""
