"""From stereo scenes to estimate cubes, and to held-out estimates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from natstat_core._checks import Floats
from natstat_core._errors import InputError
from natstat_core._threads import map_threads
from natstat_core.data.scenes import place_of, read_scene
from natstat_core.data.tables import Table
from natstat_core.data.tilt_tables import TILT_CUBE
from natstat_core.pipelines.collection import Runner
from natstat_core.tilt import experiment, truth
from natstat_core.tilt.cues import Cues, measure_cues, receding_direction
from natstat_core.tilt.observer import TiltObserver, cube_sums
from natstat_core.tilt.scene import Scene
from natstat_core.tilt.settings import TiltSettings
from natstat_core.tilt.stereo import find_disparity_range

_MIN_STRIDE, _MAX_SAMPLES = 8, 400_000  # over the whole collection


@dataclass(frozen=True, eq=False)
class Survey:
    """The cube's ``sums`` by fold of places, and ``samples`` with their ``scene`` and ``fold``."""

    paths: list[Path]
    sums: Floats
    samples: pd.DataFrame
    settings: TiltSettings
    _fitted: dict[int | None, TiltObserver] = field(default_factory=dict, init=False)

    def observer(self, without: int | None = None) -> TiltObserver:
        """Fit an observer, and choose its smoothing, on every fold but one."""
        if without not in self._fitted:
            folds = [sums for fold, sums in enumerate(self.sums) if fold != without]
            self._fitted[without] = TiltObserver.fit(folds, self.settings.cue_sigma)
        return self._fitted[without]

    def held_out(self) -> pd.DataFrame:
        """Return the samples, each with the estimates of an observer that never saw its fold."""

        def score(fold: int) -> pd.DataFrame:
            chosen = self.samples[self.samples["fold"] == fold]
            return experiment.with_estimates(chosen, self.observer(without=fold))

        return pd.concat(map_threads(score, range(len(self.sums)))).sort_index()


def survey_scenes(
    paths: Sequence[Path],
    settings: TiltSettings,
    max_folds: int,
    in_full: bool = False,
    runner: Runner | None = None,
) -> Survey:
    """Measure scenes one by one. ``in_full`` gives the samples all that the experiment needs."""
    places: dict[str, int] = {}
    total: dict[int, Floats] = {}
    read: list[Path] = []
    samples = []
    measure = partial(_measure_scene, settings, in_full, max(_MAX_SAMPLES // len(paths), 1))
    files = [path.absolute() for path in paths]
    for path, (sums, rows) in (runner or Runner()).map(measure, files, "scenes", "scene"):
        fold = places.setdefault(place_of(path), len(places)) % max_folds
        total[fold] = total.get(fold, 0) + sums
        samples.append(rows.assign(scene=len(read), fold=fold))
        read.append(path)
    by_fold = np.array(list(total.values()), np.float32)
    return Survey(read, by_fold, pd.concat(samples, ignore_index=True), settings)


def _measure_scene(
    settings: TiltSettings, in_full: bool, max_samples: int, path: Path
) -> tuple[Floats, pd.DataFrame]:
    scene = read_scene(path)
    cues = scene_cues(scene, settings.cue_sigma)
    surface = truth.ground_truth(scene, settings.truth_sigma)
    sums = cube_sums(cues.angles, fitted_tilts(scene, surface, settings))
    stride = max(_MIN_STRIDE, int(np.sqrt(scene.left.size / max_samples)) + 1)
    return sums, sample_scene(scene, surface, cues, settings.cue_sigma, in_full, stride)


def scene_cues(scene: Scene, sigma: float) -> Cues:
    """Measure the cues from the two pictures alone: even the search's range comes from them."""
    try:
        disparities = find_disparity_range(scene.left, scene.right)
    except InputError as error:
        raise InputError(f"the views of {scene.name} do not match: rectify them") from error
    return measure_cues(scene.left, scene.right, disparities, sigma)


def fitted_tilts(scene: Scene, surface: truth.Orientation, settings: TiltSettings) -> Floats:
    """Return the tilts that a cube is fitted on: those that are slanted, and seen by both eyes."""
    return np.where(scene.visible & (surface.slant > settings.fitted_slant), surface.tilt, np.nan)


def sample_scene(
    scene: Scene,
    surface: truth.Orientation,
    cues: Cues,
    sigma: float,
    in_full: bool = False,
    stride: int = _MIN_STRIDE,
) -> pd.DataFrame:
    """Return the points of a coarse grid whose tilt is known."""
    maps = {
        "tilt": surface.tilt,
        "slant": surface.slant,
        "visible": scene.visible,
        "luminance_cue": cues.luminance,
        "texture_cue": cues.texture,
        experiment.sign_column(1): cues.disparity,
    }
    if in_full:
        degree = scene.camera.pixels_per_degree
        maps["distance"] = scene.range
        maps["contrast"] = truth.rms_contrast(scene.luminance, degree)
        maps["tilt_variance"] = truth.tilt_variance(surface.tilt, degree)
        for aperture, scale in experiment.SIGN_SCALES.items():
            maps[experiment.sign_column(aperture)] = receding_direction(cues.offsets, scale * sigma)
    y, x = stride * np.array(np.nonzero(~np.isnan(surface.tilt[::stride, ::stride])))
    return pd.DataFrame({"x": x, "y": y, **{name: values[y, x] for name, values in maps.items()}})


def cube_table(
    observer: TiltObserver, paths: Sequence[Path], settings: TiltSettings, data: str
) -> Table:
    """Store an observer. Sums are rounded to a sixteenth of a sample, which halves the file."""
    arrays = {
        "sums": np.round(16 * observer.sums).astype(np.float32) / 16,
        **{name: np.array(value) for name, value in asdict(observer.smoothing).items()},
    }
    return Table(TILT_CUBE, arrays, data, [path.name for path in paths], asdict(settings))
