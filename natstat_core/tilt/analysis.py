"""Summaries of tilt estimates, anyone's, over bins of true unsigned tilt.

They are functions of a :class:`Tally`. Tallies add with ``+``, so ``bayes.bootstrap`` can resample
their places or observers.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from natstat_core import bayes, binning, circular
from natstat_core._support import Bools, Floats, InputError, Plottable, Seed, as_floats, describe
from natstat_core.tilt.experiment import SIGNED_BINS

BINS = binning.CircularAxis(12, period=180)
_SHAPE = (len(BINS), len(BINS) + 3)
_BLOCK = 2**14  # trials whose temporaries stay in the processor's cache


class Tally(Plottable, np.ndarray):
    """Trials, counted by true tilt and estimate: an array ``[..., true bin, entry]``.

    The entries have the names below. Being one array, tallies stack and resample as any other.
    """

    @classmethod
    def of(cls, tallies: ArrayLike) -> "Tally":
        """Give the names back to tallies that have been stacked, summed or stored.

        Parameters
        ----------
        tallies
            An array ``[..., true bin, entry]``.

        Returns
        -------
        Tally
            The same numbers.
        """
        return as_floats(tallies).view(cls)

    @property
    def counts(self) -> Floats:
        """The number of trials ``[..., true bin, estimated bin]``."""
        return np.asarray(self)[..., : len(BINS)]

    @property
    def error_vectors(self) -> np.ndarray:
        """Each true bin's sum of errors, as complex unit vectors at twice the angle."""
        return np.asarray(self[..., -3] + 1j * self[..., -2])

    @property
    def absolute_errors(self) -> Floats:
        """Each true bin's sum of absolute errors, in degrees."""
        return np.asarray(self)[..., -1]

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return array.view(Tally) if array.shape[-2:] == _SHAPE else np.asarray(array)[()]

    def __repr__(self) -> str:
        if self.shape[-2:] != _SHAPE:  # a slice through the entries
            return repr(np.asarray(self))
        return describe(self, {"counts": self.counts, "trials": np.nansum(self.counts)})


def tally(tilt: ArrayLike, estimate: ArrayLike, units: ArrayLike | None = None) -> Tally:
    """Count trials by their true tilt and their estimate, leaving out unknown ones.

    Parameters
    ----------
    tilt, estimate
        True and estimated tilts of one shape, in degrees.
    units
        Each trial's place or observer.

    Returns
    -------
    Tally
        With ``units``, it has a first axis over their sorted values.

    Examples
    --------
    >>> float(mean_error(tally([0, 90, 90], [170, 100, 120])))
    15.0
    """
    if np.shape(tilt) != np.shape(estimate):
        raise InputError(f"the shapes are {np.shape(tilt)} and {np.shape(estimate)}: give pairs")
    tilts, estimates = as_floats(tilt).ravel(), as_floats(estimate).ravel()
    codes, count = np.zeros(len(tilts), int), 1
    if units is not None:
        codes, levels = pd.factorize(_flat(units), sort=True)
        count = len(levels)
    total, step = np.zeros((count, *_SHAPE)), max(_BLOCK, 100 * count)
    for block in (slice(start, start + step) for start in range(0, len(tilts), step)):
        total += _summed(_terms(tilts[block], estimates[block]), codes[block], count)
    return Tally.of(total[0] if units is None else total)


def evenly(tallies: Floats) -> Tally:
    """Return the tally of an experiment with one trial at each true tilt.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    Tally
        NaN at a tilt that had no trial.
    """
    return Tally.of(bayes.ratio(tallies, Tally.of(tallies).counts.sum(axis=-1, keepdims=True)))


def mean_error(tallies: Floats) -> Floats:
    """Return the mean absolute error, with the tilts that occur weighted evenly. Chance is 45°.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        Degrees, one for each tally.
    """
    errors = evenly(tallies).absolute_errors
    return bayes.ratio(np.nansum(errors, axis=-1), np.isfinite(errors).sum(axis=-1))


def count_ratio(tallies: Floats) -> Floats:
    """Return how often each tilt was answered, over how often it was shown.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        ``[..., estimate]``. It is 1 for an observer with no preference.
    """
    counts = Tally.of(tallies).counts
    return bayes.ratio(np.nansum(counts, axis=-2), counts.sum(axis=-1))


def bias(tallies: Floats) -> Floats:
    """Return the circular mean of each bin's errors.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        ``[..., true tilt]``, from −90° to 90°.
    """
    return circular.wrap(circular.from_vectors(evenly(tallies).error_vectors, 180), 180, start=-90)


def cardinal_pull(tallies: Floats) -> Floats:
    """Return the amplitude of the bias toward the nearest cardinal tilt, in degrees.

    It is the fit of a sine wave to the biases, so noise does not inflate it.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        Degrees, one for each tally. It is negative for a pull toward the obliques.
    """
    biases = bias(tallies)
    wave = -np.sin(np.radians(4 * BINS.centres)).round(9) * ~np.isnan(biases)
    return bayes.ratio(np.nansum(biases * wave, axis=-1), (wave**2).sum(axis=-1))


