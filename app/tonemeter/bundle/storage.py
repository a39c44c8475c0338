"""A bundle's folder: `manifest.json`, and one safetensors file that is named for its content."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec
import safetensors.numpy

from tonemeter.bundle.card import Card
from tonemeter.bundle.graph import Arrays, Graph
from tonemeter.catalog import MANIFEST, find_bundles
from tonemeter.disk import replacing
from tonemeter.errors import BundleError
from tonemeter.prediction import Label

FORMAT = 2

_FileName = Annotated[str, msgspec.Meta(pattern=r"^arrays-[0-9a-f]{16}\.safetensors\Z")]


@dataclass(frozen=True)
class Bundle:
    graph: Graph
    arrays: Arrays
    card: Card

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.graph.labels

    @property
    def members(self) -> tuple[str, ...]:
        return self.graph.members

    @property
    def gives_aspects(self) -> bool:
        return self.graph.recurrence is not None

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the arrays' file."""
        return hashlib.sha256(safetensors.numpy.save(self.arrays)).hexdigest()

    @cached_property
    def version(self) -> str:
        """Changes with whatever can change an answer, and with nothing else."""
        return _version(self.graph, self.digest)


class _Header(msgspec.Struct):
    format: int


class _Listing(_Header):
    files: Annotated[dict[_FileName, str], msgspec.Meta(min_length=1, max_length=1)]


class _Manifest(_Listing):
    version: str
    card: Card
    graph: Graph


def _version(graph: Graph, digest: str) -> str:
    return hashlib.sha256(msgspec.json.encode([graph, digest])).hexdigest()[:12]


def read_bundle(folder: Path) -> Bundle:
    """Read a bundle into memory, and check all of it."""
    try:
        return _read(folder)
    except (OSError, ValueError, RecursionError, BundleError, safetensors.SafetensorError) as error:
        raise BundleError(f"Cannot load the bundle {folder.name}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{Path(error.filename or '').name}: {error.strerror}"
    is_manifest = isinstance(error, msgspec.DecodeError | UnicodeDecodeError | RecursionError)
    return f"{MANIFEST} is damaged: {error}" if is_manifest else str(error)


def _read(folder: Path) -> Bundle:
    text = (folder / MANIFEST).read_bytes()
    found = msgspec.json.decode(text, type=_Header).format
    if found > FORMAT:
        raise BundleError(f"its format, {found}, is newer than {FORMAT}; upgrade tonemeter")
    if found < 1:
        raise BundleError(f"there is no format {found}")
    manifest = msgspec.json.decode(text, type=_Manifest)
    if found == 1 and manifest.graph.networks:
        raise BundleError("format 1 has no networks")
    [(name, digest)] = manifest.files.items()
    content = (folder / name).read_bytes()  # never mapped: `cp` over a mapped file is fatal
    if hashlib.sha256(content).hexdigest() != digest:
        raise BundleError(f"{name} is damaged or truncated: its SHA-256 is not the manifest's")
    if _version(manifest.graph, digest) != manifest.version:
        raise BundleError(f"{MANIFEST} is damaged: its graph does not match its version")
    bundle = Bundle(manifest.graph, safetensors.numpy.load(content), manifest.card)
    bundle.graph.check(bundle.arrays)
    vars(bundle)["digest"] = digest  # known already, so fill the cache
    return bundle


def check_destination(folder: Path) -> set[str]:
    """Refuse a place where writing would harm a file. Returns the files of the bundle there."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise BundleError(f"{nearest} is a file. A bundle is a folder.")
    if not os.access(nearest, os.W_OK):
        raise BundleError(f"{nearest} cannot be written to.")
    if not (folder / MANIFEST).exists():
        if find_bundles([str(folder.absolute())]):
            raise BundleError(
                f"{folder} holds bundles. Name one within it, as in {folder / 'mine'}."
            )
        return set()
    try:
        return set(msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Listing).files)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise BundleError(
            f"{folder / MANIFEST} is damaged or not tonemeter's, and would be overwritten. "
            "Move it, or choose another folder."
        ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    with FileLock(path := folder / ".lock"):
        try:
            yield
        finally:
            with suppress(OSError):  # a writer that waits on the removed file starts again
                path.unlink()


def write_bundle(bundle: Bundle, folder: Path) -> None:
    """Write a bundle so that a reader sees the old one or the new one, whole."""
    bundle.graph.check(bundle.arrays)
    check_destination(folder)
    name = f"arrays-{bundle.digest[:16]}.safetensors"
    manifest = _Manifest(FORMAT, {name: bundle.digest}, bundle.version, bundle.card, bundle.graph)
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):  # else one writer could remove the arrays of another
        old_files = check_destination(folder)
        with replacing(folder / name) as draft:
            draft.write_bytes(safetensors.numpy.save(bundle.arrays))
        with replacing(folder / MANIFEST) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        for old in old_files - {name}:
            (folder / old).unlink(missing_ok=True)
