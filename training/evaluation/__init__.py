"""Scores what the engine publishes for finished games, alone and beside peers."""
