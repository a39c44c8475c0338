"""Where bundles are on disk."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from tonemeter.errors import ModelNotFoundError

DEFAULT_MODEL = "general"
SHIPPED = "shipped"
MANIFEST = "manifest.json"


def shipped_folder() -> Path:
    package = Path(__file__).parent
    in_wheel = package / SHIPPED
    return in_wheel if in_wheel.is_dir() else package.parents[1] / "models"


def find_bundles(sources: Iterable[str]) -> dict[str, Path]:
    """The bundles in some folders, by name. A later folder wins a name."""
    folders = [shipped_folder() if source == SHIPPED else Path(source) for source in sources]
    return {
        bundle.name: bundle
        for folder in folders
        for bundle in sorted(folder.glob("[!.]*"))
        if os.path.exists(bundle / MANIFEST) or any(bundle.glob("*.safetensors"))
    }


def check_folders(sources: Iterable[str]) -> None:
    for source in sources:
        if source != SHIPPED and not Path(source).is_dir():
            raise ModelNotFoundError(f"The models folder {source} does not exist.")
        if Path(source, MANIFEST).exists():
            raise ModelNotFoundError(f"{source} is one bundle. Give the folder that holds it.")


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model's name or of a path. `./general` is a path."""
    shipped = find_bundles([SHIPPED])
    if isinstance(model, str) and model in shipped:
        return shipped[model]
    if Path(model).is_dir():
        return Path(os.path.abspath(model))
    raise ModelNotFoundError(
        f"{model} is neither a bundle's folder nor a shipped model ({', '.join(shipped)})."
    )


def choose_default(
    names: Sequence[str], faults: dict[str, str], wanted: str | None, sources: Sequence[str]
) -> str:
    """The default among the usable `names`: the one wanted, else `general`, else the only one."""
    if not names:
        causes = " ".join(faults.values()) or "A model is a folder that `tonemeter train` wrote."
        raise ModelNotFoundError(f"There is no usable model in {', '.join(sources)}. {causes}")
    if not wanted and DEFAULT_MODEL not in (*names, *faults) and len(names) > 1:
        raise ModelNotFoundError(f"Choose one of {', '.join(names)} with --default-model.")
    default = wanted or (DEFAULT_MODEL if DEFAULT_MODEL in (*names, *faults) else names[0])
    if default not in names:
        cause = faults.get(default, f"There is no model {default}.")
        raise ModelNotFoundError(f"{cause} Choose one of {', '.join(names)} with --default-model.")
    return default
