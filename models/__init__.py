"""Features, inference and shipped artifacts. Arrays in, arrays out."""
