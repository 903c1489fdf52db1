"""How each cell of a channel's picture moves: with the whole, by itself, or not at all.

Arrays are ``[time, row, column]``, and a shift is ``right + 1j * down`` in the picture's pixels.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from natstat_core._support import Bools, Singles
from natstat_core.motion._kernels.cells import SIDE, cell_means
from natstat_core.motion.beyond.common import TINY, Common

CELL = 2 * SIDE
"""Pixels of a picture between the cells of its maps."""

SLOWEST = 0.08
"""The movie's pixels a frame: a still pattern that fades can feign less."""

_MARGIN = 3  # pixels of each band that filters have mixed with what lies beyond the border
_SAMPLES = 10  # about how many in a cell's neighbourhood are independent


class Seen(NamedTuple):
    """Maps of the shift a frame, its standard deviation, and the share of change it explains."""

    shift: np.ndarray
    deviation: np.ndarray
    explained: np.ndarray
    common: Common


def follow(
    pictures: Singles, commons: Sequence[Common], changes: Bools, *, is_envelope: bool = False
) -> Seen:
    """Give each cell the best of three accounts: still, the common motion, or its own.

    There is one of ``commons`` for each step, or one for all. A cell that cannot tell the accounts
    apart takes the common motion if the movie ``changes`` there.
    """
    common: Any = Common._make(np.reshape(part, (-1, 1, 1)) for part in zip(*commons, strict=True))
    # With one for all, a cell's own shift is fitted to the first half and judged on the second.
    count, lag = len(commons), (len(pictures) - len(commons) + 1) // 2
    bands, sign = _bands(pictures), common.sign.astype(np.float32) ** lag
    shared = lag * common.shift.astype(np.complex64)
    pairs = [(band[:count], _signed(band[lag : lag + count], sign)) for band in bands]
    own, deviation = _own_shifts(pairs, shared)
    judged = bands[0][-count - lag : -lag], _signed(bands[0][-count:], sign)
    at_rest, *moved = (_correlation(*judged, s + 0 * own) for s in (0, shared, own, -own))
    still, (together, alone, opposite) = 1 - np.abs(at_rest) + TINY, 1 - np.array(moved)

    # Any cell fits better with a shift of its own, so it must fit much better.
    rival = np.minimum(np.minimum(still, together), opposite)
    is_own = (np.abs(own) > np.maximum(deviation, SLOWEST)) & _stays_inside(own)
    if is_envelope:  # so smooth that a cell holds little evidence
        is_own &= (alone < np.minimum(0.3 * rival, 0.25)) & changes & (common.explained < 0.7)
        is_common = changes
    else:  # among dots that go every way, a cell's own fit is only their mean
        is_own &= alone < np.where(common.is_partial, 0.2 * rival, np.minimum(0.7 * rival, 0.5))
        is_common = (together < np.where(changes, 1.2, 0.8) * still) | (changes & common.is_partial)

    def best(if_own: np.ndarray, if_common: np.ndarray, otherwise: float) -> np.ndarray:
        return np.where(is_own, if_own, np.where(is_common & (shared != 0), if_common, otherwise))

    return Seen(
        best(own / lag, shared / lag, np.nan),
        best(deviation / lag, common.deviation.astype(np.float32), np.nan),
        best(1 - alone / still, np.maximum(1 - together / still, np.float32(common.explained)), 0),
        common,
    )


