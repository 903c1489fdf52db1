"""The other accounts of motion that the paper names, for displays ``[time, x]``.

A detector's output is positive for rightward motion. :func:`opposed` splits it by direction.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, ndimage

from natstat_core._support import Floats, Result, as_frames, check_range, unmasked

_PADDING = 4
_SHORT = 512  # samples: along so few, a product of matrices is the fastest way to filter

Taps = tuple[float, ...]


class FourierPeak(Result):
    """A display's strongest moving sinusoid.

    Attributes
    ----------
    amplitude
        The spectrum, ``[ft, fx]``. Rightward motion lies where the two have opposite signs.
    ft, fx
        Its frequencies, in cycles a frame and a pixel.
    velocity
        Of the peak, in pixels a frame, positive rightward. NaN unless it moves and outdoes its
        mirror image.
    reconstruction
        That sinusoid alone.
    """

    amplitude: Floats
    ft: Floats
    fx: Floats
    velocity: float
    reconstruction: Floats


_PERIOD, _FINE_PERIOD = 32.0, 6.0  # of the spatial filters, in pixels


def fourier_peak(display: ArrayLike) -> FourierPeak:
    """Find the peak of a display's spectrum, among patterns that vary over space.

    Parameters
    ----------
    display
        Luminance or contrast, ``[time, x]``.

    Returns
    -------
    FourierPeak
        The spectrum, and the velocity of its peak in pixels a frame.
    """
    values = as_frames(display, "[time, x]").astype(float)
    values -= values.mean()
    # Padded, or the peak is pulled to a whole number of cycles.
    rows, columns = (_PADDING * size for size in values.shape)
    ft, fx = (fft.fftshift(fft.fftfreq(size)) for size in (rows, columns))
    # Only fx ≥ 0 is computed, since each sinusoid appears again at (−ft, −fx).
    scale = np.abs(values).max() or 1
    across = fft.rfft((values / scale).astype(np.float32), columns)
    half = fft.fftshift(np.abs(fft.fft(across, rows, axis=0)), axes=0)
    half *= np.float32(scale / values.size)
    amplitude = np.hstack([half[-np.arange(rows), :0:-1], half[:, :-1]])
    row, column = np.add(np.divmod(half[:, 1:-1].argmax(), columns // 2 - 1), [0, columns // 2 + 1])
    # Single precision finds the peak. Telling it from its mirror image needs double.
    in_time = np.exp(2j * np.pi * ft[row] * np.arange(values.shape[0]))
    in_space = np.exp(2j * np.pi * fx[column] * np.arange(values.shape[1]))
    peak, mirrored = [in_time.conj(), in_time] @ (values @ in_space.conj()) / values.size
    wave = 2 * peak * np.outer(in_time, in_space)
    is_alone = abs(peak) > (1 + 1e-6) * abs(mirrored) + 1e-12
    velocity = -ft[row] / fx[column] if is_alone else np.nan
    return FourierPeak(amplitude, ft, fx, float(velocity), wave.real)


def opponent_energy(display: ArrayLike, period: float = _PERIOD) -> Floats:
    """Return Adelson and Bergen's rightward minus leftward energy.

    Parameters
    ----------
    display
        Luminance or contrast, ``[time, x]``.
    period
        Of the grating that the filters prefer, in pixels. It moves at about 1 pixel a frame.

    Returns
    -------
    ndarray
        ``[time, x]``, positive for rightward motion.
    """
    even_fast, even_slow, odd_fast, odd_slow = _separable(display, period)
    right = (even_fast - odd_slow) ** 2 + (even_slow + odd_fast) ** 2
    left = (even_fast + odd_slow) ** 2 + (even_slow - odd_fast) ** 2
    return np.asarray(right - left)


def reichardt(display: ArrayLike) -> Floats:
    """Return the elaborated Reichardt detector's output, positive rightward, ``[time, x]``.

    Each of two receptive fields is delayed and multiplied with the other, and the two products
    are subtracted.

    Parameters
    ----------
    display
        Luminance or contrast, ``[time, x]``.

    Returns
    -------
    ndarray
        ``[time, x]``, positive for rightward motion.
    """
    even_fast, even_slow, odd_fast, odd_slow = _separable(display, _PERIOD)
    return np.asarray(even_slow * odd_fast - odd_slow * even_fast)


def filter_rectify_filter(display: ArrayLike) -> Floats:
    """Find fine detail, take its magnitude, and return the opponent energy of that.

    Parameters
    ----------
    display
        Luminance or contrast, ``[time, x]``.

    Returns
    -------
    ndarray
        ``[time, x]``, positive for rightward motion.
    """
    values = as_frames(display, "[time, x]").astype(float)
    # The first frame is filtered apart, so that rounding cannot make a still display change.
    even, odd = (
        _filtered(values - values[0], field, 1) + _filtered(values[:1], field, 1)
        for field in _fields(_FINE_PERIOD)
    )
    return opponent_energy(np.sqrt(even**2 + odd**2))


def opposed(net: Floats) -> Floats:
    """Split a signed output into its rightward and leftward parts, ``[direction, time, x]``.

    Parameters
    ----------
    net
        A detector's output, ``[time, x]``.

    Returns
    -------
    ndarray
        Two parts, neither negative, as :func:`~natstat_core.motion.direction_index` takes them.
    """
    return np.maximum([unmasked(net), -unmasked(net)], 0)


def _separable(display: ArrayLike, period: float) -> list[Floats]:
    values = as_frames(display, "[time, x]").astype(float)
    check_range("period", period, 4, 1000)
    # Only changes count, as if the first frame had always been there.
    seen = (_filtered(values - values[0], field, 1) for field in _fields(float(period)))
    return [_filtered(each, impulse, 0) for each in seen for impulse in _impulses(float(period))]


@lru_cache(maxsize=4)
def _fields(period: float) -> list[Taps]:
    """An even and an odd Gabor, each blind to a uniform screen."""
    x = np.arange(-math.ceil(1.5 * period), math.ceil(1.5 * period) + 1)
    window = np.exp(-0.5 * (x / (0.4 * period)) ** 2)
    window /= window.sum()
    waves = np.cos(2 * np.pi * x / period), np.sin(2 * np.pi * x / period)
    return [tuple((window * (wave - wave @ window)).tolist()) for wave in waves]


@lru_cache(maxsize=4)
def _impulses(period: float) -> list[Taps]:
    """Adelson and Bergen's two biphasic impulse responses, as weights from past to future."""
    rate = 14 / period
    kt = rate * np.arange(math.ceil(25 / rate))[::-1]
    impulses = (
        rate * kt**n * np.exp(-kt) * (1 / math.factorial(n) - kt**2 / math.factorial(n + 2))
        for n in (3, 5)
    )
    return [tuple(np.pad(impulse, (0, len(kt) - 1)).tolist()) for impulse in impulses]


def _filtered(values: Floats, taps: Taps, axis: int) -> Floats:
    """Correlate along one axis, repeating its ends."""
    if values.shape[axis] > _SHORT:
        return np.asarray(ndimage.correlate1d(values, taps, axis, mode="nearest"))
    matrix = _matrix(taps, values.shape[axis])
    return values @ matrix.T if axis else matrix @ values


@lru_cache(maxsize=12)
def _matrix(taps: Taps, size: int) -> Floats:
    return np.asarray(ndimage.correlate1d(np.eye(size), taps, 0, mode="nearest"))
