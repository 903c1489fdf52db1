"""The estimate cube: the mean tilt that went with each triple of cues."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from natstat_core import bayes, binning
from natstat_core._checks import Floats
from natstat_core._errors import InputError
from natstat_core.gradients import direction
from natstat_core.tilt.cues import measure_cues
from natstat_core.tilt.stereo import checked_range, grey_pair

CUE_AXIS = binning.CircularAxis(64, period=180)


def cube_sums(angles: Iterable[Floats], tilt: Floats) -> Floats:
    """Return ``[sum, luminance, disparity, texture]``: each cell's count, cos 2τ and sin 2τ.

    The tables of several scenes add with ``+``. Samples with an unknown value are left out.
    """
    known = ~np.isnan(tilt)
    doubled = np.radians(2 * tilt[known])
    values = [cue[known] for cue in angles]
    return binning.sums([CUE_AXIS] * 3, values, [None, np.cos(doubled), np.sin(doubled)])


@dataclass(frozen=True, eq=False)
class TiltEstimate:
    """Unsigned ``tilt``, 0 to 180, and its ``reliability``; both NaN where there is no cue.

    Reliability is the length of the posterior's mean vector: 1 if the cues settle the tilt, and 0
    if they leave all tilts equally likely.
    """

    tilt: Floats
    reliability: Floats

    @classmethod
    def of_vectors(cls, vectors: Floats) -> "TiltEstimate":
        """Read the mean of cos 2τ and of sin 2τ, along the first axis."""
        means = np.asarray(vectors, np.float32)
        return cls(direction(means) / np.float32(2), np.minimum(np.sqrt((means**2).sum(axis=0)), 1))


@dataclass(frozen=True, eq=False)
class TiltObserver:
    """The observer whose estimates have the least mean squared error, on the circle.

    Attributes
    ----------
    sums
        From :func:`cube_sums`.
    sigma
        The scale of the cues that it was fitted on, in pixels.
    """

    sums: Floats
    smoothing: bayes.Shrinkage
    sigma: float = 3.0

    @classmethod
    def fit(cls, folds: Sequence[Floats], sigma: float = 3.0) -> "TiltObserver":
        """Pool the sums of several places, with the smoothing by which they predict each other.

        ``folds`` holds a :func:`cube_sums` for each place, or is just one. ``sigma`` is in pixels.
        """
        if isinstance(folds, np.ndarray) and folds.ndim == 4:
            folds = [folds]
        if not any(fold.any() for fold in folds):
            raise InputError("no pixel has a slanted surface and all three cues: add other scenes")
        return cls(np.asarray(sum(folds)), bayes.choose_shrinkage(folds), sigma)

    @cached_property
    def cube(self) -> TiltEstimate:
        """The estimate in each cell, ``[luminance, disparity, texture]``."""
        return TiltEstimate(self._table.tilt[:-1, :-1, :-1], self._table.reliability[:-1, :-1, :-1])

    def look_up(
        self,
        luminance: ArrayLike = np.nan,
        disparity: ArrayLike = np.nan,
        texture: ArrayLike = np.nan,
    ) -> TiltEstimate:
        """Return the estimate for cues in degrees. One that is NaN or left out is averaged over."""
        cells = tuple(CUE_AXIS.index(cue) for cue in (luminance, disparity, texture))
        return TiltEstimate(self._table.tilt[cells], self._table.reliability[cells])

    def estimate(
        self,
        left: ArrayLike,
        right: ArrayLike,
        disparity_range: tuple[float, float] | None = None,
        sigma: float | None = None,
    ) -> TiltEstimate:
        """Return maps of tilt and reliability for the left view of a rectified pair.

        Parameters
        ----------
        disparity_range
            As for :func:`disparity`. By default it is found from the pictures.
        sigma
            The cues' scale in pixels, if not the one that was fitted.
        """
        views = grey_pair(left, right)
        disparity_range = checked_range(*views, disparity_range)
        cues = measure_cues(*views, disparity_range, self.sigma if sigma is None else sigma)
        return self.look_up(*cues.angles)

    @cached_property
    def _table(self) -> TiltEstimate:
        """With one more cell on each axis, at index ``binning.OUTSIDE``, for an unknown cue."""
        means = bayes.posterior_mean(self.sums, self.smoothing, marginals=True)
        means[:, -1, -1, -1] = np.nan
        return TiltEstimate.of_vectors(means)
