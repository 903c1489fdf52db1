"""The experiment: which points become stimuli, their matched planes, and simulated observers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from natstat_core import binning
from natstat_core._support import InputError, Ints, Seed, check_range, map_threads
from natstat_core.tilt.cues import CUES
from natstat_core.tilt.observer import TiltObserver
from natstat_core.tilt.planes import PIXELS_PER_DEGREE, TEXTURES, Plane
from natstat_core.tilt.scene import with_sign as with_sign

SIGNED_BINS = binning.CircularAxis(24, period=360)
NATURAL = "natural"
FULL_FIELD = 36.0
SIGN_SCALES = {1.0: 1, 3.0: 3, FULL_FIELD: 9}
"""For each aperture in degrees, the disparity gradient's scale, as a multiple of the cues'."""

PAPER_SIGMA = 6 / 60 * PIXELS_PER_DEGREE
"""The paper's scale of the cues, 6 arcmin, in pixels of its display."""

VIEWING = ("pixels_per_degree", "baseline", "noise")
"""The columns that say how a scene was seen, which are the arguments of ``Plane.render``."""

_MATCHED = ["tilt", "slant", "distance", "contrast"]


def sign_column(aperture: float) -> str:
    """Name the column that holds the direction in which disparity falls, within an aperture.

    Parameters
    ----------
    aperture
        In degrees, one of :data:`SIGN_SCALES`.

    Returns
    -------
    str
        Such as ``"receding_3"``.
    """
    return f"receding_{aperture:g}"


