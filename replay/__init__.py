"""File readers, pacing, simulators and sample games."""