def halved(pictures: Singles) -> Singles:
    """Blur each picture, and keep every other pixel."""
    smaller = np.empty((len(pictures), *(-(-side // 2) for side in pictures.shape[1:])), np.float32)
    for picture, small in zip(pictures, smaller, strict=True):
        cv2.pyrDown(picture, small)
    return smaller


def blurred(maps: np.ndarray, sigma: float) -> Singles:
    """Blur along the last two axes."""
    flat = np.asarray(maps, np.float32).reshape(-1, *maps.shape[-2:])
    stack = np.ascontiguousarray(flat.transpose(1, 2, 0))  # OpenCV takes many channels at once
    side = 2 * round(2.5 * sigma) + 1
    done = cv2.GaussianBlur(stack, (side, side), sigma).reshape(stack.shape)
    return np.ascontiguousarray(done.transpose(2, 0, 1), np.float32).reshape(maps.shape)


def _bands(pictures: Singles) -> list[Singles]:
    """Local contrast from half size down: centre less surround, over its own local power."""
    levels = [halved(pictures)]
    while min(levels[-1].shape[1:]) >= 28:
        levels.append(halved(levels[-1]))
    # Detail too fine for the bands would alias in them, so it counts as noise.
    some, smooth = pictures[:, ::6, ::2], levels[0][:, ::3]
    noise = 0.02 * np.square(some - smooth).mean((1, 2)) + 2e-5 * smooth.var((1, 2)) + TINY
    for level in levels:
        tall = level.reshape(-1, level.shape[2])  # what one picture gives the next is in the margin
        scratch = cv2.blur(tall, (7, 7))
        cv2.GaussianBlur(tall, (5, 5), 0.9, tall)
        tall -= scratch
        _fill_margin(level, 0)
        power = cv2.GaussianBlur(np.square(tall, out=scratch), (7, 7), 2, scratch).reshape(
            level.shape
        )
        power += noise[:, None, None]
        level /= np.sqrt(power, out=power)
        _fill_margin(level, np.nan)
    return levels


def _own_shifts(
    pairs: list[tuple[Singles, Singles]], common: np.ndarray
) -> tuple[np.ndarray, Singles]:
    """Each cell's posterior mean and deviation. Each scale's mean centres the next one's prior."""
    shift = np.broadcast_to(common / 2 ** len(pairs), _cells(pairs[-1][0]))
    for scale, (first, second) in reversed(list(enumerate(pairs))):
        if first is not pairs[-1][0]:
            shift = 2 * _enlarged(shift, *_cells(first)[1:])
        for _ in range(2 if scale else 1):
            # For a small further step, gradient · step = change, plus noise.
            xx, yy, xy, x, y, noise = _pooled(6, first, second, shift)
            noise += 0.05
            xx, yy = xx + 0.015 * noise, yy + 0.015 * noise  # the prior, that the step is small
            spread = 1 / (xx * yy - xy * xy)
            shift = shift + (yy * x - xy * y) * spread + 1j * ((xx * y - xy * x) * spread)
    return 2 * shift, 2 * np.sqrt(noise * (xx + yy) * spread / _SAMPLES)


def _correlation(first: Singles, second: Singles, shift: np.ndarray) -> Singles:
    """Local, and tending to 0 where there is nothing to see."""
    aa, bb, ab = _pooled(3, first, second, shift / 2)
    return np.asarray(ab / (np.sqrt(aa * bb) + 0.005))


def _pooled(terms: int, first: Singles, second: Singles, shift: np.ndarray) -> Singles:
    """Gaussian means, about each cell, of the products that ``plain.cell_means`` lists."""
    count, rows, columns = shift.shape
    means = np.zeros((terms, count, rows + 3, columns), np.float32)  # apart, to be blurred as one
    cell_means(first, second, shift, means)
    tall = means.reshape(-1, columns)
    cv2.GaussianBlur(tall, (7, 7), 1.2, tall, borderType=cv2.BORDER_CONSTANT)
    return means[:, :, :rows]


def _stays_inside(shift: np.ndarray) -> Bools:
    """Whether a cell and its match both lie clear of the border, where few pixels can be judged."""
    y, x = CELL * np.indices(shift.shape[1:], np.float32)
    is_clear = np.ones(shift.shape, bool)
    for start, step in ((x, shift.real), (y, shift.imag)):
        is_clear &= (np.minimum(step, 0) > -start) & (np.maximum(step, 0) < start.max() - start)
    return is_clear


def _signed(band: Singles, sign: np.ndarray) -> Singles:
    return band if (sign > 0).all() else band * sign


def _fill_margin(bands: Singles, value: float) -> None:
    bands[:, :_MARGIN] = bands[:, -_MARGIN:] = bands[..., :_MARGIN] = bands[..., -_MARGIN:] = value


def _cells(bands: Singles) -> tuple[int, ...]:
    return len(bands), *(-(-side // SIDE) for side in bands.shape[1:])


def _enlarged(shift: np.ndarray, rows: int, columns: int) -> np.ndarray:
    parts = np.ascontiguousarray(shift.transpose(1, 2, 0)).view(np.float32)
    return np.asarray(cv2.pyrUp(parts)[:rows, :columns].view(np.complex64).transpose(2, 0, 1))
