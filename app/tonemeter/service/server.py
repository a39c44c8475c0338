"""Running the service under uvicorn."""

import math
import os
import socket
import sys
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import msgspec
import uvicorn
from msgspec.structs import replace
from uvicorn.supervisors import Multiprocess

from tonemeter.bundle.listing import read_folders
from tonemeter.catalog import check_folders, choose_default
from tonemeter.errors import TonemeterError
from tonemeter.service.observability.logs import log_config
from tonemeter.service.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

IDLE_SECONDS = 75  # a proxy must be the first to close an idle connection, and most wait 60
PING_SECONDS = 30  # a worker that is silent for so long is replaced
GRACE_SECONDS = 2  # at SIGTERM, beyond the time limit of a body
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
        config = uvicorn.Config(
            f"{__name__}:worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=log_config(settings.json_logs),
            access_log=False,  # it would log query strings
            proxy_headers=False,
            server_header=False,
            http="tonemeter.service.http.protocol:Protocol",
            ws="none",
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=math.ceil(settings.body_timeout) + GRACE_SECONDS,
            timeout_worker_healthcheck=PING_SECONDS,
        )
        with suppress(KeyboardInterrupt):
            if workers == 1:
                return uvicorn.Server(config).run()
            supervisor = _Supervisor(config, [config.bind_socket()])
            supervisor.run()
            if supervisor.has_failed:
                raise TonemeterError("A worker could not start. The cause is logged above.")
    return None


class _Supervisor(Multiprocess):
    """Notices a dead worker at once, and gives up on one that ends in an error of its own."""

    has_failed = False

    def keep_subprocess_alive(self) -> None:
        watched = list(self.processes)
        for process in watched:
            process.child_conn.close()  # while this copy is open, a ping waits on for the dead
        super().keep_subprocess_alive()
        if any((process.exitcode or 0) > 0 for process in watched):
            self.has_failed = True
            self.should_exit.set()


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
