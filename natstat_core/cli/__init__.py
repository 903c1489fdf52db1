"""The ``natstat`` command. What a command uses loads when it runs, so ``--help`` is quick."""

import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO, TextIOWrapper
from typing import Any

import typer

from natstat_core._support import InputError
from natstat_core._support.building import collect_seldom
from natstat_core._support.errors import explained
from natstat_core.cli import book, contours, experiments, grouping, image_sets, motion, tilt

_PLAIN: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None}
_PAIRS = ("-p", "--parameter", "--column")
_ABOUT = "Natural scene statistics and ideal observers."
app = typer.Typer(help=_ABOUT, add_completion=False, **_PLAIN)
fit = typer.Typer(help="Fit an observer to your own data.", **_PLAIN)
for _study in (book, contours, image_sets, tilt, grouping, motion, experiments):
    app.add_typer(_study.app)
fit.command("contours")(contours.fit)
fit.command("tilt")(tilt.fit)
app.add_typer(fit, name="fit")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command. Bad input ends in one line, not a traceback."""
    # We fill the cores ourselves, and the linear algebra's own threads would fight with ours.
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    collect_seldom()
    # The decoders grumble about a damaged file before they fail, and our one line says it better.
    warnings.filterwarnings("ignore", module="PIL")
    for decoder in ("PIL", "imagecodecs", "tifffile"):
        logging.getLogger(decoder).setLevel(logging.CRITICAL)
    if isinstance(sys.stdout, TextIOWrapper):  # A name that it cannot show is no reason to stop.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwind as for Ctrl-C, so that no draft is left and nothing is half installed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _notes_at_the_end():
            app(_join_pairs(sys.argv[1:] if arguments is None else arguments), prog_name="natstat")
    except InputError as error:
        sys.exit(f"natstat: {error}")
    except OSError as error:
        sys.exit(f"natstat: {explained(error)}")


@contextmanager
def _notes_at_the_end() -> Iterator[None]:
    """Print what was left out after a command that succeeds, so that a refusal is one line."""
    logger, handler = logging.getLogger("natstat_core"), logging.StreamHandler(notes := StringIO())
    logger.addHandler(handler)
    try:
        yield
    except SystemExit as stop:
        for note in [] if stop.code else dict.fromkeys(notes.getvalue().splitlines()):
            typer.echo(note)
        raise
    finally:
        logger.removeHandler(handler)


def _join_pairs(arguments: Sequence[str]) -> list[str]:
    """Turn papermill's ``-p NAME VALUE`` into ``-p NAME=VALUE``: Typer cannot repeat a pair."""
    joined, rest = [], list(arguments)
    while rest:
        joined.append(rest.pop(0))
        if joined[-1] in _PAIRS and len(rest) >= 2 and "=" not in rest[0]:
            joined.append(f"{rest.pop(0)}={rest.pop(0)}")
    return joined
