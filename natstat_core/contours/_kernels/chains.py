"""Near pairs of elements, and the groups and chains that links between them make."""

import numpy as np

from natstat_core._support import Bools, Floats, Ints, kernel


@kernel
def near_pairs(x: Floats, y: Floats, reach: float) -> Ints:
    """Return ``[pair, end]`` within each display of ``x[display, element]``, as flat indices."""
    displays, count = x.shape
    pairs, found = np.empty((count * count, 2), np.int64), 0
    for display in range(displays):
        if found + count * count > len(pairs):
            pairs = np.concatenate((pairs, pairs))
        order = np.argsort(x[display])
        across, down = x[display][order], y[display][order]
        order += display * count
        for i in range(count):
            for j in range(i + 1, count):
                if across[j] - across[i] > reach:
                    break
                # Every candidate is written, and kept only if it is near, to spare a branch.
                pairs[found, 0], pairs[found, 1] = min(order[i], order[j]), max(order[i], order[j])
                found += (across[j] - across[i]) ** 2 + (down[j] - down[i]) ** 2 <= reach**2
    return pairs[:found]


@kernel
def joined(count: int, first: Ints, second: Ints, made: Bools) -> Ints:
    """Number the groups that the links make, in the order of their first elements."""
    leader = np.arange(count)
    for link in np.flatnonzero(made):
        a, b = first[link], second[link]
        while leader[a] != a:
            leader[a] = leader[leader[a]]
            a = leader[a]
        while leader[b] != b:
            leader[b] = leader[leader[b]]
            b = leader[b]
        leader[max(a, b)] = min(a, b)
    group, groups = np.empty(count, np.int64), 0
    for element in range(count):
        group[element] = groups if leader[element] == element else group[leader[element]]
        groups += leader[element] == element
    return group


@kernel
def sum_chains(
    x: Floats, y: Floats, borders: Ints, end: Ints, link: Ints, weights: Floats, length: int
) -> Floats:
    """Return ``[element, model]``, the summed products of ``weights[link, model]`` along chains.

    The steps that leave element ``i`` are those from ``borders[i]`` to ``borders[i + 1]``, and each
    has an ``end`` and a ``link``. A run of elements that no link leaves, such as one display, is
    finished before the next is begun, so that its sums stay in the cache.
    """
    sums, low, furthest = np.zeros((len(x), weights.shape[1])), 0, 0
    for element in range(len(x)):
        for step in range(borders[element], borders[element + 1]):
            furthest = max(furthest, end[step])
        if furthest > element:
            continue
        starts, onward = _onward(x, y, borders, end, low, element + 1)
        own = weights[link[borders[low] : borders[element + 1]]]
        tails, longer = own.copy(), np.empty_like(own)
        for _ in range(length - 2):
            longer[:] = 0
            for step in range(len(own)):
                for following in onward[starts[step] : starts[step + 1]]:
                    for model in range(own.shape[1]):
                        longer[step, model] += own[step, model] * tails[following, model]
            tails, longer = longer, tails
        for i in range(low, element + 1):
            for step in range(borders[i] - borders[low], borders[i + 1] - borders[low]):
                for model in range(own.shape[1]):
                    sums[i, model] += tails[step, model]
        low = element + 1
    return sums


@kernel
def _onward(
    x: Floats, y: Floats, borders: Ints, end: Ints, low: int, high: int
) -> tuple[Ints, Ints]:
    """List the steps that head within 90° of each step of a run, counting from the run's first."""
    base, most = borders[low], 1
    for j in end[base : borders[high]]:
        most += borders[j + 1] - borders[j]
    starts, onward = np.zeros(borders[high] - base + 1, np.int64), np.empty(most, np.int64)
    found = 0
    for i in range(low, high):
        for step in range(borders[i], borders[i + 1]):
            j = end[step]
            for following in range(borders[j], borders[j + 1]):
                k, onward[found] = end[following], following - base
                found += (x[j] - x[i]) * (x[k] - x[j]) + (y[j] - y[i]) * (y[k] - y[j]) > 0
            starts[step - base + 1] = found
    return starts, onward
