"""Timing one job beside its peer."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import machine

Work = Callable[[], object]

HEADER = (
    "| Job | Input | One thread | All threads | Peer | Times faster, one / all | Of the limit | "
    "Memory | Check |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|---|"
)


@dataclass(frozen=True)
class Job:
    """Our ``work`` and any ``peer``; ``check`` says how well their two answers agree."""

    name: str
    input: str
    work: Work
    peer: Work | None = None
    check: Callable[..., str] | None = None
    in_process: bool = True
    operations: float = 0  # the arithmetic that its algorithm needs
    traffic: float = 0  # or else the bytes that it must read and write
    once: bool = False  # too long to repeat


def command_job(line: str, size: str, folder: str) -> Job:
    """Return the job of running ``natstat`` with these arguments, as a user would."""
    command = [Path(sys.executable).with_name("natstat"), *line.split()]
    name = " ".join(line.split()[: 1 + line.startswith("fit")])
    return Job(f"`natstat {name}`", size, partial(_run_command, command, folder), in_process=False)


def _run_command(command: list[Path | str], folder: str) -> int:
    """Return its peak resident memory. A small go-between starts it, or it would inherit ours."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=2);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, *command], cwd=folder, check=True, capture_output=True
    )
    sys.stdout.writelines(
        f"({line})\n" for line in done.stderr.decode().splitlines() if line.startswith("Ran ")
    )
    return int(done.stdout) * (1 if sys.platform == "darwin" else 1024)


def run(job: Job) -> str:
    """Return the job's row of the table."""
    if job.once:
        started = time.perf_counter()
        peak, seconds = job.work(), time.perf_counter() - started
        return (
            f"| {job.name} | {job.input} | | {_duration(seconds)} | | | | {peak / 1e6:.0f} MB | |"
        )
    answer = job.work()  # also compiles, and fills the caches
    with _threads("1"), threadpool_limits(1):
        one = _best_time(job.work)[0]
    every = _best_time(job.work)[0]
    cells = [job.name, job.input, _duration(one), _duration(every)]
    if job.peer:
        peer, expected = _best_time(job.peer)
        cells += [_duration(peer), f"{peer / one:.3g} / {peer / every:.3g}"]
    else:
        expected = None
        cells += ["", ""]
    least = max(job.operations / machine.arithmetic_limit(), job.traffic / machine.memory_limit())
    cells.append(f"{least / one:.0%}" if least else "")
    cells.append(f"{(_peak_bytes(job.work) if job.in_process else answer) / 1e6:.0f} MB")
    cells.append(job.check(answer, expected) if job.check else "")
    return f"| {' | '.join(cells)} |"


def _best_time(work: Work) -> tuple[float, object]:
    """The fastest of two to ten runs: as many as fit in two seconds."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times) < 2):
        started = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - started)
    return min(times), answer


def _peak_bytes(work: Work) -> int:
    """Counts NumPy's and Numba's arrays alike."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


@contextmanager
def _threads(count: str) -> Iterator[None]:
    before = os.environ.get("NATSTAT_THREADS", "")
    os.environ["NATSTAT_THREADS"] = count
    try:
        yield
    finally:
        os.environ["NATSTAT_THREADS"] = before
