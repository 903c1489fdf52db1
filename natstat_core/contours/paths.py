"""Displays for contour integration: a path of elements, hidden among others.

A display is :class:`Edges` whose first elements are the path, in order, with ``contour`` 1. The
display without a path is laid out in just the same way, and only the path's orientations are
scrambled. So spacing cannot tell the two apart.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numba import njit
from numpy.typing import NDArray

from natstat_core._checks import Floats, check_range
from natstat_core._errors import InputError
from natstat_core.contours.elements import Edges

Polarity = Literal["hidden", "same", "alternating"]
Points = NDArray[np.complex128]

_ATTEMPTS = 20_000


@dataclass(frozen=True)
class Layout:
    """Where elements may lie. Lengths are pixels.

    Attributes
    ----------
    cell
        One element goes in each square of this size. At 0, ``count`` of them go in a disc.
    min_gap
        No two centres are closer.
    steps
        The range of distances along the path, which matches the spacing of the other elements.
    """

    size: float
    count: int
    cell: float
    element_length: float
    min_gap: float
    steps: tuple[float, float]


GRID = Layout(size=512, count=256, cell=32, element_length=16, min_gap=16, steps=(18, 44))
"""After Field, Hayes and Hess (1993)."""

DISC = Layout(size=480, count=200, cell=0, element_length=16.8, min_gap=23, steps=(23, 37))
"""After Geisler, Perry, Super and Gallogly (2001)."""


@dataclass(frozen=True)
class PathStimulus:
    """One condition of a contour integration experiment. Angles are degrees.

    Attributes
    ----------
    length
        The number of elements in the path.
    angle, wiggle
        At each step the path turns by ``angle``, to a random side, give or take up to ``wiggle``.
    offset, jitter
        Each element is turned from the path by ``offset``, to a random side, give or take up to
        ``jitter``. An offset of 90 sets the elements across the path.
    polarity
        Along the path; or hidden, where the elements are lines with no bright side.
    """

    layout: Layout
    length: int
    angle: float = 0.0
    wiggle: float = 0.0
    offset: float = 0.0
    jitter: float = 0.0
    polarity: Polarity = "hidden"

    def __post_init__(self) -> None:
        check_range("length", self.length, 2, self.layout.count // 4)
        for name in ("angle", "wiggle", "offset", "jitter"):
            check_range(name, getattr(self, name), 0, 180)
        if self.polarity not in ("hidden", "same", "alternating"):
            raise InputError(f"polarity is {self.polarity!r}: give hidden, same or alternating")

    def draw(self, present: bool = True, rng: np.random.Generator | int | None = None) -> Edges:
        """Return a display, with the path or with its orientations scrambled."""
        rng, layout, length = np.random.default_rng(rng), self.layout, int(self.length)
        bounds = (float(layout.size), float(layout.cell), float(layout.min_gap))
        points, heading = np.empty(layout.count, complex), np.empty(length)
        turns = (math.radians(self.angle), math.radians(self.wiggle))
        steps = (float(layout.steps[0]), float(layout.steps[1]))
        if not _lay_out(rng, points, heading, turns, steps, bounds):
            raise InputError(f"a path of {length} does not fit the display: make it shorter")
        direction = rng.uniform(0, 360, layout.count)
        if present:
            side, spread = np.sign(rng.uniform(-1, 1, length)), rng.uniform(-1, 1, length)
            flips = np.arange(length) * (self.polarity == "alternating")
            if self.polarity == "hidden":  # at random, so that using polarity gains nothing
                flips = (direction[:length] > 180).astype(int)
            along = np.degrees(heading) + self.offset * side + self.jitter * spread
            direction[:length] = (along + 180 * flips) % 360
        # The layout has y upward, so that its angles are those of the screen.
        on_path = np.arange(layout.count) < length
        return Edges(points.real, layout.size - points.imag, direction, on_path)


def field_path(
    angle: float, offset: float = 0.0, jitter: float = 0.0, polarity: Polarity = "hidden"
) -> PathStimulus:
    """Return Field's stimulus: 12 elements on a grid, turning by ``angle`` at each step.

    The arguments are those of :class:`PathStimulus`, in degrees.
    """
    return PathStimulus(GRID, 12, angle, 10, offset, jitter, polarity)


def hidden_contour(length: int = 10, wiggle: float = 20.0, jitter: float = 0.0) -> PathStimulus:
    """Return the stimulus of 2001: a randomly wandering contour among scattered elements.

    The arguments are those of :class:`PathStimulus`.
    """
    return PathStimulus(DISC, length, wiggle=wiggle, jitter=jitter)


def gabor_picture(display: Edges, layout: Layout, zoom: float = 1.0) -> Floats:
    """Render a display as even Gabor patches, two periods long, as contrast from −1 to 1."""
    sigma, size = zoom * layout.element_length / 4, round(zoom * layout.size)
    reach = int(4 * sigma) + 1
    picture, steps = np.zeros((size + 2 * reach + 1,) * 2), np.arange(2 * reach + 1)
    for x, y, turn in zip(
        zoom * display.x, zoom * display.y, np.radians(display.direction), strict=True
    ):
        offsets = (steps - reach + 0.5 - x % 1) - 1j * (steps - reach + 0.5 - y % 1)[:, None]
        wave = np.cos(np.pi * (offsets * np.exp(-1j * turn)).imag / sigma)
        picture[np.ix_(int(y) + steps, int(x) + steps)] += wave * np.exp(
            -0.5 * np.abs(offsets / sigma) ** 2
        )
    return np.clip(picture[reach : reach + size, reach : reach + size], -1, 1)


Bounds = tuple[float, float, float]  # size, cell and min_gap


@njit(cache=True, nogil=True)
def _lay_out(
    rng: np.random.Generator,
    points: Points,
    heading: NDArray[np.float64],
    turns: tuple[float, float],
    steps: tuple[float, float],
    bounds: Bounds,
) -> bool:
    """Fill in the points, the path's first, and the path's headings. Start again at a dead end."""
    for _ in range(_ATTEMPTS):
        if _walk(rng, points, heading, turns, steps, bounds) and _fill(
            rng, points, len(heading), bounds
        ):
            return True
    return False


@njit(nogil=True)
def _walk(
    rng: np.random.Generator,
    points: Points,
    heading: NDArray[np.float64],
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


@njit(nogil=True)
def _fill(rng: np.random.Generator, points: Points, placed: int, bounds: Bounds) -> bool:
    size, cell, _ = bounds
    corners = np.zeros(len(points) - placed, np.complex128)
    if cell:
        across = int(size / cell)
        taken = np.zeros((across, across), np.bool_)
        for point in points[:placed]:
            taken[int(point.real / cell), int(point.imag / cell)] = True
        columns, rows = np.nonzero(~taken)
        corners[:] = (cell * (columns + 1j * rows))[np.argsort(rng.random(len(rows)))]
    for k in range(placed, len(points)):
        for _ in range(_ATTEMPTS):
            points[k] = corners[k - placed] + (cell or size) * complex(rng.random(), rng.random())
            if _is_free(points[k], points[:k], bounds):
                break
        else:
            return False
    return True


@njit(nogil=True)
def _is_free(point: complex, others: Points, bounds: Bounds) -> bool:
    size, cell, min_gap = bounds
    offset = point - size / 2 * (1 + 1j)
    if (max(abs(offset.real), abs(offset.imag)) if cell else abs(offset)) >= size / 2:
        return False
    for other in others:
        squared = (point.real - other.real) ** 2 + (point.imag - other.imag) ** 2
        if squared < min_gap**2:
            return False
        if squared < 2 * cell**2 and _cell_of(point, cell) == _cell_of(other, cell):
            return False
    return True


@njit(nogil=True)
def _cell_of(point: complex, cell: float) -> tuple[int, int]:
    return int(point.real / cell), int(point.imag / cell)
