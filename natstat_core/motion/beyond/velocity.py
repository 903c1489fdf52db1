"""A Bayesian observer of velocity, run along a movie of any length.

The observer itself is in :mod:`.channels`. This file feeds it a few frames at a time, and keeps its
answers.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import InputError, Singles, check_range, frame_stream, map_threads
from natstat_core.motion.beyond.bars import Box, picture_box
from natstat_core.motion.beyond.cells import CELL
from natstat_core.motion.beyond.channels import ENVELOPE_PIXEL, SILENCE, observe
from natstat_core.motion.beyond.percepts import SeenMotion, VelocityField

MAX_CELLS = 4_000_000
"""The cells that a map may hold over all frames, unless it is told otherwise."""

_SMALLEST_SIDE = 16
_RUN = 7  # steps that the observer sees at a time
_PIXELS_AT_ONCE = 5_000_000  # of one frame from each thread, which bounds the memory

Run = tuple[list[np.ndarray], int, int]  # frames, the time of the first, and how many steps are new


class _Record:
    """Maps of each step, laid on the whole frame in cells ``spacing`` pixels apart."""

    def __init__(self, shape: tuple[int, int], spacing: int, blanks: Iterable[np.ndarray]) -> None:
        self.shape, self.blanks = shape, list(blanks)
        self.own_spacing = self.spacing = spacing
        self.runs: list[list[np.ndarray]] = []

    def add(self, maps: Iterable[np.ndarray], box: Box, least_spacing: int) -> None:
        """Keep maps of the picture in ``box``, and thin all so far if they are too fine."""
        while self.spacing < least_spacing:
            self.spacing *= 2
            self.runs = [[part[:, ::2, ::2].copy() for part in run] for run in self.runs]
        if self.spacing == self.own_spacing and box == np.s_[0 : self.shape[0], 0 : self.shape[1]]:
            self.runs.append(list(maps))
            return
        places = [np.arange(0, side, self.spacing) for side in self.shape]
        inside = np.outer(
            *((p >= b.start) & (p < b.stop) for p, b in zip(places, box, strict=True))
        )
        rows, columns = (
            np.round((p - b.start) / self.own_spacing).astype(int)
            for p, b in zip(places, box, strict=True)
        )
        laid = (part.take(rows, 1, mode="clip").take(columns, 2, mode="clip") for part in maps)
        self.runs.append([np.where(inside, *pair) for pair in zip(laid, self.blanks, strict=True)])

    def joined(self) -> list[np.ndarray]:
        """Join the runs' maps, and let go of them so that they are not held twice."""
        runs, self.runs = self.runs, []
        return [np.ascontiguousarray(np.concatenate(parts)) for parts in zip(*runs, strict=True)]

    def field(self) -> VelocityField:
        velocity, uncertainty, channel = self.joined()
        pairs = velocity[..., None].view(np.float32)
        return VelocityField(pairs, uncertainty, channel, self.spacing, self.shape)


def estimate_velocity(frames: Iterable[ArrayLike], *, max_cells: int = MAX_CELLS) -> SeenMotion:
    """Estimate the velocity at each place and time of a movie.

    Parameters
    ----------
    frames
        An array ``[time, row, column]``, or any stream of two or more grey frames of 16 to 4096
        pixels a side. Their dtype, gain and offset do not matter, and bars round the picture are
        ignored. Only a few are held at a time.
    max_cells
        The maps have a cell at every eighth pixel. That spacing doubles until each holds no more
        cells than this, so that a long movie needs no more memory than a short one.

    Returns
    -------
    SeenMotion
        Velocities are ``(rightward, upward)``, in pixels a frame.

    Examples
    --------
    >>> from natstat_core.motion import movies
    >>> seen = estimate_velocity(movies.dots((8, 120, 160), (3, -2), rng=0).frames)
    >>> np.round(seen.at(4, x=80, y=60), 1).tolist()
    [3.0, -2.0]
    >>> round(seen.first_order.overall.direction)
    326
    """
    check_range("max_cells", max_cells, 1, np.inf)
    (rows, columns), stream = frame_stream(frames)
    shape, coarse = (rows, columns), CELL * ENVELOPE_PIXEL
    if min(shape) < _SMALLEST_SIDE:
        raise InputError(f"frames are {columns} × {rows} px: give {_SMALLEST_SIDE} a side or more")
    records = [_Record(shape, size, SILENCE) for size in (CELL, CELL, coarse, coarse, coarse)]
    records.append(_Record(shape, CELL, [np.zeros((), np.float32)]))
    threads = max(_PIXELS_AT_ONCE // (rows * columns), 1)
    for answers, box, count in map_threads(_watch, _runs(stream), threads):
        spacing = spacing_within(max_cells, count, shape, CELL)
        for record, answer in zip(records, answers, strict=True):
            record.add(answer, box, spacing)
    both, first, second, contrast, flicker = (record.field() for record in records[:-1])
    return SeenMotion(
        **vars(both),
        first_order=first,
        second_order=second,
        contrast=contrast,
        flicker=flicker,
        change=records[-1].joined()[0],
    )


def spacing_within(max_cells: int, steps: int, shape: tuple[int, int], spacing: int) -> int:
    """Double a ``spacing`` until maps of so many steps fit, or have one cell each."""
    while spacing < max(shape) and steps * np.ceil(np.divide(shape, spacing)).prod() > max_cells:
        spacing *= 2
    return spacing


def _runs(frames: Iterator[np.ndarray]) -> Iterator[Run]:
    held, seen = [next(frames)], 1
    while fresh := list(islice(frames, _RUN)):
        held, seen = [*held, *fresh][-_RUN - 1 :], seen + len(fresh)  # the last run reaches back
        yield held, seen - len(held), len(fresh)


def _watch(run: Run) -> tuple[list[list[np.ndarray]], Box, int]:
    """The answers and the change in a run's new steps, where the picture lies, and steps so far."""
    held, start, fresh = run
    frames, gain = _standardised(held, start)
    box = picture_box(frames)
    answers, change = observe(np.ascontiguousarray(frames[:, box[0], box[1]]))
    maps = [*answers, [np.float32(gain) * np.sqrt(change)]]
    new = [[np.broadcast_to(m[-fresh:], (fresh, *m.shape[1:])) for m in group] for group in maps]
    return new, box, start + len(held) - 1


def _standardised(held: list[np.ndarray], start: int) -> tuple[Singles, float]:
    """Return frames in units of their range, and that range."""
    ends = np.sort([(frame.min(axis=1), frame.max(axis=1)) for frame in held]).astype(float)
    low, high, inner = ends[:, 0, 0], ends[:, 1, -1], (ends[:, 0, 2], ends[:, 1, -3])
    for bad in np.flatnonzero(~(np.isfinite(low) & np.isfinite(high))):
        raise InputError(f"frame {start + bad} has NaN, infinite or masked pixels: fill them")
    # A hot pixel or two would outweigh the whole picture.
    is_hot = (inner[1] > inner[0]) & (2 * (inner[1] - inner[0]) < high - low)
    low, high = np.where(is_hot, inner, (low, high))
    offset, gain = float(low.min()), float(high.max() - low.min())
    frames = np.empty((len(held), *held[0].shape), np.float32)
    for time, frame in enumerate(held):
        frame = np.clip(frame, low[time], high[time]) if is_hot[time] else frame
        exact = np.result_type(frame, np.float32)
        np.divide(np.subtract(frame, offset, dtype=exact), gain or 1, out=frames[time])
    return frames, gain
