"""What a worker counts, for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Histogram

_LAG_BUCKETS_S = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.messages = self._counter("messages", "Messages handled, refused ones included.")
        self.refused = self._counter("refused_messages", "Messages sent to the dead letters.")
        self.updates = self._counter("updates", "Updates published.")
        self.shed_frames = self._counter("shed_frames", "Live frames dropped for being late.")
        self.leases = self._counter("leases", "Times that this worker has taken up the work.")
        self.lag = Histogram(
            "gainline_lag_seconds",
            "From the arrival of a batch's first message to its commit.",
            buckets=_LAG_BUCKETS_S,
            registry=self.registry,
        )

    def _counter(self, name: str, meaning: str) -> Counter:
        return Counter(f"gainline_{name}", meaning, registry=self.registry)
