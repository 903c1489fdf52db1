"""The inner loops of the disparity search.

The lanes hold neighbouring offsets. Four rows are matched at once, from left to right, and their
products wait in a short ring for the blur across. So all that is touched stays in the nearest
cache, and the only scores that are ever held are those of four pixels.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from natstat_core._support import Singles, bare_kernel, inlined
from natstat_core._support.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    filled,
    item,
    largest,
    load,
    root,
    store,
    where,
    whole_lanes,
)

_FLAT = 4e-7  # a variance that rounding could explain, in a picture that spans 0 to 1
_ZERO, _NAN = np.float32(0), np.float32(np.nan)
Four = tuple[Lanes, Lanes, Lanes, Lanes]


def match_rows(
    views: tuple[Singles, Singles],
    low: int,
    high: int,
    window: Singles,
    found: Singles,
    top: int,
    bottom: int,
) -> None:
    """Fill some rows of ``found`` with the disparity and its correlation."""
    (rows, columns), radius = views[0].shape, len(window) // 2
    offsets = whole_lanes(high - low + 1)
    # An odd number of cache lines, or the rows would compete for a few places in the cache.
    pitch = whole_lanes(columns + 2 * radius + offsets + 4) | LANES
    # Lane j holds the disparity high − j. Those past the range are NaN, and so never win.
    lanes = np.arange(offsets, dtype=np.float32)
    lanes[high - low + 1 :] = np.nan
    ring = aligned_zeros(1 << (2 * radius + 3).bit_length(), 4, offsets)
    strips, moments = aligned_zeros(2, 2 * radius + 4, pitch), aligned_zeros(2, 2, 4, pitch)
    down = np.pad(np.arange(rows), (radius, radius + 3), "symmetric")
    across = np.pad(np.arange(columns), radius, "symmetric")
    lines, scores = aligned_zeros(4, 4, pitch), aligned_zeros(5, offsets + LANES)
    scores[:] = np.nan  # so that a peak at either end of the range lacks a neighbour
    # With a middle weight of 1, each blur saves a product.
    half, unit = window[radius:] / window[radius], window[radius] ** 2
    scratch = strips, moments, lines, ring, scores[1:]
    _match(views, down, across, half, unit, lanes, high, scratch, found, top, bottom)


@bare_kernel
def _match(
    views: tuple[Singles, Singles],
    down: np.ndarray,
    across: np.ndarray,
    half: Singles,
    unit: float,
    lanes: Singles,
    high: int,
    scratch: tuple[Singles, ...],
    found: Singles,
    top: int,
    bottom: int,
) -> None:
    strips, moments, lines, ring, scores = scratch
    for y in range(top, bottom, 4):
        _prepare(views, down[y:], across, high, half, unit, strips, lines, moments)
        _search(strips, moments, half, lanes, high, found.shape[2], ring, scores, lines)
        _refine(lines, moments, unit, high, found, y, min(4, bottom - y))


@bare_kernel
def _prepare(
    views: tuple[Singles, Singles],
    down: np.ndarray,
    across: np.ndarray,
    high: int,
    half: Singles,
    unit: float,
    strips: Singles,
    lines: Singles,
    moments: Singles,
) -> None:
    """Cut each view's mirrored strip, and find its local means and one over its deviations.

    That is NaN where the view is flat, and outside it. The right view is moved ``high`` px right.
    """
    radius, pitch, columns = len(half) - 1, strips.shape[2], views[0].shape[1]
    for side in range(2):
        view, shift, strip, own = views[side], side * high, strips[side], moments[side]
        for y in range(len(strip)):
            start, x, stop = down[y] * columns, max(shift, 0), min(len(across) + shift, pitch)
            while x < stop:  # Centred on 0, a covariance keeps more of its digits.
                if 0 <= x - shift - radius <= columns - LANES and x + LANES <= stop:
                    store(strip, y * pitch + x, load(view, start + x - shift - radius) - 0.5)
                    x += LANES
                else:
                    strip[y, x] = item(view, start + across[x - shift]) - np.float32(0.5)
                    x += 1
        for x in range(0, pitch, LANES):
            place = strip, radius * pitch + x, pitch
            sums = _blur(_value, place, half) + _blur(_square, place, half)
            for line in range(8):
                store(lines, line * pitch + x, sums[line])
        for row in range(4):
            for i in range(row * pitch, (row + 1) * pitch - 2 * radius, LANES):
                middle, square = i + radius, i + radius + 4 * pitch
                mean, power = load(lines, middle), load(lines, square)
                for k in range(1, radius + 1):
                    mean += item(half, k) * (load(lines, middle - k) + load(lines, middle + k))
                    power += item(half, k) * (load(lines, square - k) + load(lines, square + k))
                variance = unit * (power - unit * mean * mean)
                # The left view's mean stays a sum, as the blurred products are.
                store(own, i, unit * mean if side else mean)
                store(own, 4 * pitch + i, where(variance > _FLAT, 1.0 / root(variance), np.nan))
            for x in range(min(shift, pitch)):
                own[1, row, x] = np.nan
            for x in range(max(columns + shift, 0), pitch):
                own[1, row, x] = np.nan


@bare_kernel
def _search(
    strips: Singles,
    moments: Singles,
    half: Singles,
    lanes: Singles,
    high: int,
    columns: int,
    ring: Singles,
    scores: Singles,
    peaks: Singles,
) -> None:
    """Fill ``peaks[:, row, x]`` with the best score, its lane, and the scores on either side.

    A score is the covariance over the other view's deviation.
    """
    (_, height, pitch), offsets, radius = strips.shape, len(lanes), len(half) - 1
    wrap, ready, apart = len(ring) - 1, 0, scores.shape[1]
    for x in range(0, columns, 4):
        while ready < x + height:
            for j in range(_first_lane(high - ready - 4), offsets, LANES):
                own = radius * pitch + ready
                down = _blur(_product, (strips, own, own + height * pitch + j, pitch), half)
                for row in range(4):
                    store(ring, (4 * (ready & wrap) + row) * offsets + j, down[row])
            ready += 1
        for row in range(4):
            a = b = c = d = filled(-np.inf), filled(0.0)
            i = row * pitch + x
            for j in range(_first_lane(high - x - 4), offsets, LANES):
                place = ring, x + radius, wrap, 4 * offsets, row * offsets + j
                both, lane = _blur(_in_ring, place, half), load(lanes, j)
                a = _better(a, both[0], moments, i, j, lane, scores, j)
                b = _better(b, both[1], moments, i + 1, j, lane, scores, apart + j)
                c = _better(c, both[2], moments, i + 2, j, lane, scores, 2 * apart + j)
                d = _better(d, both[3], moments, i + 3, j, lane, scores, 3 * apart + j)
            _keep(a, scores, 0, peaks, row, x)
            _keep(b, scores, apart, peaks, row, x + 1)
            _keep(c, scores, 2 * apart, peaks, row, x + 2)
            _keep(d, scores, 3 * apart, peaks, row, x + 3)


@bare_kernel
def _refine(
    peaks: Singles, moments: Singles, unit: float, high: int, found: Singles, top: int, rows: int
) -> None:
    """Go to the top of the parabola through each best score and its neighbours, if it has both."""
    for row in range(rows):
        for x in range(found.shape[2]):
            best, above, below = peaks[0, row, x], peaks[2, row, x], peaks[3, row, x]
            step = np.float32(0.5) * (above - below) / (best - below + best - above)
            disparity = np.float32(high) - peaks[1, row, x] + (step if step == step else _ZERO)
            correlation = unit * best * moments[0, 1, row, x]
            found[0, top + row, x] = disparity if correlation > -np.inf else _NAN
            found[1, top + row, x] = correlation if correlation > -np.inf else _NAN


@inlined
def _first_lane(outside: int) -> int:
    """Skip whole sets of the lanes that look past the right view's left border."""
    return max(outside, 0) & -LANES


