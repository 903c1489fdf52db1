"""Judging whether two lines behind an occluder are collinear, under sensory noise.

The observer sees the lines' offset plus Gaussian noise, and says "collinear" if that is within a
*boundary* of zero.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from natstat_core._support import Floats, Ints, as_floats
from natstat_core.psychophysics import Model


def yes_probability(offset: ArrayLike, noise: Any, boundary: Any, lapse: float) -> Floats:
    """Return how often the observer says "collinear", if it guesses on the share ``lapse``."""
    size = as_floats(offset)
    inside = ndtr((boundary - size) / noise) - ndtr((-boundary - size) / noise)
    return np.asarray(lapse / 2 + (1 - lapse) * inside)


def boundary_models(conditions: int, spread: float) -> dict[str, Model]:
    """Return three accounts of the boundary, for trials with a ``condition`` and an ``offset``.

    Each has a ``noise`` for every condition, and one ``lapse`` rate. The ``boundary`` is
    ``"fixed"`` for all conditions, or ``"free"`` in each; or it is ``"Bayesian"``, and follows from
    the noise and the observer's ``prior`` on one line. Lengths are in pixels.
    """

    def given(trials: pd.DataFrame, noise: Floats, boundary: Any, lapse: float) -> Floats:
        condition = np.asarray(trials["condition"])
        own = boundary[condition] if np.size(boundary) > 1 else boundary
        return yes_probability(trials["offset"], noise[condition], own, lapse)

    def bayesian(trials: pd.DataFrame, noise: Floats, prior: float, lapse: float) -> Floats:
        return given(trials, noise, bayesian_boundary(noise, spread, prior), lapse)

    length = spread / 50, spread * 3
    lengths = np.full(conditions, length[0]), length[1]
    shared: dict[str, Any] = {"noise": lengths, "lapse": (0, 0.5)}
    columns = "condition", "offset"
    return {
        "fixed": Model(given, {**shared, "boundary": length}, columns),
        "Bayesian": Model(bayesian, {**shared, "prior": (0.1, 0.9)}, columns),
        "free": Model(given, {**shared, "boundary": lengths}, columns),
    }


def bayesian_boundary(noise: ArrayLike, spread: float, prior: float = 0.5) -> Floats:
    """Return the best boundary, if the offsets of separate lines have this spread.

    It is where the densities of the seen offset cross, for one line and for two, when each is
    weighted by its probability. ``prior`` is that of one line.
    """
    one = as_floats(noise) ** 2
    two = one + spread**2
    log_odds = np.log(two / one) + 2 * np.log(prior / (1 - prior))
    return np.asarray(np.sqrt(one * two / spread**2 * np.maximum(log_odds, 0)))


def count_answers(people: Sequence[Ints]) -> dict[str, Any]:
    """Return the arrays of a ``CollinearityTable``.

    Each person has rows of eccentricity, offset, truth and answer.
    """
    person = np.repeat(np.arange(len(people)), [len(trials) for trials in people])
    eccentricity, offset, truth, answer = np.concatenate(people).T
    levels, level = np.unique(eccentricity, return_inverse=True)
    size = np.abs(offset)
    counts = np.zeros((len(people), len(levels), size.max() + 1, 2, 2), np.int32)
    np.add.at(counts, (person, level, size, truth, answer), 1)
    offsets = np.arange(size.max() + 1.0)
    spread = np.sqrt(np.mean(offset[truth == 0] ** 2.0))
    return {"counts": counts, "eccentricity": levels, "offset": offsets, "spread": spread}
