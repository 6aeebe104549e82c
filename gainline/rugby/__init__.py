"""Rugby league on the command line."""
