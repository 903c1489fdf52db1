"""The observer of velocity beside OpenCV's DIS optical flow, on movies of a sliding photograph."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
import skimage.data

from benchmarks.timing import Job
from natstat_core.motion import SeenMotion, estimate_velocity, movies
from natstat_core.motion.beyond.cells import CELL

VELOCITY = (3.3, 1.6)
PRESETS = {"medium": cv2.DISOPTICAL_FLOW_PRESET_MEDIUM, "fast": cv2.DISOPTICAL_FLOW_PRESET_FAST}


def dis(frames: np.ndarray, preset: int) -> np.ndarray:
    """DIS's flow at the observer's cells, as (rightward, upward)."""
    flow = cv2.DISOpticalFlow.create(preset)
    return np.array([flow.calc(*pair, None)[::CELL, ::CELL] * [1, -1] for pair in pairwise(frames)])


def velocity() -> Iterator[Job]:
    def errors(found: SeenMotion, peer: np.ndarray) -> str:
        ours, theirs = (
            np.median(np.linalg.norm(np.nan_to_num(flow) - VELOCITY, axis=-1))
            for flow in (found.velocity, peer)
        )
        return f"median error {ours:.2f} px; DIS {theirs:.2f}"

    for count, rows, columns in [(30, 240, 320), (60, 480, 640), (15, 1080, 1920)]:
        movie = movies.sliding(skimage.data.astronaut(), (count, rows, columns), VELOCITY)
        frames = np.round(127.5 * (movie.frames + 1)).astype(np.uint8)
        size, work = f"{count} frames of {columns} × {rows}", partial(estimate_velocity, frames)
        for name, preset in PRESETS.items():
            yield Job(
                f"Velocity, beside DIS {name}", size, work, partial(dis, frames, preset), errors
            )


GROUPS = [velocity]
