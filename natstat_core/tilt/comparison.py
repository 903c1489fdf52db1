"""People beside the model, as functions of a table of tilt responses."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from natstat_core import bayes, binning, circular, psychophysics
from natstat_core._support import Bools, Floats, Ints
from natstat_core.psychophysics.intervals import of_mean
from natstat_core.psychophysics.trial_tables import has_values
from natstat_core.tilt import analysis, experiment
from natstat_core.tilt.observer import TiltObserver

NEAR_PLANAR = 0.2
"""The paper's greatest tilt variance for a near-planar stimulus."""

ErrorPairs = dict[tuple[str, ...], tuple[np.ndarray, ...]]
"""By the observers' names: two sets of errors on the same trials, and their stimuli's numbers."""

NOBODY = pd.DataFrame({"observer": pd.Series(dtype=str), "tilt": [], "response": []})
"""The responses of a study of the model alone."""

_WIDEST_APERTURE = 10  # degrees; anything wider is a full field


@dataclass(frozen=True, eq=False, repr=False)
class TiltStudy(psychophysics.Study):
    """Anyone's ``responses``, and the ``pool`` of held-out points that qualify as stimuli.

    Attributes
    ----------
    stimuli
        The model's experiment: a draw from the pool.
    planes
        The rendered planes of that experiment, with the model's estimates, if it has any.
    """

    pool: pd.DataFrame
    stimuli: pd.DataFrame
    planes: pd.DataFrame = field(default_factory=lambda: NOBODY.assign(model=np.nan))

    @property
    def model_only(self) -> bool:
        """Whether there are no responses to set beside the model's."""
        return self.responses.empty

    @property
    def source(self) -> str:
        """The data, in words."""
        if self.model_only:
            return self.stimulus_source
        return f"{super().source}; the model is scored on held-out places"

    @property
    def stimulus_source(self) -> str:
        """The data of :attr:`model`, in words."""
        whose = "of the table" if self._has_own_stimuli else "from held-out places"
        return f"the model, on {len(self.model):,} natural stimuli {whose}"

    @property
    def people_source(self) -> str | None:
        """The data for a claim about people, or ``None`` if the observers are simulated."""
        return None if self.simulated else self.source

    @property
    def model_source(self) -> str:
        """The data for a claim about the model, which are its :attr:`pool_trials`."""
        points = f"{len(self.pool):,} held-out points that qualify"
        return f"the model, on {points}; intervals over places"

    @cached_property
    def pool_trials(self) -> pd.DataFrame:
        """The whole pool, as trials that the model answered."""
        return self.pool.assign(response=self.pool["model"])

    @cached_property
    def natural(self) -> pd.DataFrame:
        """The trials of natural stimuli behind an aperture."""
        is_other = self._is_plane | self._is_wide
        return self.trials[~is_other] if is_other.any() else self.trials

    @cached_property
    def artificial(self) -> pd.DataFrame:
        """The trials of planes."""
        return self.trials[self._is_plane]

    @cached_property
    def full_field(self) -> pd.DataFrame:
        """The trials of natural stimuli with no aperture."""
        return self.trials[~self._is_plane & self._is_wide]

    @cached_property
    def model(self) -> pd.DataFrame:
        """The model's own trials: on the table's natural stimuli if it has them, else on ours."""
        return as_model(self.natural if has_values(self.natural, "model") else self.stimuli)

    @cached_property
    def model_planes(self) -> pd.DataFrame:
        """The model's trials of planes: those of the table, or with no responses its own."""
        rows = self.planes if self.model_only else self.artificial
        return as_model(rows) if "model" in rows else rows[:0]

    @cached_property
    def model_tally(self) -> analysis.Tally:
        """The tally of :attr:`model`."""
        return tally_of(self.model)

    @cached_property
    def natural_tallies(self) -> analysis.Tally:
        """The tally of the :attr:`natural` trials of each of the ``observers``."""
        rows, tallies = self.natural, np.zeros((len(self.observers), *self.model_tally.shape))
        who = rows["observer"].cat.codes
        tallies[np.sort(who.unique())] = analysis.tally(rows["tilt"], rows["response"], who)
        return analysis.Tally.of(tallies)

    @cached_property
    def repeats(self) -> Floats:
        """The model's tally in each of many experiments like that of :attr:`model`: counts only."""
        per_bin = int(np.clip(len(self.model) // len(experiment.SIGNED_BINS), 1, 1000))
        rng, size = np.random.default_rng(self.seed), len(analysis.BINS)
        # Experiments on the book's stimuli draw afresh from the pool, and others from their own:
        # by unsigned tilt, as a signed bin may hold one stimulus, and so never vary.
        rows, bins = self.pool, experiment.SIGNED_BINS
        if self._has_own_stimuli:
            rows, bins, per_bin = self.model, analysis.BINS, 2 * per_bin
        answers = binning.histogram([bins, analysis.BINS], [rows["tilt"], rows["model"]])
        tallies = np.zeros((self.n_resamples, *self.model_tally.shape))
        for index in np.flatnonzero(answers.any(axis=1)):
            shares = answers[index] / answers[index].sum()
            tallies[:, index % size, :size] += rng.multinomial(per_bin, shares, self.n_resamples)
        return tallies

    def natural_of(self, name: str) -> pd.DataFrame:
        """Return one observer's :attr:`natural` trials."""
        if name not in self._natural_of:
            self._natural_of[name] = of_observer(name, self.natural)
        return self._natural_of[name]

    def natural_tally(self, name: str | None = None) -> analysis.Tally:
        """Return the tally of one observer's :attr:`natural` trials, or of everyone's."""
        each = self.natural_tallies
        return analysis.Tally.of(each[self.observers.index(name)] if name else each.sum(axis=0))

    def natural_errors(self, name: str | None, corrected: bool) -> Floats:
        """Return one observer's errors on :attr:`natural` trials, or those of all, as one."""
        if (name, corrected) not in self._errors:
            rows = self.natural_of(name) if name else self.natural
            self._errors[name, corrected] = (
                analysis.unbiased(
                    self.natural_errors(name, False), rows["tilt"], self.natural_tally(name)
                )
                if corrected
                else errors_of(rows)
            )
        return self._errors[name, corrected]

    def stimulus_numbers(self, rows: pd.DataFrame) -> Ints:
        """Number the stimuli from 0. Without a name, those with one tilt and estimate are one."""
        if has_values(rows, "stimulus") or not has_values(rows, "tilt", "model"):
            return super().stimulus_numbers(rows)
        return rows.groupby(["tilt", "model"], dropna=False, sort=False).ngroup().to_numpy()

    def estimate(self, statistic: bayes.Statistic, rows: pd.DataFrame) -> bayes.Estimate:
        """Return a statistic of the tally of some trials, with its interval."""
        if rows.empty:
            return bayes.Estimate(np.nan, np.nan, np.nan)
        tallies = analysis.tally(rows["tilt"], rows["response"], self.units(rows)[0])
        return self.bootstrap(statistic, tallies)

    def error_by(self, factor: str, rows: pd.DataFrame) -> Floats:
        """Return :func:`analysis.error_by` for some trials."""
        return analysis.error_by(rows[factor], rows["tilt"], rows["response"], self.units(rows)[0])

    def correlations(self, pairs: Iterable[Any]) -> list[bayes.Estimate]:
        """Return the circular correlation of each of some :data:`ErrorPairs`' values.

        The intervals are over stimuli.
        """
        return circular.correlations(pairs, 180, self.n_resamples, self.seed)

    def model_pairs(self, names: Sequence[str], corrected: bool) -> ErrorPairs:
        """Return the model's errors and each named observer's, on the same natural trials."""
        pairs: ErrorPairs = {}
        for name in names if has_values(self.natural, "model") else []:
            rows = self.natural_of(name)
            errors = errors_of(rows, "model", corrected), self.natural_errors(name, corrected)
            pairs[name,] = (*errors, self.stimulus_numbers(rows))
        return pairs

    def observer_pairs(self, names: Sequence[str], corrected: bool) -> ErrorPairs:
        """Return the errors of each two of the named observers, on stimuli that both saw."""
        if not has_values(self.natural, "stimulus"):
            return {}
        shown, stimuli = self._showings
        each = np.full((len(names), len(stimuli) + 1), np.nan)  # The last is for the unnamed.
        for errors, name in zip(each, names, strict=True):
            own = shown[self.natural["observer"] == name]
            errors[own[::-1]] = self.natural_errors(name, corrected)[::-1]  # The first one counts.
        two = combinations(zip(names, each[:, :-1], strict=True), 2)
        return {(a, b): (first, second, stimuli) for (a, first), (b, second) in two}

    def agreement(self, names: Sequence[str], corrected: bool) -> Floats:
        """Return the correlation of each two observers' errors; NaN on the diagonal, or unknown."""
        table = np.full((len(names), len(names)), np.nan)
        for two, (first, second, _) in self.observer_pairs(names, corrected).items():
            a, b = map(names.index, two)
            table[a, b] = table[b, a] = circular.correlation(first, second, 180)
        return table

    def aperture_trials(self) -> list[pd.DataFrame]:
        """Return the natural trials at the smallest and largest aperture, if those are two."""
        sizes = np.unique(self.natural.get("aperture", pd.Series()).dropna())
        ends = [sizes[0], sizes[-1]] if len(sizes) > 1 else []
        return [self.natural[self.natural["aperture"] == size] for size in ends]

    def errors_by_aperture(self) -> Floats:
        """Return an observer's errors on one stimulus through those two, ``[aperture, pair]``."""
        keys = ["observer", "stimulus"]
        small, large = (
            _once(rows[keys].assign(error=errors_of(rows)), keys) for rows in self.aperture_trials()
        )
        return small.merge(large, on=keys)[["error_x", "error_y"]].to_numpy().T

    def model_scores(self, prior: ArrayLike) -> tuple[dict[str, ErrorPairs], pd.DataFrame]:
        """Return each rival model's errors with the observers', and how well it predicts them.

        The errors are under "raw" and "corrected", and then under the model's name.
        """
        rows, stimuli = self.natural, self.stimulus_numbers(self.natural)
        models, scores = analysis.rival_models(rows, prior, self.seed), {}
        errors: dict[str, ErrorPairs] = {}
        for kind, corrected in (("raw", False), ("corrected", True)):
            theirs = self.natural_errors(None, corrected)
            errors[kind] = {
                (name,): (analysis.errors(rows["tilt"], models[name], corrected), theirs, stimuli)
                for name in models.columns
            }
        found = self.correlations(pair for pairs in errors.values() for pair in pairs.values())
        ends = np.reshape([astuple(estimate) for estimate in found], (len(errors), -1, 3))
        for (kind, pairs), own in zip(errors.items(), ends, strict=True):
            scores[kind], scores[f"{kind}_low"], scores[f"{kind}_high"] = own.T
            scores[f"{kind}_choice"] = [analysis.choice_probability(*p[:2]) for p in pairs.values()]
        return errors, pd.DataFrame(scores, models.columns)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The responses, with numbers for their names, which are slow to compare."""
        rows = self.responses
        codes, names = pd.factorize(np.asarray(rows["observer"]), sort=True)
        coded: dict[str, Any] = {"observer": pd.Categorical.from_codes(codes, pd.Index(names))}
        if "stimulus" in rows:
            numbers = pd.factorize(np.asarray(rows["stimulus"]))[0]
            coded["stimulus"] = (
                numbers if (numbers >= 0).all() else np.where(numbers < 0, np.nan, numbers)
            )
        return rows.assign(**coded)

    @cached_property
    def _showings(self) -> tuple[Ints, Ints]:
        """Number the natural trials by stimulus and aperture, and give each number's stimulus."""
        stimuli = pd.factorize(self.natural["stimulus"])[0]
        apertures = self.natural.get("aperture", np.zeros(len(stimuli)))
        sizes, levels = pd.factorize(apertures, use_na_sentinel=False)
        shown, both = pd.factorize(np.where(stimuli < 0, np.nan, stimuli * len(levels) + sizes))
        return shown, (both // len(levels)).astype(int)

    @cached_property
    def _errors(self) -> dict[tuple[str | None, bool], Floats]:
        return {}

    @cached_property
    def _natural_of(self) -> dict[str, pd.DataFrame]:
        return {}

    @cached_property
    def _has_own_stimuli(self) -> bool:
        return has_values(self.natural, "model") and not has_values(self.natural, "place")

    @cached_property
    def _is_plane(self) -> Bools:
        kinds = self.responses.get("kind", experiment.NATURAL)
        return np.broadcast_to(kinds != experiment.NATURAL, len(self.responses))

    @cached_property
    def _is_wide(self) -> Bools:
        sizes = self.responses.get("aperture", np.nan)
        return np.broadcast_to(sizes > _WIDEST_APERTURE, len(self.responses))


def run_experiment(
    pool: pd.DataFrame,
    observer: TiltObserver,
    per_bin: int = 150,
    planes_per_bin: int = 60,
    responses: pd.DataFrame | None = None,
    noises: Sequence[float] = (10, 14, 18),
    n_resamples: int = 1000,
    seed: int = 0,
) -> tuple[TiltStudy, pd.DataFrame]:
    """Draw stimuli and their matched planes. Return the study, and the planes with estimates.

    Without ``responses``, a simulated observer answers for each of the ``noises``.
    """
    stimuli = experiment.draw_stimuli(pool, per_bin, rng=seed)
    planes = experiment.matched_planes(stimuli, planes_per_bin, rng=seed)
    planes = experiment.observe_planes(planes, observer)
    if responses is None:
        responses = experiment.simulated_responses(stimuli, planes, noises, rng=seed)
    study = TiltStudy(responses, pool, stimuli, planes, n_resamples=n_resamples, seed=seed)
    return study, planes


def of_observer(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Return one observer's share of some trials."""
    return rows[rows["observer"] == name]


def as_model(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each stimulus once, with the model's estimate as the response."""
    known = rows.dropna(subset="model")
    if "stimulus" in rows:
        known = known[~known["stimulus"].duplicated() | known["stimulus"].isna()]
    return known.assign(response=known["model"])


def tally_of(rows: pd.DataFrame) -> analysis.Tally:
    """Return the tally of some trials."""
    return analysis.tally(rows["tilt"], rows["response"])


def errors_of(rows: pd.DataFrame, column: str = "response", corrected: bool = False) -> Floats:
    """Return the errors of one column of estimates."""
    return analysis.errors(rows["tilt"], rows[column], corrected)


def performance(responses: pd.DataFrame, intervals: bool = False) -> pd.DataFrame:
    """Return each observer's mean errors in each condition, beside the model's on those trials.

    With ``intervals``, the observer's errors get ``*_low`` and ``*_high``: 95%, over trials.
    """
    by = [key for key in ("observer", "kind", "aperture", "viewing") if has_values(responses, key)]
    tilt = responses["tilt"]
    errors = {
        "mean_error": circular.distance(responses["response"], tilt, 180),
        "mean_signed_error": circular.distance(responses["response"], tilt, 360),
        "model_mean_error": circular.distance(responses.get("model", np.nan), tilt, 180),
    }
    groups = responses[by].assign(**errors).groupby(by, dropna=False, observed=True)
    rows = pd.concat([groups.size().rename("trials"), groups.mean()], axis=1).reset_index()
    for name, most in {"mean_error": 90, "mean_signed_error": 180}.items() if intervals else []:
        found = of_mean(rows[name], groups[name].sem(), rows["trials"])
        rows[f"{name}_low"], rows[f"{name}_high"] = np.clip([found.low, found.high], 0, most)
    return rows


def near_planar(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the trials whose tilt variance is known to be at most :data:`NEAR_PLANAR`."""
    return rows[rows["tilt_variance"] <= NEAR_PLANAR] if "tilt_variance" in rows else rows[:0]


def mean_by_tilt(rows: pd.DataFrame, column: str) -> Floats:
    """Return the mean of a column in each bin of true unsigned tilt."""
    means = rows[column].groupby(analysis.BINS.index(rows["tilt"])).mean()
    return means.reindex(range(len(analysis.BINS))).to_numpy()


def _once(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The first trial of each named stimulus."""
    return rows.dropna(subset="stimulus").drop_duplicates(keys)
