"""The contour study's tables, as the objects that analyses use."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from natstat_core._errors import InputError
from natstat_core._files import PathLike
from natstat_core.contours.geometry import PairBins
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.data.tables import Table, from_table, measured_table

if TYPE_CHECKING:
    import pandas as pd

    from natstat_core.contours.extended import ExtendedObserver

PAIR_COUNTS = "pair counts"
LABELLED_PAIRS = "labelled pair counts"
OCCLUSION_TRIALS = "occlusion trials"


def pair_bins(table: Table) -> PairBins:
    """Return the bins that a table was counted in."""
    return PairBins(tuple(table.parameters["distance_edges"]), table.parameters["angle_bins"])


def occlusion_observer(source: PathLike | Table | None = None) -> OcclusionObserver:
    """Return the ideal observer of BSDS ``train``, or that of a file from ``natstat fit contours``.

    >>> observer = occlusion_observer()
    >>> observer.decide(distance=40, phi=[0, 60], theta=0).tolist()
    [True, False]
    """
    if source is None:
        return _shipped_observer()
    return from_table(source, LABELLED_PAIRS, _observer_of)


def _observer_of(table: Table) -> OcclusionObserver:
    if (table["same"] < 0).any() or (table["different"] < 0).any():
        raise InputError("the table has negative counts: measure it again")
    return OcclusionObserver.fit(table["same"], table["different"], pair_bins(table))


def occlusion_trials(
    source: str | Table = "bsds-test", surroundings: bool = False
) -> "pd.DataFrame":
    """Return a table's trials, or the shipped ones: ``bsds-test``, ``bsds-train`` or ``cfgd``.

    Those named ``depth`` and ``corner-rules`` are shipped too. Units are pixels and degrees.
    The columns are ``image, diameter, phi, theta, same_polarity, same_contour, direction``, and
    with ``surroundings`` the measurements of the further cues.
    """
    import pandas as pd

    from natstat_core.contours.surroundings import MEASUREMENTS

    table = source if isinstance(source, Table) else measured_table(f"trials-{source}")
    trials = pd.DataFrame({k: v for k, v in table.arrays.items() if k not in MEASUREMENTS})
    if surroundings:
        if not table.arrays.keys() >= set(MEASUREMENTS):
            raise InputError(
                f"the trials of {table.data} lack the further cues: run natstat measure"
            )
        trials[MEASUREMENTS] = np.column_stack([table[name] for name in MEASUREMENTS]).astype(float)
    trials["image"] = pd.Categorical.from_codes(table["image"], pd.Index(table.images))
    return trials.astype(dict.fromkeys(["phi", "theta", "direction"], float))


@cache
def extended_observer() -> "ExtendedObserver":
    """Return the observer with all the further cues, fitted to the trials of BSDS ``train``."""
    from natstat_core.contours.extended import ExtendedObserver

    return ExtendedObserver.fit(
        occlusion_trials("bsds-train", surroundings=True), occlusion_observer()
    )


@cache
def _shipped_observer() -> OcclusionObserver:
    return occlusion_observer(measured_table("labelled-bsds"))
