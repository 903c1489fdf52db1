"""What the tilt study measures, as typed tables. Angles are degrees, and scales are pixels."""

from __future__ import annotations

from dataclasses import asdict, astuple, replace
from typing import TYPE_CHECKING

import numpy as np

from natstat_core import tilt
from natstat_core._support import Floats, InputError, Ints, Origin, Table, check_range
from natstat_core.additive import Curves
from natstat_core.bayes import Shrinkage
from natstat_core.tilt.beyond.mixture import Mixture
from natstat_core.tilt.observer import CUE_AXIS, TiltEstimate, TiltObserver

if TYPE_CHECKING:
    import pandas as pd

# Finer than any analysis needs, and coarse enough to compress.
_STEPS = {"contrast": 2**-9, "tilt_variance": 2**-8, "reliability": 2**-7, "distance": 2**-6}
_STEPS |= {"noise": 2**-12, "baseline": 2**-10, "pixels_per_degree": 2**-4}
_ANGLE_STEP = 0.5


def compact(columns: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return samples' columns as they are stored.

    A value goes to the middle of its step, so that none lands on the border of a bin or a limit.
    """
    arrays = {name: columns[name].to_numpy() for name in columns.columns}
    for name, values in arrays.items():
        if values.dtype.kind == "f":
            step = _STEPS.get(name, _ANGLE_STEP)
            arrays[name] = ((values // step + 0.5) * step).astype(np.float16)
        elif values.dtype.kind == "i":
            arrays[name] = values.astype(np.int16)
    return arrays


class CubeTable(Table, kind="tilt cube"):
    """An observer's ``sums``, and the ``blur`` and ``prior`` of its smoothing."""

    sums: Floats
    blur: Floats
    prior: Floats

    @classmethod
    def of_observer(cls, origin: Origin, observer: TiltObserver) -> CubeTable:
        """Store an observer. Sums are rounded to a sixteenth of a sample, which halves the file."""
        sums = np.round(16 * observer.sums).astype(np.float32) / 16
        return cls.of(origin, sums=sums, **asdict(observer.smoothing))

    def observer(self) -> TiltObserver:
        """Return the observer that was stored."""
        if self.sums.shape != (3, *[len(CUE_AXIS)] * 3):
            raise InputError(f"the cube has shape {self.sums.shape}: fit it again")
        smoothing = Shrinkage(float(self.blur), float(self.prior))
        sigma = self.parameters["cue_sigma"]
        check_range("blur", smoothing.blur, 0, len(CUE_AXIS))
        check_range("prior", smoothing.prior, 0, np.inf)
        check_range("cue_sigma", sigma, 0, np.inf)
        return TiltObserver(self.sums.astype(np.float32), smoothing, sigma)


class SampleTable(Table, kind="tilt samples"):
    """The columns of ``data.tilt_samples``, with each point's ``scene`` and the scenes' places."""

    scene: Ints
    places: np.ndarray
    HAS_UNKNOWNS = True

    def samples(self) -> pd.DataFrame:
        """Return one point a row."""
        import pandas as pd

        points = pd.DataFrame({name: self[name] for name in self if name != "places"})
        points = points.astype(dict.fromkeys(points.select_dtypes(["float16", "float32"]), float))
        scenes = pd.Categorical.from_codes(self.scene, pd.Index(self.images))
        cue = points["receding_1"] % 180
        return points.assign(scene=scenes, place=self.places[self.scene], disparity_cue=cue)


class ScaleTable(Table, kind="tilt tallies by scale"):
    """Held-out ``tallies[truth_sigma, cue_sigma, place]``, each a ``Tally``."""

    truth_sigma: Floats
    cue_sigma: Floats
    tallies: Floats


class LearningTable(Table, kind="tilt learning curve"):
    """Held-out ``costs[place, size]``, the mean of 1 − cos 2ε, of cubes of ``sizes`` places."""

    sizes: Ints
    costs: Floats


class PoolingTable(Table, kind="tilt pooling"):
    """Each place's held-out tallies by the rivals of the cube, and its ``agreements`` of tilt.

    ``plain`` and ``weighted`` pooling are ``[place, radius]``, at the ``radii``. The semi-global
    ``matcher`` is ``[place, blur]``, at the ``blurs``.
    """

    plain: Floats
    weighted: Floats
    matcher: Floats
    agreements: Floats
    radii: Ints
    blurs: Ints

    def pooled(self, local: TiltEstimate) -> TiltEstimate:
        """Pool estimates by reliability and the correlation of tilt, at the best radius."""
        best = tilt.analysis.mean_error(self.weighted.sum(axis=0)).argmin()
        correlation = tilt.pooling.correlation_of(self.agreements.sum(axis=0))
        return tilt.pooling.pool_estimates(local, float(self.radii[best]), correlation)


class SurfaceWeightTable(Table, kind="surface weights"):
    """The ``gains`` and ``prior`` of the surface observer's two mixtures, and its error curves.

    The prior of tilt is a mean of cos 2τ and sin 2τ. A curve is ``[knots or values, 1, knot]``.
    """

    tilt_gains: Floats
    tilt_prior: Floats
    tilt_error: Floats
    slant_gains: Floats
    slant_prior: Floats
    slant_error: Floats

    @classmethod
    def of_observer(cls, origin: Origin, observer: tilt.SurfaceObserver) -> SurfaceWeightTable:
        """Store an observer."""
        return cls.of(
            origin,
            tilt_gains=observer.tilt.gains,
            tilt_prior=[observer.tilt.prior.real, observer.tilt.prior.imag],
            tilt_error=astuple(observer.tilt_error),
            slant_gains=observer.slant.gains,
            slant_prior=observer.slant.prior,
            slant_error=astuple(observer.slant_error),
        )

    def observer(self) -> tilt.SurfaceObserver:
        """Return the observer that was stored."""
        return tilt.SurfaceObserver(
            Mixture(self.tilt_gains, complex(*self.tilt_prior)),
            Mixture(self.slant_gains, float(self.slant_prior)),
            Curves(*self.tilt_error),
            Curves(*self.slant_error),
        )


class SurfaceCurveTable(Table, kind="surface curves"):
    """The ``NAME_knots`` and ``NAME_values`` of an observer of other cues, which is not built."""


class SurfaceControlTable(Table, kind="surface controls"):
    """The surface observer's held-out tallies, ``controls[place, name]``, and errors of normals.

    ``normals[place]`` and ``matcher_normals[place, blur]`` are sums of degrees over ``points``.
    """

    names: np.ndarray
    controls: Floats
    normals: Floats
    matcher_normals: Floats
    points: Floats


class SurfaceSampleTable(Table, kind="surface samples"):
    """The surface observer's held-out estimates, at the points of a :class:`SampleTable`.

    It also has their ``slant_error``.
    """

    scene: Ints
    signed_tilt: Floats
    tilt: Floats
    slant: Floats
    expected_error: Floats


class TiltMapTable(Table, kind="tilt maps"):
    """The maps of a ``SurfaceEstimate`` with its ``normals``, or the cube's with ``disparity``."""

    tilt: Floats
    reliability: Floats


def migrated(table: Table) -> Table:
    """Return a table in today's layout, if it is one of two that once shared another's kind."""
    if table.kind == SampleTable.KIND and "expected_error" in table:
        return replace(table, kind=SurfaceSampleTable.KIND)
    if table.kind == ScaleTable.KIND and "radii" in table:
        arrays, count = dict(table.arrays), len(table["radii"])
        parts = np.split(arrays.pop("tallies"), [count, 2 * count], axis=1)
        arrays |= zip(("plain", "weighted", "matcher"), parts, strict=True)
        return replace(table, kind=PoolingTable.KIND, arrays=arrays)
    return table
