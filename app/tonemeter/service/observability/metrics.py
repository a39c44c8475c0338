"""Prometheus metrics, summed over all workers.

A worker counts in plain dictionaries, which costs a request almost nothing, and publishes them to
a shared folder several times a second. A dead worker's file stays, so totals never fall.
"""

import secrets
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)

# A key is a series' name and its two label values.
_Counts = list[tuple[tuple[str, str, str | int], float]]


class ServiceMetrics(Collector):
    def __init__(self, folder: str | None) -> None:
        self._counts: Any = defaultdict(int)
        self._published: _Counts = []
        self._file = Path(folder, f"{secrets.token_hex(8)}.json") if folder else None

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._counts["requests", route, status] += 1
        self._counts["bucket", route, bisect_left(BUCKETS, seconds)] += 1
        self._counts["seconds", route, 0] += seconds

    def count_texts(self, model: str, sentiments: Mapping[Any, int]) -> None:
        for sentiment, count in sentiments.items():
            self._counts["texts", model, sentiment] += count

    def publish(self) -> None:
        if self._file and (counts := list(self._counts.items())) != self._published:
            with suppress(OSError):  # a full disk delays the metrics, and no more
                draft = self._file.with_suffix(".draft")
                draft.write_bytes(msgspec.json.encode(counts))
                draft.replace(self._file)
                self._published = counts

    def render(self) -> bytes:
        return generate_latest(self)

    def _totals(self) -> Any:
        self.publish()  # else a later scrape, of another worker, could show less than this one
        totals = Counter(self._counts)
        for file in self._file.parent.glob("*.json") if self._file else ():
            if file != self._file:
                totals.update(dict(msgspec.json.decode(file.read_bytes(), type=_Counts)))
        return totals

    def collect(self) -> Iterator[Metric]:
        totals = self._totals()
        counters = {
            "requests": CounterMetricFamily(
                "tonemeter_requests", "Requests answered.", labels=["route", "status"]
            ),
            "texts": CounterMetricFamily(
                "tonemeter_texts", "Texts scored.", labels=["model", "sentiment"]
            ),
        }
        latency = HistogramMetricFamily(
            "tonemeter_request_duration_seconds", "Time taken to answer.", labels=["route"]
        )
        for (series, first, second), value in sorted(totals.items()):
            if series in counters:
                counters[series].add_metric([first, str(second)], value)
            elif series == "seconds":
                counts = accumulate(totals["bucket", first, at] for at in range(len(BUCKETS) + 1))
                edges = [*map(str, BUCKETS), "+Inf"]
                latency.add_metric([first], list(zip(edges, counts, strict=True)), value)
        yield from (*counters.values(), latency)
