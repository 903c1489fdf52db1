"""An occlusion observer that adds further cues to the paper's."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from natstat_core import additive
from natstat_core._checks import Floats
from natstat_core._errors import unknown_name
from natstat_core.contours.elements import Edges
from natstat_core.contours.geometry import pair_geometry
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.contours.surroundings import CUES, MEASUREMENTS, measure_surroundings

_DECAY = 1e-4


@dataclass(frozen=True, eq=False)
class ExtendedObserver:
    """Its log likelihood ratio is the paper's, times a ``gain``, plus a curve for each measurement.

    The curves are fitted together, so evidence that two cues share is counted once.
    """

    paper: OcclusionObserver
    names: list[str]
    curves: additive.Curves
    gain: float
    bias: float

    @classmethod
    def fit(
        cls, trials: pd.DataFrame, paper: OcclusionObserver, cues: Iterable[str] = tuple(CUES)
    ) -> "ExtendedObserver":
        """Fit some of :data:`CUES` to balanced trials that have a column for each measurement."""
        names: list[str] = []
        for cue in cues:
            if cue not in CUES:
                raise unknown_name("cue", cue, CUES)
            names += CUES[cue]
        values = trials[names].to_numpy(float).T
        knots = additive.quantile_knots(values) if names else np.zeros((0, 2))
        columns = additive.basis(values, knots).reshape(knots.size, len(trials))
        signals = np.c_[columns.T, _log_ratio(paper, trials)]
        *heights, gain, bias = additive.logistic(signals, trials["same_contour"], decay=_DECAY)
        return cls(
            paper, names, additive.Curves(knots, np.reshape(heights, knots.shape)), gain, bias
        )

    def log_ratio(self, trials: pd.DataFrame) -> Floats:
        """Return the log likelihood ratio of one contour, for trials with their measurements."""
        added = self.curves(trials[self.names].to_numpy(float).T).sum(axis=0)
        return np.asarray(self.gain * _log_ratio(self.paper, trials) + added + self.bias)

    def judge(self, image: ArrayLike, first: Edges, second: Edges) -> pd.DataFrame:
        """Return each pair's geometry and measurements in a picture, and both observers' ratios."""
        geometry = pd.DataFrame(vars(pair_geometry(first, second))).rename(
            columns={"distance": "diameter"}
        )
        table = geometry.join(
            pd.DataFrame(measure_surroundings(image, first, second), columns=MEASUREMENTS)
        )
        ratios = {
            "likelihood_ratio": _log_ratio(self.paper, table),
            "extended_ratio": self.log_ratio(table),
        }
        return table.assign(**{name: np.exp(values) for name, values in ratios.items()})


def _log_ratio(paper: OcclusionObserver, trials: pd.DataFrame) -> Floats:
    return np.log(
        paper.likelihood_ratio(
            trials["diameter"], trials["phi"], trials["theta"], trials["same_polarity"]
        )
    )
