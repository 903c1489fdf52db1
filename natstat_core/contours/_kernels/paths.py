"""The laying out of a path among other elements, by trial and error."""

import math

import numpy as np
from numpy.typing import NDArray

from natstat_core._support import Floats, kernel

Points = NDArray[np.complex128]
_ATTEMPTS = 20_000
_MOST_SQUARES = 32  # across the index of where points lie
Bounds = tuple[float, float, float]  # size, cell and min_gap


@kernel
def lay_out(
    rng: np.random.Generator,
    points: Points,
    heading: Floats,
    turns: tuple[float, float],
    steps: tuple[float, float],
    bounds: Bounds,
) -> bool:
    """Fill in the points, the path's first, and the path's headings. Start again at a dead end."""
    for _ in range(_ATTEMPTS):
        has_path = _walk(rng, points, heading, turns, steps, bounds)
        if has_path and _fill(rng, points, len(heading), bounds):
            return True
    return False


@kernel
def _walk(
    rng: np.random.Generator,
    points: Points,
    heading: Floats,
    turns: tuple[float, float],
    steps: tuple[float, float],
    bounds: Bounds,
) -> bool:
    point, angle = bounds[0] * complex(rng.random(), rng.random()), rng.uniform(0, 2 * np.pi)
    for k in range(len(heading)):
        if not _is_free(point, points[:k], bounds):
            return False
        points[k], heading[k] = point, angle
        turn = math.copysign(turns[0], rng.random() - 0.5) + turns[1] * rng.uniform(-1, 1)
        # Stepping at half the turn makes each pair of neighbours cocircular.
        point += rng.uniform(steps[0], steps[1]) * np.exp(1j * (angle + turn / 2))
        angle += turn
    return True


@kernel
def _fill(rng: np.random.Generator, points: Points, placed: int, bounds: Bounds) -> bool:
    size, cell, min_gap = bounds
    corners = np.zeros(len(points) - placed, np.complex128)
    if cell:
        across = int(size / cell)
        taken = np.zeros((across, across), np.bool_)
        for point in points[:placed]:
            taken[int(point.real / cell), int(point.imag / cell)] = True
        free = [square for square in range(across * across) if not taken.flat[square]]
        if len(free) < len(corners):
            return False
        order = np.argsort(rng.random(len(free)))
        for k in range(len(corners)):
            corners[k] = cell * complex(free[order[k]] // across, free[order[k]] % across)
    # Each point is listed under the nine squares round it, so a candidate reads only its own list.
    side = max(min_gap, size / _MOST_SQUARES)
    latest = np.full((_MOST_SQUARES + 4, _MOST_SQUARES + 4), -1)
    earlier = np.empty(9 * len(points), np.int64)
    for k in range(len(points)):
        attempts = 0
        while k >= placed:
            if (attempts := attempts + 1) > _ATTEMPTS:
                return False
            point = corners[k - placed] + (cell or size) * complex(rng.random(), rng.random())
            if not _is_inside(point, bounds):
                continue
            column, row = _cell_of(point, side)
            entry = latest[column + 1, row + 1]
            while entry >= 0 and _squared(point - points[entry // 9]) >= min_gap**2:
                entry = earlier[entry]
            if entry < 0:
                points[k] = point
                break
        column, row = _cell_of(points[k], side)
        for near in range(9):
            square = column + near // 3, row + near % 3
            earlier[9 * k + near], latest[square] = latest[square], 9 * k + near
    return True


@kernel
def _squared(offset: complex) -> float:
    return offset.real**2 + offset.imag**2


@kernel
def _is_inside(point: complex, bounds: Bounds) -> bool:
    size, cell, _ = bounds
    offset = point - size / 2 * (1 + 1j)
    return (max(offset.real**2, offset.imag**2) if cell else _squared(offset)) < size**2 / 4


@kernel
def _is_free(point: complex, others: Points, bounds: Bounds) -> bool:
    _, cell, min_gap = bounds
    if not _is_inside(point, bounds):
        return False
    for other in others:
        squared = _squared(point - other)
        if squared < min_gap**2:
            return False
        if squared < 2 * cell**2 and _cell_of(point, cell) == _cell_of(other, cell):
            return False
    return True


@kernel
def _cell_of(point: complex, cell: float) -> tuple[int, int]:
    return int(point.real / cell), int(point.imag / cell)
