"""What one worker holds while it runs."""

from dataclasses import dataclass

from tonemeter.service.metrics import Meters
from tonemeter.service.queue import HeavyQueue
from tonemeter.service.registry import Registry
from tonemeter.service.settings import Settings
from tonemeter.service.uploads import Uploads


@dataclass(frozen=True)
class Service:
    settings: Settings
    registry: Registry
    uploads: Uploads
    queue: HeavyQueue
    metrics: Meters
