"""Intervals and tests that resample whole images, places or people."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from natstat_core._support import Floats, InputError, Result, Seed, as_floats, check_range

Statistic = Callable[..., ArrayLike]

_TAIL = 0.025
_FEW_ROWS, _MANY_ROWS, _MAX_ROWS = 30, 500, 8192
_MAX_LEVERAGE = 1.5  # past this, the jackknife is reporting a jump in the statistic


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, giving NaN where the denominator is zero.

    Parameters
    ----------
    numerator, denominator
        In shapes that broadcast.

    Returns
    -------
    ndarray
        The quotients.
    """
    below = as_floats(denominator)
    return np.asarray(as_floats(numerator) / np.where(below == 0, np.nan, below))


class Estimate(Result, eq=True):
    """A measurement with its 95% interval.

    Attributes
    ----------
    value, low, high
        Floats, or arrays of one shape, which ``estimate[index]`` indexes together.
    """

    value: Any
    low: Any
    high: Any

    def __getitem__(self, index: Any) -> "Estimate":
        return Estimate(self.value[index], self.low[index], self.high[index])


def bootstrap(
    statistic: Statistic,
    *tables: NDArray[Any],
    n_resamples: int = 1000,
    rng: Seed = None,
    batched: bool = False,
) -> Estimate:
    """Return a statistic of summed tables, with an interval from resampling their rows.

    A row is one image, place or person: samples within one are not independent, so they are
    never resampled on their own. The percentiles of a few rows lie too close together, so they
    are moved apart as Student's t requires, and further where one row has much leverage. Like a
    t interval, the result can then pass a limit that the statistic itself cannot.

    Parameters
    ----------
    statistic
        Takes the sum of each table over its rows, and returns a number or an array.
    *tables
        With the same rows.
    n_resamples, rng
        The number of resamples, and their seed or generator.
    batched
        Whether ``statistic`` takes many resamples at once, along a first axis.

    Returns
    -------
    Estimate
        Its ends are NaN for a single row.

    Examples
    --------
    >>> correct, trials = np.array([8, 9, 7, 8]), np.array([10, 10, 10, 10])
    >>> float(bootstrap(np.divide, correct, trials, rng=0).value)
    0.8
    """
    values: list[Any] = []
    for sums in _resampled_sums(tables, n_resamples, np.random.default_rng(rng)):
        values.extend(np.asarray(statistic(*sums)) if batched else map(statistic, *sums))
    rows = len(tables[0])
    resampled, left_out = np.split(np.array(values[1:], float), [n_resamples])
    shortfall: Any = np.sqrt(ratio(rows, rows - 1))
    if len(left_out):
        leverage = ratio(np.sqrt((rows - 1) * _variance(left_out)), np.sqrt(_variance(resampled)))
        shortfall = np.fmin(np.fmax(leverage, shortfall), _MAX_LEVERAGE * shortfall)
    return _estimate(values[0], resampled, shortfall, rows - 1)


def mean(values: ArrayLike, n_resamples: int = 1000, rng: Seed = None) -> Estimate:
    """Return the mean over the first axis, with an interval from resampling it.

    Parameters
    ----------
    values
        A row for each image, place or person.
    n_resamples, rng
        As for :func:`bootstrap`.

    Returns
    -------
    Estimate
        In the shape of one row.
    """
    rows = as_floats(values)
    ones = np.ones_like(rows)
    return bootstrap(np.divide, rows, ones, n_resamples=n_resamples, rng=rng, batched=True)


def compare(
    statistic: Statistic,
    *samples: NDArray[Any],
    n_resamples: int = 1000,
    rng: Seed = None,
) -> Estimate:
    """As :func:`bootstrap`, for unrelated sets of images: each table is resampled on its own.

    The interval is widened for Welch's degrees of freedom.

    Parameters
    ----------
    statistic
        Takes the sum of each set's table. Compare positive quantities by the logarithm of their
        ratio, whose spread does not grow with it.
    *samples
        A table for each set, with a row for each of its images.
    n_resamples, rng
        As for :func:`bootstrap`.

    Returns
    -------
    Estimate
        Its ends are NaN if a set has a single row.
    """
    rng, totals = np.random.default_rng(rng), [as_floats(one).sum(axis=0) for one in samples]
    streams = [
        (s for (sums,) in _resampled_sums([one], n_resamples, rng) for s in sums) for one in samples
    ]
    together: list[ArrayLike] = []
    alone: list[list[ArrayLike]] = []
    for draw in islice(zip(*streams, strict=False), 1, n_resamples + 1):
        together.append(statistic(*draw))
        if len(alone) < 200:  # enough to share the variance out among the sets
            alone.append([statistic(*totals[:k], s, *totals[k + 1 :]) for k, s in enumerate(draw)])
    rows = np.array([len(one) for one in samples])
    parts = np.moveaxis(_variance(np.array(alone, float)), 0, -1) + 1e-100
    unbiased = ratio(parts * rows, rows - 1)
    freedom = unbiased.sum(-1) ** 2 / ratio(unbiased**2, rows - 1).sum(-1)
    shortfall = np.sqrt(unbiased.sum(-1) / parts.sum(-1))
    return _estimate(statistic(*totals), np.array(together, float), shortfall, freedom)


