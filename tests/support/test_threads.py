import subprocess
import sys

# In a process of its own, since one that has threads does not fork.
SCRIPT = """
import os, sys
from natstat_core._support.threads import map_forked

os.environ["NATSTAT_THREADS"] = "2"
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
