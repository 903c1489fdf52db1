"""The following of an edge outward from an occluder, along the arc that fits it best."""

from typing import NamedTuple

import numpy as np

from natstat_core._support import Floats, Singles, bare_kernel, inlined

LENGTH, STRIP, STEP_WIDTH = 18, (2.5, 4.0, 5.5, 7.0), 1.5  # px
TURNS, BENDS = np.radians(np.arange(-18.0, 19, 4.5)), np.linspace(-0.04, 0.04, 9)


class Arcs(NamedTuple):
    """Each element's best arc, with NaN where too little of the picture is in view.

    It has the mean ``step`` in grey across it, its ``heading`` and ``curvature``, and the
    ``steadiness`` of that step. The strips beside it have ``colours[element, side, plane]`` and a
    ``roughness[element, side]``.
    """

    step: Floats
    heading: Floats
    curvature: Floats
    steadiness: Floats
    colours: Floats
    roughness: Floats


def follow_arcs(
    planes: Singles, places: np.ndarray, outward: np.ndarray, sides: Floats, centres: np.ndarray
) -> Arcs:
    """Places and directions are complex, with y downward. ``sides`` is 1 for an edge that points
    ``outward``, and −1 for one that points inward."""
    shapes = [(), (), (), (), (2, 3), (2,)]
    found = Arcs(*(np.full((len(places), *shape), np.nan) for shape in shapes))
    turns = TURNS[:, None, None] + BENDS[:, None] * np.arange(LENGTH)
    normal = 1j * np.exp(1j * turns).reshape(-1, LENGTH)
    arcs = np.stack([np.cumsum(-1j * normal, axis=1), normal], axis=-1)
    strays = np.abs(arcs[:, :, 0].imag).mean(axis=1)
    _follow(planes, places, outward, sides, centres, arcs, strays, np.zeros(4), found)
    found.heading[:] += np.angle(outward)
    return found


@bare_kernel
def _follow(
    planes: Singles,
    places: np.ndarray,
    outward: np.ndarray,
    sides: Floats,
    centres: np.ndarray,
    arcs: np.ndarray,
    strays: Floats,
    sums: Floats,
    found: Arcs,
) -> None:
    steps, heading, curvature, steadiness, colours, roughness = found
    for i in range(len(places)):
        start, way, centre = places[i], outward[i], centres[i]
        # Interpolation reaches √2 px, so samples keep that far from the rim.
        rim, best, chosen = (abs(start - centre) + 1.5) ** 2, -np.inf, -1
        for k in range(len(arcs)):
            total, square, count = 0.0, 0.0, 0
            for s in range(1, LENGTH, 2):
                point, across = start + way * arcs[k, s, 0], STEP_WIDTH * way * arcs[k, s, 1]
                left = _at(planes, 0, point - across, centre, rim)
                step = sides[i] * (left - _at(planes, 0, point + across, centre, rim))
                if step == step:
                    total, square, count = total + step, square + step * step, count + 1
            # Beside a drawn edge several arcs tie, and then the straightest wins.
            merit = total / max(count, 1) - 1e-6 * strays[k]
            if count >= 4 and merit > best:
                best, chosen = merit, k
                steps[i], steadiness[i] = total / count, total / np.sqrt(count * square + 1e-9)
        if chosen < 0:
            continue
        heading[i] = TURNS[chosen // len(BENDS)]
        curvature[i] = BENDS[chosen % len(BENDS)]
        for side, sign in enumerate((1, -1)):
            sums[0] = sums[1] = sums[2] = sums[3] = count = 0
            for s in range(LENGTH * 2 // 3):
                for width in STRIP:
                    point = start + way * (arcs[chosen, s, 0] + sign * width * arcs[chosen, s, 1])
                    ahead = _at(planes, 0, point + 2 * way, centre, rim)
                    change = _at(planes, 0, point, centre, rim) - ahead
                    if change == change:
                        for plane in range(3):
                            sums[plane] += _at(planes, plane, point, centre, rim)
                        sums[3], count = sums[3] + abs(change), count + 1
            if count >= 4:
                for plane in range(3):
                    colours[i, side, plane] = sums[plane] / count
                roughness[i, side] = sums[3] / count


@inlined
def _at(planes: Singles, plane: int, point: complex, centre: complex, rim: float) -> float:
    x, y, off = point.real, point.imag, point - centre
    inside = 0 <= x < planes.shape[2] - 1 and 0 <= y < planes.shape[1] - 1
    if not (inside and off.real**2 + off.imag**2 > rim):
        return np.nan
    left, top = int(x), int(y)
    u, v = x - left, y - top
    upper = (1 - u) * planes[plane, top, left] + u * planes[plane, top, left + 1]
    lower = (1 - u) * planes[plane, top + 1, left] + u * planes[plane, top + 1, left + 1]
    return float((1 - v) * upper + v * lower)
