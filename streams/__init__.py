"""MQTT, Redis, the embedded bus and the worker that joins them to the engine."""
