"""The pictures: from the data sets if ``NATSTAT_DATA`` names them, or else scikit-image's."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

from natstat_core import data, tilt

_DATA = os.environ.get("NATSTAT_DATA")
SOURCE = "BSDS500 test, Middlebury and ETH3D" if _DATA else "scikit-image"


def photographs(count: int, shape: tuple[int, int] | None = None) -> list[np.ndarray]:
    """Grey, in 8 bits. A ``shape`` is cut from the middle, or tiled from several photographs."""
    if shape is None:
        return _photographs()[:count]
    return [_fitted(index, *shape) for index in range(count)]


def scenes() -> list[tilt.Scene]:
    """Stereo pairs with ground truth. The kernel was timed on Motorcycle as it was written."""
    if not _DATA:
        return [data.example_scene()]
    names = ["Adirondack", "Jadeplant", "Pipes", "Playroom", "Teddy"]
    folders = [Path(_DATA, "middlebury", name) for name in names]
    return list(map(data.read_scene, [*folders, *data.find_scenes(Path(_DATA, "eth3d"))[::9]]))


@cache
def _photographs() -> list[np.ndarray]:
    if _DATA:
        pictures = map(Image.open, sorted(Path(_DATA, "bsds500").rglob("test/*.jpg"))[::5])
    else:
        names = ["chelsea", "coffee", "rocket", "camera", "coins", "brick", "astronaut", "gravel"]
        pictures = (Image.fromarray(getattr(skimage.data, name)()) for name in names)
    greys = (np.asarray(picture.convert("L")) for picture in pictures)
    return [np.ascontiguousarray(grey.T if len(grey) > grey.shape[1] else grey) for grey in greys]


def _fitted(index: int, rows: int, columns: int) -> np.ndarray:
    every = _photographs()
    height, width = np.min([picture.shape for picture in every], axis=0)
    down, across = -(-rows // height), -(-columns // width)
    chosen = (index * down * across + np.arange(down * across).reshape(down, across)) % len(every)
    whole = np.block([[every[k][:height, :width] for k in row] for row in chosen])
    top, left = (len(whole) - rows) // 2, (whole.shape[1] - columns) // 2
    return whole[top : top + rows, left : left + columns].copy()
