"""Timing the ``natstat`` command, as a user runs it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import duration

HEADER = (
    "| Command | Input | Time | Memory | Beside | Its time | Ratio | Check |\n"
    "|---|---|--:|--:|---|--:|--:|---|"
)
RELEASE = "285f367"
_ROOT = Path(__file__).parents[1]
# A small go-between starts the command, or it would inherit our peak of memory.
_GO_BETWEEN = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=2);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Run:
    """How long a command took, its peak resident bytes, and what it printed."""

    seconds: float
    memory: int
    said: str


def run(line: str, folder: str | Path, times: int = 1, **environment: str | Path) -> Run:
    """Return the fastest of some runs of ``natstat`` with these arguments."""
    runs = []
    for _ in range(times):
        words = line.format(new=time.time_ns()).split()  # for a folder that must not exist
        command = [Path(sys.executable).with_name("natstat"), *words]
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _GO_BETWEEN, *command],
            cwd=folder,
            env=os.environ | environment,
            check=True,
            capture_output=True,
            text=True,
        )
        memory = int(done.stdout) * (1 if sys.platform == "darwin" else 1024)
        runs.append(Run(time.perf_counter() - started, memory, done.stderr))
    return min(runs, key=lambda one: one.seconds)


def row(
    line: str, size: str, ours: Run, beside: str = "", other: Run | None = None, check: str = ""
) -> str:
    """Return a command's row. The ratio is the other run's time over its own."""
    name = " ".join(line.split()[: 1 + line.startswith("fit")])
    cells = [
        f"`natstat {name}`",
        size,
        duration(ours.seconds),
        f"{ours.memory / 1e6:.0f} MB",
        beside,
    ]
    cells += [duration(other.seconds), f"{other.seconds / ours.seconds:.2g}"] if other else ["", ""]
    return f"| {' | '.join(cells)} | {check} |"


def first_and_later(line: str, size: str, folder: str) -> str:
    """Return the row of a command beside its first run, in which Numba compiles."""
    with TemporaryDirectory() as compiled:
        first = run(line, folder, NUMBA_CACHE_DIR=compiled)
        return row(
            line, size, run(line, folder, 3, NUMBA_CACHE_DIR=compiled), "Its first run", first
        )


def checkout(revision: str, folder: Path) -> Path:
    """Unpack a commit of this repository, for ``PYTHONPATH``."""
    folder.mkdir(parents=True)
    archive = subprocess.run(
        ["git", "archive", revision], cwd=_ROOT, check=True, capture_output=True
    )
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    return folder
