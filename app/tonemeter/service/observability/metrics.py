"""Prometheus metrics, summed over all workers.

A worker counts in plain dictionaries, which costs a request almost nothing, and publishes them to
a shared folder several times a second. A dead worker's file stays, so totals never fall.
"""

import secrets
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from tonemeter.engine import ABSTAINED, Results

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)
_CONFIDENCES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_COUNTERS = {
    "requests": ("Requests answered.", ["route", "status"]),
    "texts": ("Texts scored.", ["model", "sentiment"]),
    "warnings": ("Texts that got a warning.", ["model", "warning"]),
}
_HISTOGRAMS = {
    "request_duration_seconds": ("Time taken to answer.", "route", _SECONDS),
    "confidence": ("The confidence of answers other than unknown.", "model", _CONFIDENCES),
}
_SUM = -1  # in a histogram's key, where others have a bucket's number

# A key is a series' name and its two label values.
_Counts = list[tuple[tuple[str, str, str | int], float]]


class ServiceMetrics(Collector):
    def __init__(self, folder: str | None) -> None:
        self._counts: Any = defaultdict(int)
        self._published: _Counts = []
        self._uncounted: list[Results] = []
        self._versions: Mapping[str, str] = {}
        self._file = Path(folder, f"{secrets.token_hex(8)}.json") if folder else None

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._counts["requests", route, status] += 1
        self._counts["request_duration_seconds", route, bisect_left(_SECONDS, seconds)] += 1
        self._counts["request_duration_seconds", route, _SUM] += seconds

    def count_texts(self, results: list[Results]) -> None:
        self._uncounted += results  # to count many at once is far quicker

    def _catch_up(self) -> None:
        waiting, self._uncounted = sorted(self._uncounted, key=lambda r: id(r.layout)), []
        for layout, parts in groupby(waiting, lambda results: results.layout):
            results = Results.joined(list(parts))
            confidences = results.confidences[results.choices != ABSTAINED]
            buckets = np.bincount(np.searchsorted(_CONFIDENCES, confidences)).tolist()
            found: dict[str, Mapping[Any, float]] = {
                "texts": results.count_sentiments(),
                "warnings": results.count_warnings(),
                "confidence": {**dict(enumerate(buckets)), _SUM: float(confidences.sum())},
            }
            for series, counts in found.items():
                for label, count in counts.items():
                    self._counts[series, layout.name, label] += count

    def publish(self) -> None:
        self._catch_up()
        if self._file and (counts := list(self._counts.items())) != self._published:
            with suppress(OSError):  # a full disk delays the metrics, and no more
                draft = self._file.with_suffix(".draft")
                draft.write_bytes(msgspec.json.encode(counts))
                draft.replace(self._file)
                self._published = counts

    def render(self, versions: Mapping[str, str]) -> bytes:
        self._versions = versions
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
        for name, (about, labels) in _COUNTERS.items():
            counter = CounterMetricFamily(f"tonemeter_{name}", about, labels=labels)
            for series, first, second in sorted(key for key in totals if key[0] == name):
                counter.add_metric([first, str(second)], totals[series, first, second])
            yield counter
        for name, (about, label, edges) in _HISTOGRAMS.items():
            histogram = HistogramMetricFamily(f"tonemeter_{name}", about, labels=[label])
            for owner in sorted({owner for series, owner, _ in totals if series == name}):
                counts = accumulate(totals[name, owner, at] for at in range(len(edges) + 1))
                buckets = list(zip([*map(str, edges), "+Inf"], counts, strict=True))
                histogram.add_metric([owner], buckets, totals[name, owner, _SUM])
            yield histogram
        models = InfoMetricFamily("tonemeter_model", "Each model being served.", labels=["model"])
        for name, version in self._versions.items():
            models.add_metric([name], {"version": version})
        yield models
