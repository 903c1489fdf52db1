"""What the observer of velocity reports."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from natstat_core._support import Result, Singles, check_range

CHANNELS = ("none", "luminance", "contrast", "flicker")
"""What the numbers in a ``channel`` map stand for."""

_SCATTERED, _STEADY = 0.4, 0.6
_MOST_CELLS = 500_000  # enough for a summary


class Velocity(NamedTuple):
    """``rightward`` and ``upward``, in pixels a frame. Both parts are NaN where none is seen."""

    rightward: float
    upward: float

    @property
    def speed(self) -> float:
        """In pixels a frame."""
        return float(np.hypot(self.rightward, self.upward))

    @property
    def direction(self) -> float:
        """In degrees counter-clockwise from rightward, from 0 to 360."""
        return float((np.degrees(np.arctan2(self.upward, self.rightward)) + 360) % 360)


class VelocityField(Result):
    """Maps ``[time, row, column]`` of the motion from each frame to the next.

    Attributes
    ----------
    velocity
        With a last axis of ``(rightward, upward)``, in pixels a frame. NaN where none is seen.
    uncertainty
        The root-mean-square error to expect of the velocity, in pixels a frame.
    channel
        Which of :data:`CHANNELS` carries the answer: 0 where none does.
    spacing
        Cell ``[row, column]`` lies at pixel ``[spacing * row, spacing * column]``.
    frame_shape
        The movie's ``(rows, columns)``.
    """

    velocity: Singles
    uncertainty: Singles
    channel: NDArray[np.int8]
    spacing: int
    frame_shape: tuple[int, int]

    @property
    def speed(self) -> Singles:
        """A map, in pixels a frame."""
        return np.asarray(np.hypot(self.velocity[..., 0], self.velocity[..., 1]))

    @property
    def direction(self) -> Singles:
        """A map, in degrees counter-clockwise from rightward."""
        angle = np.degrees(np.arctan2(self.velocity[..., 1], self.velocity[..., 0]))
        return np.asarray((angle + 360) % 360)

    def at(self, time: int, x: float, y: float) -> Velocity:
        """Return the velocity at a pixel.

        Parameters
        ----------
        time
            The motion is from this frame to the next.
        x, y
            The column and the row, in the movie's pixels.

        Returns
        -------
        Velocity
            ``(rightward, upward)`` in pixels a frame, or NaNs where no motion is seen.
        """
        return Velocity(*self.velocity[self.cell(time, x, y)].tolist())

    def cell(self, time: int, x: float, y: float) -> tuple[int, int, int]:
        """Return the place in the maps that :meth:`at` reads.

        Parameters
        ----------
        time, x, y
            As for :meth:`at`.

        Returns
        -------
        tuple
            The index ``(time, row, column)``.
        """
        steps, rows, columns = self.channel.shape
        check_range("time", time, 0, steps - 1)
        check_range("x", x, -0.5, self.frame_shape[1] - 0.5)
        check_range("y", y, -0.5, self.frame_shape[0] - 0.5)
        row, column = round(y / self.spacing), round(x / self.spacing)
        return int(time), min(row, rows - 1), min(column, columns - 1)

    @cached_property
    def agreement(self) -> float:
        """The length of the mean of the directions seen. It is 1 for one rigid motion."""
        moving = self._moving()
        return float(min(abs(np.sign(moving).mean()), 1)) if len(moving) else np.nan

    @cached_property
    def overall(self) -> Velocity:
        """The commonest velocity. NaN if little moves for long, or ``agreement`` is under 0.4."""
        # Noise can pass for motion in a few cells, but not in one direction from step to step.
        steps = (seen for seen in self._each_step() if len(seen) >= 3)
        steadiness = abs(sum(np.sign(seen).mean() for seen in steps)) / len(self.channel)
        is_wide = np.count_nonzero(self.channel) > 0.05 * self.channel.size
        if not (self.agreement >= _SCATTERED and (is_wide or steadiness >= _STEADY)):
            return Velocity(np.nan, np.nan)
        # The median of the nearer half, taken again and again, settles on the mode.
        moving = self._moving()
        for _ in range(4):
            middle = complex(np.median(moving.real), np.median(moving.imag))
            distance = np.abs(moving - middle)
            moving = moving[distance <= np.median(distance)]
        return Velocity(middle.real, middle.imag)

    def _each_step(self) -> Iterator[NDArray[np.complex64]]:
        """The velocities seen in each step, as ``rightward + 1j * upward``."""
        for step, seen in zip(self.velocity.view(np.complex64), self.channel, strict=True):
            yield step[seen > 0, 0]

    def _moving(self) -> NDArray[np.complex64]:
        """An even sample of all the velocities seen."""
        every = 1 + np.count_nonzero(self.channel) // _MOST_CELLS
        return np.concatenate([seen[::every].copy() for seen in self._each_step()])

    def __repr__(self) -> str:
        overall = "overall=({:.2f}, {:.2f})".format(*self.overall)
        return f"{type(self).__name__}({len(self.channel)} steps, {overall})"


class SeenMotion(VelocityField):
    """The observer's answer, with those that it was chosen from.

    Attributes
    ----------
    first_order
        From luminance, in the same cells.
    second_order
        From contrast or flicker, in coarser cells. A moving luminance pattern carries its contrast
        along, so this may answer to both orders.
    contrast, flicker
        Each of those channels alone, with any alias that luminance would have explained away.
    change
        ``[time, row, column]``: the size of the difference between frames about each cell, in the
        movie's own units.
    """

    first_order: VelocityField
    second_order: VelocityField
    contrast: VelocityField
    flicker: VelocityField
    change: Singles

    @cached_property
    def unexplained(self) -> float:
        """The share of the squared ``change`` that lies where no motion is seen.

        It is near 1 for flicker, for noise, and for motion too fast to follow. NaN if none changes.
        """
        power = np.zeros(len(CHANNELS))
        for channel, change in zip(self.channel, self.change, strict=True):
            power += np.bincount(channel.ravel(), change.ravel().astype(float) ** 2, len(CHANNELS))
        return float(power[0] / power.sum()) if power.any() else np.nan
