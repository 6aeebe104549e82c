"""Rugby league files, and the simulator of sets."""
