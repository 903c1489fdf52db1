"""The inner loops of the gradient and of its direction."""

import numpy as np

from natstat_core._support import Singles, bare_kernel
from natstat_core._support.lanes import (
    LANES,
    aligned_zeros,
    filled,
    item,
    load,
    store,
    where,
    whole_lanes,
)

_MIN_WEIGHT = 0.2
_MIN_SPREAD = 0.02  # of the known pixels, as a share of a whole window's
_ROUNDING = 4e-7
_ARCTANGENT = tuple(
    np.polynomial.Chebyshev.interpolate(
        lambda square: np.degrees(np.arctan(square**0.5)) / square**0.5, 6, (0, 1)
    )
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
    .astype(np.float32)
)


@bare_kernel
def arctangents(rightward: Singles, upward: Singles, angles: Singles) -> None:
    """An arctangent as a polynomial, good to 0.0001°, which runs on many pixels at once."""
    single = np.float32
    for i in range(len(angles)):
        x, y = abs(rightward[i]), abs(upward[i])
        ratio = (x if y > x else y) / (y if y > x else x)
        angle = single(0)
        for coefficient in _ARCTANGENT:
            angle = angle * ratio * ratio + coefficient
        angle = single(90) - angle * ratio if y > x else angle * ratio
        angle = single(180) - angle if rightward[i] < 0 else angle
        angle = single(360) - angle if upward[i] < 0 else angle
        angles[i] = single(0) if angle >= 360 else angle


def plane_fit(values: Singles, window: Singles, slopes: Singles, top: int, bottom: int) -> None:
    """Fill some rows of ``slopes`` by weighted least squares, from nine separable sums."""
    size = len(window)
    steps = np.arange(size, dtype=np.float32) - size // 2
    square = window * steps * steps
    scratch = aligned_zeros(size + 7, whole_lanes(values.shape[1] + size) + LANES)
    scratch[:size] = np.nan
    weights = window, window * steps, square
    _fit(values, *weights, float(square.sum()), scratch[:size], scratch[size:], slopes, top, bottom)


@bare_kernel
def _fit(
    values: Singles,
    level: Singles,
    linear: Singles,
    square: Singles,
    variance: float,
    ring: Singles,
    lines: Singles,
    slopes: Singles,
    top: int,
    bottom: int,
) -> None:
    """The ``ring`` holds the window's rows, with NaN for all that is outside."""
    (size, pitch), (rows, columns) = ring.shape, values.shape
    least_spread, rounding = _MIN_SPREAD * variance * variance, _ROUNDING**2 * variance
    for row in range(top - size + 1, bottom):
        oldest, newest = (row + size) % size, row + size // 2
        entering, source = (
            ring[oldest - 1][size // 2 :],
            values[newest if 0 <= newest < rows else 0],
        )
        for i in range(columns):
            entering[i] = source[i] if 0 <= newest < rows else np.nan
        if row < top:
            continue
        for i in range(0, pitch - LANES, LANES):
            w = y = yy = z = yz = filled(0.0)
            for k in range(size):
                value = load(ring, (oldest + k - size * (oldest + k >= size)) * pitch + i)
                known = value - value == 0.0
                weight, value = where(known, 1.0, 0.0), where(known, value, 0.0)
                w, y, yy = w + level[k] * weight, y + linear[k] * weight, yy + square[k] * weight
                z, yz = z + level[k] * value, yz + linear[k] * value
            for line, sums in enumerate((w, y, yy, z, yz)):
                store(lines, line * pitch + i, sums)
        for i in range(0, columns, LANES):
            w = x = y = z = xx = yy = xy = xz = yz = filled(0.0)
            for k in range(size):
                weight, moment = load(lines, i + k), load(lines, pitch + i + k)
                w, x, xx = w + level[k] * weight, x + linear[k] * weight, xx + square[k] * weight
                y, xy = y + level[k] * moment, xy + linear[k] * moment
            for k in range(size):
                value = load(lines, 3 * pitch + i + k)
                z, xz = z + level[k] * value, xz + linear[k] * value
                yy += level[k] * load(lines, 2 * pitch + i + k)
                yz += level[k] * load(lines, 4 * pitch + i + k)
            scale = where(w > _MIN_WEIGHT, 1.0 / w, np.nan)
            x, y, z = x * scale, y * scale, z * scale
            xx, yy, xy = xx * scale - x * x, yy * scale - y * y, xy * scale - x * y
            xz, yz = xz * scale - x * z, yz * scale - y * z
            spread = xx * yy - xy * xy
            real = where(xz * xz + yz * yz > rounding * z * z, 1.0, 0.0)
            gain = where(spread > least_spread, real / spread, np.nan)
            store(lines, 5 * pitch + i, (yy * xz - xy * yz) * gain)
            store(lines, 6 * pitch + i, (xy * xz - xx * yz) * gain)
        for i in range(columns):
            slopes[0, np.uintp(row), i] = item(lines, 5 * pitch + i)
        for i in range(columns):
            slopes[1, np.uintp(row), i] = item(lines, 6 * pitch + i)
