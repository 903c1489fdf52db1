"""Displays for contour integration: a path of elements, hidden among others.

A display is :class:`Edges` whose first elements are the path, in order, with ``contour`` 1. The
display without a path is laid out in just the same way, and only the path's orientations are
scrambled. So spacing cannot tell the two apart.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from natstat_core._support import Floats, InputError, Seed, check_range
from natstat_core.contours._kernels.paths import lay_out
from natstat_core.contours.elements import Edges

Polarity = Literal["hidden", "same", "alternating"]


@dataclass(frozen=True)
class PathLayout:
    """Where elements may lie. Lengths are pixels.

    Attributes
    ----------
    size, count, element_length
        The display's width, its number of elements, and the length of each.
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


GRID = PathLayout(size=512, count=256, cell=32, element_length=16, min_gap=16, steps=(18, 44))
"""After Field, Hayes and Hess (1993)."""

DISC = PathLayout(size=480, count=200, cell=0, element_length=16.8, min_gap=23, steps=(23, 37))
"""After Geisler, Perry, Super and Gallogly (2001)."""


@dataclass(frozen=True)
class PathStimulus:
    """One condition of a contour integration experiment. Angles are degrees.

    Attributes
    ----------
    layout
        Where elements may lie.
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

    layout: PathLayout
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

    def draw(self, present: bool = True, rng: Seed = None) -> Edges:
        """Return a display, with the path or with its orientations scrambled.

        Parameters
        ----------
        present
            Whether the path's elements follow it.
        rng
            A seed or a generator.

        Returns
        -------
        Edges
            The path's elements first, in order, with ``contour`` 1.
        """
        on_path = np.arange(self.layout.count) < int(self.length)
        x, y, direction = self.elements(present, np.random.default_rng(rng))
        return Edges(x, y, direction, on_path)

    def elements(self, present: bool, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Return the bare ``x``, ``y`` and ``direction`` of a display, as :meth:`draw` has them."""
        layout, length = self.layout, int(self.length)
        bounds = (float(layout.size), float(layout.cell), float(layout.min_gap))
        points, heading = np.empty(layout.count, complex), np.empty(length)
        turns = (math.radians(self.angle), math.radians(self.wiggle))
        steps = (float(layout.steps[0]), float(layout.steps[1]))
        if not lay_out(rng, points, heading, turns, steps, bounds):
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
        return points.real, layout.size - points.imag, direction


def field_path(
    angle: float, offset: float = 0.0, jitter: float = 0.0, polarity: Polarity = "hidden"
) -> PathStimulus:
    """Return Field's stimulus: 12 elements on a grid, turning by ``angle`` at each step.


    Parameters
    ----------
    angle, offset, jitter, polarity
        As in :class:`PathStimulus`. Angles are degrees.

    Returns
    -------
    PathStimulus
        The condition, from which displays are drawn.

    Examples
    --------
    >>> len(field_path(30).draw(rng=0))
    256
    """
    return PathStimulus(GRID, 12, angle, 10, offset, jitter, polarity)


def hidden_contour(length: int = 10, wiggle: float = 20.0, jitter: float = 0.0) -> PathStimulus:
    """Return the stimulus of 2001: a randomly wandering contour among scattered elements.


    Parameters
    ----------
    length, wiggle, jitter
        As in :class:`PathStimulus`. Angles are degrees.

    Returns
    -------
    PathStimulus
        The condition, from which displays are drawn.
    """
    return PathStimulus(DISC, length, wiggle=wiggle, jitter=jitter)


def gabor_picture(display: Edges, layout: PathLayout, zoom: float = 1.0) -> Floats:
    """Render a display as even Gabor patches, two periods long, as contrast from −1 to 1."""
    sigma, size = zoom * layout.element_length / 4, round(zoom * layout.size)
    reach = int(4 * sigma) + 1
    picture, steps = np.zeros((size + 2 * reach + 1,) * 2), np.arange(2 * reach + 1)
    for x, y, turn in np.c_[zoom * display.x, zoom * display.y, np.radians(display.direction)]:
        offsets = (steps - reach + 0.5 - x % 1) - 1j * (steps - reach + 0.5 - y % 1)[:, None]
        wave = np.cos(np.pi * (offsets * np.exp(-1j * turn)).imag / sigma)
        envelope = np.exp(-0.5 * np.abs(offsets / sigma) ** 2)
        picture[np.ix_(int(y) + steps, int(x) + steps)] += wave * envelope
    return np.clip(picture[reach : reach + size, reach : reach + size], -1, 1)
