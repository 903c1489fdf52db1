"""Angles in degrees, with an explicit period: 360 for directions and 180 for orientations."""

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._checks import Floats, Ints, check_range
from natstat_core._errors import InputError


def wrap(a: ArrayLike, period: float, start: float = 0.0) -> Floats:
    """Fold angles into the range from ``start`` up to, but not including, ``start + period``.

    >>> wrap([-100, 90, 270], 180, start=-90)
    array([ 80., -90., -90.])
    """
    folded = (np.asarray(a, float) - start) % period
    # A tiny negative angle rounds up to the period itself.
    return np.where(folded == period, 0.0, folded) + start


def difference(a: ArrayLike, b: ArrayLike, period: float) -> Floats:
    """Return the shortest signed turn from ``b`` to ``a``, within half a period of 0."""
    return wrap(np.asarray(a, float) - np.asarray(b, float), period, -period / 2)


def distance(a: ArrayLike, b: ArrayLike, period: float) -> Floats:
    """Return the size of the shortest turn between two angles.

    >>> float(distance(175, 5, period=180))
    10.0
    """
    return np.abs(difference(a, b, period))


def mean(a: ArrayLike, period: float) -> float:
    """Return the mean angle, from 0 to ``period``. It is NaN where the angles cancel.

    >>> round(mean([170, 30], period=180), 6)
    10.0
    """
    resultant = _resultant(a, period)
    if not abs(resultant) > 1e-12:
        return np.nan
    return float(wrap(np.angle(resultant) / (2 * np.pi) * period, period))


def variance(a: ArrayLike, period: float) -> float:
    """Return one minus the length of the mean vector: 0 for equal angles, 1 for an even spread."""
    return float(np.maximum(0, 1 - abs(_resultant(a, period))))


def correlation(a: ArrayLike, b: ArrayLike, period: float) -> float:
    """Return Fisher and Lee's coefficient, from −1 to 1, over the pairs that are both known.

    It compares the turn between every two samples, so it needs no mean direction, and stays stable
    for angles that are spread evenly. It is NaN where either set of angles has no spread.

    >>> round(correlation([0, 40, 100, 150], [30, 70, 130, 0], period=180), 6)
    1.0
    """
    terms = _correlation_terms(a, b, period)
    return float(_correlation_of(terms.sum(axis=0)))


def correlation_interval(
    a: ArrayLike,
    b: ArrayLike,
    period: float,
    n_resamples: int = 1000,
    rng: np.random.Generator | int | None = None,
    *,
    units: Ints | None = None,
) -> tuple[float, float]:
    """Return the 95% percentile interval of :func:`correlation`, from resampling the pairs.

    Pairs that share a number in ``units``, as repeats of a stimulus might, are drawn together.
    """
    from natstat_core._resampling import resampled_sums

    check_range("n_resamples", n_resamples, 1, 1e6)
    terms = _correlation_terms(a, b, period)
    if np.isnan(_correlation_of(terms.sum(axis=0))):
        return np.nan, np.nan
    if units is not None:
        known = np.ravel(units)[np.isfinite(np.ravel(a) + np.ravel(b))]
        terms = np.column_stack([np.bincount(known, term) for term in terms.T])
        terms = terms[np.bincount(known) > 0]
        if len(terms) < 2:
            return np.nan, np.nan
    resampled = _correlation_of(resampled_sums(terms, n_resamples, np.random.default_rng(rng)).T)
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def _correlation_terms(a: ArrayLike, b: ArrayLike, period: float) -> Floats:
    """For each known pair, the products of sines and cosines whose sums give the coefficient."""
    if np.shape(a) != np.shape(b):
        raise InputError(f"the angles have shapes {np.shape(a)} and {np.shape(b)}: give pairs")
    pairs = 2 * np.pi / period * np.array([np.ravel(a), np.ravel(b)], float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    (ca, cb), (sa, sb) = np.cos(pairs), np.sin(pairs)
    across = [ca * cb, sa * sb, ca * sb, sa * cb]
    return np.column_stack([*across, ca * ca, sa * sa, ca * sa, cb * cb, sb * sb, cb * sb])


def _correlation_of(sums: Floats) -> Floats:
    together, first, second = sums[:4], sums[4:7], sums[7:]
    spreads = [cc * ss - cs * cs for cc, ss, cs in (first, second)]
    known = np.minimum(*spreads) > 1e-12 * (first[0] + first[1]) ** 2
    scale = np.sqrt(np.where(known, spreads[0] * spreads[1], np.nan))
    return np.asarray((together[0] * together[1] - together[2] * together[3]) / scale)


def _resultant(a: ArrayLike, period: float) -> complex:
    """The mean unit vector of the angles that are known."""
    angles = np.asarray(a, float)
    known = angles[~np.isnan(angles)]
    return complex(np.exp(2j * np.pi / period * known).mean()) if known.size else complex(np.nan)
