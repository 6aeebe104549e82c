"""The pure engine: events in, updates out, with no socket, file, clock or random source."""
