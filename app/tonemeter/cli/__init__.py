"""The command line. A command imports what it needs when it runs, so `--help` is instant."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from tonemeter import __version__
from tonemeter.cli import data, predicting, serving, summarizing, training
from tonemeter.cli.terminal import note
from tonemeter.errors import TonemeterError

app = typer.Typer(
    help=f"tonemeter {__version__}: sentiment for reviews, tweets and tickets.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    serving.serve,
    predicting.predict,
    summarizing.summarize,
    serving.models,
    training.train,
    training.evaluate,
    training.compare,
    training.distill,
    data.inspect,
):
    app.command()(command)


class _Terminated(BaseException):
    """SIGTERM, raised so that drafts and temporary folders are removed."""


def _terminate(*_: object) -> None:
    raise _Terminated


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only slow the start
    atexit.register(gc.freeze)  # else Python spends a fifth of a second collecting as it exits
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, _terminate)
    try:
        app(windows_expand_args=False)  # else * and ~ in a text would be taken for files
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    except TonemeterError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        note(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(1)
