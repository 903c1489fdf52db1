"""Finding the picture between a movie's black bars, whose still edges would hold motion back."""

import numpy as np

from natstat_core._support import Singles

Box = tuple[slice, slice]

_FLAT = 0.06  # of the movie's range: a bar varies by less, for all noise and compression
_LONG = 0.4  # of the frame's side: a shorter edge is an object's
_SOFT = 8  # pixels over which compression may smear a bar's edge
_LEAST_SIDE = 16


def picture_box(frames: Singles) -> Box:
    """Return the rows and columns that lie within any bars, in frames whose range is about 1."""
    rows, columns = frames[0].shape
    top, bottom = (_depth(frames[:, ::way]) for way in (1, -1))
    left, right = (_depth(frames.mT[:, ::way]) for way in (1, -1))
    whole, box = np.s_[0:rows, 0:columns], np.s_[top : rows - bottom, left : columns - right]
    if box == whole or min(frames[0][box].shape) < _LEAST_SIDE:
        return whole
    # A plain object on a plain ground changes only at its edges, which must then stay.
    change = np.square(frames[-1] - frames[0])
    return box if change[box].sum() >= 0.5 * change.sum() else whole


def _depth(frames: Singles) -> int:
    """How many rows at the top are a bar: flat in every frame, up to a long and still edge."""
    level = np.median(frames[0][0])

    def differs(row: int) -> float:
        return float(np.mean(np.abs(frames[:, row] - level) > _FLAT))

    rows = len(frames[0])
    flat = next((row for row in range(rows) if differs(row)), 0)
    near = range(flat, min(flat + _SOFT, rows)) if flat else ()
    # The edge's own row may be part bar.
    return next((row + 1 for row in near if differs(row) > _LONG), 0)
