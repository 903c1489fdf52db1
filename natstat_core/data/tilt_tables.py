"""The tilt study's tables, as the objects that analyses use."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from natstat_core._checks import check_range
from natstat_core._errors import InputError
from natstat_core._files import PathLike
from natstat_core.bayes import Shrinkage
from natstat_core.data.tables import Table, from_table, measured_table, table_of
from natstat_core.tilt.observer import CUE_AXIS, TiltEstimate, TiltObserver

if TYPE_CHECKING:
    import pandas as pd

    from natstat_core.tilt.surface import SurfaceObserver

TILT_CUBE = "tilt cube"
TILT_SAMPLES = "tilt samples"
SURFACE_CURVES = "surface curves"
TILT_SCALES = "tilt tallies by scale"


def tilt_observer(source: PathLike | Table | None = None) -> TiltObserver:
    """Return the observer of all scenes but Motorcycle, or one from ``natstat fit tilt``.

    >>> round(float(tilt_observer().look_up(luminance=90, disparity=90, texture=90).tilt), -1)
    90.0
    """
    if source is None:
        return _shipped_observer()
    return from_table(source, TILT_CUBE, _observer_of)


def _observer_of(table: Table) -> TiltObserver:
    if table["sums"].shape != (3, *[len(CUE_AXIS)] * 3):
        raise InputError(f"the cube has shape {table['sums'].shape}: fit it again")
    check_range("blur", float(table["blur"]), 0, len(CUE_AXIS))
    check_range("prior", float(table["prior"]), 0, np.inf)
    check_range("cue_sigma", table.parameters["cue_sigma"], 0, np.inf)
    smoothing = Shrinkage(float(table["blur"]), float(table["prior"]))
    return TiltObserver(table["sums"].astype(np.float32), smoothing, table.parameters["cue_sigma"])


def surface_observer(source: PathLike | Table | None = None) -> "SurfaceObserver":
    """Return the observer of signed tilt and slant, fitted on all scenes but Motorcycle."""
    from natstat_core.additive import Curves
    from natstat_core.tilt.surface import SurfaceObserver

    table = table_of(source or measured_table("surface-curves"), SURFACE_CURVES)
    names = "unsigned", "signed", "slant", "error"
    return SurfaceObserver(
        *(Curves(table[f"{name}_knots"], table[f"{name}_values"]) for name in names)
    )


def pooled(local: TiltEstimate) -> TiltEstimate:
    """Pool estimates by reliability and the scenes' correlation of tilt, at their best radius."""
    from natstat_core.tilt import analysis, pooling

    table = measured_table("tilt-pooling")
    radii = table["radii"]
    errors = analysis.mean_error(table["tallies"].sum(axis=0)[len(radii) : 2 * len(radii)])
    return pooling.pool(
        local, float(radii[errors.argmin()]), np.divide(*table["agreements"].sum(axis=0))
    )


def tilt_samples(source: PathLike | Table | None = None) -> "pd.DataFrame":
    """Return points of the scenes, each with what an observer that never saw its place estimated.

    The columns are ``scene, place, x, y``; the truth, ``tilt, slant, distance, contrast,
    tilt_variance, visible``; the three ``*_cue``; the signed disparity cue in each aperture,
    ``receding_*``; and ``model``, ``reliability`` and the three single-cue ``*_model``. Angles are
    degrees, and distance is metres.
    """
    import pandas as pd

    table = table_of(source or measured_table("tilt-samples"), TILT_SAMPLES)
    arrays = {
        name: a.astype(float) if a.dtype.kind == "f" else a for name, a in table.arrays.items()
    }
    places = arrays.pop("places")
    return pd.DataFrame(arrays).assign(
        scene=pd.Categorical.from_codes(table["scene"], pd.Index(table.images)),
        place=places[table["scene"]],
        disparity_cue=arrays["receding_1"] % 180,
    )


@cache
def _shipped_observer() -> TiltObserver:
    return tilt_observer(measured_table("tilt-cube"))
