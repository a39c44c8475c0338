"""What lets an interrupted comparison resume."""

from pathlib import Path
from typing import Any

import joblib

from tonemeter import __version__
from tonemeter.disk import cache_folder, replacing
from tonemeter_training.evaluation.trials import Trial


class Checkpoint:
    """Finished folds, kept in the user's cache under a hash of their inputs until the run ends."""

    def __init__(self, *inputs: Any) -> None:
        self.folder: Path = cache_folder() / "compare" / joblib.hash((__version__, inputs))
        self.folder.mkdir(0o700, parents=True, exist_ok=True)

    def has(self, fold: int) -> bool:
        return (self.folder / str(fold)).exists()

    def add(self, fold: int, trials: dict[str, Trial]) -> None:
        with replacing(self.folder / str(fold)) as draft:
            joblib.dump(trials, draft)

    def trials(self, fold: int) -> dict[str, Trial]:
        return dict(joblib.load(self.folder / str(fold)))
