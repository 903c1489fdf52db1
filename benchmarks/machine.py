"""What one core of this machine can do at best."""

import timeit
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits


@cache
def arithmetic_limit() -> float:
    """Return the single-precision operations a second of a large matrix product."""
    matrix = np.ones((1024, 1024), np.float32)
    with threadpool_limits(1):
        return 2 * 1024**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1))


@cache
def memory_limit() -> float:
    """Return the bytes a second that a large copy reads and writes."""
    source, target = np.ones((2, 20_000_000))
    return 2 * source.nbytes / min(timeit.repeat(lambda: np.copyto(target, source), number=1))
