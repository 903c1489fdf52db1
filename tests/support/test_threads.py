import subprocess
import sys
import threading
import time
from itertools import count, islice

import pytest

from natstat_core._support import map_threads, thread_count

# In a process of its own, since one that has threads does not fork.
SCRIPT = """
import os, sys
from natstat_core._support.threads import map_forked, map_threads

os.environ["NATSTAT_THREADS"] = "2"
assert list(map_threads(abs, [-1, -2])) == [1, 2]  # which leaves a helper thread
jobs = [lambda k=k: (k * k, os.getpid()) for k in range(9)]  # which cannot be pickled
squares, workers = zip(*map_forked(lambda job: job(), jobs))
assert squares == tuple(k * k for k in range(9))
assert (os.getpid() not in workers) == (sys.platform == "linux")
try:
    list(map_forked(lambda k: 1 / k, [2, 1, 0]))
except ZeroDivisionError:
    print("raised")
"""


def test_forks_give_results_in_order_and_pass_on_errors():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True
    )
    assert done.stdout == "raised\n"


def test_results_and_errors_come_in_order_and_threads_do_not_nest(monkeypatch):
    monkeypatch.setenv("NATSTAT_THREADS", "3")
    both = threading.Barrier(2, timeout=10)

    def job(k):
        if k < 2:
            both.wait()  # which one thread alone could not pass
        return 1 / (20 - k), thread_count()

    results = map_threads(job, iter(range(40)))
    assert list(islice(results, 20)) == [(1 / (20 - k), 1) for k in range(20)]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert thread_count() == 3


def test_a_stream_is_read_only_a_little_ahead_and_nothing_runs_on_once_it_is_dropped(monkeypatch):
    monkeypatch.setenv("NATSTAT_THREADS", "2")
    stream, started, ended = count(), [], []

    def job(k):
        started.append(k)
        time.sleep(0.01)
        ended.append(k)

    results = map_threads(job, stream)
    next(results)
    results.close()
    assert next(stream) < 8 and sorted(started) == sorted(ended)
