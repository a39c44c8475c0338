"""`serve` and `models`."""

import os
from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from tonemeter.catalog import check_folders, choose_default
from tonemeter.cli import options
from tonemeter.cli.terminal import interval, note, percent, print_json, print_table
from tonemeter.errors import ModelNotFoundError, TonemeterError
from tonemeter.service.settings import Settings

_DEFAULTS = Settings()


def _setting(name: str, description: str, **more: Any) -> Any:
    variable = "TONEMETER_" + name.upper().replace("-", "_")
    return Option(f"--{name}", envvar=variable, help=description, **more)


# Typer would split its variable at spaces.
_FOLDERS = "A folder of bundles, or `shipped`. May be repeated, or listed in TONEMETER_MODELS."
Folders = Annotated[list[str] | None, Option("--models", metavar="DIR", help=_FOLDERS)]


def _sources(folders: list[str] | None) -> tuple[str, ...]:
    """The folders, which one value may also list as PATH does."""
    listed = os.pathsep.join(folders or [os.environ.get("TONEMETER_MODELS", "")])
    return tuple(filter(None, listed.split(os.pathsep))) or _DEFAULTS.models


def _api_key() -> str | None:
    key = os.environ.get("TONEMETER_API_KEY")
    if key is not None and not key.strip():
        raise TonemeterError("TONEMETER_API_KEY is empty. Give it a key, or unset it to need none.")
    return key and key.strip()


def serve(
    models: Folders = None,
    default_model: Annotated[
        str | None, _setting("default-model", "For requests that name none.")
    ] = None,
    host: Annotated[str, _setting("host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _setting("port", "The port to listen on.", min=0, max=65535)] = 8000,
    workers: Annotated[int, _setting("workers", "Processes that serve.", min=1)] = 1,
    cors_origins: Annotated[
        str, _setting("cors-origins", "Sites that may call, with commas.")
    ] = "",
    queue_size: Annotated[
        int, _setting("queue-size", "Heavy requests held at once.", min=1)
    ] = _DEFAULTS.queue_size,
    body_timeout: Annotated[
        float, _setting("body-timeout", "Seconds for a body.", min=0.1)
    ] = _DEFAULTS.body_timeout,
    json_logs: Annotated[bool, _setting("json-logs", "Log as JSON.")] = False,
    access_log: Annotated[bool, _setting("access-log", "Log each request.")] = False,
) -> None:
    """Serve models over HTTP. Set TONEMETER_API_KEY to require a key."""
    from tonemeter.service import server

    settings = Settings(
        models=_sources(models),
        default_model=default_model or None,
        api_key=_api_key(),
        cors_origins=tuple(origin.rstrip("/") for origin in cors_origins.replace(",", " ").split()),
        queue_size=queue_size,
        body_timeout=body_timeout,
        json_logs=json_logs,
        access_log=access_log,
    )
    server.serve(settings, host, port, workers)


def models(models: Folders = None, as_json: options.AsJSON = False) -> None:
    """List the models that `serve` would serve."""
    from tonemeter.bundle.listing import ModelList, read_folders

    sources, default = _sources(models), None
    check_folders(sources)
    found, faults = read_folders(sources)
    with suppress(ModelNotFoundError):
        default = choose_default([model.name for model in found], faults, None, sources)
    if as_json:
        return print_json(ModelList.of(default, found, faults))
    rows = [
        (
            model.name + " (default)" * (model.name == default),
            model.version,
            model.method,
            ", ".join(model.labels),
            percent(model.metrics.accuracy if model.metrics else None),
            interval(model.metrics.accuracy, model.metrics.rows) if model.metrics else "-",
        )
        for model in found
    ]
    print_table(("name", "version", "method", "labels", "held-out accuracy", "95%"), rows, left=4)
    for fault in faults.values():
        note(fault)
    return None