@dataclass(frozen=True)
class Constraints:
    """What a point must be to serve as a stimulus.

    Attributes
    ----------
    min_slant
        In degrees.
    distances
        The nearest and furthest, in metres. The paper's nearest is 5 m, which few of these scenes
        reach.
    contrasts
        The lowest and highest root-mean-square contrast.
    both_eyes
        Whether both eyes must see the point.
    """

    min_slant: float = 30.0
    distances: Sequence[float] = (1.0, 50.0)
    contrasts: Sequence[float] = (0.05, 0.4)
    both_eyes: bool = True

    def select(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Return the samples that qualify.

        Parameters
        ----------
        samples
            As from ``data.tilt_samples``.

        Returns
        -------
        DataFrame
            Some of their rows.
        """
        check_range("min_slant", self.min_slant, 0, 90)
        chosen = (samples["slant"] > self.min_slant) & samples["model"].notna()
        for name, limits in (("distance", self.distances), ("contrast", self.contrasts)):
            if np.shape(limits) != (2,):
                raise InputError(f"{name}s is {limits}: give [lowest, highest]")
            chosen &= samples[name].between(limits[0], limits[1])
        return samples[chosen & (samples["visible"] | (not self.both_eyes))]


def draw_stimuli(pool: pd.DataFrame, per_bin: int = 150, rng: Seed = None) -> pd.DataFrame:
    """Draw as many stimuli from each of 24 bins of tilt. One repeats only if its bin runs out.

    Parameters
    ----------
    pool
        Points with a ``tilt``, from 0° to 360°.
    per_bin
        The number from each bin.
    rng
        A seed or a generator.

    Returns
    -------
    DataFrame
        Rows of the pool, in order of their bins.
    """
    check_range("per_bin", per_bin, 1, 100_000)
    rng = np.random.default_rng(rng)
    rows = [np.resize(rng.permutation(cell), per_bin) for cell in rows_by_bin(pool["tilt"])]
    return pool.iloc[np.concatenate(rows)].reset_index(drop=True)


def rows_by_bin(tilts: "pd.Series[float]") -> list[Ints]:
    """Return the rows in each bin of signed tilt, and refuse an empty bin.

    Parameters
    ----------
    tilts
        From 0° to 360°.

    Returns
    -------
    list of ndarray
        Row numbers, for each of 24 bins.
    """
    index = SIGNED_BINS.index(tilts)
    cells: list[Ints] = [np.flatnonzero(index == k) for k in range(len(SIGNED_BINS))]
    for centre, cell in zip(SIGNED_BINS.centres, cells, strict=True):
        if not len(cell):
            raise InputError(f"no point with a tilt near {centre:g}° qualifies: relax the limits")
    return cells


def matched_planes(stimuli: pd.DataFrame, per_bin: int = 60, rng: Seed = None) -> pd.DataFrame:
    """Return planes with the tilt, slant, distance and contrast of some natural stimuli.

    Their ``kind`` takes turns among the textures, and their ``seed`` fixes each one's pattern.

    Parameters
    ----------
    stimuli
        From :func:`draw_stimuli`.
    per_bin
        The number in each of 24 bins of tilt.
    rng
        A seed or a generator.

    Returns
    -------
    DataFrame
        One plane a row.
    """
    rng = np.random.default_rng(rng)
    planes = draw_stimuli(stimuli, per_bin, rng)[_MATCHED]
    kinds, seeds = np.resize(TEXTURES, len(planes)), rng.integers(2**31, size=len(planes))
    return planes.assign(kind=kinds, tilt_variance=0.0, seed=seeds)


def planes_in_scenes(stimuli: pd.DataFrame, per_bin: int = 60, rng: Seed = None) -> pd.DataFrame:
    """Return matched planes that are also seen as their scenes were, and not on a fine display.

    All have the 1/f texture, since the scenes' pixels are too coarse for a slanted plaid.

    Parameters
    ----------
    stimuli
        From :func:`draw_stimuli`.
    per_bin
        The number in each of 24 bins of tilt.
    rng
        A seed or a generator.

    Returns
    -------
    DataFrame
        As :func:`matched_planes`, with each scene's ``place`` and its :data:`VIEWING`.
    """
    if missing := [name for name in VIEWING if name not in stimuli]:
        raise InputError(f"the samples lack {missing[0]}: run natstat measure --only tilt again")
    rng = np.random.default_rng(rng)
    planes = draw_stimuli(stimuli, per_bin, rng)[[*_MATCHED, *VIEWING, "place"]]
    seeds = rng.integers(2**31, size=len(planes))
    return planes.assign(kind=TEXTURES[0], tilt_variance=0.0, seed=seeds)


def planes_of(rows: pd.DataFrame) -> list[Plane]:
    """Return the plane that each row of :func:`matched_planes` describes.

    Parameters
    ----------
    rows
        With ``tilt``, ``slant``, ``distance``, ``contrast`` and ``kind``.

    Returns
    -------
    list of Plane
        Ready to render.
    """
    columns = [rows["tilt"], rows["slant"], rows["distance"], rows["contrast"].clip(0, 1)]
    return [Plane(*values) for values in zip(*columns, rows["kind"], strict=True)]


def observe_planes(planes: pd.DataFrame, observer: TiltObserver) -> pd.DataFrame:
    """Render each plane, and add its cues and the observer's estimates.

    Parameters
    ----------
    planes
        As from :func:`matched_planes`. Without ``pixels_per_degree`` they are on the paper's
        display, and its scale of the cues is used.
    observer
        A fitted cube.

    Returns
    -------
    DataFrame
        The planes, with the cues at their centres and the columns of :func:`with_estimates`.
    """
    sigma = observer.sigma if "pixels_per_degree" in planes else PAPER_SIGMA
    viewings = planes.filter(["seed", *VIEWING]).rename(columns={"seed": "rng"}).to_dict("records")
    jobs: list[tuple[Plane, Any]] = list(zip(planes_of(planes), viewings, strict=True))
    cues = map_threads(lambda job: job[0].cues(sigma, **job[1]), jobs)
    luminance, receding, texture = np.transpose(list(cues))
    signs = dict.fromkeys(map(sign_column, SIGN_SCALES), receding)
    seen = planes.assign(luminance_cue=luminance, texture_cue=texture, **signs)
    return with_estimates(seen, observer)


def with_estimates(samples: pd.DataFrame, observer: TiltObserver) -> pd.DataFrame:
    """Add the three-cue ``model``, its ``reliability``, and the estimate from each cue alone.

    Parameters
    ----------
    samples
        With ``luminance_cue``, ``texture_cue`` and ``receding_1``, in degrees.
    observer
        A fitted cube.

    Returns
    -------
    DataFrame
        A copy with ``disparity_cue``, ``model``, ``reliability``, and ``luminance_model`` and its
        like.
    """
    samples = samples.assign(disparity_cue=samples[sign_column(1)] % 180)
    cues = {name: samples[f"{name}_cue"].to_numpy() for name in CUES}
    found = observer.look_up(**cues)
    alone = {f"{name}_model": observer.look_up(**{name: cue}).tilt for name, cue in cues.items()}
    return samples.assign(model=found.tilt, reliability=found.reliability, **alone)


def simulated_responses(
    natural: pd.DataFrame,
    planes: pd.DataFrame,
    noises: Sequence[float] = (10, 14, 18),
    lapse: float = 0.1,
    rng: Seed = None,
) -> pd.DataFrame:
    """Return the response table of simulated observers, who stand for no person.

    Each sees every stimulus through both apertures, and all but the last see half the natural ones
    in full field. Each adds Gaussian noise to the model's estimate, and takes the sign from
    disparity in the aperture.

    Parameters
    ----------
    natural, planes
        Stimuli with the model's estimates.
    noises
        Each observer's standard deviation, in degrees.
    lapse
        The share of trials that are guesses.
    rng
        A seed or a generator.

    Returns
    -------
    DataFrame
        One trial a row, with its ``observer``, ``aperture`` and ``response`` in degrees.
    """
    check_range("lapse", lapse, 0, 1)
    rng = np.random.default_rng(rng)
    stimuli = pd.concat([natural.assign(kind=NATURAL), planes], ignore_index=True)
    stimuli["stimulus"] = np.arange(len(stimuli))
    sessions, (coins,) = [], rng.spawn(1)
    for number, noise in enumerate(noises, start=1):
        check_range("noise", noise, 0, 180)
        name = f"simulated {number}"
        for aperture in SIGN_SCALES:
            if aperture == FULL_FIELD and number == len(noises):
                continue
            shown = stimuli.iloc[: len(natural) : 2] if aperture == FULL_FIELD else stimuli
            guess = (rng.random(len(shown)) < lapse) | shown["model"].isna()
            seen = shown["model"] + rng.normal(0, noise, len(shown))
            answer = np.where(guess, rng.uniform(0, 180, len(shown)), seen)
            receding = shown[sign_column(aperture)].to_numpy()
            tossed = answer + 180 * coins.integers(2, size=len(shown))
            signed = with_sign(answer, np.where(np.isnan(receding), tossed, receding))
            sessions.append(shown.assign(observer=name, aperture=aperture, response=signed))
    if not sessions:
        raise InputError("noises is empty: give one for each simulated observer")
    return pd.concat(sessions, ignore_index=True)
