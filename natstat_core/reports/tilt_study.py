"""A table of tilt responses, beside the model's experiment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from natstat_core import bayes, circular
from natstat_core._checks import Bools, Floats, Ints
from natstat_core.psychophysics import is_simulated
from natstat_core.tilt import analysis, experiment

MAX_SHOWN = 4
"""Figures with a panel for each observer show this many."""

_WIDEST_APERTURE = 10  # degrees; anything wider is a full field


@dataclass(frozen=True, eq=False)
class TiltStudy:
    """Anyone's ``responses``, and the ``pool`` of held-out points that qualify as stimuli.

    Attributes
    ----------
    stimuli
        The model's experiment: a draw from the pool.
    """

    responses: pd.DataFrame
    pool: pd.DataFrame
    stimuli: pd.DataFrame
    n_resamples: int = 1000
    seed: int = 0

    @cached_property
    def simulated(self) -> bool:
        """Whether the table can support no claim about people."""
        return is_simulated(self.responses)

    @property
    def who(self) -> str:
        """What legends call the observers."""
        return "simulated observers" if self.simulated else "people"

    @cached_property
    def source(self) -> str:
        """The data, in words."""
        trials = f"{len(self.responses):,} trials by {self.who} (n = {len(self.observers)})"
        return f"{trials}; the model is scored on held-out places"

    @property
    def people_source(self) -> str | None:
        """The data for a claim about people, or ``None`` if the observers are simulated."""
        return None if self.simulated else self.source

    @property
    def model_source(self) -> str:
        """The data for a claim about the model, which are its :attr:`pool_trials`."""
        return (
            f"the model, on {len(self.pool):,} held-out points that qualify; intervals over places"
        )

    @cached_property
    def pool_trials(self) -> pd.DataFrame:
        """The whole pool, as trials that the model answered."""
        return self.pool.assign(response=self.pool["model"])

    @cached_property
    def observers(self) -> list[str]:
        """Their names."""
        return sorted(self.responses["observer"].unique())

    @cached_property
    def natural(self) -> pd.DataFrame:
        """The trials of natural stimuli behind an aperture."""
        return self.responses.loc[self._is_natural & ~self._is_full_field]

    @cached_property
    def artificial(self) -> pd.DataFrame:
        """The trials of planes."""
        return self.responses[~self._is_natural]

    @cached_property
    def full_field(self) -> pd.DataFrame:
        """The trials of natural stimuli with no aperture."""
        return self.responses.loc[self._is_natural & self._is_full_field]

    @cached_property
    def model(self) -> pd.DataFrame:
        """The model's own trials: on the table's natural stimuli if it has them, else on ours."""
        rows = self.natural if has(self.natural, "model") else self.stimuli
        return as_model(rows)

    @cached_property
    def repeats(self) -> Floats:
        """The model's tally in each of many experiments like that of :attr:`model`."""
        # Experiments on the book's stimuli draw afresh from the pool, and others from their own.
        own = has(self.natural, "model") and not has(self.natural, "place")
        per_bin = int(np.clip(len(self.model) // len(experiment.SIGNED_BINS), 1, 1000))
        rows = self.model if own else self.pool
        return analysis.repeated_experiments(rows, per_bin, self.n_resamples, self.seed)

    def of(self, observer: str, rows: pd.DataFrame) -> pd.DataFrame:
        """Return one observer's share of some trials."""
        return rows[rows["observer"] == observer]

    def units(self, rows: pd.DataFrame) -> np.ndarray:
        """Return what to resample: places if known, five or more observers, or else blocks."""
        if "place" in rows and rows["place"].notna().all() and rows["place"].nunique() >= 5:
            return rows["place"].to_numpy()
        if "observer" in rows and rows["observer"].nunique() >= 5:
            return rows["observer"].to_numpy()
        blocks = np.random.default_rng(self.seed).permutation(len(rows))
        return np.asarray(blocks[stimulus_numbers(rows)] % 40)

    def estimate(self, statistic: bayes.Statistic, rows: pd.DataFrame) -> bayes.Estimate:
        """Return a statistic of the tally of some trials, with its interval."""
        if rows.empty:
            return bayes.Estimate(np.nan, np.nan, np.nan)
        tallies = analysis.tally(rows["tilt"], rows["response"], self.units(rows))
        return bayes.bootstrap(statistic, tallies, n_resamples=self.n_resamples, rng=self.seed)

    def error_by(self, factor: str, rows: pd.DataFrame) -> Floats:
        """Return :func:`analysis.error_by` for some trials."""
        return analysis.error_by(rows[factor], rows["tilt"], rows["response"], self.units(rows))

    def correlation(self, first: Floats, second: Floats, stimuli: Ints) -> bayes.Estimate:
        """Return the circular correlation of two sets of errors, with an interval over stimuli."""
        interval = circular.correlation_interval(
            first, second, 180, self.n_resamples, self.seed, units=stimuli
        )
        return bayes.Estimate(circular.correlation(first, second, 180), *interval)

    @cached_property
    def _is_natural(self) -> Bools:
        kinds = self.responses.get("kind", pd.Series(experiment.NATURAL, self.responses.index))
        return np.asarray(kinds == experiment.NATURAL)

    @cached_property
    def _is_full_field(self) -> Bools:
        return np.asarray(self.responses.get("aperture", np.nan) > _WIDEST_APERTURE)


def has(rows: pd.DataFrame, *columns: str) -> bool:
    """Whether some trial has a value in all of these columns."""
    return set(columns) <= set(rows) and bool(rows[list(columns)].notna().all(axis=1).any())


def stimulus_numbers(rows: pd.DataFrame) -> Ints:
    """Number the stimuli from 0. Without a name, trials with one tilt and estimate share one."""
    keys = ["stimulus"] if has(rows, "stimulus") else ["tilt", "model"]
    if not has(rows, *keys):
        return np.arange(len(rows))
    return rows.groupby(keys, dropna=False, sort=False).ngroup().to_numpy()


def as_model(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each stimulus once, with the model's estimate as the response."""
    known = rows[rows["model"].notna()]
    once = (
        known[~known["stimulus"].duplicated() | known["stimulus"].isna()]
        if "stimulus" in rows
        else known
    )
    return once.assign(response=once["model"])


def tally_of(rows: pd.DataFrame) -> Floats:
    """Return the tally of some trials."""
    return analysis.tally(rows["tilt"], rows["response"])


def errors_of(rows: pd.DataFrame, column: str = "response", corrected: bool = False) -> Floats:
    """Return the errors of one column of estimates."""
    return analysis.errors(rows["tilt"], rows[column], corrected)
