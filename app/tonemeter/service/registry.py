"""The models being served, kept in step with their folders."""

import ctypes
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tonemeter.bundle import read_bundle, write_bundle
from tonemeter.catalog import choose_default, find_bundles
from tonemeter.engine import Renderer
from tonemeter.errors import AspectsUnsupportedError, BundleError, ModelNotFoundError
from tonemeter.model import Model

log = logging.getLogger("tonemeter")

Stamp = frozenset[tuple[object, ...]]
_TRY_AGAIN: Stamp = frozenset([()])
_TRIAL = "Ready when you are."


class Served(NamedTuple):
    model: Model
    renderer: Renderer


@dataclass(frozen=True)
class Snapshot:
    """What is served at one moment. It is replaced whole, so readers need no lock."""

    served: dict[str, Served] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)


class Registry:
    def __init__(self, sources: Sequence[str], default: str | None, shared: str | None) -> None:
        self._kept = Path(shared, "bundles") if shared else None
        self._sources = sources
        self._stamps: dict[str, Stamp] = {}
        self._absent: set[str] = set()
        self.default = default or ""
        self.snapshot = Snapshot()

    def start(self) -> None:
        """Load every bundle and settle the default, or say why there is nothing to serve."""
        self.refresh()
        # A worker that replaces another must serve what the others do, though its source be gone.
        served, faults = dict(self.snapshot.served), self.snapshot.faults
        for name in {self.default, *faults} - set(served):
            if name and self._kept and (self._kept / name).exists():
                served[name] = self._load(self._kept / name)
        self.snapshot = Snapshot(served, faults)
        self.default = choose_default(list(served), faults, self.default, self._sources)

    def get(self, name: str | None, with_aspects: bool = False) -> Served:
        served = self.snapshot.served
        if (found := served.get(self.default if name is None else name)) is None:
            raise ModelNotFoundError(f"model: there is none of that name. Use {', '.join(served)}.")
        if with_aspects and not found.model.gives_aspects:
            able = ", ".join(name for name, (model, _) in served.items() if model.gives_aspects)
            remedy = f"Use {able}." if able else "None of those served does."
            raise AspectsUnsupportedError(f"model: {found.model.name} gives no aspects. {remedy}")
        return found

    def refresh(self) -> None:
        """Load what has changed. An old model serves until its successor has answered."""
        found = find_bundles(self._sources)
        served, faults = dict(self.snapshot.served), dict(self.snapshot.faults)
        for name, folder in found.items():
            if (stamp := _stamp(folder)) == self._stamps.get(name):
                continue
            self._stamps[name] = stamp
            try:
                served[name] = self._load(folder)
            except Exception as error:  # whatever is wrong with one bundle, the others are served
                fault = str(error) if isinstance(error, BundleError) else f"{name}: {error!r}"
                if faults.get(name) != fault:
                    log.error("%s", fault)
                faults[name] = fault
                if isinstance(error.__cause__, OSError):
                    self._stamps[name] = _TRY_AGAIN
            else:
                faults.pop(name, None)
                log.info("Serving %s, version %s.", name, served[name].model.version)
        # A swap by two renames leaves a name absent for a moment, so look twice before dropping.
        absent = set(self._stamps) - set(found)
        for name in absent & self._absent:
            del self._stamps[name]
            faults.pop(name, None)
            if name != self.default and name in served:
                del served[name]
                log.info("No longer serving %s.", name)
        self._absent = absent
        self.snapshot = Snapshot(dict(sorted(served.items())), faults)

    def _load(self, folder: Path) -> Served:
        bundle = read_bundle(folder)
        model = Model(bundle, folder.name, threads=1)
        renderer = Renderer(model.runner)
        if not abs(renderer.one(_TRIAL)[1].probabilities.sum() - 1) < 0.01:
            raise BundleError(f"Cannot load the bundle {folder.name}: its numbers overflow.")
        targets = _TRIAL.split()[:1] if model.gives_aspects else []
        model.predict(_TRIAL, explain=True, sentences=True, targets=targets)  # compiles all
        if self._kept:
            with suppress(OSError):
                write_bundle(bundle, self._kept / folder.name)
        _return_free_memory()
        return Served(model, renderer)


def _return_free_memory() -> None:
    """glibc would keep what reading a bundle took, which is several times its size."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def _stamp(folder: Path) -> Stamp:
    """Changes whenever a file in the folder does, even if `cp -p` keeps its time."""
    try:
        files = [(path, os.stat(path)) for path in folder.glob("[!.]*")]
    except OSError:
        return frozenset()
    return frozenset((path, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in files)
