"""Angles in degrees, with an explicit period: 360 for directions and 180 for orientations."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from natstat_core import bayes
from natstat_core._support import Floats, InputError, Ints, Seed, as_floats, unmasked

_BLOCK = 2**14  # angles whose temporaries stay in the processor's cache


def wrap(a: ArrayLike, period: float, start: float = 0.0) -> Floats:
    """Fold angles into the range from ``start`` up to, but not including, ``start + period``.

    Parameters
    ----------
    a
        Degrees.
    period
        360 for directions, and 180 for orientations.
    start
        The lowest angle of the range, in degrees.

    Returns
    -------
    ndarray
        Degrees, in the shape of ``a``.

    Examples
    --------
    >>> wrap([-100, 90, 270], 180, start=-90)
    array([ 80., -90., -90.])
    """
    folded = np.asarray(as_floats(a) - start)
    turns = np.asarray(folded / period)
    folded -= np.multiply(np.floor(turns, out=turns), period, out=turns)  # much faster than %
    # Rounding can leave an angle at the period itself, or just under 0.
    folded[(folded >= period) | (folded < 0)] = 0
    return np.add(folded, start, out=folded)[()]


def difference(a: ArrayLike, b: ArrayLike, period: float) -> Floats:
    """Return the shortest signed turn from ``b`` to ``a``, within half a period of 0.

    Parameters
    ----------
    a, b
        Degrees, in shapes that broadcast.
    period
        360 for directions, and 180 for orientations.

    Returns
    -------
    ndarray
        Degrees, positive counter-clockwise.
    """
    return wrap(as_floats(a) - as_floats(b), period, -period / 2)


def distance(a: ArrayLike, b: ArrayLike, period: float) -> Floats:
    """Return the size of the shortest turn between two angles.

    Parameters
    ----------
    a, b
        Degrees, in shapes that broadcast.
    period
        360 for directions, and 180 for orientations.

    Returns
    -------
    ndarray
        Degrees, from 0 to half a period.

    Examples
    --------
    >>> float(distance(175, 5, period=180))
    10.0
    """
    return np.abs(difference(a, b, period))


def to_vectors(a: ArrayLike, period: float) -> np.ndarray:
    """Return angles as complex unit vectors that turn once in a period, and 0 where unknown.

    Orientations are thereby doubled, so that 1° and 179° lie side by side and can be averaged.

    Parameters
    ----------
    a
        Degrees.
    period
        360 for directions, and 180 for orientations.

    Returns
    -------
    ndarray
        exp(2πi · a / period).
    """
    turn = unmasked(a) * (2 * np.pi / period)
    vectors = np.empty(np.shape(turn), np.result_type(turn, np.complex64))
    vectors.real, vectors.imag = np.cos(turn), np.sin(turn)
    vectors[np.isnan(turn)] = 0
    return vectors


def from_vectors(vectors: ArrayLike, period: float) -> Floats:
    """Undo :func:`to_vectors`, for vectors of any length. One of no length has no angle.

    Parameters
    ----------
    vectors
        Complex numbers.
    period
        360 for directions, and 180 for orientations.

    Returns
    -------
    ndarray
        Degrees, from 0 to ``period``.
    """
    angles = wrap(np.angle(unmasked(vectors)) * (period / (2 * np.pi)), period)
    return np.where(np.abs(vectors) > 1e-12, angles, np.nan)


def mean(
    a: ArrayLike, period: float, axis: int | tuple[int, ...] | None = None, weights: ArrayLike = 1.0
) -> Any:
    """Return the mean angle, from 0 to ``period``. It is NaN where the angles cancel.

    Parameters
    ----------
    a
        Degrees. NaN and masked angles are left out.
    period
        360 for directions, and 180 for orientations.
    axis
        The axis or axes to reduce; by default, all.
    weights
        Of each angle, in a shape that broadcasts.

    Returns
    -------
    float or ndarray
        Degrees: the direction of the weighted sum of :func:`to_vectors`.

    Examples
    --------
    >>> round(mean([170, 30], period=180), 6)
    10.0
    >>> mean([[170, 30], [0, 80]], period=180, axis=1, weights=[[1, 1], [0, 2]]).round(6)
    array([10., 80.])
    """
    angles = from_vectors(_mean_vector(a, period, axis, weights), period)
    return angles if angles.ndim else float(angles)


def variance(
    a: ArrayLike, period: float, axis: int | tuple[int, ...] | None = None, weights: ArrayLike = 1.0
) -> Any:
    """Return one minus the length of the mean vector: 0 for equal angles, 1 for an even spread.

    Parameters
    ----------
    a
        Degrees. NaN and masked angles are left out.
    period
        360 for directions, and 180 for orientations.
    axis
        The axis or axes to reduce; by default, all.
    weights
        Of each angle, in a shape that broadcasts.

    Returns
    -------
    float or ndarray
        From 0 to 1, with no unit.
    """
    spread = np.maximum(0, 1 - np.abs(_mean_vector(a, period, axis, weights)))
    return spread if spread.ndim else float(spread)


def correlation(a: ArrayLike, b: ArrayLike, period: float) -> float:
    """Return Fisher and Lee's coefficient, from −1 to 1, over the pairs that are both known.

    It compares the turn between every two samples, so it needs no mean direction, and stays stable
    for angles that are spread evenly. It is NaN where either set of angles has no spread.

    Parameters
    ----------
    a, b
        Degrees, in one shape.
    period
        360 for directions, and 180 for orientations.

    Returns
    -------
    float
        Σ sin(aᵢ − aⱼ) sin(bᵢ − bⱼ), over the root of the product of the two sums of squares, with
        the angles scaled to a full turn.

    Examples
    --------
    >>> round(correlation([0, 40, 100, 150], [30, 70, 130, 0], period=180), 6)
    1.0
    """
    blocks = _term_blocks(a, b, period)
    return float(_correlation_of(sum((terms.sum(axis=1) for _, terms in blocks), np.zeros(10))))


def correlation_interval(
    a: ArrayLike,
    b: ArrayLike,
    period: float,
    n_resamples: int = 1000,
    rng: Seed = None,
    *,
    units: Ints | None = None,
) -> tuple[float, float]:
    """Return the 95% interval of :func:`correlation`, from resampling the pairs.

    Parameters
    ----------
    a, b, period
        As for :func:`correlation`.
    n_resamples, rng
        The number of resamples, and their seed or generator.
    units
        A whole number for each pair. Pairs that share one, as repeats of a stimulus might, are
        drawn together.

    Returns
    -------
    low, high
        NaN with fewer than two units.
    """
    (found,) = correlations([(a, b, units)], period, n_resamples, rng)
    return found.low, found.high


def correlations(
    sets: Iterable[tuple[ArrayLike, ArrayLike, Ints | None]],
    period: float,
    n_resamples: int = 1000,
    rng: Seed = None,
) -> list[bayes.Estimate]:
    """Return :func:`correlation` with its 95% interval, for each of several sets of pairs.

    Sets with as many units share their resamples, which is much faster than one set at a time.

    Parameters
    ----------
    sets
        Each has the ``a``, ``b`` and ``units`` of :func:`correlation_interval`.
    period, n_resamples, rng
        As for :func:`correlation_interval`.

    Returns
    -------
    list of Estimate
        One for each set.
    """
    sums = [_unit_sums(a, b, period, units) for a, b, units in sets]
    found = np.array([[_correlation_of(own.sum(axis=0)), np.nan, np.nan] for own in sums])
    for count in sorted({len(own) for own in sums} - {0, 1}):
        alike = [index for index, own in enumerate(sums) if len(own) == count]
        ends = bayes.bootstrap(
            lambda *totals: np.transpose([_correlation_of(total) for total in totals]),
            *(sums[index] for index in alike),
            n_resamples=n_resamples,
            rng=rng,
            batched=True,
        )
        found[alike, 1:] = np.clip([ends.low, ends.high], -1, 1).T
    return [bayes.Estimate(*row) for row in found.tolist()]


def _unit_sums(a: ArrayLike, b: ArrayLike, period: float, units: Ints | None) -> Floats:
    """The terms of each unit that has a known pair, as ``[unit, term]``."""
    numbers = np.arange(np.size(a)) if units is None else np.ravel(units)
    sums = np.zeros((10, numbers.max(initial=-1) + 1))
    for block, terms in _term_blocks(a, b, period):
        for total, term in zip(sums, terms, strict=True):
            np.add.at(total, numbers[block], term)
    is_known = sums[4] + sums[5] > 0  # cos² + sin² counts the known pairs
    return sums.T if is_known.all() else sums.T[is_known]


def _term_blocks(a: ArrayLike, b: ArrayLike, period: float) -> Iterator[tuple[slice, Floats]]:
    if np.shape(a) != np.shape(b):
        raise InputError(f"the angles have shapes {np.shape(a)} and {np.shape(b)}: give pairs")
    first, second = as_floats(a).ravel(), as_floats(b).ravel()
    # For many pairs, sines in single precision are ten times as fast, and good to seven digits.
    precision = np.float32 if len(first) > _BLOCK else np.float64
    for block in (slice(start, start + _BLOCK) for start in range(0, len(first), _BLOCK)):
        radians = 2 * np.pi / period * np.array([first[block], second[block]])
        yield block, _correlation_terms(radians.astype(precision))


def _correlation_terms(pairs: np.ndarray) -> Floats:
    """The products of sines and cosines whose sums give the coefficient: 0 for an unknown pair."""
    known = np.isfinite(pairs).all(axis=0)
    pairs[:, ~known] = 0
    (ca, cb), (sa, sb) = (np.cos(pairs) * known).astype(float), np.sin(pairs).astype(float)
    across = [ca * cb, sa * sb, ca * sb, sa * cb]
    return np.array([*across, ca * ca, sa * sa, ca * sa, cb * cb, sb * sb, cb * sb])


def _correlation_of(sums: Floats) -> Floats:
    together, first, second = np.split(sums.T, [4, 7])
    spreads = [cc * ss - cs * cs for cc, ss, cs in (first, second)]
    known = np.minimum(*spreads) > 1e-12 * (first[0] + first[1]) ** 2
    scale = np.sqrt(np.where(known, spreads[0] * spreads[1], np.nan))
    return np.asarray((together[0] * together[1] - together[2] * together[3]) / scale)


def _mean_vector(a: ArrayLike, period: float, axis: Any, weights: ArrayLike) -> np.ndarray:
    """Of the angles that are known, and that have a known weight."""
    vectors, share = to_vectors(as_floats(a), period), np.nan_to_num(as_floats(weights))
    total = np.abs(share * vectors).sum(axis)
    return np.asarray((share * vectors).sum(axis) * bayes.ratio(1, total))
