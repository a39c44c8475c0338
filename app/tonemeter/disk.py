"""Where files are cached, and writing one all at once or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "tonemeter")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden draft to write, which takes the path's place if the block succeeds."""
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)  # a private file stays private
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
