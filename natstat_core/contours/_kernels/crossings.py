"""The loops of edge extraction, over a stack of complex responses ``[plane, row, column]``."""

import numpy as np
from numpy.typing import NDArray

from natstat_core._support import Ints, Singles, bare_kernel
from natstat_core._support.lanes import item

Responses = NDArray[np.complex64]


@bare_kernel
def weigh(spectrum: Responses, gain: np.ndarray, product: Responses) -> None:
    """Multiply flat arrays, without the copy that NumPy makes of a real ``gain``."""
    for i in range(len(product)):
        product[i] = spectrum[i] * gain[i]


@bare_kernel
def lower_to_power(planes: Responses, least: Singles) -> None:
    """Lower ``least`` to the squared size of each flat plane."""
    for plane in range(len(planes)):
        for i in range(len(least)):
            value = planes[plane, i]
            power = value.real * value.real + value.imag * value.imag
            least[i] = power if power < least[i] else least[i]


@bare_kernel
def list_crossings(band: Responses, box: tuple[int, int, int, int], places: Ints) -> int:
    """List the flat places in a box (top, bottom, left, right) where the real part crosses zero.

    Of two neighbours with opposite signs, the one nearer to zero is listed. Returns their number.
    """
    count, width = 0, band.shape[1]
    for row in range(box[0], box[1]):
        for i in range(row * width + box[2], row * width + box[3]):
            here = item(band, i).real
            beyond = (item(band, i - 1).real > -here) + (item(band, i + 1).real > -here)
            beyond += (item(band, i - width).real > -here) + (item(band, i + width).real > -here)
            places[np.uintp(count)] = i
            count += beyond != 4 * (here > 0)
    return count


@bare_kernel
def interpolate(planes: Responses, x: Singles, y: Singles, parts: Singles) -> None:
    """Fill ``parts[real or imaginary, plane, place]``. The places must lie inside."""
    _, height, width = planes.shape
    for k in range(len(x)):
        row, column, one = np.int32(y[k]), np.int32(x[k]), np.float32(1)
        down, across = y[k] - np.float32(row), x[k] - np.float32(column)
        p, q = (one - down) * (one - across), (one - down) * across
        r, s = down * (one - across), down * across
        for plane in range(len(planes)):
            i = (plane * height + row) * width + column
            a, b = item(planes, i), item(planes, i + 1)
            c, d = item(planes, i + width), item(planes, i + width + 1)
            parts[0, plane, k] = p * a.real + q * b.real + r * c.real + s * d.real
            parts[1, plane, k] = p * a.imag + q * b.imag + r * c.imag + s * d.imag
