"""Work on a picture in bands of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natstat_core._support.checks import Singles
from natstat_core._support.threads import map_threads, thread_count

_BAND_PIXELS = 200_000
_WORTH_A_THREAD = 12_000


def in_bands(function: Callable[..., NDArray[Any]], halo: int, *padded: Singles) -> NDArray[Any]:
    """Apply a function to bands of pictures that have ``halo`` extra rows at each end.

    It gets each band with its halo, and returns ``[..., row, column]`` without it.
    """
    rows, columns = padded[0].shape[0] - 2 * halo, padded[0].shape[1]
    wanted = rows // max(_BAND_PIXELS // columns, 8 * halo, 1) + 1
    threads = thread_count() if rows * columns > _WORTH_A_THREAD else 1
    step = -(-rows // (-(-wanted // threads) * threads))

    def one(top: int) -> NDArray[Any]:
        band = slice(top, top + step + 2 * halo)
        return function(*(np.ascontiguousarray(picture[band]) for picture in padded))

    return np.concatenate(list(map_threads(one, range(0, rows, step))), axis=-2)


def over_rows(function: Callable[[int, int], None], rows: int, work: float) -> None:
    """Call ``function(top, bottom)`` for each thread's share of a picture's rows.

    ``work`` is that of a row, in units of about 50 ns.
    """
    if rows * work <= _WORTH_A_THREAD:
        return function(0, rows)
    # Kernels take rows in fours, and round each of the four in its own way.
    step = 4 * -(-rows // (4 * thread_count()))
    list(map_threads(lambda top: function(top, min(top + step, rows)), range(0, rows, step)))
