"""Rugby-Bot: the features of its network, and the figures read off its distributions."""
