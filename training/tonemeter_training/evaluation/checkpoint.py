"""What lets an interrupted comparison resume."""

from pathlib import Path
from typing import Any

import joblib

from tonemeter import __version__
from tonemeter.bundle import Bundle, read_bundle, write_bundle
from tonemeter.disk import cache_folder
from tonemeter_training.evaluation.trials import Trial


class Checkpoint:
    """Finished trials, kept in the user's cache under a hash of their inputs until the run ends."""

    def __init__(self, *inputs: Any) -> None:
        self.folder: Path = cache_folder() / "compare" / joblib.hash((__version__, inputs))
        self.folder.mkdir(0o700, parents=True, exist_ok=True)

    def _place(self, fold: int, name: str) -> Path:
        return self.folder / f"{fold}-{name.replace(':', '-')}.npz"

    def has(self, fold: int, name: str) -> bool:
        return self._place(fold, name).exists()

    def add(self, fold: int, name: str, trial: Trial, bundle: Bundle | None) -> None:
        if bundle:
            write_bundle(bundle, self.folder / name)
        trial.save(self._place(fold, name))

    def trial(self, fold: int, name: str) -> Trial:
        return Trial.load(self._place(fold, name))

    def bundle(self, name: str) -> Bundle | None:
        return read_bundle(self.folder / name) if (self.folder / name).exists() else None
