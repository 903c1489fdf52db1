"""The search for the top of a whole picture's likelihood, which is a sum of cosines."""

import math

import numpy as np

from natstat_core._support import Floats, Singles, bare_kernel, inlined
from natstat_core._support.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    filled,
    floor,
    load,
    total,
    whole_lanes,
)

_APERTURE = 0.01  # a direction with a smaller share of the evidence is left to the prior
_STEPS = 10
# Of half a turn times a fraction, as polynomials in the fraction's square.
_COSINE = tuple((-1) ** k * np.pi ** (2 * k) / math.factorial(2 * k) for k in range(5, -1, -1))
_SINE = tuple(
    (-1) ** k * np.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(5, -1, -1)
)


def climb(
    waves: Singles, weight: Singles, phase: Singles, start: Floats, sides: Floats
) -> tuple[Floats, float, Floats, Floats]:
    """Climb from a shift to the nearest top of Σ weight · cos(phase + shift · wave).

    Returns the shift there, the height, and the curvature's two values and axes, the lesser first.
    """
    table, found = aligned_zeros(4, whole_lanes(len(weight))), np.empty(7)
    table[:2, : len(weight)], table[2, : len(weight)], table[3, : len(weight)] = (
        waves,
        weight,
        phase,
    )
    (x, y), (drag_x, drag_y) = start.tolist(), ((np.pi / sides) ** 2).tolist()
    _climb(table, x, y, drag_x, drag_y, found)
    cosine, sine = found[5:]
    return found[:2], float(found[2]), found[3:5], np.array([[-sine, cosine], [cosine, sine]])


@bare_kernel
def _climb(table: Singles, x: float, y: float, drag_x: float, drag_y: float, found: Floats) -> None:
    """Newton's method, with short steps at first."""
    caution = 1.0
    for _ in range(_STEPS):
        height, slope_x, slope_y, xx, xy, yy = _sums(table, x, y, caution)
        # The window stands still, and would otherwise drag the answer toward rest.
        fit = height if height > 0 else 0.0
        slope_x, slope_y = drag_x * fit * x - slope_x, drag_y * fit * y - slope_y
        xx, yy = xx - drag_x * fit, yy - drag_y * fit
        spread, angle = math.hypot((xx - yy) / 2, xy), math.atan2(2 * xy, xx - yy) / 2
        weak, strong = (xx + yy) / 2 - spread, (xx + yy) / 2 + spread
        cosine, sine = math.cos(angle), math.sin(angle)
        # Along a grating's bars the likelihood is flat, and the slow prior decides.
        least = max(_APERTURE * strong, max(drag_x, drag_y) * fit / 2 + 1e-18)
        across, along = -(x * cosine + y * sine), x * sine - y * cosine
        if strong >= least:
            across = (slope_x * cosine + slope_y * sine) / strong
        if weak >= least:
            along = (slope_y * cosine - slope_x * sine) / weak
        x, y = x + across * cosine - along * sine, y + across * sine + along * cosine
        if caution < 0.3 and math.hypot(across, along) < 0.003 * math.hypot(x, y) + 1e-4:
            break
        caution /= 2
    for k, value in enumerate((x, y, height, max(weak, least), max(strong, least), cosine, sine)):
        found[k] = value


@inlined
def _sums(table: Singles, x: float, y: float, caution: float) -> tuple[float, ...]:
    count = table.shape[1]
    height = slope_x = slope_y = xx = xy = yy = filled(0.0)
    for i in range(0, count, LANES):
        right, down, weight = load(table, i), load(table, count + i), load(table, 2 * count + i)
        cosine, sine = _turned(load(table, 3 * count + i) + x * right + y * down)
        agreeing, pull = weight * cosine, weight * sine
        bend = agreeing + caution * (weight - agreeing)
        height, slope_x, slope_y = height + agreeing, slope_x + pull * right, slope_y + pull * down
        xx, xy, yy = xx + bend * right * right, xy + bend * right * down, yy + bend * down * down
    return (
        np.float64(total(height)),
        np.float64(total(slope_x)),
        np.float64(total(slope_y)),
        np.float64(total(xx)),
        np.float64(total(xy)),
        np.float64(total(yy)),
    )


@inlined
def _turned(angle: Lanes) -> tuple[Lanes, Lanes]:
    """The cosine and the sine, from those of half the angle."""
    turns = angle * (0.5 / np.pi)
    turns = turns - floor(turns + 0.5)
    square, cosine, sine = turns * turns, filled(0.0), filled(0.0)
    for k in range(len(_COSINE)):
        cosine, sine = cosine * square + _COSINE[k], sine * square + _SINE[k]
    sine = sine * turns
    return 1.0 - 2.0 * sine * sine, 2.0 * sine * cosine
