"""Loops over all the candidate links."""

import numpy as np

from natstat_core._support import Floats, Ints, bare_kernel


def neighbouring_pairs(neighbours: Ints) -> tuple[Ints, Ints]:
    """Return each pair once in which one element is among the other's neighbours."""
    first, second = np.empty((2, neighbours.size), np.intp)
    filled = _list_pairs(neighbours, first, second)
    return first[:filled], second[:filled]


def strongest_rivals(drive: Floats, first: Ints, second: Ints, count: int) -> Ints:
    """Return, for each link, the link with the most drive at either of its elements."""
    best, strongest = np.zeros(count, np.intp), np.full(count, -np.inf)
    _keep_strongest(drive, first, second, best, strongest)
    return best[np.where(strongest[first] > strongest[second], first, second)]


@bare_kernel
def _list_pairs(neighbours: Ints, first: Ints, second: Ints) -> int:
    filled = 0
    for i, row in enumerate(neighbours):
        for j in row:
            mutual = False
            for k in range(len(row) if j < i else 0):
                mutual |= neighbours[j, k] == i
            if not mutual:
                first[filled], second[filled] = (i, j) if i < j else (j, i)
                filled += 1
    return filled


@bare_kernel
def _keep_strongest(
    drive: Floats, first: Ints, second: Ints, best: Ints, strongest: Floats
) -> None:
    for k in range(len(first)):
        for i in (first[k], second[k]):
            if drive[k] > strongest[i]:
                best[i], strongest[i] = k, drive[k]
