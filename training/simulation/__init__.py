"""A model of the game's rules over fitted plays: it plays on from any position, under any rules."""
