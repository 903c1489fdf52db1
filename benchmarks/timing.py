"""Timing one job beside its peer, on several inputs."""

import os
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import machine

HEADER = (
    "| Job | Input | Ours, one / all threads | Peer | Times faster, one thread | All threads | "
    "Of the limit | Memory | Check |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|---|"
)


@dataclass(frozen=True)
class Job:
    """Our ``work`` and any ``peer``, which are each called with the arguments of every case.

    ``check`` gets the list of our answers and that of the peer's, and says how well they agree.
    """

    name: str
    input: str
    cases: Sequence[tuple[Any, ...]]
    work: Callable[..., Any]
    peer: Callable[..., Any] | None = None
    check: Callable[[list[Any], list[Any]], str] | None = None
    operations: Callable[..., float] | None = None  # the arithmetic that a case needs
    traffic: Callable[..., float] | None = None  # or else the bytes that it must read and write
    threaded_peer: bool = False

    def row(self) -> str:
        """Return medians over the cases, and the range of the ratios."""
        ours, theirs = (
            [partial(f, *case) for case in self.cases] if f else [] for f in (self.work, self.peer)
        )
        answers = [work() for work in ours]  # also compiles, and fills the caches
        expected, times = [], []
        for index, work in enumerate(ours):
            runs = [(work, True), (work, False)]
            if theirs:
                runs += [(theirs[index], True), *[(theirs[index], False)] * self.threaded_peer]
            best, last = _race(runs, seconds=4 / len(ours))
            times.append([*best, best[-1]][:4])
            expected.append(last)
        one, every, *peer = np.transpose(times)
        cells = [
            self.name,
            self.input,
            f"{duration(np.median(one))} / {duration(np.median(every))}",
        ]
        if theirs:
            cells.append(" / ".join(duration(np.median(t)) for t in peer[: 1 + self.threaded_peer]))
            cells += [_spread(peer[0] / one), _spread(peer[1] / every)]
        else:
            cells += ["", "", ""]
        cells += [self._of_the_limit(one), f"{_peak_bytes(ours[0]) / 1e6:.0f} MB"]
        return f"| {' | '.join(cells)} | {self.check(answers, expected) if self.check else ''} |"

    def _of_the_limit(self, seconds: np.ndarray) -> str:
        if not (need := self.operations or self.traffic):
            return ""
        limit = machine.arithmetic_limit() if self.operations else machine.memory_limit()
        return f"{np.median([need(*case) / limit for case in self.cases] / seconds):.0%}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _spread(ratios: np.ndarray) -> str:
    low, middle, high = (
        f"{r:.0f}" if r > 20 else f"{r:.2g}" for r in np.percentile(ratios, [0, 50, 100])
    )
    return middle if len(ratios) == 1 else f"{middle} ({low} to {high})"


def _race(runs: list[tuple[Callable[[], Any], bool]], seconds: float) -> tuple[list[float], Any]:
    """The best time of each run, on one thread or all, and the last one's answer.

    They take turns, so that a busy moment slows them alike. A run of over a second is made once.
    """
    best, started = [np.inf] * len(runs), time.perf_counter()
    for turn in range(20):
        for index, (work, is_alone) in enumerate(runs):
            if turn and best[index] > 1:
                continue
            with _threads(is_alone):
                until = time.perf_counter() + 0.02  # or a short job would only ever run cold
                while (before := time.perf_counter()) < until:
                    answer = work()
                    best[index] = min(best[index], time.perf_counter() - before)
            if index == len(runs) - 1:
                last = answer
        if turn >= 2 and time.perf_counter() - started > seconds:
            break
    return best, last


def _peak_bytes(work: Callable[[], Any]) -> int:
    """Counts NumPy's and Numba's arrays alike."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@contextmanager
def _threads(is_alone: bool) -> Iterator[None]:
    """Hold our threads, OpenCV's and the linear algebra's to one, or let them use every core."""
    os.environ["NATSTAT_THREADS"] = "1" if is_alone else ""
    cv2.setNumThreads(1 if is_alone else -1)
    with threadpool_limits(1 if is_alone else os.cpu_count()):
        yield
    os.environ["NATSTAT_THREADS"] = ""
    cv2.setNumThreads(-1)
