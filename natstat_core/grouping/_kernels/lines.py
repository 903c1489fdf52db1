"""The resonance of the line finder.

Crests are too irregular for the processor to guess a branch, so these loops have few. A pixel is
offered only to the nodes of its neighbours: the time grows with the pixels alone, and a gap in a
line parts its two pieces.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from natstat_core._support import Floats, Ints, Singles, bare_kernel, inlined
from natstat_core._support.lanes import item

_TURN, _OFFSET = 0.3, 0.8  # the widths of a node's tuning, in radians and pixels
_PASSES = 3
_DIAGONAL = np.float32(0.75)  # the least ratio of a diagonal gradient's two parts
# Of a node's state: its line, its count, and its sums of magnitude times 1, x, y, x², xy, y² and
# the gradient's direction.
_COS, _SIN, _C, _COUNT, _MASS, _X, _Y, _XX, _XY, _YY, _GX, _GY = range(12)
_ACROSS, _DOWN = 1, 2  # the axis along which a pixel is a crest
_u: Any = np.uint32  # an index that Numba need not check for a sign


class Crests(NamedTuple):
    """Pixels whose gradient is over a threshold, and no less than on either side.

    They are numbered from 1, and row 0 of each array stands for no pixel.

    Attributes
    ----------
    pixels
        x and y to a fraction of a pixel, the gradient's direction with y downward, and its size.
    places
        The flat places of the pixel and of its two flanks. A weak flank is the pixel again.
    beside
        How many crest pixels it touches, and then their numbers.
    order
        Numbers, of which each follows one that it touches wherever it can.
    numbers
        A map.
    """

    pixels: Singles
    places: Ints
    beside: Ints
    order: Ints
    numbers: Ints


def find_crests(slopes: Singles, size: Singles, threshold: float) -> Crests:
    """Find the crests of a gradient that has this ``size``."""
    axes, least = np.zeros(size.shape, np.uint8), np.float32(threshold)
    _mark(slopes, size, least, axes)
    count = np.count_nonzero(axes) + 1
    pixels, places = np.empty((count, 5), np.float32), np.empty((count + 1, 3), np.int32)
    beside, (order, stack) = np.empty((count, 10), np.int32), np.empty((2, count + 1), np.int32)
    numbers = np.zeros(size.shape, np.int32)
    _describe(slopes, size, least, axes.ravel(), pixels, places, numbers.ravel())
    _connect(places, numbers, beside, np.zeros(count, np.bool_), stack, order)
    return Crests(pixels, places[:count], beside, order[: count - 1], numbers)


def resonate(crests: Crests, tolerance: float) -> tuple[Ints, Floats]:
    """Return the map of regions, which takes the place of the crests' own, and the segments."""
    count = len(crests.pixels)
    owners, free = np.zeros((2, count + 1), np.int32)
    nodes = np.empty((count + 1, 12))
    used = _compete(crests.pixels, crests.beside, crests.order, tolerance, owners, free, nodes)
    segments = np.empty((used, 5))
    _segments(crests.pixels, crests.places, owners, nodes, crests.numbers.ravel(), segments)
    return crests.numbers, segments[1:]


@bare_kernel
def _mark(slopes: Singles, size: Singles, threshold: np.float32, axes: np.ndarray) -> None:
    rows, columns = size.shape
    for y in range(1, rows - 1):
        row = axes[y]
        for x in range(_u(1), _u(columns - 1)):
            i = y * columns + np.intp(x)
            here = item(size, i)
            sideways, upward = abs(item(slopes, i)), abs(item(slopes, size.size + i))
            across = (here > item(size, i - 1)) & (here >= item(size, i + 1))
            down = (here > item(size, i - columns)) & (here >= item(size, i + columns))
            # On a diagonal either axis will do. If noise chose, whole rows would drop out.
            level, steep = _DIAGONAL * sideways >= upward, _DIAGONAL * upward >= sideways
            axis = _ACROSS if across & (not steep) else _DOWN * (down & (not level))
            row[x] = axis * (here > threshold)


