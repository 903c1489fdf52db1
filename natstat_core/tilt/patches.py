"""Small stereo pairs, as a person sees them through an aperture."""

import numpy as np
import pandas as pd
from scipy import ndimage

from natstat_core._checks import Floats
from natstat_core._pixels import undo_srgb
from natstat_core.tilt.experiment import planes_of
from natstat_core.tilt.planes import MEAN_LUMINANCE
from natstat_core.tilt.scene import Scene

APERTURE = 3.0
"""The paper's larger one, in degrees."""

_IN_FRONT = 5 / 60  # the aperture's disparity, in degrees


def whole_patches(points: pd.DataFrame, scene: Scene) -> pd.DataFrame:
    """Return the points, with columns ``x`` and ``y``, whose patch lies inside both views."""
    reach = (APERTURE / 2 + _IN_FRONT) * scene.camera.pixels_per_degree + 1
    rows, columns = scene.left.shape
    there = points["x"] - scene.camera.disparity_of(scene.range)[points["y"], points["x"]]
    inside = points["y"].between(reach, rows - reach) & there.between(reach, columns - reach)
    return points[inside & points["x"].between(reach, columns - reach)]


def natural_patch(scene: Scene, x: int, y: int, pixels_per_degree: float) -> Floats:
    """Return ``[eye, row, column]`` round a point, in luminance, at the paper's mean."""
    size, degree = patch_size(pixels_per_degree), scene.camera.pixels_per_degree
    steps = (np.arange(size) - (size - 1) / 2) * degree / pixels_per_degree
    disparity = scene.camera.disparity_of(scene.range)[y, x]
    centres = x + _IN_FRONT * degree / 2, x - disparity - _IN_FRONT * degree / 2
    pair = np.array(
        [
            ndimage.map_coordinates(
                view, np.meshgrid(y + steps, at + steps, indexing="ij"), order=1, mode="mirror"
            )
            for view, at in zip((scene.left, scene.right), centres, strict=True)
        ]
    )
    luminance = pair if scene.is_linear else undo_srgb(pair)
    return np.asarray(np.clip(luminance * MEAN_LUMINANCE / max(luminance.mean(), 1e-6), 0, 1))


def plane_patches(planes: pd.DataFrame, pixels_per_degree: float) -> list[Floats]:
    """Return the same for each row of :func:`matched_planes`."""
    size, shift = patch_size(pixels_per_degree), round(_IN_FRONT * pixels_per_degree / 2)
    pairs = []
    for plane, seed in zip(planes_of(planes), planes["seed"], strict=True):
        scene, rows = (
            plane.render(size + 2 * shift, pixels_per_degree, seed),
            slice(shift, shift + size),
        )
        pairs.append(np.array([scene.left[rows, 2 * shift :], scene.right[rows, :size]]))
    return pairs


def patch_size(pixels_per_degree: float) -> int:
    """Return the aperture's diameter in pixels."""
    return round(APERTURE * pixels_per_degree)
