"""The tilt study's jobs."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from astropy.stats import circcorrcoef
from scipy import stats

from benchmarks.inputs import photographs, scenes
from benchmarks.timing import Job
from natstat_core import circular, data, tilt


def views(scene: tilt.Scene, shape: tuple[int, int] | None = None) -> list[np.ndarray]:
    """A pair in 8 bits, cropped or repeated to any size."""
    rows, columns = shape or scene.left.shape
    whole = (np.pad(v, [(0, rows), (0, columns)], "wrap") for v in (scene.left, scene.right))
    return [np.round(255 * view[:rows, :columns]).astype(np.uint8) for view in whole]


def disparity() -> Iterator[Job]:
    every = scenes()
    truths = [scene.camera.disparity_of(scene.range) for scene in every]
    # SGBM takes offsets in sixteens.
    cases = [
        (*views(s), 16 * int(np.nanmax(d) // 16 + 1)) for s, d in zip(every, truths, strict=True)
    ]

    def ours(left: np.ndarray, right: np.ndarray, offsets: int) -> np.ndarray:
        return tilt.disparity(left, right, (0, offsets - 1))

    def plain(left: np.ndarray, right: np.ndarray, offsets: int) -> np.ndarray:
        return tilt.plain.disparity(left / 255, right / 255, (0, offsets - 1), 3)

    def semi_global(mode: int, left: np.ndarray, right: np.ndarray, offsets: int) -> np.ndarray:
        return cv2.StereoSGBM.create(0, offsets, 5, 200, 800, mode=mode).compute(left, right)

    def wrong(found: list[np.ndarray], peers: list[np.ndarray]) -> str:
        shares = [
            [1 - np.mean(np.abs(d - truth)[~np.isnan(truth)] <= 2) for d in (own, peer / 16)]
            for own, peer, truth in zip(found, peers, truths, strict=True)
        ]
        return "{:.1%} over 2 px wrong; the peer {:.1%}".format(*np.mean(shares, axis=0))

    def differ(found: list[np.ndarray], peers: list[np.ndarray]) -> str:
        shares = [np.mean(np.abs(a - b) > 0.5) for a, b in zip(found, peers, strict=True)]
        return f"{np.mean(shares):.2%} differ by half a pixel"

    three_way, default = (
        partial(semi_global, mode)
        for mode in (cv2.StereoSGBM_MODE_SGBM_3WAY, cv2.StereoSGBM_MODE_SGBM)
    )
    beside = partial(Job, operations=lambda left, _, offsets: 70 * offsets * left.size)
    size = f"{len(cases)} scenes, {min(c[2] for c in cases)} to {max(c[2] for c in cases)} offsets"
    yield beside(
        "Disparity, beside SGBM 3-way", size, cases, ours, three_way, wrong, threaded_peer=True
    )
    yield beside("Disparity, beside SGBM", size, cases, ours, default, wrong)
    yield beside("Disparity, beside its definition", size, cases, ours, plain, differ)
    for rows, columns in [(120, 160), (1080, 1920)]:
        sized = [(*views(scene, (rows, columns)), 64) for scene in every[:3]]
        size = f"{len(sized)} of {columns} × {rows}, 64 offsets"
        yield beside(
            "Disparity, beside SGBM 3-way", size, sized, ours, three_way, threaded_peer=True
        )


def texture() -> Iterator[Job]:
    def apart(found: list[np.ndarray], peers: list[np.ndarray]) -> str:
        return f"{np.nanmedian(circular.distance(found, peers, 180)):.0e}° apart"

    for (rows, columns), count in [((128, 128), 8), ((321, 481), 8), ((1080, 1920), 2)]:
        yield Job(
            "Texture cue",
            f"{count} of {columns} × {rows}",
            [(picture, 3) for picture in photographs(count, (rows, columns))],
            tilt.texture_cue,
            tilt.plain.texture_cue,
            apart,
            operations=lambda picture, _: 7800 * picture.size,
        )


def correlation() -> Iterator[Job]:
    def widths(found: list[tuple[float, float]], peer: list[tuple[float, float]]) -> str:
        return f"widths {np.ptp(found):.3f} and {np.ptp(peer):.3f}"

    def with_scipy(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
        options = {"n_resamples": 1000, "paired": True, "method": "percentile", "rng": 0}
        pairs = np.radians(2 * a), np.radians(2 * b)
        return stats.bootstrap(pairs, circcorrcoef, vectorized=False, **options).confidence_interval

    for count in (300, 3600, 1_000_000):
        a, noise = np.random.default_rng(0).normal(0, 25, (2, count))
        yield Job(
            "Bootstrap of a correlation",
            f"{count:,} pairs",
            [(a, a + noise)],
            partial(circular.correlation_interval, period=180, rng=0),
            *((with_scipy, widths) if count < 1e5 else ()),
        )


def tilt_maps() -> Iterator[Job]:
    cube, surface, scene = data.tilt_observer(), data.surface_observer(), data.example_scene()
    yield Job("Ground truth", "741 × 500", [(scene,)], tilt.ground_truth)
    for rows, columns in [(500, 741), (1080, 1920), (4000, 6000)]:
        pair, size = views(scene, (rows, columns)), f"{columns} × {rows}, 64 offsets"
        yield Job("Tilt maps", size, [(*pair, (0, 63))], cube.estimate)
        if rows < 2000:
            yield Job("Surface maps", size, [(*pair, None, (0, 63))], surface.estimate)


GROUPS = [disparity, texture, correlation, tilt_maps]
