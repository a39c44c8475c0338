"""Running the service under uvicorn."""

import os
import socket
import sys
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import msgspec
import uvicorn
from msgspec.structs import replace

from tonemeter.bundle.listing import read_folders
from tonemeter.catalog import check_folders, choose_default
from tonemeter.errors import TonemeterError
from tonemeter.service.observability.logs import log_config
from tonemeter.service.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

STARTUP_SECONDS = 120  # a worker may have to compile the kernels before it can answer a ping
SWITCH_SECONDS = 0.001  # how long heavy work may keep the GIL from the event loop
_HANDOVER = "_TONEMETER_SETTINGS"  # uvicorn starts workers by name, with no arguments


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    """Serve until SIGTERM or SIGINT, and then finish the requests in flight."""
    check_folders(settings.models)
    _check_address(host, port)
    models, faults = read_folders(settings.models)
    names = [model.name for model in models]
    default = choose_default(names, faults, settings.default_model, settings.models)
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory()) if workers > 1 else None
        settings = replace(settings, default_model=default, shared_folder=folder)
        os.environ[_HANDOVER] = msgspec.json.encode(settings).decode()
        uvicorn.run(
            f"{__name__}:worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=log_config(settings.json_logs),
            access_log=False,  # it would log query strings
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_worker_healthcheck=STARTUP_SECONDS,
        )


def _check_address(host: str, port: int) -> None:
    """uvicorn would find out only after loading the models."""
    try:
        family, *_, address = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise TonemeterError(
            f"Cannot listen: {error.strerror}. Choose another --port or --host."
        ) from None


def worker() -> "FastAPI":
    from tonemeter.service.app import create_app  # the supervisor of workers does without numba

    sys.setswitchinterval(SWITCH_SECONDS)
    return create_app(msgspec.json.decode(os.environ[_HANDOVER], type=Settings))
