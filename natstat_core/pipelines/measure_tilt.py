"""The tilt study's tables, from ETH3D and Middlebury."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from natstat_core._checks import Floats
from natstat_core._files import PathLike
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.scenes import SHOWN_PLACE, find_scenes, place_of, read_scene
from natstat_core.data.tables import Table
from natstat_core.data.tilt_tables import TILT_SAMPLES, TILT_SCALES
from natstat_core.pipelines import tilt_counts
from natstat_core.pipelines._progress import map_with_progress
from natstat_core.tilt import analysis
from natstat_core.tilt.observer import TiltObserver, cube_sums
from natstat_core.tilt.settings import TiltSettings
from natstat_core.tilt.truth import ground_truth

DATA = "ETH3D and Middlebury"
# The paper's other scales, as multiples of its main ones.
_TRUTH_SCALES, _CUE_SCALES = (1, 2), (0.5, 1, 1.5, 2)
_SCALE_FOLDS = 5
# Finer than any analysis needs, and coarse enough to compress.
_STEPS = {"contrast": 2**-9, "tilt_variance": 2**-8, "reliability": 2**-7, "distance": 2**-6}
_ANGLE_STEP = 0.5


def stereo_scenes(data_dir: PathLike) -> list[Path]:
    """Return the scenes of both data sets."""
    folders = [dataset_folder(data_dir, name) for name in ("eth3d", "middlebury")]
    return [path for folder in folders for path in find_scenes(folder)]


def measure_tilt(paths: Sequence[Path], survey: tilt_counts.Survey) -> dict[str, Table]:
    """Measure the cube, the samples, each held out by its place, and the effect of scale."""
    places = [place_of(path) for path in paths]
    settings = survey.settings
    folds = list(dict.fromkeys(places))
    observer = survey.observer(without=folds.index(SHOWN_PLACE) if SHOWN_PLACE in folds else None)
    fitted = [path for path in paths if place_of(path) != SHOWN_PLACE]
    names, parameters = [path.name for path in paths], asdict(settings)
    samples = {**_compact(survey.held_out()), "places": np.array(places)}
    return {
        "tilt-cube": tilt_counts.cube_table(
            observer, fitted, settings, f"{DATA}, less {SHOWN_PLACE}"
        ),
        "tilt-samples": Table(TILT_SAMPLES, samples, DATA, names, parameters),
        "tilt-scales": Table(TILT_SCALES, _by_scale(paths, settings), DATA, names, parameters),
    }


def _compact(samples: pd.DataFrame) -> dict[str, np.ndarray]:
    arrays = {
        "scene": samples["scene"].to_numpy(np.int16),
        "visible": samples["visible"].to_numpy(),
    }
    arrays |= {name: samples[name].to_numpy(np.int16) for name in "xy"}
    for name in samples.columns.drop([*arrays, "fold", "disparity_cue"]):
        step = _STEPS.get(name, _ANGLE_STEP)
        # To the middle of a step, so that no value lands on the border of a bin or a limit.
        arrays[name] = ((samples[name] // step + 0.5) * step).to_numpy(np.float16)
    return arrays


def _by_scale(paths: Sequence[Path], settings: TiltSettings) -> dict[str, np.ndarray]:
    """Tally held-out estimates as ``[truth scale, cue scale, place, ...]``."""
    truth_sigmas = settings.truth_sigma * np.array(_TRUTH_SCALES)
    cue_sigmas = np.clip(settings.cue_sigma * np.array(_CUE_SCALES), 0.5, 32)
    place = pd.factorize(np.array([place_of(path) for path in paths]))[0]

    def one(path: Path) -> tuple[Floats, Floats]:
        """Every other row and column is enough here, since neighbours are much alike."""
        scene = read_scene(path)
        surfaces = (ground_truth(scene, min(sigma, 32)) for sigma in truth_sigmas)
        tilts = np.array([tilt_counts.fitted_tilts(scene, s, settings)[::2, ::2] for s in surfaces])
        used = ~np.isnan(tilts).all(axis=0)
        cues = (tilt_counts.scene_cues(scene, sigma).angles for sigma in cue_sigmas)
        return tilts[:, used], np.array([[cue[::2, ::2][used] for cue in three] for three in cues])

    by_scene = list(map_with_progress(one, paths, "scales", unit="scene"))
    tilts, cues = (np.concatenate(parts, axis=-1) for parts in zip(*by_scene, strict=True))
    place = np.repeat(place, [part.shape[-1] for part, _ in by_scene])
    folds = [place % _SCALE_FOLDS == fold for fold in np.unique(place % _SCALE_FOLDS)]

    def tallies(pair: tuple[Floats, Floats]) -> Floats:
        tilt, three = pair
        sums = [cube_sums(three[:, fold], tilt[fold]) for fold in folds]
        estimate = np.empty_like(tilt)
        for index, fold in enumerate(folds):
            observer = TiltObserver.fit(sums[:index] + sums[index + 1 :])
            estimate[fold] = observer.look_up(*three[:, fold]).tilt
        return analysis.tally(tilt, estimate, place)

    found = np.array(list(map_with_progress(tallies, list(product(tilts, cues)), "cubes", "cube")))
    by_pair = found.reshape(len(tilts), len(cues), *found.shape[1:]).astype(np.float32)
    return {"truth_sigma": truth_sigmas, "cue_sigma": cue_sigmas, "tallies": by_pair}
