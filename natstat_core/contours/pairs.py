"""Counts of every pair of edge elements, by geometry and polarity."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from natstat_core._support import Bools, InputError, Ints, Result, map_threads, thread_count
from natstat_core._support.lanes import LANES
from natstat_core.contours._kernels.pairs import Strips, count_strips
from natstat_core.contours.elements import Edges
from natstat_core.contours.geometry import PairBins, bins_of, split_polarity

MAX_SPAN = 1e7  # px, beyond which single precision cannot place an element
_STRIPS_IN_RADIUS, _MOST_STRIPS = 12, 4096
_MIN_ELEMENTS_A_THREAD = 1500


class PairCounts(Result):
    """Ordered pairs, as ``counts[distance, phi, theta, same_polarity]``.

    They add, with ``+`` or ``sum``.

    Attributes
    ----------
    counts
        The number of pairs in each bin. The last axis is opposite polarity, then the same.
    bins
        The bins that they were counted in.
    """

    counts: Ints
    bins: PairBins

    def __add__(self, other: "PairCounts") -> "PairCounts":
        bins = bins_of(None, self, other)
        return PairCounts(self.counts + other.counts, bins)

    def __radd__(self, start: int) -> "PairCounts":
        return self if start == 0 else NotImplemented

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.counts, dtype, copy=copy)


def count_pairs(edges: Edges, bins: PairBins | None = None) -> PairCounts:
    """Count every ordered pair of elements: the within-domain statistics.

    Time grows with the number of pairs in range, and memory only with the number of elements.

    Parameters
    ----------
    edges
        One picture's elements.
    bins
        By default the paper's 6 × 36 × 36 × 2.

    Returns
    -------
    PairCounts
        Each pair in range counts twice, once from each end.

    Examples
    --------
    >>> counts = count_pairs(Edges(x=[0, 10], y=[0, 0], direction=[0, 0])).counts
    >>> np.argwhere(counts).tolist(), int(counts.sum())
    ([[1, 18, 18, 1]], 2)
    """
    return _count(edges, bins or PairBins())


def count_labelled_pairs(
    labellings: Edges | Sequence[Edges], bins: PairBins | None = None, *, clutter: bool = True
) -> tuple[PairCounts, PairCounts]:
    """Count pairs on the same contour and on different ones: the across-domain statistics.

    The reference is each element that has a label. Its partner is any other element, and one
    with no label is on a different contour.

    Parameters
    ----------
    labellings
        The elements of one image with their ``contour`` labels, once for each person who
        labelled it.
    bins
        By default the paper's 6 × 36 × 36 × 2.
    clutter
        False leaves out the elements that have no label.

    Returns
    -------
    same, different : PairCounts
        The counts behind the two likelihoods of the paper's equation 2.

    Examples
    --------
    >>> edges = Edges(x=[0, 10, 20], y=[0, 0, 0], direction=[0, 0, 0], contour=[1, 1, 0])
    >>> [int(pairs.counts.sum()) for pairs in count_labelled_pairs(edges)]
    [2, 2]
    """
    bins = bins or PairBins()
    same = every = PairCounts(np.zeros(bins.shape, np.int64), bins)
    for edges in [labellings] if isinstance(labellings, Edges) else labellings:
        if edges.contour is None:
            raise InputError("the edges have no contour labels: add them with label_edges")
        labelled = edges.contour > 0
        same += _count(edges, bins, labelled, groups=edges.contour[labelled])
        every += _count(edges, bins, labelled, clutter=clutter)
    return same, PairCounts(every.counts - same.counts, bins)


def _count(
    edges: Edges,
    bins: PairBins,
    chosen: Bools | None = None,
    groups: Ints | None = None,
    clutter: bool = True,
) -> PairCounts:
    """Count from the ``chosen`` elements to all, or to each other, or within ``groups``."""
    references = edges if chosen is None else edges[chosen]
    if len(references) == 0:
        return PairCounts(np.zeros(bins.shape, np.int64), bins)
    # One origin for every subset, so that a pair is rounded alike wherever it is counted.
    origin = (math.floor(edges.x.min()), math.floor(edges.y.min()))
    span = max(np.ptp(edges.x), np.ptp(edges.y))
    if span > MAX_SPAN:
        raise InputError(f"the elements span {span:.3g} px: give {MAX_SPAN:.0e} or less")
    rings = np.minimum(bins.distance_edges, 2 * MAX_SPAN)
    height = max(rings[-1] / _STRIPS_IN_RADIUS, span / _MOST_STRIPS)
    both_ways = chosen is None
    into_strips = partial(_sort_into_strips, origin, height, bins.angle_bins)
    first = into_strips(references, groups)
    among_themselves = both_ways or groups is not None or not clutter
    second = first if among_themselves else into_strips(edges, None)
    squared_edges = tuple(np.float32(edge**2) for edge in rings)
    threads = min(thread_count(), 1 + len(references) // _MIN_ELEMENTS_A_THREAD)

    def count_share(thread: int) -> Ints:
        share = np.arange(thread, len(first.number), threads)
        return count_strips(first, second, both_ways, share, height, squared_edges, bins.angle_bins)

    shares = list(map_threads(count_share, range(threads)))
    return PairCounts(split_polarity(np.sum(shares, axis=0)), bins)


def _sort_into_strips(
    origin: tuple[int, int], height: float, angle_bins: int, edges: Edges, groups: Ints | None
) -> Strips:
    x, y = (edges.x - origin[0]).astype(np.float32), (edges.y - origin[1]).astype(np.float32)
    number = (y.astype(float) / height).astype(np.int64)
    if groups is not None:
        # Each group gets strips of its own, out of the others' reach.
        rank = np.unique(groups, return_inverse=True)[1]
        number += rank * (number.max() + _STRIPS_IN_RADIUS + 2)
    # Without its sign, which −0.0 has, the bits of a float sort as the float does.
    order = np.argsort(number << 31 | np.abs(x).view(np.int32))
    number = number[order]
    start = np.flatnonzero(np.diff(number, prepend=-1, append=-1))
    direction = (edges.direction % 360 * (angle_bins / 180)).astype(np.float32)
    spare = np.append(order, np.zeros(LANES, int))  # the kernel reads whole sets of lanes
    return Strips(x[spare], y[spare], direction[spare], number[start[:-1]], start)
