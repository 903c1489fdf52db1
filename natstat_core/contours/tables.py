"""What the contour study measures, as typed tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import Floats, InputError, Ints, Origin, Table
from natstat_core.contours.geometry import PairBins
from natstat_core.contours.observer import OcclusionObserver

if TYPE_CHECKING:
    import pandas as pd

    from natstat_core.contours.settings import ContourSettings

MAX_FOLDS = 40
"""Enough to resample, while the memory and the file stay the same size for any collection."""

_TRIAL_COLUMNS = {
    "diameter": np.int16,
    "phi": np.float32,
    "theta": np.float32,
    "same_polarity": bool,
    "same_contour": bool,
    "direction": np.float16,
}


def counted_bins(table: Table) -> PairBins:
    """Return the bins that a table was counted in."""
    return PairBins(tuple(table.parameters["distance_edges"]), table.parameters["angle_bins"])


def recorded_settings(table: Table) -> ContourSettings:
    """Return the settings that find, label and bin elements just as a table's were.

    A rule of the detector that the table does not name was not applied, so it is turned off.
    """
    from natstat_core.contours.settings import NO_ADAPTATION, ContourSettings

    recorded = {name: value for name, value in table.parameters.items() if name != "size"}
    return ContourSettings().updated(NO_ADAPTATION | recorded)


def sum_into_folds(counts: Iterable[ArrayLike], max_folds: int = MAX_FOLDS) -> Ints:
    """Deal the images' counts into folds, as cards are dealt."""
    folds: dict[int, Any] = {}
    for index, table in enumerate(counts):
        folds[index % max_folds] = np.add(folds.get(index % max_folds, 0), table)
    return np.array(list(folds.values()))


class PairTable(Table, kind="pair counts"):
    """All pairs, as ``counts[distance, phi, theta, same_polarity]``, and the same ``by_fold``."""

    counts: Ints
    by_fold: Ints
    bins = property(counted_bins)
    settings = property(recorded_settings)

    def without_pairs(self) -> list[str]:
        """Return the images of the folds in which no pair was counted."""
        empty = [not fold.any() for fold in self.by_fold]
        return [name for number, name in enumerate(self.images) if empty[number % len(empty)]]


class LabelledPairTable(Table, kind="labelled pair counts"):
    """Pairs on the ``same`` contour and on ``different`` ones, each with a first axis of folds.

    Where the folds are of places, ``table["fold"]`` gives each image's.
    """

    same: Ints
    different: Ints
    bins = property(counted_bins)
    settings = property(recorded_settings)

    @classmethod
    def of_folds(cls, origin: Origin, by_fold: Ints, **more: ArrayLike) -> Self:
        """Store sums of what ``count_labelled_pairs`` returns, with a first axis of folds."""
        same, different = by_fold.swapaxes(0, 1)
        return cls.of(origin, same=same, different=different, **more)

    def observer(self, without: int | None = None) -> OcclusionObserver:
        """Return the ideal observer of all the folds, or of all but one."""
        kept = np.arange(len(self.same)) != without
        return OcclusionObserver.fit(self.same[kept], self.different[kept], self.bins)


class CornerRuleTable(Table, kind="labelled pair counts by corner rule"):
    """As :class:`LabelledPairTable`, with a first axis over the rules' ``coherence``."""

    same: Ints
    different: Ints
    coherence: Floats

    @classmethod
    def of_folds(cls, origin: Origin, by_fold: Ints, coherence: ArrayLike) -> Self:
        """Store sums of what ``count_labelled_pairs`` returns, as ``[fold, rule]``."""
        same, different = by_fold.swapaxes(0, 2)
        return cls.of(origin, same=same, different=different, coherence=coherence)

    def observers(self) -> dict[float, OcclusionObserver]:
        """Return the ideal observer under each rule, by its coherence."""
        rules = zip(self.coherence, self.same, self.different, strict=True)
        return {c: OcclusionObserver.fit(s, d, counted_bins(self)) for c, s, d in rules}


class TrialTable(Table, kind="occlusion trials"):
    """The columns of ``draw_trials``, any further cues, and the number of each trial's image."""

    image: Ints
    HAS_UNKNOWNS = True

    @classmethod
    def of_images(cls, origin: Origin, by_image: Sequence[pd.DataFrame]) -> TrialTable:
        """Store each image's trials, no more finely than they were measured."""
        import pandas as pd

        trials = pd.concat(by_image).drop(columns=["reference", "partner"]).astype(_TRIAL_COLUMNS)
        image = np.repeat(np.arange(len(by_image), dtype=np.int32), list(map(len, by_image)))
        return cls.of(origin, image=image, **trials)

    def trials(self, surroundings: bool = False) -> pd.DataFrame:
        """Return one trial a row, and with ``surroundings`` the further cues' measurements too."""
        import pandas as pd

        from natstat_core.contours.beyond.surroundings import MEASUREMENTS

        if surroundings and set(MEASUREMENTS).isdisjoint(self):
            raise InputError(
                f"the trials of {self.data} lack the further cues: run natstat measure"
            )
        trials = pd.DataFrame({k: self[k] for k in self if surroundings or k not in MEASUREMENTS})
        trials["image"] = pd.Categorical.from_codes(self.image, pd.Index(self.images))
        return trials.astype(
            {name: float for name in trials.columns if self[name].dtype.kind == "f"}
        )


class ChoiceTable(Table, kind="contour claims by choice"):
    """The quantities behind the ``claims``, as ``values[fold, threshold, corner, clutter, claim]``.

    The choices are each ``min_contrast``, each ``coherence``, and with ``clutter`` or without.
    The values are jackknife pseudo-values: their mean over folds is the quantity, and their
    spread gives its interval.
    """

    values: Floats
    claims: np.ndarray
    min_contrast: Floats
    coherence: Floats
    clutter: np.ndarray


class BoundaryTable(Table, kind="boundary matches"):
    """How the elements of some ``detectors`` match people's boundaries, as ``[image, detector]``.

    Of the ``elements``, some are ``near`` anyone's boundary, which is within 2 px. Of the
    ``boundary`` pixels, some are ``covered`` by an element that near.
    """

    detectors: np.ndarray
    elements: Ints
    near: Ints
    boundary: Ints
    covered: Ints


class OrientationTable(Table, kind="orientation counts"):
    """The strongest gradients of pictures, as ``counts[image, turn, angle]``.

    Each picture was measured after each of the ``turns``, and the ``angles`` are the middles of the
    bins of edge orientation. Both are degrees.
    """

    counts: Ints
    turns: Floats
    angles: Floats


class CollinearityTable(Table, kind="collinearity counts"):
    """People's ``counts[person, eccentricity, offset, collinear, said collinear]``.

    The levels of ``eccentricity`` and of the ``offset``'s size are in pixels. So is ``spread``,
    the standard deviation of the offsets of lines that were not collinear.
    """

    counts: Ints
    eccentricity: Ints
    offset: Floats
    spread: Floats

    def trials(self, person: int) -> pd.DataFrame:
        """Return the ``count`` of each ``response``, by ``condition`` and ``offset``.

        A condition is the number of an eccentricity.
        """
        import pandas as pd

        answers = self.counts[person].sum(axis=2)
        condition, size, response = seen = np.nonzero(answers)
        columns = {"condition": condition, "offset": self.offset[size], "response": response}
        return pd.DataFrame({**columns, "count": answers[seen]})
