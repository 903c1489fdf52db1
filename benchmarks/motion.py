"""The motion study's jobs, on movies of sliding photographs."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import cv2
import moten
import numpy as np

from benchmarks.inputs import photographs
from benchmarks.timing import Job
from natstat_core import motion
from natstat_core.motion.beyond.cells import CELL
from natstat_core.motion.beyond.pyramid import _bank

VELOCITY = (3.3, 1.6)
_PRESETS = {"medium": cv2.DISOPTICAL_FLOW_PRESET_MEDIUM, "fast": cv2.DISOPTICAL_FLOW_PRESET_FAST}


def sliding(count: int, shape: tuple[int, int, int]) -> list[np.ndarray]:
    """Movies in 8 bits, each of another photograph."""
    rendered = (motion.movies.sliding(p, shape, VELOCITY) for p in photographs(count, shape[1:]))
    return [np.round(127.5 * (movie.frames + 1)).astype(np.uint8) for movie in rendered]


def velocity() -> Iterator[Job]:
    def dis(preset: int, frames: np.ndarray) -> np.ndarray:
        """At the observer's cells, as (rightward, upward)."""
        flow = cv2.DISOpticalFlow.create(preset)
        return np.array(
            [flow.calc(*two, None)[::CELL, ::CELL] * [1, -1] for two in pairwise(frames)]
        )

    def errors(found: list[motion.SeenMotion], peers: list[np.ndarray]) -> str:
        ours, theirs = (
            np.median(np.linalg.norm(np.nan_to_num(flows) - VELOCITY, axis=-1))
            for flows in ([seen.velocity for seen in found], peers)
        )
        return f"median error {ours:.2f} px; DIS {theirs:.2f}"

    for count, shape in [(4, (30, 240, 320)), (4, (30, 480, 640)), (2, (15, 1080, 1920))]:
        cases, size = [(movie,) for movie in sliding(count, shape)], f"{count} of {_size(shape)}"
        for name, preset in _PRESETS.items():
            compared = motion.estimate_velocity, partial(dis, preset), errors
            yield Job(f"Velocity, beside DIS {name}", size, cases, *compared, threaded_peer=True)


def disturbances() -> Iterator[Job]:
    """Each of the seven kinds over each photograph, in noisy 8 bits. Silence counts as rest."""
    rng, cases, true = np.random.default_rng(0), [], []
    for picture in photographs(40, (240, 320)):
        for kind in motion.movies.DISTURBANCES:
            speed, angle = rng.uniform(3, 9), rng.uniform(0, 2 * np.pi)
            true.append((speed * np.cos(angle), speed * np.sin(angle)))
            movie = motion.movies.disturbance(kind, picture, 8, true[-1], radius=32, rng=rng)
            top, left = rng.integers(0, 48, 2)
            frames = 128.5 + 110 * movie.frames[:, top:, left:]
            noisy = np.uint8(np.clip(rng.normal(frames, 1.5), 0, 255))
            cases.append((noisy, movie.path[3] - [left, top]))

    def ours() -> list[motion.Velocity]:
        return [motion.estimate_velocity(frames).at(3, *place) for frames, place in cases]

    def correlations(found: list[list[motion.Velocity]], _: list[None]) -> str:
        by_kind = (np.reshape(v, (-1, len(motion.movies.DISTURBANCES), 2)) for v in (true, found))
        r = motion.correlation_and_gain(motion.velocity_moments(*by_kind).sum(axis=0))[0]
        return f"r with the truth {r.min():.3f} to {r.max():.3f}, by kind"

    yield Job(
        "Velocity of disturbances", f"{len(cases)} of 8 frames", [()], ours, check=correlations
    )


def pyramid() -> Iterator[Job]:
    def amplitudes_agree(found: list[np.ndarray], peers: list[np.ndarray]) -> str:
        return f"r = {np.corrcoef(np.ravel(found), np.ravel(peers))[0, 1]:.6f}"

    def first_call(frames: np.ndarray) -> np.ndarray:
        _bank.cache_clear()
        return later_call(frames)

    later_call = partial(motion.energy_pyramid, fps=24)
    for count, shape in [(3, (300, 96, 96)), (1, (1000, 144, 256))]:
        cases = [(movie / np.float32(255),) for movie in sliding(count, shape)]
        filters, size = moten.get_default_pyramid(shape[1:], fps=24), f"{count} of {_size(shape)}"
        peer = partial(filters.project_stimulus_batched, output_nonlinearity=np.asarray)
        for name, work in [("", later_call), (", building the filters", first_call)]:
            compared = work, peer, amplitudes_agree
            yield Job(f"Energy pyramid{name}", size, cases, *compared, threaded_peer=True)


def motion_model() -> Iterator[Job]:
    def stages_agree(found: list[motion.Response], peers: list[motion.Response]) -> str:
        ours, theirs = found[0].phase_sensitive, peers[0].phase_sensitive
        return f"within {np.abs(ours - theirs).max() / theirs.max():.0e}"

    for shape in [(100, 100), (2000, 400)]:
        cases = [(motion.stimulus("first-order bar", shape),)]
        yield Job(
            "Motion model", _size(shape), cases, motion.detect, motion.plain.detect, stages_agree
        )


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[0]:,} frames of {' × '.join(map(str, shape[:0:-1]))}"


GROUPS = [velocity, disturbances, pyramid, motion_model]