@bare_kernel
def _describe(
    slopes: Singles,
    size: Singles,
    threshold: np.float32,
    axes: np.ndarray,
    pixels: Singles,
    places: Ints,
    numbers: Ints,
) -> None:
    count, columns = 1, size.shape[1]
    for place in range(len(axes)):
        places[_u(count), 0] = place
        count += axes[place] > 0
    for k in range(_u(1), _u(count)):
        place = _u(places[k, 0])
        across = np.float32(axes[place] == _ACROSS)
        step = 1 + (columns - 1) * (axes[place] == _DOWN)
        before, here, after = item(size, place - step), item(size, place), item(size, place + step)
        shift = (after - before) / (2 * (2 * here - before - after))
        y = _u(place // _u(columns))
        pixels[k, 0], pixels[k, 1] = place - y * columns + shift * across, y + shift * (1 - across)
        pixels[k, 2], pixels[k, 3] = (
            item(slopes, place) / here,
            -item(slopes, size.size + place) / here,
        )
        pixels[k, 4], numbers[place] = here, k
        places[k, 1] = place - step * (before > threshold)
        places[k, 2] = place + step * (after > threshold)


@bare_kernel
def _connect(
    places: Ints, numbers: Ints, beside: Ints, seen: np.ndarray, stack: Ints, order: Ints
) -> None:
    """Fill in ``beside``, in which the first three are 0 if they are lacking, and ``order``."""
    pitch, ends = numbers.shape[1], 0
    for k in range(_u(1), _u(len(beside))):
        count = beside[k, 2] = beside[k, 3] = 0
        for step in (-1, 1, -pitch - 1, -pitch, 1 - pitch, pitch - 1, pitch, pitch + 1):
            beside[k, _u(count + 1)] = other = item(numbers, places[k, 0] + step)
            count += other > 0
        beside[k, 0], stack[_u(ends)] = count, k
        ends += count < 2
    # At the end of a crest, look one pixel further: noise, or a change of axis, drops pixels.
    for end in range(ends):
        k = _u(stack[end])
        count = beside[k, 0]
        for down in range(-2, 3):
            for across in range(-2, 3, 1 if abs(down) == 2 else 4):
                there = places[k, 0] + down * pitch + across
                other = item(numbers, there) if 0 <= there < numbers.size else 0
                beside[k, _u(count + 1)] = other
                count += (other > 0) & (count < 8)
        beside[k, 0] = count
    seen[0], done = True, 0
    for start in range(len(beside)):
        stack[0], depth, seen[start] = start, int(not seen[start]), True
        while depth:
            depth -= 1
            order[_u(done)] = k = _u(stack[_u(depth)])
            done, rank = done + 1, 1
            while rank <= 3 or rank <= beside[k, 0]:
                stack[_u(depth)] = other = _u(beside[k, _u(rank)])
                depth, rank, seen[other] = depth + (not seen[other]), rank + 1, True


@bare_kernel
def _compete(
    pixels: Singles,
    beside: Ints,
    order: Ints,
    tolerance: float,
    owners: Ints,
    free: Ints,
    nodes: Floats,
) -> int:
    """Fill in each pixel's node, and return how many were used. Node 0 is none."""
    used, spare = 1, 0
    _clear(nodes, 0)
    for turn in range(_PASSES):
        for step in range(len(order)):
            # Back and forth, so that a large node can spread both ways through smaller ones.
            k = _u(order[_u(len(order) - 1 - step if turn % 2 else step)])
            pixel = pixels[k, 0], pixels[k, 1], pixels[k, 2], pixels[k, 3]
            own, best = _u(owners[k]), (0.0, _u(0))
            for rank in range(1, 4):
                best = _claimed(best, pixel, nodes, _u(owners[_u(beside[k, rank])]), tolerance)
            for rank in range(4, beside[k, 0] + 1):
                best = _claimed(best, pixel, nodes, _u(owners[_u(beside[k, rank])]), tolerance)
            winner = best[1]
            if (own > 0) & ((winner == own) | ((winner == 0) & (nodes[own, _COUNT] == 1))):
                continue
            if own:
                _move(nodes, own, pixel, -pixels[k, 4])
                free[_u(spare)] = own
                spare += nodes[own, _COUNT] == 0
            if not winner:
                winner = _u(free[_u(spare - 1)] if spare else used)
                spare, used = spare - (spare > 0), used + (spare == 0)
                _clear(nodes, winner)
            owners[k] = winner
            _move(nodes, winner, pixel, pixels[k, 4])
    return used


@inlined
def _clear(nodes: Floats, node: int) -> None:
    for part in range(12):
        nodes[node, part] = 0


@inlined
def _claimed(
    best: tuple[float, int],
    pixel: tuple[float, ...],
    nodes: Floats,
    node: int,
    tolerance: float,
) -> tuple[float, int]:
    (x, y, gx, gy), cosine, sine = pixel, nodes[node, _COS], nodes[node, _SIN]
    off = (x * cosine + y * sine - nodes[node, _C]) * (1 / _OFFSET)
    mismatch = off * off + (1 - gx * cosine - gy * sine) * (2 / _TURN**2)
    claim = (tolerance - mismatch) * nodes[node, _COUNT]
    wins = claim > best[0]
    return claim if wins else best[0], _u(best[1] ^ (best[1] ^ node) & -np.int32(wins))


@inlined
def _move(nodes: Floats, k: int, pixel: tuple[float, ...], mass: float) -> None:
    """Add a pixel to a node's running means, or with a negative mass take it out."""
    (x, y, gx, gy), w = pixel, np.float64(mass)
    nodes[k, _COUNT] += math.copysign(1, w)
    nodes[k, _MASS] += w
    nodes[k, _X], nodes[k, _Y] = nodes[k, _X] + w * x, nodes[k, _Y] + w * y
    nodes[k, _GX], nodes[k, _GY] = nodes[k, _GX] + w * gx, nodes[k, _GY] + w * gy
    nodes[k, _XX], nodes[k, _YY] = nodes[k, _XX] + w * x * x, nodes[k, _YY] + w * y * y
    nodes[k, _XY] += w * x * y
    share = 1 / nodes[k, _MASS]
    cx, cy, nx, ny = nodes[k, _X] * share, nodes[k, _Y] * share, nodes[k, _GX], nodes[k, _GY]
    xx, yy = nodes[k, _XX] * share - cx * cx, nodes[k, _YY] * share - cy * cy
    if xx + yy > 25:
        # A long region's shape gives the normal better than its gradients do. This is one step of
        # inverse iteration toward its minor axis.
        xy = nodes[k, _XY] * share - cx * cy
        nx, ny = (yy + 1e-3) * nx - xy * ny, (xx + 1e-3) * ny - xy * nx
    square = nx * nx + ny * ny
    scale = math.sqrt(square) * (1 / square)  # neither waits for the other
    nodes[k, _COS], nodes[k, _SIN] = nx * scale, ny * scale
    nodes[k, _C] = (cx * nx + cy * ny) * scale


@bare_kernel
def _segments(
    pixels: Singles, places: Ints, owners: Ints, nodes: Floats, regions: Ints, segments: Floats
) -> None:
    """Each node's line, from the first of its pixels to the last, and its region."""
    for node in range(len(segments)):
        segments[node, 0], segments[node, 1], segments[node, 4] = (
            np.inf,
            -np.inf,
            nodes[node, _COUNT],
        )
    for k in range(_u(1), _u(len(pixels))):
        regions[_u(places[k, 0])] = node = _u(owners[k])
        along = pixels[k, 1] * nodes[node, _COS] - pixels[k, 0] * nodes[node, _SIN]
        segments[node, 0] = along if along < segments[node, 0] else segments[node, 0]
        segments[node, 1] = along if along > segments[node, 1] else segments[node, 1]
    for side in (2, 1):
        for back in range(1, len(pixels)):
            k = _u(len(pixels) - back)
            flank, node = _u(places[k, side]), _u(owners[k])
            is_free = regions[flank] == 0
            regions[flank] += node * is_free
            segments[node, 4] += is_free
    for place in range(len(regions)):
        regions[place] -= 1
    for node in range(len(segments)):
        cosine, sine, c = nodes[node, _COS], nodes[node, _SIN], nodes[node, _C]
        low, high = (segments[node, 0] - 0.5, segments[node, 1] + 0.5)
        if not nodes[node, _COUNT]:
            cosine = sine = np.nan
        segments[node, 0], segments[node, 1] = c * cosine - low * sine, c * sine + low * cosine
        segments[node, 2], segments[node, 3] = c * cosine - high * sine, c * sine + high * cosine