def permutation_test(
    first: ArrayLike, second: ArrayLike, n_resamples: int = 9999, rng: Seed = None
) -> float:
    """Test whether two sets of images have the same mean, in all their columns at once.

    The statistic is the squared distance between the means over the sum of their squared standard
    errors. Dividing so keeps the test fair when one set is larger and the other more varied.

    Parameters
    ----------
    first, second
        A number, or an array of them on one scale, for each of two or more images.
    n_resamples, rng
        How often the images are dealt into two sets again, and the seed or generator.

    Returns
    -------
    float
        The share of deals that differ at least as much as the real one does: the p value.

    Examples
    --------
    >>> permutation_test([1, 2, 3, 2, 1], [7, 8, 9, 8, 9], rng=0) < 0.02
    True
    """
    check_range("n_resamples", n_resamples, 1, 1e6)
    a, b = (as_floats(one).reshape(len(as_floats(one)), -1) for one in (first, second))
    if min(len(a), len(b)) < 2 or not np.isfinite(rows := np.vstack([a, b])).all():
        raise InputError("each set needs two rows or more, and no NaN")
    rows = rows - rows.mean(axis=0)
    if rows.shape[1] > len(rows):  # the same distances, in fewer columns
        rows = np.asarray(np.linalg.qr(rows.T, "r")).T
    rng, squares = np.random.default_rng(rng), (rows**2).sum(axis=1)
    real = np.arange(len(rows)) < len(a)

    def separation(chosen: np.ndarray) -> Floats:
        # The rows are centred, so the other set's sum is minus this one's.
        squared_sum = ((chosen @ rows) ** 2).sum(axis=-1)
        sets = ((chosen, len(a)), (~chosen, len(b)))
        errors = sum((own @ squares - squared_sum / n) / (n * (n - 1)) for own, n in sets)
        return np.asarray(squared_sum / (errors + 1e-12 * squares.sum() + 1e-300))

    batches = np.diff([*range(0, n_resamples, 500), n_resamples])
    dealt = (separation(rng.permuted(np.tile(real, (size, 1)), axis=1)) for size in batches)
    as_large = sum(int((found >= separation(real) * (1 - 1e-6)).sum()) for found in dealt)
    return (1 + as_large) / (1 + n_resamples)


def _resampled_sums(
    tables: Sequence[NDArray[Any]], n_resamples: int, rng: np.random.Generator
) -> Iterator[list[Floats]]:
    """Yield batches of sums: of the rows, of each resample, and then without each of few rows."""
    check_range("n_resamples", n_resamples, 1, 1e6)
    rows, floats = len(tables[0]), [as_floats(table) for table in tables]
    if rows > _MAX_ROWS:
        from scipy import sparse

        # Dealing rows into groups keeps the variance of each sum, and bounds the time.
        groups = rng.permutation(rows) % _MAX_ROWS
        deal = sparse.csr_array((np.ones(rows), (groups, np.arange(rows))))
        floats = [(deal @ t.reshape(rows, -1)).reshape(-1, *t.shape[1:]) for t in floats]
        rows = _MAX_ROWS
    if rows > _MANY_ROWS:  # the same distribution as the multinomial, which is slow for so many
        draws = (np.bincount(rng.integers(rows, size=rows), None, rows) for _ in range(n_resamples))
    else:
        draws = (row for row in rng.multinomial(rows, np.full(rows, 1 / rows), n_resamples))
    all_but_one: Any = (1 - np.eye(rows)) * rows / (rows - 1) if 2 < rows <= _FEW_ROWS else []
    weights = chain([np.ones(rows)], draws, all_but_one)
    while batch := list(islice(weights, 100)):
        stacked = np.array(batch, float)
        yield [np.tensordot(stacked, table, 1) for table in floats]


def _variance(values: Floats) -> Floats:
    """Over the first axis, of the values that are finite."""
    known = np.isfinite(values)
    centre = ratio(np.where(known, values, 0).sum(axis=0), known.sum(axis=0))
    return ratio((np.where(known, values - centre, 0) ** 2).sum(axis=0), known.sum(axis=0))


def _estimate(value: ArrayLike, resampled: Floats, shortfall: Any, freedom: Any) -> Estimate:
    """``shortfall`` is how many times the standard error exceeds the spread of the resamples."""
    # A resample may lack a rare condition. It then has no say, unless all of them lack it.
    unknown, centre = np.isnan(resampled), np.asarray(value)
    never = unknown.all(axis=0) | ~np.greater(freedom, 0)
    quantile = np.nanquantile if (unknown & ~never).any() else np.quantile
    least, low, high, most = quantile(np.where(never, 0, resampled), [0, _TAIL, 1 - _TAIL, 1], 0)
    reach, spread = shortfall * stdtrit(freedom, 1 - _TAIL), np.sqrt(_variance(resampled))
    ends = []
    for sign, end, extreme in ((-1, low, least), (1, high, most)):
        widened = centre + sign * reach * np.fmax(sign * (end - centre) / ndtri(1 - _TAIL), spread)
        # Where the resamples of many rows pile up, as a share does at 1, they have met a limit.
        at_limit = (end == extreme) & np.greater(freedom, 8)
        ends.append(np.where(never, np.nan, np.where(at_limit, end, widened))[()])
    return Estimate(centre[()], *ends)
