"""Summaries of tilt estimates, anyone's, over bins of true unsigned tilt.

A *tally* is ``[..., true bin, entry]``. Its first 12 entries count the estimates in each bin, and
the last three sum the cosine and sine of the doubled error, and the absolute error. Tallies add
with ``+``, so ``bayes.bootstrap`` can resample their places or observers.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from natstat_core import bayes, binning, circular
from natstat_core._checks import Bools, Floats
from natstat_core.tilt.experiment import SIGNED_BINS

BINS = binning.CircularAxis(12, period=180)
_COUNTS = slice(len(BINS))


def tally(tilt: ArrayLike, estimate: ArrayLike, units: ArrayLike | None = None) -> Floats:
    """Tally the known estimates. With ``units``, there is a first axis over their sorted values."""
    terms = _terms(tilt, estimate)
    if units is None:
        return np.asarray(_summed(terms, np.zeros(terms.shape[1], int), 1)[0])
    codes, levels = pd.factorize(pd.Series(units), sort=True)
    return _summed(terms, codes, len(levels))


def evenly(tallies: Floats) -> Floats:
    """Return the tally of an experiment with one trial at each true tilt; NaN where none was."""
    return bayes.ratio(tallies, tallies[..., _COUNTS].sum(axis=-1, keepdims=True))


def mean_error(tallies: Floats) -> Floats:
    """Return the mean absolute error, with the tilts that occur weighted evenly. Chance is 45°."""
    errors = evenly(tallies)[..., -1]
    return bayes.ratio(np.nansum(errors, axis=-1), np.isfinite(errors).sum(axis=-1))


def count_ratio(tallies: Floats) -> Floats:
    """Return how often each tilt was answered, over how often it was shown."""
    counts = tallies[..., _COUNTS]
    return bayes.ratio(np.nansum(counts, axis=-2), counts.sum(axis=-1))


def bias(tallies: Floats) -> Floats:
    """Return the circular mean of each bin's errors."""
    means = evenly(tallies)
    return np.asarray(np.degrees(np.arctan2(means[..., -2], means[..., -3])) / 2)


def cardinal_pull(tallies: Floats) -> Floats:
    """Return the amplitude of the bias toward the nearest cardinal tilt, in degrees.

    It is the fit of a sine wave to the biases, so noise does not inflate it.
    """
    biases = bias(tallies)
    wave = -np.sin(np.radians(4 * BINS.centres)).round(9) * ~np.isnan(biases)
    return bayes.ratio(np.nansum(biases * wave, axis=-1), (wave**2).sum(axis=-1))


def variance(tallies: Floats) -> Floats:
    """Return the circular variance of each bin's errors."""
    means = evenly(tallies)
    return np.asarray(1 - np.hypot(means[..., -3], means[..., -2]))


def errors_given_tilt(tallies: Floats) -> Floats:
    """Return ``[..., true tilt, error]``: probabilities of errors from −90° to 75°."""
    return _centred(evenly(tallies)[..., _COUNTS])


def tilts_given_estimate(tallies: Floats) -> Floats:
    """Return ``[..., estimate, true tilt]``: probabilities of each true tilt."""
    counts = np.nan_to_num(tallies[..., _COUNTS]).swapaxes(-1, -2)
    return bayes.ratio(counts, counts.sum(axis=-1, keepdims=True))


def hit_rate_given_estimate(tallies: Floats) -> Floats:
    """Return the probability that the truth is in each estimate's bin or in one beside it."""
    middle = len(BINS) // 2
    return np.asarray(_centred(tilts_given_estimate(tallies))[..., middle - 1 : middle + 2].sum(-1))


SUMMARIES: dict[str, Callable[[Floats], Floats]] = {
    "counts": count_ratio,
    "means": bias,
    "variances": variance,
    "errors given tilt": errors_given_tilt,
    "tilt given estimate": tilts_given_estimate,
}
"""The five measures on which the paper compares observers. Means enter as biases."""


def r_squared(first: Floats, second: Floats) -> dict[str, float]:
    """Return the squared correlation of two tallies on each of the :data:`SUMMARIES`."""
    found = {}
    for name, summary in SUMMARIES.items():
        pairs = np.array([summary(first).ravel(), summary(second).ravel()])
        a, b = (v - v.sum() / max(len(v), 1) for v in pairs[:, np.isfinite(pairs).all(axis=0)])
        found[name] = float(bayes.ratio((a @ b) ** 2, (a @ a) * (b @ b)))
    return found


