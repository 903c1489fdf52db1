"""The tables of the better tilt observers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from natstat_core._checks import Floats
from natstat_core._threads import map_threads
from natstat_core.data.scenes import SHOWN_PLACE, place_of, read_scene
from natstat_core.data.tables import Table
from natstat_core.data.tilt_tables import SURFACE_CURVES, TILT_SAMPLES, TILT_SCALES
from natstat_core.gradients import direction, gradient
from natstat_core.pipelines import tilt_counts
from natstat_core.pipelines._progress import map_with_progress
from natstat_core.pipelines.measure_tilt import DATA
from natstat_core.tilt import analysis, pooling, truth
from natstat_core.tilt.multiscale import ScaleCues, scale_cues
from natstat_core.tilt.scene import Scene
from natstat_core.tilt.stereo import find_disparity_range, grey_pair
from natstat_core.tilt.surface import SurfaceObserver

RADII = (4, 8, 16, 32, 64)
BLURS = (3, 5, 8, 12, 18, 27)


@dataclass(frozen=True, eq=False)
class _Measured:
    cues: ScaleCues
    tallies: Floats


def measure_surfaces(paths: Sequence[Path], survey: tilt_counts.Survey) -> dict[str, Table]:
    """Score pooling, the semi-global matcher and the surface observer on the survey's samples."""
    samples, settings = survey.samples, survey.settings
    folds = samples.groupby("scene")["fold"].first().to_numpy()
    agreements = np.array(
        list(
            map_threads(
                lambda p: pooling.agreement_sums(
                    truth.ground_truth(read_scene(p), settings.truth_sigma).tilt
                ),
                paths,
            )
        )
    )

    def one(index: int) -> _Measured:
        scene, rows = read_scene(paths[index]), samples[samples["scene"] == index]
        y, x, steep = rows["y"].to_numpy(), rows["x"].to_numpy(), rows["slant"] > 30
        disparities = find_disparity_range(scene.left, scene.right)
        local = survey.observer(without=folds[index]).estimate(scene.left, scene.right, disparities)
        correlation = np.divide(*agreements[folds != folds[index]].sum(axis=0))
        maps = [
            pooling.pool(local, r, weights).tilt for weights in (None, correlation) for r in RADII
        ]
        distance = scene.camera.range_of(_semi_global(scene, disparities))
        maps += [direction(gradient(np.log(distance), blur)) for blur in BLURS]
        # Where a method has no answer it guesses, so that all are scored on the same points.
        guesses = np.random.default_rng(index).uniform(0, 180, len(rows))
        answers = (np.where(np.isnan(found[y, x]), guesses, found[y, x]) for found in maps)
        tallies = [analysis.tally(rows["tilt"][steep], answer[steep]) for answer in answers]
        cues = scale_cues(*grey_pair(scene.left, scene.right), disparities, scene.camera)
        return _Measured(cues.at(y, x), np.array(tallies))

    by_scene = list(map_with_progress(one, range(len(paths)), "surfaces", "scene"))
    vectors, strengths = (
        np.hstack([getattr(m.cues, name) for m in by_scene]) for name in ("vectors", "strengths")
    )

    def fitted(fold: int | None) -> SurfaceObserver:
        kept = (samples["fold"] != fold).to_numpy()
        tilt, slant = (samples[name].to_numpy()[kept] for name in ("tilt", "slant"))
        return SurfaceObserver.fit(
            ScaleCues(vectors[:, kept], strengths[:, kept]), tilt, slant, settings.fitted_slant
        )

    def held_out(fold: int) -> pd.DataFrame:
        own = (samples["fold"] == fold).to_numpy()
        found = fitted(fold).look_up(ScaleCues(vectors[:, own], strengths[:, own]))
        return pd.DataFrame(vars(found), samples.index[own])

    estimates = pd.concat(map_threads(held_out, np.unique(folds).tolist())).sort_index()
    stored = {
        name: (estimates[name] // 0.5 / 2 + 0.25).to_numpy(np.float16)
        for name in ("signed_tilt", "tilt", "slant", "expected_error")
    }
    places = np.array([place_of(path) for path in paths])
    shown = places == SHOWN_PLACE
    curves = asdict(fitted(folds[shown][0] if shown.any() else None))
    tallies, by_place = (
        np.array([m.tallies for m in by_scene]),
        np.unique(places)[:, None] == places,
    )
    pooled = {
        "tallies": np.tensordot(by_place, tallies, 1).astype(np.float32),
        "agreements": np.tensordot(by_place, agreements, 1),
        "radii": np.array(RADII),
        "blurs": np.array(BLURS),
    }
    names, parameters = [path.name for path in paths], asdict(settings)
    return {
        "surface-curves": Table(
            SURFACE_CURVES,
            {
                f"{name}_{part}": values
                for name, curve in curves.items()
                for part, values in curve.items()
            },
            f"{DATA}, less {SHOWN_PLACE}",
            [name for name, left_out in zip(names, shown, strict=True) if not left_out],
            parameters,
        ),
        "surface-samples": Table(
            TILT_SAMPLES,
            {"scene": samples["scene"].to_numpy(np.int16), **stored},
            DATA,
            names,
            parameters,
        ),
        "tilt-pooling": Table(TILT_SCALES, pooled, DATA, names, parameters),
    }


def _semi_global(scene: Scene, disparities: tuple[int, int]) -> Floats:
    """OpenCV's matcher, with a margin so that it answers up to the pictures' edges."""
    import cv2

    low, count = disparities[0], (disparities[1] - disparities[0]) // 16 * 16 + 16
    before, width = count + max(low, 0), scene.left.shape[1]
    left, right = (
        np.pad(np.round(255 * view).astype(np.uint8), [(0, 0), (before, max(-low, 0))], "edge")
        for view in grey_pair(scene.left, scene.right)
    )
    found = cv2.StereoSGBM.create(low, count, 5, 200, 800, uniquenessRatio=5).compute(left, right)
    offsets = np.asarray(found, float)[:, before : before + width] / 16
    return np.where(offsets < low, np.nan, offsets)
