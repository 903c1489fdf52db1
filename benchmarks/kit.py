"""General observers, and psychometric fits."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from psignifit import psignifit
from scipy import stats

from benchmarks.timing import Job
from natstat_core import bayes, binning, psychophysics

_EDGES = np.linspace(0, 1, 21)


def observers() -> Iterator[Job]:
    """Each job goes on to an answer, so the choice of smoothing is in the time."""

    def answer(kind: type, method: str, cues: np.ndarray, target: np.ndarray) -> float:
        observer = kind([binning.LinearAxis(tuple(_EDGES))] * cues.shape[1]).fit(cues, target)
        return getattr(observer, method)([[0.525] * cues.shape[1]])[0]

    def binned(cues: np.ndarray, target: np.ndarray) -> float:
        means = stats.binned_statistic_dd(cues, target, "mean", [_EDGES] * cues.shape[1]).statistic
        return means[(10,) * cues.shape[1]]

    for samples, count in [(10_000, 2), (10_000_000, 2), (10_000_000, 3)]:
        rng = np.random.default_rng(0)
        cues = rng.random((samples, count))
        values = cues.mean(axis=1) + rng.normal(0, 0.2, samples)
        for kind, target, method in [
            (bayes.Classifier, values > 0.5, "posterior"),
            (bayes.Estimator, values, "predict"),
        ]:
            yield Job(
                f"`{kind.__name__}`",
                f"{samples:,} samples of {count} cues",
                [(cues, target)],
                partial(answer, kind, method),
                binned,
                lambda ours, peer: f"{ours[0]:.3f} and {peer[0]:.3f}",
                traffic=lambda *arrays: sum(array.nbytes for array in arrays),
            )


def psychometric() -> Iterator[Job]:
    def agreement(fits: list[Any], peers: list[Any]) -> str:
        ours, (low, high) = fits[0].threshold, peers[0].confidence_intervals["threshold"]["0.95"]
        return f"{ours.low:.2f} to {ours.high:.2f}, and {low:.2f} to {high:.2f}"

    for count, trials in [(7, 60), (20, 400)]:
        levels = np.linspace(0, 6, count)
        correct = np.random.default_rng(0).binomial(trials, 0.5 + 0.46 * stats.norm.cdf(levels - 3))
        yield Job(
            "Psychometric fit",
            f"{count} levels of {trials} trials",
            [(np.c_[levels, correct, np.full(count, trials)],)],
            lambda table: psychophysics.fit_psychometric(*table.T[:2], trials=table[:, 2]),
            # With no extra variance between blocks, it fits our model and does less work.
            partial(psignifit, experiment_type="2AFC", fixed_parameters={"eta": 0.0}),
            agreement,
        )


GROUPS = [observers, psychometric]
