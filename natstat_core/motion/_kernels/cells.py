"""Sums over each cell of two pictures, one of them moved back by a map of shifts."""

import numpy as np

from natstat_core._support import Singles, bare_kernel, inlined
from natstat_core._support.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    filled,
    floor,
    gather,
    item,
    largest,
    load,
    store,
    where,
    whole_lanes,
)

SIDE = 4
"""Pixels of a band between its cells."""


def cell_means(first: Singles, second: Singles, shift: np.ndarray, means: Singles) -> None:
    """Fill ``means[term, time, row, column]`` for bands ``[time, row, column]``, which end in NaN.

    With a for the first and b for the second, moved back, three terms are aa, bb and ab. Six are
    xx, yy, xy, xm, ym and mm, where x and y are the gradient of their mean and m is a − b.
    """
    pitch = whole_lanes(SIDE * shift.shape[2] + SIDE)
    # Pixel (y, x) is at (y + 3, x + 2), so that each cell is one square about its own pixel.
    pair = aligned_zeros(2, SIDE * shift.shape[1] + SIDE + 2, pitch)
    pair[:] = np.nan
    scratch = aligned_zeros(shift.shape[1], 2, pitch), aligned_zeros(6, pitch)
    lanes = np.arange(LANES, dtype=np.float32)
    _cell_means(
        first, second, np.ascontiguousarray(shift, np.complex64), lanes, pair, *scratch, means
    )


@bare_kernel
def _cell_means(
    first: Singles,
    second: Singles,
    shift: np.ndarray,
    lanes: Singles,
    pair: Singles,
    wide: Singles,
    lines: Singles,
    means: Singles,
) -> None:
    (_, rows, columns), (_, height, pitch) = first.shape, pair.shape
    for time in range(len(first)):
        _widen(shift[time], wide)
        for y in range(rows):
            source, target = first[time, y], pair[0, y + 3][2:]
            for x in range(columns):
                target[x] = source[x]
            i, share = y // SIDE * 2 * pitch, np.float32(y % SIDE / SIDE)
            j = i + 2 * pitch * (y // SIDE + 1 < len(wide))
            for x in range(0, columns, LANES):
                right = _mix(load(wide, i + x), load(wide, j + x), share) + load(lanes, 0)
                down = _mix(load(wide, i + pitch + x), load(wide, j + pitch + x), share)
                value = _sample(second[time], right + float(x), down + float(y), load(lanes, 0))
                store(pair, (height + y + 3) * pitch + x + 2, value)
        for row in range(shift.shape[1]):
            _down(pair, SIDE * row + 1, len(means) > 3, lines)
            for term in range(len(means)):
                cells = means[term, time, row]
                for column in range(shift.shape[2]):
                    k = term * pitch + SIDE * column
                    half = item(lines, k) + item(lines, k + 1)
                    cells[column] = (half + item(lines, k + 2) + item(lines, k + 3)) / np.float32(
                        16
                    )


@inlined
def _widen(shift: np.ndarray, wide: Singles) -> None:
    """Interpolate each row of cells to every pixel."""
    for row in range(len(shift)):
        for column in range(shift.shape[1]):
            a, b = shift[row, column], shift[row, column + (column + 1 < shift.shape[1])]
            for k in range(SIDE):
                wide[row, 0, SIDE * column + k] = _mix(a.real, b.real, np.float32(k / SIDE))
                wide[row, 1, SIDE * column + k] = _mix(a.imag, b.imag, np.float32(k / SIDE))


@inlined
def _sample(picture: Singles, x: Lanes, y: Lanes, lanes: Lanes) -> Lanes:
    """Interpolate. A place outside, or NaN, goes to the border."""
    rows, columns = picture.shape
    x, y = where(x > 0.0, x, 0.0), where(y > 0.0, y, 0.0)
    x, y = where(x > columns - 2.0, columns - 2.0, x), where(y > rows - 2.0, rows - 2.0, y)
    place = floor(y) * float(columns) + floor(x)
    start = largest(place - lanes)
    if start == -largest(lanes - place):  # as a smooth map mostly has it, and far quicker
        i = int(start)
        a, b = load(picture, i), load(picture, i + 1)
        c, d = load(picture, i + columns), load(picture, i + columns + 1)
    else:
        a, b = gather(picture, place), gather(picture, place + 1.0)
        c, d = gather(picture, place + float(columns)), gather(picture, place + (columns + 1.0))
    return _mix(_mix(a, b, x - floor(x)), _mix(c, d, x - floor(x)), y - floor(y))


@inlined
def _down(pair: Singles, top: int, of_gradient: bool, lines: Singles) -> None:
    """Sum each term down a row of cells. NaN casts no vote."""
    _, height, pitch = pair.shape
    for x in range(0, pitch, LANES):
        s0 = s1 = s2 = s3 = s4 = s5 = filled(0.0)
        for i in range(top * pitch + x, (top + SIDE) * pitch, pitch):
            j = i + height * pitch
            a, b, m = load(pair, i), load(pair, j), filled(0.0)
            if of_gradient:
                m = a - b
                a = load(pair, i + 1) - load(pair, i - 1) + load(pair, j + 1) - load(pair, j - 1)
                b = load(pair, i + pitch) - load(pair, i - pitch)
                a, b = 0.25 * a, 0.25 * (b + load(pair, j + pitch) - load(pair, j - pitch))
            known = a + b + m == a + b + m
            a, b, m = where(known, a, 0.0), where(known, b, 0.0), where(known, m, 0.0)
            s0, s1, s2 = s0 + a * a, s1 + b * b, s2 + a * b
            s3, s4, s5 = s3 + a * m, s4 + b * m, s5 + m * m
        for term, sums in enumerate((s0, s1, s2, s3, s4, s5)):
            store(lines, term * pitch + x, sums)


@inlined
def _mix(a: Lanes, b: Lanes, share: Lanes) -> Lanes:
    return a + share * (b - a)
