"""Judging whether two lines behind an occluder are collinear, under sensory noise.

The observer sees the lines' offset plus Gaussian noise, and says "collinear" if that is within a
*boundary* of zero.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize
from scipy.special import ndtr

from natstat_core._checks import Floats, Ints

_LAPSE = 0.02


def yes_probability(offset: ArrayLike, noise: float, boundary: float) -> Floats:
    """Return how often the observer says "collinear", if it guesses on 2% of trials."""
    size = np.asarray(offset, float)
    inside = ndtr((boundary - size) / noise) - ndtr((-boundary - size) / noise)
    return np.asarray(_LAPSE / 2 + (1 - _LAPSE) * inside)


def fit_observer(offsets: Floats, answers: Ints) -> Floats:
    """Return the likeliest noise and boundary, from counts ``answers[offset, no or yes]``."""

    def surprise(logs: Floats) -> float:
        yes = yes_probability(offsets, np.exp(logs[0]), np.exp(logs[1]))
        return float(-answers[:, 1] @ np.log(yes) - answers[:, 0] @ np.log1p(-yes))

    start = np.full(2, np.log(offsets.max() / 10))
    return np.asarray(np.exp(optimize.minimize(surprise, start, method="Nelder-Mead").x))


def bayesian_boundary(noise: ArrayLike, spread: float) -> Floats:
    """Return the best boundary, if half the pairs are collinear and the rest have this spread.

    It is where the densities of the seen offset cross, for one line and for two.
    """
    one = np.asarray(noise, float) ** 2
    two = one + spread**2
    return np.asarray(np.sqrt(one * two / spread**2 * np.log(two / one)))
