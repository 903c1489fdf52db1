"""The links that might be made between elements, and what five of the laws say of each.

The sixth, simplicity, judges whole groups, so it is computed as they form: see ``merging``.
"""

from dataclasses import dataclass

import numpy as np

from natstat_core._checks import Floats, Ints
from natstat_core._lanes import kernel
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.grouping import figures
from natstat_core.grouping.continuation import dot_continuation, edge_continuation
from natstat_core.grouping.layout import Layout

LAWS = ("proximity", "similarity", "continuation", "closure", "symmetry", "simplicity")

_IMPLAUSIBLE = -1.0  # a log likelihood ratio
_CHAIN_STEP = {"dots": 1.6, "edges": 3.0}  # the longest, in spacings


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs of a layout's elements, each once, with their ``signals[link, law]``.

    Proximity is minus the logarithm of the distance in spacings, and 0 at one spacing or less.
    Similarity is minus the distance between features, down to −1. Closure and symmetry run from 0
    to 1. Continuation runs from −1 to 1 for dots, and is a log likelihood ratio for edge elements.
    """

    layout: Layout
    first: Ints
    second: Ints
    signals: Floats


def find_links(layout: Layout, observer: OcclusionObserver) -> Links:
    """Score each element's neighbours, and the further pairs that closure and symmetry propose."""
    count = len(layout.points)
    first, second = _neighbouring_pairs(layout.neighbours)
    if layout.orientation is not None:
        # Most neighbours in a photograph are plainly on other contours, and need no more thought.
        plausible = edge_continuation(layout, first, second, observer) > _IMPLAUSIBLE
        first, second = first[plausible], second[plausible]
    local = _local_signals(layout, first, second, observer)

    step = layout.step(first, second)
    are_dots = layout.orientation is None
    longest, alike = _CHAIN_STEP["dots" if are_dots else "edges"], -0.3 if are_dots else -np.inf
    usable = np.flatnonzero((step < longest) & (local[:, 2] > -0.5) & (local[:, 1] > alike))
    ranked = usable[np.argsort((np.maximum(step, 1) - np.tanh(local[:, 2]))[usable], kind="stable")]
    fragments = figures.Fragments.of(layout.points, first[ranked], second[ranked])
    closing, mirroring = (
        law(layout.points, fragments) for law in (figures.closure, figures.symmetry)
    )

    starts, stops = (np.r_[closing[k], mirroring[k]] for k in range(2))
    far_first, far_second, place = _distinct(starts, stops, count)
    whole = np.zeros((len(far_first), 2))
    law = np.repeat([0, 1], [len(closing[2]), len(mirroring[2])])
    np.maximum.at(whole, (place, law), np.r_[closing[2], mirroring[2]])
    proposed = np.c_[_local_signals(layout, far_first, far_second, observer), whole]

    # A pair that is proposed, and is a pair of neighbours too, keeps the fuller signals.
    is_end = np.zeros(count, bool)
    is_end[far_first] = is_end[far_second] = True
    repeated = is_end[first] & is_end[second]
    repeated[repeated] = np.isin((first * count + second)[repeated], far_first * count + far_second)
    signals = np.r_[np.pad(local[~repeated], [(0, 0), (0, 2)]), proposed]
    return Links(
        layout, np.r_[first[~repeated], far_first], np.r_[second[~repeated], far_second], signals
    )


@kernel
def _neighbouring_pairs(neighbours: Ints) -> tuple[Ints, Ints]:
    first, second = np.empty(neighbours.size, np.intp), np.empty(neighbours.size, np.intp)
    filled = 0
    for i, row in enumerate(neighbours):
        for j in row:
            mutual = False
            for k in range(len(row) if j < i else 0):
                mutual |= neighbours[j, k] == i
            if not mutual:
                first[filled], second[filled], filled = min(i, j), max(i, j), filled + 1
    return first[:filled], second[:filled]


def _distinct(first: Ints, second: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    keys = np.minimum(first, second) * count + np.maximum(first, second)
    keys, place = np.unique(keys, return_inverse=True)
    return keys // max(count, 1), keys % max(count, 1), place


def _local_signals(
    layout: Layout, first: Ints, second: Ints, observer: OcclusionObserver
) -> Floats:
    signals = np.zeros((len(first), 3))
    signals[:, 0] = -np.log(np.maximum(layout.step(first, second), 1))
    if layout.features is not None:
        unlike = layout.features[first] - layout.features[second]
        signals[:, 1] = -np.minimum(np.sqrt(np.vecdot(unlike, unlike)), 1)
    if layout.orientation is None:
        signals[:, 2] = dot_continuation(layout, first, second)
    else:
        signals[:, 2] = edge_continuation(layout, first, second, observer)
    return signals
