"""The bootstrap of a statistic that is a function of sums."""

import numba
import numpy as np

from natstat_core._checks import Floats, Ints

_MAX_ROWS = 8192
_DRAWS_AT_A_TIME = 200_000


def resampled_sums(terms: Floats, n_resamples: int, rng: np.random.Generator) -> Floats:
    """Return ``[resample, term]``: the sums of ``terms[row, term]`` over rows drawn afresh.

    Many rows are first dealt at random into groups, which are then drawn. That leaves the variance
    of each sum as it is, and the time no longer grows with rows times resamples.
    """
    if len(terms) > _MAX_ROWS:
        group = rng.permutation(len(terms)) % _MAX_ROWS
        terms = np.column_stack([np.bincount(group, column) for column in terms.T])
    rows = len(terms)
    batch = max(1, _DRAWS_AT_A_TIME // rows)
    sizes = [min(batch, n_resamples - done) for done in range(0, n_resamples, batch)]
    draws = (rng.integers(rows, size=(size, rows), dtype=np.uint32) for size in sizes)
    return np.concatenate([_times_drawn(drawn) @ terms for drawn in draws])


@numba.njit(cache=True, nogil=True)
def _times_drawn(draws: Ints) -> Floats:
    counts = np.zeros(draws.shape)
    for resample in range(len(draws)):
        for row in draws[resample]:
            counts[resample, row] += 1
    return counts
