"""Tilt stimuli for people: patches of real scenes, and planes that match them."""

import numpy as np
import pandas as pd

from natstat_core._checks import Floats
from natstat_core._files import PathLike
from natstat_core.data.scenes import example_scene, read_scene
from natstat_core.data.tables import measured_table
from natstat_core.data.tilt_tables import tilt_observer, tilt_samples
from natstat_core.pipelines import tilt_counts
from natstat_core.pipelines.measure_tilt import stereo_scenes
from natstat_core.tilt import experiment, patches
from natstat_core.tilt.cues import CUES
from natstat_core.tilt.truth import ground_truth

_COLUMNS = [
    *("stimulus", "kind", "aperture", "tilt", "slant", "distance", "tilt_variance", "model"),
    *(f"{cue}_{part}" for cue in CUES for part in ("cue", "model")),
]


def tilt_stimuli(
    per_bin: int,
    planes_per_bin: int,
    pixels_per_degree: float,
    seed: int = 0,
    data_dir: PathLike | None = None,
    tables_dir: PathLike | None = None,
) -> tuple[pd.DataFrame, list[Floats]]:
    """Return a row for each stimulus, even over tilt, and its pair of views in luminance.

    The patches are of scikit-image's scene, or with ``data_dir`` of all the scenes. Either way, the
    model's estimate comes from a cube that never saw the place.
    """
    rng, observer = (
        np.random.default_rng(seed),
        tilt_observer(measured_table("tilt-cube", tables_dir)),
    )
    if data_dir is None:
        scenes = {"example": (scene := example_scene())}
        cues = tilt_counts.scene_cues(scene, observer.sigma)
        points = tilt_counts.sample_scene(
            scene, ground_truth(scene), cues, observer.sigma, in_full=True
        )
        points = experiment.with_estimates(points, observer).assign(scene="example")
    else:
        scenes = {path.name: read_scene(path) for path in stereo_scenes(data_dir)}
        points = tilt_samples(measured_table("tilt-samples", tables_dir))
    qualified = experiment.Constraints().select(points)
    whole = [
        patches.whole_patches(qualified[qualified["scene"] == name], s)
        for name, s in scenes.items()
    ]
    natural = experiment.draw_stimuli(pd.concat(whole), per_bin, rng).assign(
        kind=experiment.NATURAL
    )
    places = list(zip(natural["scene"], natural["x"], natural["y"], strict=True))
    natural["stimulus"] = [f"{name} {x} {y}" for name, x, y in places]
    planes = experiment.observe_planes(
        experiment.matched_planes(natural, planes_per_bin, rng), observer
    )
    planes["stimulus"] = [f"plane {seed}" for seed in planes["seed"]]
    pairs = [patches.natural_patch(scenes[name], x, y, pixels_per_degree) for name, x, y in places]
    rows = pd.concat([natural, planes], ignore_index=True).assign(aperture=patches.APERTURE)
    rounded = rows[_COLUMNS].map(
        lambda value: round(value, 2) if isinstance(value, float) else value
    )
    return rounded, pairs + patches.plane_patches(planes, pixels_per_degree)
