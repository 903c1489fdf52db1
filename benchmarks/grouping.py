"""The grouping study's jobs."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import pandas as pd
import skimage.data
from scipy.spatial import KDTree

from benchmarks.inputs import photographs
from benchmarks.timing import Job
from natstat_core import contours, data, grouping
from natstat_core.grouping import polygons


def groups() -> Iterator[Job]:
    network, rng = data.grouping_network(), np.random.default_rng(0)
    edges = contours.extract_edges(photographs(1, (2000, 2000))[0])
    for count in (2000, 20_000, 200_000):
        x, y, grey = rng.random((3, count))
        yield Job("Group dots", f"{count:,}", [(x, y)], partial(network.group, features=grey))
        near = edges[np.argsort(np.maximum(edges.x, edges.y))[:count]]
        case, work = (near.x, near.y, near.direction), partial(network.group, polarity=True)
        yield Job("Group edge elements", f"{len(near):,}", [case], work)
    field = grouping.DOT_FIELDS[66].draw(rng=0)
    yield Job("Contour evidence", "600 dots", [(field.x, field.y)], network.contour_evidence)
    pixels = skimage.data.astronaut()
    own = contours.extract_edges(pixels)
    labels = network.group(own.x, own.y, own.direction, polarity=True)
    yield Job("Salience", "512 × 512", [(own, labels, pixels)], data.salience_model().rate)


def _opencv(image: np.ndarray) -> np.ndarray:
    found = cv2.createLineSegmentDetector().detect(image)[0]
    found = np.zeros((0, 4)) if found is None else found.reshape(-1, 4)
    return found[np.hypot(*(found[:, :2] - found[:, 2:]).T) >= 12]


def lines() -> Iterator[Job]:
    def shared(ours: list[pd.DataFrame], peers: list[np.ndarray]) -> str:
        near = []
        for found, theirs in zip(ours, peers, strict=True):
            ends = found.to_numpy()[:, :4].reshape(-1, 2, 2)
            along = np.linspace(ends[:, 0], ends[:, 1], 100).reshape(-1, 2)
            near.extend(KDTree(along).query((theirs[:, :2] + theirs[:, 2:]) / 2)[0] < 2)
        return f"ours pass the middle of {np.mean(near):.0%} of its lines"

    for (rows, columns), count in [
        ((128, 128), 16),
        ((321, 481), 16),
        ((1080, 1920), 3),
        ((4000, 6000), 1),
    ]:
        cases = [(picture,) for picture in photographs(count, (rows, columns))]
        yield Job(
            "Lines, beside OpenCV",
            f"{count} of {columns} × {rows}",
            cases,
            grouping.find_lines,
            _opencv,
            shared,
            traffic=lambda picture: 50 * picture.size,
            threaded_peer=True,
        )

    planted = [polygons.planted_polygons(3, 0.1, 1000 + seed) for seed in range(20)]
    cases = [(np.uint8(255 * np.clip(image, 0, 1)),) for image, _ in planted]

    def accuracy(ours: list[pd.DataFrame], peers: list[np.ndarray]) -> str:
        sides, answers = (
            [true for _, true in planted],
            ([found.to_numpy() for found in ours], peers),
        )
        counts = np.array([sum(map(polygons.match_counts, sides, found)) for found in answers])
        shares = (counts[:, :1] / counts[:, 1:]).T.ravel()
        return "recall {:.0%} against {:.0%}; precision {:.0%} against {:.0%}".format(*shares)

    for name, peer in (("OpenCV", _opencv), ("Hough", polygons.tuned_hough(0.1))):
        size = "20 of rendered polygons"
        yield Job(f"Lines, beside {name}", size, cases, grouping.find_lines, peer, accuracy)


GROUPS = [lines, groups]