@inlined
def _blur(read: Callable[[Any, int], Lanes], place: Any, half: Singles) -> Four:
    """Blur at four steps in a row, which share what they read."""
    s0 = a0 = b0 = read(place, 0)
    s1 = a1 = b1 = read(place, 1)
    s2 = a2 = b2 = read(place, 2)
    s3 = a3 = b3 = read(place, 3)
    for k in range(1, len(half)):
        a0, a1, a2, a3 = read(place, -k), a0, a1, a2
        b0, b1, b2, b3 = b1, b2, b3, read(place, 3 + k)
        weight = item(half, k)
        s0, s1 = s0 + weight * (a0 + b0), s1 + weight * (a1 + b1)
        s2, s3 = s2 + weight * (a2 + b2), s3 + weight * (a3 + b3)
    return s0, s1, s2, s3


@inlined
def _value(place: Any, step: int) -> Lanes:
    strip, start, pitch = place
    return load(strip, start + step * pitch)


@inlined
def _square(place: Any, step: int) -> Lanes:
    return _value(place, step) * _value(place, step)


@inlined
def _product(place: Any, step: int) -> Lanes:
    strips, own, other, pitch = place
    return item(strips, own + step * pitch) * load(strips, other + step * pitch)


@inlined
def _in_ring(place: Any, step: int) -> Lanes:
    ring, x, wrap, stride, start = place
    return load(ring, ((x + step) & wrap) * stride + start)


@inlined
def _better(
    best: tuple[Lanes, Lanes],
    product: Lanes,
    moments: Singles,
    i: int,
    j: int,
    lane: Lanes,
    scores: Singles,
    place: int,
) -> tuple[Lanes, Lanes]:
    """Store a pixel's scores, and keep each lane's best. A tie goes to the lower disparity."""
    plane = 4 * moments.shape[3]
    covariance = product - item(moments, i) * load(moments, 2 * plane + i + j)
    score = covariance * load(moments, 3 * plane + i + j) + (lane - lane)
    store(scores, place, score)
    wins = score >= best[0]
    return where(wins, score, best[0]), where(wins, lane, best[1])


@inlined
def _keep(
    best: tuple[Lanes, Lanes], scores: Singles, start: int, peaks: Singles, row: int, x: int
) -> None:
    top = largest(best[0])
    lane = largest(where(best[0] == top, best[1], 0.0))
    j = start + int(lane)
    peaks[0, row, x], peaks[1, row, x] = top, lane
    peaks[2, row, x], peaks[3, row, x] = item(scores, j - 1), item(scores, j + 1)
