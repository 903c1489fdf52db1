"""The network that weighs the six laws, links elements and forms groups."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._checks import Floats, Ints, check_range
from natstat_core._errors import check_names
from natstat_core._lanes import kernel
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.grouping.laws import LAWS, Links, find_links
from natstat_core.grouping.layout import Layout
from natstat_core.grouping.merging import merge
from natstat_core.grouping.neuron import Neuron

KINDS = ("dots", "edges", "edges with features")


@dataclass(frozen=True, eq=False)
class GroupingNetwork:
    """One neuron for each link, with six weights that all links of a kind of element share.

    Attributes
    ----------
    neurons
        For each of :data:`KINDS`.
    observer
        Supplies the continuation of edge elements.
    """

    neurons: Mapping[str, Neuron]
    observer: OcclusionObserver

    def group(
        self,
        x: ArrayLike,
        y: ArrayLike,
        orientation: ArrayLike | None = None,
        features: ArrayLike | None = None,
    ) -> Ints:
        """Return each element's group, numbered from 0 in order of first appearance.

        Parameters
        ----------
        x, y
            Column and row. Dots may have any unit, and edge elements are in pixels.
        orientation
            In degrees, for edge elements; ``None`` means dots. Angles that span more than 180° are
            directions, with the brighter side on the left. Otherwise polarity is unknown.
        features
            One or more columns on which elements can be alike, such as grey or RGB. A difference
            of 1 is plain, and a column that spans more than 1 is scaled down to that. So give
            grey from 0 to 1, or the faintest difference in it will count as plain.
        """
        links = self.links(x, y, orientation, features)
        kind = KINDS[0 if orientation is None else 1 if features is None else 2]
        return form_groups(links, self.neurons[kind])

    def links(
        self,
        x: ArrayLike,
        y: ArrayLike,
        orientation: ArrayLike | None = None,
        features: ArrayLike | None = None,
    ) -> Links:
        """Return the candidate links and their signals, which no weight affects."""
        return find_links(Layout.of(x, y, orientation, features), self.observer)

    def scaled(self, **factors: float) -> "GroupingNetwork":
        """Return the network with some laws' weights multiplied: ``closure=0`` removes that law."""
        return replace(self, neurons={k: scaled(n, factors) for k, n in self.neurons.items()})


def scaled(neuron: Neuron, factors: Mapping[str, float]) -> Neuron:
    """Multiply the weights of the named laws."""
    check_names("law", factors, LAWS)
    for law, factor in factors.items():
        check_range(law, factor, 0, 100)
    return replace(neuron, weights=neuron.weights * [factors.get(law, 1) for law in LAWS])


def form_groups(links: Links, neuron: Neuron) -> Ints:
    """Make the links on which the neuron fires, strongest first, and return the groups."""
    activity, _ = link_activity(links, neuron)
    hopeful = np.flatnonzero(activity + neuron.weights[-1] > 0)
    roots = merge_in_order(links, activity, hopeful, neuron.weights[-1], np.zeros(0, np.intp))[0]
    return np.asarray(_numbered(roots[links.layout.index]))


def link_activity(links: Links, neuron: Neuron) -> tuple[Floats, Ints]:
    """Return each link's activity before simplicity, and the rival link that inhibits it.

    Proximity and similarity count only against the best link of either element. So where every
    neighbour is far or unlike, the least bad ones still group.
    """
    weights, count = np.asarray(neuron.weights, float), len(links.layout.points)
    activity, rivals = _inhibited(links.signals, links.first, links.second, weights, count)
    return activity + neuron.bias, rivals


def merge_in_order(
    links: Links, activity: Floats, chosen: Ints, weight: float, truth: Ints
) -> tuple[Ints, Ints, Floats, Floats]:
    """Do :func:`merge` on some links, most active first. Their order is the second result."""
    # As short integers, which sort in linear time.
    ranks = np.clip(-128 * activity[chosen], -32000, 32000).astype(np.int16)
    order, layout = chosen[np.argsort(ranks, kind="stable")], links.layout
    ends = links.first[order], links.second[order]
    roots, *per_link = merge(
        layout.points,
        layout.spacing,
        *ends,
        activity[order],
        weight,
        truth,
        layout.orientation is not None,
    )
    return roots, order, per_link[0], per_link[1]


@kernel
def _inhibited(
    signals: Floats, first: Ints, second: Ints, weights: Floats, count: int
) -> tuple[Floats, Ints]:
    best, strongest = np.zeros(count, np.intp), np.full(count, -np.inf)
    activity, rivals = np.empty(len(first)), np.empty(len(first), np.intp)
    for k in range(len(first)):
        activity[k] = weights[0] * signals[k, 0] + weights[1] * signals[k, 1]
        for i in (first[k], second[k]):
            if activity[k] > strongest[i]:
                best[i], strongest[i] = k, activity[k]
    for k in range(len(first)):
        i = first[k] if strongest[first[k]] > strongest[second[k]] else second[k]
        rivals[k] = best[i]
        activity[k] -= strongest[i]
        for law in range(2, 5):
            activity[k] += weights[law] * signals[k, law]
    return activity, rivals


@kernel
def _numbered(roots: Ints) -> Ints:
    numbers, groups, count = np.full(len(roots), -1), np.empty_like(roots), 0
    for i, root in enumerate(roots):
        if numbers[root] < 0:
            numbers[root], count = count, count + 1
        groups[i] = numbers[root]
    return groups
