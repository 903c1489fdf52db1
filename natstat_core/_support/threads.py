"""Threads for work that releases the GIL, such as kernels and FFTs, and forks for drawing."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from operator import length_hint
from typing import Any, TypeVar

from natstat_core._support.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_FORKS = 4  # each has its own temporaries
_worker = threading.local()
_helpers: dict[int, ThreadPoolExecutor] = {}
if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads
    os.register_at_fork(after_in_child=_helpers.clear)


def thread_count() -> int:
    """Return ``NATSTAT_THREADS`` or the usable cores; inside a worker 1, so threads never nest."""
    if getattr(_worker, "busy", False):
        return 1
    if chosen := os.environ.get("NATSTAT_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError(f"NATSTAT_THREADS is {chosen!r}: set it to 1 or more")
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(
    function: Callable[[Item], Outcome], items: Iterable[Item], most: int | None = None
) -> Iterator[Outcome]:
    """Yield ``function(item)`` in order, holding only a few at a time."""
    threads = min(thread_count(), most or thread_count())
    if threads <= 1 or length_hint(items, 2) < 2:
        yield from map(function, items)
        return
    # The caller works too, beside helpers that outlive the call: waking a thread is slow, and
    # starting one is slower.
    if threads not in _helpers:
        _helpers[threads] = ThreadPoolExecutor(
            threads - 1, "natstat", setattr, (_worker, "busy", True)
        )
    submit, pending = _helpers[threads].submit, deque[tuple[Future[Outcome], Item]]()

    def oldest() -> Outcome:
        for place, (future, item) in enumerate(list(pending)):
            if not pending[0][0].done() and future.cancel():
                pending[place] = _done_here(function, item), item
        return pending.popleft()[0].result()

    try:
        for item in items:
            pending.append((submit(function, item), item))
            if len(pending) > 2 * threads:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        wait([future for future, _ in pending if not future.cancel()])


def _done_here(function: Callable[[Item], Outcome], item: Item) -> Future[Outcome]:
    """An error waits for its turn, as it would on a helper."""
    future, _worker.busy = Future[Outcome](), True
    try:
        future.set_result(function(item))
    except Exception as error:
        future.set_exception(error)
    finally:
        _worker.busy = False
    return future


def map_forked(function: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """As :func:`map_threads`, for work that holds the GIL. Only the results are pickled.

    Forking is safe only on Linux, and with no other thread. Otherwise the items take turns.
    """
    while _helpers:
        _helpers.popitem()[1].shutdown()
    workers = min(thread_count(), len(items), _MOST_FORKS)
    if workers <= 1 or sys.platform != "linux" or threading.active_count() > 1:
        return map(function, items)
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    executor = ProcessPoolExecutor(workers, get_context("fork"), _adopt, (function, items))
    # The workers fork here, before a caller's progress bar can start its thread.
    results = executor.map(_run_adopted, range(len(items)))

    def until_done() -> Iterator[Outcome]:
        try:
            yield from results
        finally:
            executor.shutdown(cancel_futures=True)

    return until_done()


def _adopt(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    """Only the parent answers an interrupt."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _worker.busy, _worker.function, _worker.items = True, function, items


def _run_adopted(index: int) -> Any:
    return _worker.function(_worker.items[index])


def map_in_order(
    executor: Executor, function: Callable[[Item], Outcome], items: Iterable[Item], ahead: int
) -> Iterator[Outcome]:
    """As ``executor.map``, but with only ``ahead`` items submitted and not yet yielded."""
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