def variance(tallies: Floats) -> Floats:
    """Return the circular variance of each bin's errors.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        ``[..., true tilt]``, from 0 to 1.
    """
    return np.asarray(1 - np.abs(evenly(tallies).error_vectors))


def errors_given_tilt(tallies: Floats) -> Floats:
    """Return the distribution of errors at each true tilt, as in the paper's Figure 3.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        ``[..., true tilt, error]``: probabilities of errors from −90° to 75°.
    """
    return _centred(evenly(tallies).counts)


def tilts_given_estimate(tallies: Floats) -> Floats:
    """Return the distribution of true tilts behind each estimate, as in the paper's Figure 4.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        ``[..., estimate, true tilt]``: probabilities.
    """
    counts = np.nan_to_num(Tally.of(tallies).counts).swapaxes(-1, -2)
    return bayes.ratio(counts, counts.sum(axis=-1, keepdims=True))


def hit_rate_given_estimate(tallies: Floats) -> Floats:
    """Return the probability that the truth is in each estimate's bin or in one beside it.

    Parameters
    ----------
    tallies
        One :class:`Tally`, or a stack of them.

    Returns
    -------
    ndarray
        ``[..., estimate]``. Chance is 0.25.
    """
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
    """Return the squared correlation of two tallies on each of the :data:`SUMMARIES`.

    Parameters
    ----------
    first, second
        A :class:`Tally` of each observer.

    Returns
    -------
    dict
        From 0 to 1, by the summary's name.
    """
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
    rng: Seed = None,
) -> Tally:
    """Return the model's tally in each of many experiments, drawn with replacement from a pool.

    Parameters
    ----------
    pool
        Points with the columns ``tilt`` and ``model``, in degrees.
    per_bin
        Trials in each of 24 bins of signed tilt.
    repeats
        The number of experiments.
    rng
        A seed or a generator.

    Returns
    -------
    Tally
        With a first axis over experiments.
    """
    rng = np.random.default_rng(rng)
    terms, signed = _terms(pool["tilt"], pool["model"]), SIGNED_BINS.index(pool["tilt"])
    tallies = Tally.of(np.zeros((repeats, *_SHAPE)))
    for index in np.unique(signed):
        drawn = rng.choice(np.flatnonzero(signed == index), repeats * per_bin)
        tallies += _summed(terms[:, drawn], np.arange(len(drawn)) // per_bin, repeats)
    return tallies


def errors(tilt: ArrayLike, estimate: ArrayLike, corrected: bool = False) -> Floats:
    """Return the shortest turn from each unsigned tilt to its estimate.

    Parameters
    ----------
    tilt, estimate
        True and estimated tilts of one shape, in degrees.
    corrected
        Whether to take off the mean error of each bin of true tilt.

    Returns
    -------
    ndarray
        From −90° to 90°.

    Examples
    --------
    >>> errors([10, 170], [175, 5])
    array([-15.,  15.])
    """
    raw = circular.difference(estimate, tilt, 180)
    if not corrected:
        return raw
    return unbiased(raw, tilt, tally(tilt, estimate))


def unbiased(error: ArrayLike, tilt: ArrayLike, tallied: Floats) -> Floats:
    """Take the bias at each trial's true tilt off its error.

    Parameters
    ----------
    error, tilt
        Of one shape, in degrees.
    tallied
        The :class:`Tally` that gives the biases.

    Returns
    -------
    ndarray
        From −90° to 90°.
    """
    return circular.difference(error, bias(tallied)[BINS.index(tilt)], 180)


def cost(tilt: ArrayLike, estimate: ArrayLike) -> Floats:
    """Return 1 − cos 2ε for each error ε: the cost whose mean a circular mean minimises.

    Parameters
    ----------
    tilt, estimate
        True and estimated tilts of one shape, in degrees.

    Returns
    -------
    ndarray
        From 0 to 2. A guess costs 1 on average.
    """
    return np.asarray(1 - np.cos(np.radians(2 * errors(tilt, estimate))))


def choice_probability(first: Floats, second: Floats) -> float:
    """Return the share of trials on which two observers' errors have the same sign.

    Parameters
    ----------
    first, second
        Signed errors on the same trials.

    Returns
    -------
    float
        Chance is 0.5. Trials with an error that is unknown or 0 are left out.
    """
    product = as_floats(first) * as_floats(second)
    return float(bayes.ratio((product > 0).sum(), (np.abs(product) > 0).sum()))


def is_cardinal(tilt: ArrayLike) -> Bools:
    """Whether each tilt is within 22.5° of horizontal or vertical.

    Parameters
    ----------
    tilt
        In degrees.

    Returns
    -------
    ndarray of bool
        Of the same shape.
    """
    return np.asarray(circular.distance(tilt, 0, 90) < 22.5)


def error_by(
    factor: ArrayLike, tilt: ArrayLike, estimate: ArrayLike, units: ArrayLike, quantiles: int = 5
) -> Floats:
    """Sum the errors in each quantile of a property of the stimuli.

    ``bayes.bootstrap(error_curve, sums)`` gives the curve with its interval.

    Parameters
    ----------
    factor
        The property, for each trial.
    tilt, estimate
        True and estimated tilts of one shape, in degrees.
    units
        Each trial's place or observer.
    quantiles
        The number of bins.

    Returns
    -------
    ndarray
        ``[unit, sum, quantile]``: the count, and the sums of the factor and of the absolute error.
    """
    values, error = as_floats(factor).ravel(), circular.distance(estimate, tilt, 180).ravel()
    known = np.isfinite(values + error)
    values, error = values[known], error[known]
    codes, levels = pd.factorize(_flat(units)[known])
    cells = codes * quantiles + quantile_of(values, quantiles)
    sums = [np.bincount(cells, w, len(levels) * quantiles) for w in (None, values, error)]
    return np.array(sums, float).reshape(3, -1, quantiles).swapaxes(0, 1)


def error_curve(sums: Floats) -> Floats:
    """Return the mean factor and the mean absolute error of each bin of :func:`error_by`.

    Parameters
    ----------
    sums
        From :func:`error_by`, summed over units.

    Returns
    -------
    ndarray
        ``[2, quantile]``: the factor in its own unit, and the error in degrees.
    """
    return bayes.ratio(sums[1:], sums[0])


def quantile_of(values: Floats, quantiles: int) -> np.ndarray:
    """Return each value's bin, among bins that hold equal numbers as far as ties allow.

    Parameters
    ----------
    values
        Known numbers, in one dimension.
    quantiles
        The number of bins.

    Returns
    -------
    ndarray of int
        From 0, for the lowest values.
    """
    borders: Any = np.quantile(values, np.arange(1, quantiles) / quantiles) if len(values) else []
    return np.searchsorted(borders, values)


def rival_models(stimuli: pd.DataFrame, prior: ArrayLike, rng: Seed = None) -> pd.DataFrame:
    """Return the estimates of the paper's six models, and of its ad hoc ones.

    Parameters
    ----------
    stimuli
        With the columns that ``experiment.with_estimates`` adds. A model whose columns are lacking
        is left out.
    prior
        A sample of natural tilts, in degrees.
    rng
        A seed or a generator.

    Returns
    -------
    DataFrame
        A column of unsigned tilts for each model, in degrees.
    """
    rng = np.random.default_rng(rng)
    cues = ("luminance", "texture", "disparity")
    named = {"three cues": "model"} | {name: f"{name}_model" for name in cues}
    models = {name: stimuli[column] for name, column in named.items() if column in stimuli}
    guesses = {"prior": rng.choice(np.asarray(prior), len(stimuli)) % 180}
    guesses["random"] = rng.uniform(0, 180, len(stimuli))
    raw = {f"{name} cue": stimuli[f"{name}_cue"] for name in cues if f"{name}_cue" in stimuli}
    table = pd.DataFrame(models | guesses | raw, stimuli.index)
    for name, parts in (("mean of cues", list(raw)), ("mean of estimates", list(cues))):
        if len(parts) == len(cues) and set(parts) <= set(table):
            table[name] = circular.mean(table[parts], 180, axis=1)
    return table


def _flat(units: ArrayLike) -> "pd.Series[Any]":
    return pd.Series(np.ravel(units) if np.ndim(units) > 1 else units)


def _terms(tilt: ArrayLike, estimate: ArrayLike) -> Floats:
    """For each trial: its two bins, whether both are known, and what it adds to the three sums."""
    error = circular.difference(estimate, tilt, 180)
    vectors, known = circular.to_vectors(error, 180), ~np.isnan(error)
    terms = [BINS.index(tilt), BINS.index(estimate), known, vectors.real, vectors.imag, abs(error)]
    table = np.array(terms, float)
    table[:, ~known] = 0
    return table


def _summed(terms: Floats, units: np.ndarray, count: int) -> Tally:
    (true_bin, estimated_bin, known, *addends), size = terms, len(BINS)
    rows = units * size + true_bin.astype(int)
    counts = np.bincount(rows * size + estimated_bin.astype(int), known, count * size * size)
    sums = [np.bincount(rows, addend, count * size) for addend in addends]
    return Tally.of(np.column_stack([counts.reshape(-1, size), *sums]).reshape(count, *_SHAPE))


def _centred(table: Floats) -> Floats:
    """Turn each row so that its own bin is in the middle."""
    steps = np.arange(len(BINS))
    return table[..., steps[:, None], (steps[:, None] + steps - len(BINS) // 2) % len(BINS)]
