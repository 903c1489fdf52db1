"""What the kernels of the contour study compute, in plain NumPy."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

from natstat_core._support import Bools, Floats, Ints
from natstat_core.contours._kernels.arcs import BENDS, LENGTH, STEP_WIDTH, STRIP, TURNS
from natstat_core.contours.elements import Edges
from natstat_core.contours.geometry import PairBins, pair_geometry
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.contours.paths import PathLayout


def sample(planes: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Interpolate ``[plane, row, column]`` at places x + iy. Outside the picture it is NaN."""
    where = [place.imag, place.real]
    return np.array([map_coordinates(plane, where, order=1, cval=np.nan) for plane in planes])


def zero_crossings(band: Floats) -> Bools:
    """Mark the nearer to zero of any two neighbours with opposite signs."""
    beside = np.array([np.roll(band, shift, axis) for shift in (1, -1) for axis in (0, 1)])
    return np.asarray(((beside * band < 0) & (abs(beside) >= abs(band))).any(axis=0))


def count_pairs(
    edges: Edges,
    keep: Callable[[Ints, Ints], Bools] | None = None,
    distance_edges: Sequence[float] = PairBins.distance_edges,
    bins: int = PairBins.angle_bins,
) -> Ints:
    """Count ordered pairs (i, j), or only those for which ``keep(i, j)`` is true."""
    tree = cKDTree(np.column_stack([edges.x, edges.y]))
    i, j = tree.query_pairs(distance_edges[-1], output_type="ndarray").T
    dx, dy = edges.x[j] - edges.x[i], edges.y[j] - edges.y[i]
    ring = np.searchsorted(distance_edges, np.sqrt(dx * dx + dy * dy), side="right")
    bearing, width = np.degrees(np.arctan2(-dy, dx)), 180 / bins
    counts = np.zeros((len(distance_edges) + 1) * bins * 2 * bins, np.int64)
    for first, second in ((i, j), (j, i)):
        own, other = edges.direction[first], edges.direction[second]
        phi = np.floor((bearing - own + 90) / width + 0.5).astype(int) % bins
        turn = np.floor((other - own + 90) / width + 0.5).astype(int) % (2 * bins)
        cell = ((ring * bins + phi) * bins + turn % bins) * 2 + (turn < bins)
        counts += np.bincount(cell[keep(first, second)] if keep else cell, minlength=len(counts))
    return counts.reshape(-1, bins, bins, 2)[1:-1]


def share_moved(counts: Ints, expected: Ints) -> float:
    """Return the share of pairs that are in another bin."""
    return float(np.abs(counts - expected).sum() / 2 / expected.sum())


def partners(edges: Edges, reference: int, diameter: float, same: bool, clutter: bool) -> Ints:
    """Return the elements from which a trial's partner is drawn, each with equal chance."""
    distance = np.hypot(edges.x - edges.x[reference], edges.y - edges.y[reference])
    contour = np.asarray(edges.contour)
    allowed = ((contour == contour[reference]) == same) & (clutter | (contour > 0))
    return np.flatnonzero((abs(distance - diameter) < 0.5) & allowed)


def link_ratio(observer: OcclusionObserver, a: Edges, b: Edges, polarity: bool = True) -> Floats:
    """Return the geometric mean of each pair's two likelihood ratios, one from each end."""
    forward, backward = (
        observer.likelihood_ratio(g.distance, g.phi, g.theta, g.same_polarity if polarity else None)
        for g in (pair_geometry(a, b), pair_geometry(b, a))
    )
    return np.sqrt(forward * backward)


def walk(heading: Floats, steps: Floats) -> np.ndarray:
    """Return a path's places after its first, x + iy. Each step splits two headings, in radians."""
    return np.cumsum(steps * np.exp(1j * (heading[:-1] + heading[1:]) / 2))


def fits_layout(places: np.ndarray, layout: PathLayout) -> bool:
    """Say whether places x + iy are allowed. A display is drawn at random until they are."""
    points, radius = np.c_[places.real, places.imag], layout.size / 2
    inside = np.linalg.norm(points - radius, np.inf if layout.cell else 2, axis=1) < radius
    alone = not layout.cell or pdist(points // layout.cell).all()
    return bool(inside.all() and alone and pdist(points).min() >= layout.min_gap)


def follow_arc(planes: Floats, start: complex, outward: complex) -> tuple[Floats, Floats, Floats]:
    """Find the arc with the largest mean step of ``planes[0]``, bright on its left.

    Returns
    -------
    step
        That mean step.
    colours, roughness
        The mean ``[plane, side]`` of a strip on each side, and the mean change along it.
    """
    turns = TURNS[:, None, None] + BENDS[:, None] * np.arange(LENGTH)
    tangents = outward * np.exp(1j * turns).reshape(-1, LENGTH)
    arcs, right = start + tangents.cumsum(axis=1), 1j * tangents
    across = sample(planes, arcs - STEP_WIDTH * right) - sample(planes, arcs + STEP_WIDTH * right)
    steps = across[0, :, 1::2].mean(axis=1)
    near = np.s_[steps.argmax(), : LENGTH * 2 // 3]
    strips = arcs[near] + np.multiply.outer(np.outer([1, -1], STRIP), right[near])
    change = abs(sample(planes, strips) - sample(planes, strips + 2 * outward))[0]
    return steps.max(), sample(planes, strips).mean(axis=(2, 3)), change.mean(axis=(1, 2))
