"""Good continuation: of edge elements, by the contour statistics, and of dots, by their rows."""

import numpy as np

from natstat_core._checks import Floats, Ints
from natstat_core._lanes import kernel
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.grouping.layout import Layout

_BEND, _UNEVENNESS = 0.3, 0.3  # of a smooth row at one dot: radians, and the log ratio of two steps
_LONGEST_STEP = 1.7  # spacings
_SPARSE_SHARE, _NO_CHANCE = 0.75, -20.0
_ALIGNMENT = 0.4  # radians


def edge_continuation(
    layout: Layout, first: Ints, second: Ints, observer: OcclusionObserver
) -> Floats:
    """Return the log likelihood ratio of one contour, averaged over the views from both ends.

    A pair that is nearer than the rings gets the first, and one beyond them no chance. Where the
    elements are sparse, as Gabor patches are, the prior odds at their spacing count too.
    """
    assert layout.orientation is not None
    offset = layout.points[second] - layout.points[first]
    spans = (np.ptp(angles) for angles in (layout.orientation, layout.orientation % 360))
    has_polarity = bool(len(first) and min(spans) > 180)
    directions = layout.orientation[first], layout.orientation[second]
    signal = np.nan_to_num(observer.mutual_log_ratio(offset, *directions, has_polarity))
    odds = np.nan_to_num(np.log(observer.prior_ratios / observer.prior_ratios[0]))
    sparseness = odds[np.searchsorted(observer.bins.distance_edges[1:-1], layout.spacing)]
    signal -= _SPARSE_SHARE * np.minimum(sparseness[first], sparseness[second])
    return np.where(np.abs(offset) < observer.bins.distance_edges[-1], signal, _NO_CHANCE)


def dot_continuation(layout: Layout, first: Ints, second: Ints) -> Floats:
    """Return 1 for a link that runs along the rows through both dots, and −1 for one across them.

    It is 0 between dots that lie on no row, or on two equally good ones.
    """
    rows = _rows(layout.points, layout.neighbours, layout.spacing)
    offset = layout.points[second] - layout.points[first]
    votes = []
    for row in (rows[first], rows[second]):
        turn = np.angle((offset * row.conj()) ** 2) / 2
        votes.append(np.abs(row) * (2 * np.exp(-0.5 * (turn / _ALIGNMENT) ** 2) - 1))
    return np.asarray(np.minimum(*votes))


@kernel
def _rows(points: np.ndarray, neighbours: Ints, spacing: Floats) -> np.ndarray:
    """For each dot, the tangent of the smoothest row of five through it, times its certainty."""
    count, width = neighbours.shape
    onward, following = np.full((count, width), np.inf), np.zeros((count, width), np.intp)
    for i in range(count):
        for a, j in enumerate(neighbours[i]):
            if abs(points[j] - points[i]) < _LONGEST_STEP * spacing[i]:
                for b, k in enumerate(neighbours[j]):
                    cost = _roughness(points[j] - points[i], points[k] - points[j])
                    if cost < onward[i, a]:
                        onward[i, a], following[i, a] = cost, b
    rows = np.zeros(count, np.complex128)
    fits, tangents = np.zeros(width), np.zeros(width, np.complex128)
    for i in range(count):
        for a, j in enumerate(neighbours[i]):
            ahead = points[j] - points[i]
            # A row may end here, and is then judged further along.
            least, tangent = onward[i, a] + onward[j, following[i, a]] + 1, ahead
            for b, k in enumerate(neighbours[i]):
                if onward[i, a] + onward[i, b] < least:
                    behind = points[i] - points[k]
                    cost = onward[i, a] + onward[i, b] + _roughness(behind, ahead)
                    if cost < least:
                        least, tangent = cost, ahead + behind
            fits[a], tangents[a] = np.exp(-least / 6), tangent / abs(tangent)
        if width:
            best, rival = fits.argmax(), 0.0
            for a in range(width):
                if abs((tangents[a] * tangents[best].conjugate()).imag) > 0.5:
                    rival = max(rival, fits[a])
            rows[i] = (fits[best] - rival) * tangents[best]
    return rows


@kernel
def _roughness(step: complex, following: complex) -> float:
    """Zero for equal steps. For small changes, the ratio's parts are the stretch and the turn."""
    ratio = 2 * (following - step) * (following + step).conjugate()
    size = (following + step).real ** 2 + (following + step).imag ** 2
    if size == 0:
        return np.inf
    return (ratio.real / size / _UNEVENNESS) ** 2 + (ratio.imag / size / _BEND) ** 2
