"""The ideal observer for pairs of edge elements: equation 2 of Geisler and Perry (2009)."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from natstat_core import bayes, filters
from natstat_core._support import Bools, Floats, InputError, Result, as_floats, unmasked
from natstat_core.binning import look_up
from natstat_core.contours.geometry import (
    PairBins,
    bins_of,
    join_polarity,
    split_polarity,
    turn_angle,
)

if TYPE_CHECKING:
    import pandas as pd


class OcclusionObserver(Result):
    """Judges whether two elements lie on one contour.

    It is a :class:`~natstat_core.bayes.Classifier` of φ and θ for each ring of distance.

    Attributes
    ----------
    same, different
        The probability of ``[distance, phi, theta, same_polarity]`` within its ring, for pairs on
        one contour and on two. A ring in which no such pair was seen is NaN.
    prior_ratios
        For each ring, the odds of "different" against "same" before any geometry is seen: β(d).
    """

    same: Floats
    different: Floats
    prior_ratios: Floats
    bins: PairBins

    @classmethod
    def fit(
        cls, same: ArrayLike, different: ArrayLike, bins: PairBins | None = None
    ) -> "OcclusionObserver":
        """Build the observer from counts of pairs.

        Each ring is smoothed as much as best predicts a held-out fold of images. A single fold gets
        the default :class:`~natstat_core.bayes.Smoothing`.

        Parameters
        ----------
        same, different
            Counts ``[fold, distance, phi, theta, same_polarity]`` of pairs on one contour and on
            two. A :class:`PairCounts`, or an array with no fold axis, is one fold, and a list of
            them is several.
        bins
            Those of the counts, if they are arrays and the bins are not the default ones.

        Returns
        -------
        OcclusionObserver
            With these bins.
        """
        bins = bins_of(bins, same, different)
        for counts in (same, different):
            if np.shape(counts)[-4:] != bins.shape:
                raise InputError(
                    f"the counts have shape {np.shape(counts)} and the bins {bins.shape}: "
                    "give the bins that they were counted in"
                )
        folds = [unmasked(counts).reshape(-1, *bins.shape) for counts in (same, different)]
        if not all((counts >= 0).all() for counts in folds):
            raise InputError("some counts are negative, NaN or masked: count the pairs again")
        same_total, different_total = (counts.sum(axis=(0, 2, 3, 4)) for counts in folds)
        if not (same_total.any() and different_total.any()):
            raise InputError(
                "no labelled contour follows an edge of its image, or no other edge is near one: "
                "check that the labels belong to these images, and are of the right kind"
            )
        on_one, on_two = (np.moveaxis(join_polarity(counts), 1, 0) for counts in folds)
        rings = [
            bayes.Classifier.of_counts([bins.angle, bins.turn], false, true).densities
            for false, true in zip(on_two, on_one, strict=True)
        ]
        of_two, of_one = split_polarity(np.swapaxes(rings, 0, 1))
        return cls(of_one, of_two, bayes.ratio(different_total, same_total), bins)

    @property
    def ratios(self) -> Floats:
        """The likelihood ratio of every bin ``[distance, phi, theta, same_polarity]``."""
        return self.same / self.different

    @property
    def ratios_without_polarity(self) -> Floats:
        """The likelihood ratio of every bin ``[distance, phi, theta]``."""
        return np.asarray(self.same.sum(axis=-1) / self.different.sum(axis=-1))

    @property
    def natural_odds(self) -> Floats:
        """The odds on one contour in every bin, under natural priors, or the ratio over β(d)."""
        return self.ratios / self.prior_ratios[:, None, None, None]

    def likelihood_ratio(
        self,
        distance: ArrayLike,
        phi: ArrayLike,
        theta: ArrayLike,
        same_polarity: ArrayLike | None = None,
    ) -> Floats:
        """Return how much likelier each geometry is on one contour than on two.

        Parameters
        ----------
        distance
            Between the elements, in pixels.
        phi, theta
            The direction to the second element, and its turn, in degrees.
        same_polarity
            ``None`` where polarity is hidden, or NaN in the trials that hide it.

        Returns
        -------
        ndarray
            p(φ, θ, ρ given d, same) / p(φ, θ, ρ given d, different), the left side of the paper's
            equation 2. It is NaN outside the rings.
        """
        bins = self.bins
        polarity = as_floats(np.nan if same_polarity is None else same_polarity)
        axes, hidden = (bins.distance, bins.angle), np.isnan(polarity)
        turn = turn_angle(theta, polarity)
        ratio = look_up(join_polarity(self.ratios), [*axes, bins.turn], [distance, phi, turn])
        if not hidden.any():
            return ratio
        blind = look_up(self.ratios_without_polarity, [*axes, bins.angle], [distance, phi, theta])
        return np.where(hidden, blind, ratio)

    def log_ratio(self, trials: "pd.DataFrame") -> Floats:
        """Return the log likelihood ratio of each row of a table of trials."""
        columns = (trials[name] for name in ("diameter", "phi", "theta", "same_polarity"))
        return np.log(self.likelihood_ratio(*columns))

    def mutual_log_ratio(
        self, offset: np.ndarray, first: Floats, second: Floats, use_polarity: bool = True
    ) -> Floats:
        """Return the mean of a pair's two log likelihood ratios, one from each end.

        ``offset`` runs from the first element to the second, rightward plus i times upward, and
        ``first`` and ``second`` are their directions. Outside the rings, the nearest ring serves.
        """
        from natstat_core.contours._kernels.links import both_ways

        ratios = join_polarity(self.ratios) if use_polarity else self.ratios_without_polarity
        borders = np.array(self.bins.distance_edges[1:-1])
        bearing = filters.gradient_direction(np.array([offset.real, offset.imag]))
        return np.asarray(both_ways(np.log(ratios), borders, offset, bearing, first, second))

    def prior_ratio(self, distance: ArrayLike) -> Floats:
        """Return β(d), the criterion under natural priors, for a distance in pixels."""
        return look_up(self.prior_ratios, [self.bins.distance], [distance])

    def decide(
        self,
        distance: ArrayLike,
        phi: ArrayLike,
        theta: ArrayLike,
        same_polarity: ArrayLike | None = None,
        *,
        natural_priors: bool = False,
    ) -> Bools:
        """Answer by the paper's equation 2.

        Parameters
        ----------
        distance, phi, theta, same_polarity
            As for :meth:`likelihood_ratio`.
        natural_priors
            Compare the ratio with β(d), and not with 1.

        Returns
        -------
        ndarray
            True for "same contour".
        """
        ratio = self.likelihood_ratio(distance, phi, theta, same_polarity)
        if np.isnan(ratio).any():
            low, *_, high = self.bins.distance_edges
            raise InputError(
                "the observer has no statistics for some pairs: angles must be known, and "
                f"distances from {low:g} to under {high:g} px, in rings that held a contour"
            )
        return np.asarray(ratio > (self.prior_ratio(distance) if natural_priors else 1))
