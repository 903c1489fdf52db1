"""The kernel of pair counting.

Elements are sorted into horizontal strips, and by x within a strip, so that an element's
neighbours in any strip are one run of memory. A few elements that lie close together share one
copy of those runs. Vector instructions work out the bins, while the rest of the processor adds
earlier pairs to the table.

A pair is visited and counted once. Seen from its other end, its turn is negated and its φ is
φ − turn. The bins of those follow from its own bins, give or take a carry of one, so the table
keeps the three carries apart, and the reversed pairs are added from it at the end.

Angles are in bins.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from natstat_core._support import Ints, Singles, bare_kernel, inlined
from natstat_core._support.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    filled,
    floor,
    item,
    load,
    size,
    store,
    where,
)

_FLUSH_AT = 2**31
_LAG = 128  # pairs between finding a bin and adding to it, so that neither waits for the other
_FAR = 1e18  # a place that is out of every range

# Odd powers of a minimax fit to the arctangent on −1 to 1 (within 0.001°), in half turns.
_ATAN = tuple(c / np.pi for c in (0.9998663, -0.3303046, 0.1801587, -0.0851554, 0.0208446))


class Strips(NamedTuple):
    """Sorted elements. Strip ``number[s]`` holds those from ``start[s]`` to ``start[s + 1]``."""

    x: Singles
    y: Singles
    direction: Singles
    number: Ints
    start: Ints


def count_strips(
    references: Strips,
    others: Strips,
    both_ways: bool,
    chosen: Ints,
    strip_height: float,
    squared_edges: tuple[np.float32, ...],
    angle_bins: int,
) -> Ints:
    """Count ``[ring, phi, turn]`` from the ``chosen`` strips of the references.

    With ``both_ways`` the two sets are one, and each unordered pair is visited once.
    """
    counts = np.zeros((len(squared_edges) - 1, angle_bins, 2 * angle_bins), np.int64)
    # Small counters stay in the cache. The first and last rings take what is out of range.
    recent = np.zeros((3, len(counts) + 2, angle_bins, 2 * angle_bins), np.uint32)
    radius = math.sqrt(squared_edges[-1])
    reach, number = math.ceil(radius / strip_height), references.number[chosen]
    first = chosen if both_ways else np.searchsorted(others.number, number - reach)
    last = np.searchsorted(others.number, number + reach + 1)
    gaps = np.maximum(np.arange(reach + 1) - 1, 0) * strip_height
    half_widths = np.sqrt(np.maximum(radius**2 - gaps**2, 0)) + 0.01
    most = (others.start[last] - others.start[first]).max(initial=0) + LANES
    near = aligned_zeros(most), aligned_zeros(most), aligned_zeros(most)
    waiting = aligned_zeros(2 * _LAG).view(np.int32)
    scratch = np.zeros((2 * reach + 1, 2), np.intp), near, waiting, recent
    strips = np.column_stack([chosen, first, last])
    _count(
        references,
        others,
        both_ways,
        strips,
        half_widths,
        strip_height,
        squared_edges,
        *scratch,
        counts,
    )
    return counts


@bare_kernel
def _count(
    references: Strips,
    others: Strips,
    both_ways: bool,
    strips: Ints,
    half_widths: np.ndarray,
    group_width: float,
    squared_edges: tuple[np.float32, ...],
    runs: Ints,
    near: tuple[Singles, Singles, Singles],
    waiting: NDArray[np.int32],
    recent: NDArray[np.uint32],
    counts: Ints,
) -> None:
    """A row of ``strips`` is a strip of references, and the range of others that it can reach."""
    pending = head = 0
    for row in range(len(strips)):
        strip, first, last = strips[row, 0], strips[row, 1], strips[row, 2]
        for other in range(first, last):
            runs[other - first, 0] = runs[other - first, 1] = others.start[other]
        stop = references.start[strip]
        while stop < references.start[strip + 1]:
            start, left = stop, references.x[stop]
            while stop < references.start[strip + 1] and references.x[stop] - left <= group_width:
                stop += 1
            count, right = 0, references.x[stop - 1]
            for other in range(first, last):
                reach = half_widths[abs(others.number[other] - references.number[strip])]
                low, high, end = (
                    runs[other - first, 0],
                    runs[other - first, 1],
                    others.start[other + 1],
                )
                while low < end and others.x[low] < left - reach:
                    low += 1
                while high < end and others.x[high] <= right + reach:
                    high += 1
                runs[other - first, 0], runs[other - first, 1] = low, high
                low = start if both_ways and other == strip else low
                for k in range(0, high - low, LANES):
                    store(near[0], count + k, load(others.x, low + k))
                    store(near[1], count + k, load(others.y, low + k))
                    store(near[2], count + k, load(others.direction, low + k))
                count += high - low
            store(near[0], count, filled(_FAR))
            for i in range(start, stop):
                if both_ways:  # the group comes first, and each member leaves it in turn
                    near[0][i - start] = _FAR
                own = references.x[i], references.y[i], references.direction[i]
                for k in range(0, count, LANES):
                    store(waiting, head ^ _LAG, _cells(own, near, k, squared_edges, recent.shape))
                    for lane in range(LANES):
                        recent.flat[np.uint32(item(waiting, head + lane))] += np.uint32(1)
                    head = (head + LANES) % (2 * _LAG)
                pending += count + LANES
                if pending > _FLUSH_AT:
                    pending = _flush(recent, both_ways, counts)
    for k in range(_LAG):
        recent.flat[waiting[(head + k) % (2 * _LAG)]] += np.uint32(1)
    _flush(recent, both_ways, counts)


@inlined
def _cells(
    own: tuple[float, float, float],
    near: tuple[Singles, Singles, Singles],
    k: int,
    squared_edges: tuple[np.float32, ...],
    shape: tuple[int, ...],
) -> Lanes:
    """Return flat indices of ``[carry, ring, phi, turn]``."""
    (x, y, direction), (_, rings, bins, turn_bins) = own, shape
    right, up, cell = load(near[0], k) - x, y - load(near[1], k), filled(0.0)
    squared = right * right + up * up
    for ring, edge in enumerate(squared_edges):
        cell = where(squared >= edge, float((ring + 1) * bins * turn_bins), cell)
    t = (size(up) - size(right)) / (size(up) + size(right) + 1e-30)  # from the diagonal
    s = t * t
    series = _ATAN[0] + s * (_ATAN[1] + s * (_ATAN[2] + s * (_ATAN[3] + s * _ATAN[4])))
    bearing = (0.25 + t * series) * where(right * up >= 0.0, float(bins), -float(bins))
    offset = bins / 2 + 0.5 - direction  # 90° and half a bin lead to the start of bin 0
    phi, turn = bearing + offset, load(near[2], k) + offset
    carry = floor((phi - floor(phi)) - (turn - floor(turn)) + 1.5)
    cell += _wrapped(floor(turn), turn_bins) + float(turn_bins) * _wrapped(floor(phi), bins)
    return cell + float(rings * bins * turn_bins) * carry


@inlined
def _wrapped(whole: Lanes, bins: int) -> Lanes:
    return whole - float(bins) * floor(whole * (1 / bins) + 0.5 / bins)


@bare_kernel
def _flush(recent: NDArray[np.uint32], both_ways: bool, counts: Ints) -> int:
    """Move the small counters into ``counts``, and with ``both_ways`` add the reversed pairs."""
    rings, bins, turn_bins = counts.shape
    for carry in range(3):
        for ring in range(rings):
            for phi in range(bins):
                for turn in range(turn_bins):
                    found = recent[carry, ring + 1, phi, turn]
                    recent[carry, ring + 1, phi, turn] = 0
                    counts[ring, phi, turn] += found
                    if both_ways and found:
                        reversed_phi = (phi - turn + bins // 2 + carry - 1) % bins
                        counts[ring, reversed_phi, (bins - turn) % turn_bins] += found
    return 0
