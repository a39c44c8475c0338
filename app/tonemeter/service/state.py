"""What one worker holds while it runs."""

from dataclasses import dataclass

from tonemeter.service.http.body import Deadlines
from tonemeter.service.http.queue import HeavyQueue
from tonemeter.service.observability.metrics import ServiceMetrics
from tonemeter.service.registry import Registry
from tonemeter.service.settings import Settings


@dataclass(frozen=True)
class Service:
    settings: Settings
    registry: Registry
    deadlines: Deadlines
    queue: HeavyQueue
    metrics: ServiceMetrics