def repeated_experiments(
    pool: pd.DataFrame,
    per_bin: int = 150,
    repeats: int = 1000,
    rng: np.random.Generator | int | None = None,
) -> Floats:
    """Return the model's tally in each of many experiments, drawn with replacement from a pool."""
    rng = np.random.default_rng(rng)
    terms, signed = _terms(pool["tilt"], pool["model"]), SIGNED_BINS.index(pool["tilt"])
    tallies = np.zeros((repeats, len(BINS), len(BINS) + 3))
    for index in np.unique(signed):
        drawn = rng.choice(np.flatnonzero(signed == index), repeats * per_bin)
        tallies += _summed(terms[:, drawn], np.arange(len(drawn)) // per_bin, repeats)
    return tallies


def errors(tilt: ArrayLike, estimate: ArrayLike, corrected: bool = False) -> Floats:
    """Return signed errors. ``corrected`` takes off the mean error of each bin of true tilt."""
    raw = circular.difference(estimate, tilt, 180)
    if not corrected:
        return raw
    doubled = np.where(np.isnan(raw), 0, np.exp(2j * np.radians(np.nan_to_num(raw))))
    cosine, sine = binning.sums([BINS], [tilt], [doubled.real, doubled.imag])
    return circular.difference(raw, np.degrees(np.arctan2(sine, cosine))[BINS.index(tilt)] / 2, 180)


def choice_probability(first: Floats, second: Floats) -> float:
    """Return the share of trials on which two observers' errors have the same sign."""
    product = first * second
    return float(bayes.ratio((product > 0).sum(), (np.abs(product) > 0).sum()))


def is_cardinal(tilt: ArrayLike) -> Bools:
    """Whether each tilt is within 22.5° of horizontal or vertical."""
    return np.asarray(circular.distance(tilt, 0, 90) < 22.5)


def error_by(
    factor: ArrayLike, tilt: ArrayLike, estimate: ArrayLike, units: ArrayLike, quantiles: int = 5
) -> Floats:
    """Return ``[unit, sum, quantile]``: the count, factor and absolute error in quantile bins.

    ``bayes.bootstrap(error_curve, sums)`` gives the curve with its interval.
    """
    values, error = np.asarray(factor, float), circular.distance(estimate, tilt, 180)
    known = np.isfinite(values + error)
    values, error = values[known], error[known]
    codes, levels = pd.factorize(pd.Series(units)[known])
    cells = codes * quantiles + quantile_of(values, quantiles)
    sums = [np.bincount(cells, w, len(levels) * quantiles) for w in (None, values, error)]
    return np.array(sums, float).reshape(3, -1, quantiles).swapaxes(0, 1)


def error_curve(sums: Floats) -> Floats:
    """Return the mean factor and the mean absolute error of each bin of :func:`error_by`."""
    return bayes.ratio(sums[1:], sums[0])


def quantile_of(values: Floats, quantiles: int) -> np.ndarray:
    """Return each value's bin, among bins that hold equal numbers as far as ties allow."""
    if not len(values):
        return np.zeros(0, int)
    return np.searchsorted(np.quantile(values, np.arange(1, quantiles) / quantiles), values)


def rival_models(
    stimuli: pd.DataFrame, prior: ArrayLike, rng: np.random.Generator | int | None = None
) -> pd.DataFrame:
    """Return the estimates of the paper's six models, and of its ad hoc ones, as columns.

    A model whose columns ``stimuli`` lacks is left out. ``prior`` is a sample of natural tilts.
    """
    rng = np.random.default_rng(rng)
    cues = ("luminance", "texture", "disparity")
    named = {"three cues": "model"} | {name: f"{name}_model" for name in cues}
    models = {name: stimuli[column] for name, column in named.items() if column in stimuli}
    guesses = {
        "prior": rng.choice(np.asarray(prior), len(stimuli)) % 180,
        "random": rng.uniform(0, 180, len(stimuli)),
    }
    raw = {f"{name} cue": stimuli[f"{name}_cue"] for name in cues if f"{name}_cue" in stimuli}
    table = pd.DataFrame(models | guesses | raw, stimuli.index)
    for name, parts in (("mean of cues", list(raw)), ("mean of estimates", list(cues))):
        if len(parts) == len(cues) and set(parts) <= set(table):
            vector = np.nansum(np.exp(2j * np.radians(table[parts].to_numpy(float))), axis=1)
            table[name] = np.where(vector == 0, np.nan, np.degrees(np.angle(vector)) / 2 % 180)
    return table


def _terms(tilt: ArrayLike, estimate: ArrayLike) -> Floats:
    """For each trial: its two bins, whether both are known, and what it adds to the three sums."""
    error = circular.difference(estimate, tilt, 180)
    doubled = np.radians(2 * error)
    known = ~np.isnan(error)
    terms = [
        BINS.index(tilt),
        BINS.index(estimate),
        known,
        np.cos(doubled),
        np.sin(doubled),
        abs(error),
    ]
    return np.where(known, terms, 0)


def _summed(terms: Floats, units: np.ndarray, count: int) -> Floats:
    size = len(BINS)
    rows = units * size + terms[0].astype(int)
    counts = np.bincount(rows * size + terms[1].astype(int), terms[2], count * size * size)
    sums = [np.bincount(rows, term, count * size) for term in terms[3:]]
    return np.column_stack([counts.reshape(-1, size), *sums]).reshape(count, size, size + 3)


def _centred(table: Floats) -> Floats:
    """Turn each row so that its own bin is in the middle."""
    steps = np.arange(len(BINS))
    return table[..., steps[:, None], (steps[:, None] + steps - len(BINS) // 2) % len(BINS)]
