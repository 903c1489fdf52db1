"""Further cues to whether two elements share a contour, from the picture outside the occluder.

No pixel under the occluder is read, not even by a filter's tail.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._checks import Floats, Singles
from natstat_core._errors import InputError
from natstat_core._lanes import inlined, kernel
from natstat_core.contours.elements import Edges

CUES = {
    "contrast": ("weaker contrast", "contrast ratio"),
    "colour": ("colour, nearer side", "colour, further side", "weaker colour step"),
    "texture": ("texture, nearer side", "texture, further side", "clutter"),
    "curvature": ("miss", "kink", "bend", "reach"),
}
"""The measurements that make up each cue. None depends on which element is the reference."""

MEASUREMENTS = [name for names in CUES.values() for name in names]

_LENGTH, _SIDE, _STEP_WIDTH = 18, (2.5, 4.0, 5.5, 7.0), 1.5  # px
_TURNS, _BENDS = np.radians(np.arange(-18.0, 19, 4.5)), np.linspace(-0.04, 0.04, 9)
_OPPONENT = np.array([[0.3, 0.59, 0.11], [1.5, -1.5, 0], [0.6, 0.6, -1.2]], np.float32)
_FAINT = 0.01


class _Arc(NamedTuple):
    """What :func:`_follow` finds. The last two are ``[element, side, value]``."""

    step: Floats
    heading: Floats
    curvature: Floats
    steadiness: Floats
    colours: Floats
    roughness: Floats


def measure_surroundings(image: ArrayLike, first: Edges, second: Edges) -> Floats:
    """Return ``[pair, measurement]``, for an occluder whose rim runs through both elements.

    The image is grey or RGB from 0 to 1. Each element's edge is followed outward along the arc
    that fits it best. A measurement is NaN where too little of the picture is in view.

    - *Contrast* is the step in grey across an arc: the weaker of the two, and their ratio.
    - *Colour* and *texture* compare the strips on the left of the two arcs, and those on the right.
      A *colour step* is across one arc, and *clutter* is roughness against the edge's contrast.
    - *Miss* and *kink* say how badly one smooth curve joins the two arcs, *bend* how far the arcs
      differ from its curvature, and *reach* how steadily the shorter edge goes on.

    All but the last are logarithms.
    """
    pixels = np.atleast_3d(np.asarray(image, np.float32))
    if (
        pixels.ndim != 3
        or pixels.shape[2] not in (1, 3)
        or not (0 <= pixels.min() <= pixels.max() <= 1)
    ):
        raise InputError("give a grey or RGB image from 0 to 1, as data.read_image does")
    planes = np.ascontiguousarray(
        np.moveaxis(np.broadcast_to(pixels, (*pixels.shape[:2], 3)) @ _OPPONENT.T, -1, 0)
    )
    places = [edges.x + 1j * edges.y for edges in (first, second)]
    centre, chord = (places[0] + places[1]) / 2, places[1] - places[0]
    ends = []
    for place, edges in zip(places, (first, second), strict=True):
        tangent = np.exp(-1j * np.radians(edges.direction))
        side = np.where(((place - centre) * tangent.conj()).real < 0, -1.0, 1.0)
        ends.append(_follow(planes, place, side * tangent, side, centre))
    a, b = (
        _Arc._make([*end[:, :4].T, *np.split(end[:, 4:].reshape(-1, 2, 4), [3], axis=2)])
        for end in ends
    )
    chord = np.where(chord == 0, np.nan, chord)

    contrasts = np.log(np.maximum([a.step, b.step], 0) + _FAINT)
    # Both arcs run outward, so the left of one is the right of the other.
    colours = np.linalg.norm(a.colours - b.colours[:, ::-1], axis=2).T
    steps = [np.linalg.norm(arc.colours[:, 0] - arc.colours[:, 1], axis=1) for arc in (a, b)]
    rough = [np.log(arc.roughness[..., 0] + _FAINT / 3) for arc in (a, b)]
    textures = np.abs(rough[0] - rough[1][:, ::-1]).T
    clutter = np.max([r.min(axis=1) for r in rough] - contrasts, axis=0)
    # Each arc's angle to the chord. On one circle they are equal and opposite.
    leaving, arriving = (
        np.angle(np.exp(1j * arc.heading) * np.conj(sign * chord))
        for arc, sign in ((a, -1), (b, 1))
    )
    curvature = (arriving - leaving) / np.abs(chord)
    bend = np.abs(-a.curvature - curvature) + np.abs(b.curvature - curvature)
    return np.column_stack(
        [
            contrasts.min(axis=0),
            np.ptp(contrasts, axis=0),
            *np.log(np.sort(colours, axis=0) + _FAINT),
            np.log(np.minimum(*steps) + _FAINT),
            *np.sort(textures, axis=0),
            clutter,
            np.log(np.abs(arriving + leaving) + 0.03),
            np.log(np.abs(arriving - leaving) + 0.03),
            np.log(bend + 0.005),
            np.minimum(a.steadiness, b.steadiness),
        ]
    )


@kernel
def _follow(
    planes: Singles, places: np.ndarray, outward: np.ndarray, sides: Floats, centres: np.ndarray
) -> Floats:
    """For each element: the step, heading, curvature and steadiness of its best arc, and then the
    three colours and the roughness of the strip on each side."""
    found = np.full((len(places), 12), np.nan)
    arcs = np.empty((len(_TURNS) * len(_BENDS), _LENGTH, 2), np.complex128)
    for k in range(len(arcs)):
        normal = 1j * np.exp(
            1j * (_TURNS[k // len(_BENDS)] + _BENDS[k % len(_BENDS)] * np.arange(_LENGTH))
        )
        arcs[k, :, 0], arcs[k, :, 1] = np.cumsum(-1j * normal), normal
    for i in range(len(places)):
        start, way, centre = places[i], outward[i], centres[i]
        # Interpolation reaches √2 px, so samples keep that far from the rim.
        rim, best, chosen = (abs(start - centre) + 1.5) ** 2, -np.inf, -1
        for k in range(len(arcs)):
            total, square, count = 0.0, 0.0, 0
            for s in range(1, _LENGTH, 2):
                point, across = start + way * arcs[k, s, 0], _STEP_WIDTH * way * arcs[k, s, 1]
                step = sides[i] * (
                    _at(planes, 0, point - across, centre, rim)
                    - _at(planes, 0, point + across, centre, rim)
                )
                if step == step:
                    total, square, count = total + step, square + step * step, count + 1
            if count >= 4 and total / count > best:
                best, chosen = total / count, k
                found[i, 0], found[i, 3] = best, total / np.sqrt(count * square + 1e-9)
        if chosen < 0:
            continue
        found[i, 1] = np.angle(way) + _TURNS[chosen // len(_BENDS)]
        found[i, 2] = _BENDS[chosen % len(_BENDS)]
        for column, sign in ((4, 1), (8, -1)):
            sums, count = np.zeros(4), 0
            for s in range(_LENGTH * 2 // 3):
                for width in _SIDE:
                    point = start + way * (arcs[chosen, s, 0] + sign * width * arcs[chosen, s, 1])
                    change = _at(planes, 0, point, centre, rim) - _at(
                        planes, 0, point + 2 * way, centre, rim
                    )
                    if change == change:
                        for plane in range(3):
                            sums[plane] += _at(planes, plane, point, centre, rim)
                        sums[3], count = sums[3] + abs(change), count + 1
            if count >= 4:
                found[i, column : column + 4] = sums / count
    return found


@inlined
def _at(planes: Singles, plane: int, point: complex, centre: complex, rim: float) -> float:
    x, y, off = point.real, point.imag, point - centre
    if not (
        0 <= x < planes.shape[2] - 1
        and 0 <= y < planes.shape[1] - 1
        and off.real**2 + off.imag**2 > rim
    ):
        return np.nan
    left, top = int(x), int(y)
    u, v = x - left, y - top
    upper = (1 - u) * planes[plane, top, left] + u * planes[plane, top, left + 1]
    lower = (1 - u) * planes[plane, top + 1, left] + u * planes[plane, top + 1, left + 1]
    return float((1 - v) * upper + v * lower)
