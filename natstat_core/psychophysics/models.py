"""Fitting any model of responses by maximum likelihood, and comparing such models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize

from natstat_core._support import (
    Bools,
    Floats,
    InputError,
    Result,
    Seed,
    as_floats,
    check_names,
    check_range,
    describe,
)

_GUESSES = 64  # of which the best are the starts of the search
_SIDE = 10  # of the box that is searched, so that a first step of 1 stays near its start
_STEP = 1e-8  # over which a slope is measured
_LEAST = 1e-12  # no one answer may count as impossible


@dataclass(frozen=True)
class Model:
    """A model of how an observer responds.

    Attributes
    ----------
    probability
        ``probability(trials, **parameters)`` returns a number for each row of a table of trials:
        the probability of "yes"; or, for a model that is fitted with ``answer=None``, the
        probability or density of the response in that row.
    bounds
        The lowest and highest value of each parameter, by name. Arrays make it several, such as a
        noise for each condition. One that is always positive is searched on a logarithmic scale.
    columns
        If these are named, a fit passes a dict of just these arrays in place of the table, which
        is much faster to read.
    """

    probability: Callable[..., ArrayLike]
    bounds: Mapping[str, tuple[ArrayLike, ArrayLike]]
    columns: Sequence[str] = ()


class ModelFit(Result):
    """A model with its likeliest parameters. Call it on a table of trials for its probabilities.

    Attributes
    ----------
    parameters
        By name.
    log_likelihood
        Of the trials that it was fitted to, in natural units.
    aic
        Akaike's criterion: twice the number of parameters, minus twice the log likelihood.
    """

    parameters: dict[str, Any]
    log_likelihood: float
    aic: float
    model: Model

    def __call__(self, trials: pd.DataFrame) -> Floats:
        return as_floats(self.model.probability(trials, **self.parameters))

    def __repr__(self) -> str:
        return describe(self, {**self.parameters, "aic": self.aic})


def fit_model(
    model: Model,
    trials: pd.DataFrame,
    answer: str | None = "response",
    count: str | None = None,
    starts: int = 3,
    rng: Seed = 0,
) -> ModelFit:
    """Return the parameters under which a table of trials is likeliest.

    Parameters
    ----------
    model
        Its function and its bounds.
    trials
        One observer's trials, with whatever columns the model reads.
    answer
        The column of 1 for yes and 0 for no. ``None`` is for any other kind of response.
    count
        A column that says how many identical trials each row stands for.
    starts, rng
        The search climbs from this many of the best of some random guesses.

    Returns
    -------
    ModelFit
        The ``parameters``, ``log_likelihood`` and ``aic``.

    Examples
    --------
    >>> coin = Model(lambda trials, bias: bias, {"bias": (0, 1)})
    >>> tosses = pd.DataFrame({"response": [1, 1, 1, 0]})
    >>> round(fit_model(coin, tosses).parameters["bias"], 3)
    0.75
    """
    return _fitted(model, trials, answer, _counts(trials, answer, count), starts, rng)


def compare_models(
    models: Mapping[str, Model],
    trials: pd.DataFrame,
    answer: str | None = "response",
    count: str | None = None,
    groups: str | None = None,
    folds: int = 5,
    starts: int = 3,
    rng: Seed = 0,
) -> pd.DataFrame:
    """Fit several models to the same trials, and score each on trials that it has not seen.

    Parameters
    ----------
    models
        By name.
    trials, answer, count, starts
        As for :func:`fit_model`.
    groups
        A column, such as the session or the image, whose trials are held out together.
    folds, rng
        The trials are dealt at random into this many parts, and each is held out in turn.

    Returns
    -------
    DataFrame
        A row for each model, with its ``log_likelihood`` and ``aic`` on all the trials, its
        ``held_out`` log likelihood summed over them, and its ``fit``. Higher likelihoods and
        lower ``aic`` are better.
    """
    check_range("folds", folds, 2, 1000)
    counts, rng = _counts(trials, answer, count, groups), np.random.default_rng(rng)
    if groups:
        codes, names = pd.factorize(trials[groups], use_na_sentinel=False)
        parts = counts * (rng.permutation(len(names))[codes] % folds == np.arange(folds)[:, None])
    else:
        parts = rng.multinomial(counts.astype(int), np.full(folds, 1 / folds)).T
    if len(parts := parts[parts.any(axis=1)]) < 2:
        raise InputError(f"there is only one {groups or 'trial'}, so none can be held out")
    rows = {}
    for name, model in models.items():
        whole = _fitted(model, trials, answer, counts, starts, rng)
        trained = [
            _fitted(model, trials, answer, counts - held, starts, rng, whole) for held in parts
        ]
        held_out = sum(
            held @ _log_chances(fit(trials), _said(trials, answer))
            for fit, held in zip(trained, parts, strict=True)
        )
        rows[name] = whole.log_likelihood, whole.aic, held_out, whole
    return pd.DataFrame.from_dict(
        rows, "index", columns=["log_likelihood", "aic", "held_out", "fit"]
    )


def _counts(
    trials: pd.DataFrame, answer: str | None, count: str | None, *more: str | None
) -> Floats:
    check_names("column", filter(None, [answer, count, *more]), list(map(str, trials)))
    if answer and not trials[answer].isin([0, 1]).all():
        raise InputError(f"{answer} has values other than 0 and 1: drop those, or give answer=None")
    counts = as_floats(trials[count]) if count else np.ones(len(trials))
    if not ((counts >= 0).all() and (counts % 1 == 0).all() and counts.any()):
        raise InputError("there are no trials, or their counts are not whole numbers")
    return counts


def _said(trials: pd.DataFrame, answer: str | None) -> Bools | None:
    return trials[answer].to_numpy(bool) if answer else None


def _log_chances(probability: ArrayLike, said: Bools | None) -> Floats:
    chance = as_floats(probability)
    if not (chance.min() >= -_LEAST and chance.max() <= (np.inf if said is None else 1 + _LEAST)):
        raise InputError("the model gave NaN or no probability: check the trials and the bounds")
    given = chance if said is None else np.where(said, chance, 1 - chance)
    return np.asarray(np.log(np.maximum(given, _LEAST)))


def _fitted(
    model: Model,
    trials: pd.DataFrame,
    answer: str | None,
    counts: Floats,
    starts: int,
    rng: Seed,
    near: ModelFit | None = None,
) -> ModelFit:
    """A search that is given a fit to start ``near`` climbs from there alone."""
    check_range("starts", starts, 1, _GUESSES)
    ends = {name: as_floats(np.broadcast_arrays(*pair)) for name, pair in model.bounds.items()}
    for name, (low, high) in ends.items():
        if not (np.isfinite(high - low).all() and np.all(low < high)):
            raise InputError(f"the bounds of {name} must be finite, and the lower one first")
    borders = np.cumsum([0, *(low.size for low, _ in ends.values())]).tolist()
    places = {
        name: (slice(start, stop), low.shape)
        for (name, (low, _)), (start, stop) in zip(ends.items(), pairwise(borders), strict=True)
    }
    least, most = np.hstack([np.empty((2, 0)), *(pair.reshape(2, -1) for pair in ends.values())])
    is_log = np.array([low.min() > 0 for low, _ in ends.values() for _ in low.flat], bool)
    factor, span = np.divide(most, least, np.ones(len(least)), where=is_log), most - least
    check_names("column", model.columns, list(map(str, trials)))
    given = {name: trials[name].to_numpy() for name in model.columns} or trials
    said, total = _said(trials, answer), counts.sum()

    def parameters(point: Floats) -> dict[str, Any]:
        share = point / _SIDE
        values = np.where(is_log, least * factor**share, least + share * span)
        return {
            name: values[part].reshape(shape) if shape else float(values[part.start])
            for name, (part, shape) in places.items()
        }

    def surprise(point: Floats) -> float:
        chances = _log_chances(model.probability(given, **parameters(point)), said)
        return -float(counts @ chances / total)

    def with_slope(point: Floats) -> tuple[float, Floats]:
        """SciPy's own differences take longer than a small model does."""
        here, moved = surprise(point), point + np.where(point + _STEP > _SIDE, -_STEP, _STEP)
        beside = [surprise(each) for each in np.where(np.eye(len(point)), moved, point)]
        return here, (np.array(beside) - here) / (moved - point)

    best = np.empty(0)
    if size := int(borders[-1]):
        if near:
            guesses = [
                np.concatenate([_place(near.parameters[name], *ends[name]) for name in ends])
            ]
        else:
            guesses = sorted(
                np.random.default_rng(rng).uniform(0, _SIDE, (_GUESSES, size)), key=surprise
            )
        climb = partial(
            optimize.minimize, with_slope, jac=True, bounds=[(0, _SIDE)] * size, tol=1e-9
        )
        best = min(map(climb, guesses[:starts]), key=lambda top: top.fun).x
        # On a flat ridge the search stops early, at a place that rounding decides.
        best = climb(best, tol=None, options={"ftol": 1e-14, "gtol": 1e-7}).x
    log_likelihood = float(-surprise(best) * counts.sum())
    return ModelFit(parameters(best), log_likelihood, 2 * size - 2 * log_likelihood, model)


def _place(value: ArrayLike, low: Floats, high: Floats) -> Floats:
    """Return where a parameter lies in the box that is searched."""
    ends = as_floats([value, low, high])  # type: ignore[arg-type]
    here, start, stop = np.log(ends) if low.min() > 0 else ends
    return np.ravel(_SIDE * (here - start) / (stop - start))
