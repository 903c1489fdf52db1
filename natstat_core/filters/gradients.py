"""The gradient of a map that may have holes."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import Singles, check_range, over_rows, unmasked
from natstat_core.filters._kernels.gradients import arctangents, plane_fit


def check_sigma(sigma: float, name: str = "sigma") -> None:
    """Refuse a window that is too small to sample or too large to be local."""
    check_range(name, sigma, 0.5, 32)


def gradient(values: ArrayLike, sigma: float) -> Singles:
    """Return the rightward and upward slopes, for each pixel, of a plane fitted under a Gaussian.

    Where nothing is missing, this is the gradient of the blurred map. NaN pixels get no weight, and
    the slopes are NaN where too few are left. Slopes that rounding could explain are zero.

    Parameters
    ----------
    values
        A map ``[row, column]``.
    sigma
        The Gaussian's standard deviation, in pixels.

    Returns
    -------
    ndarray
        ``[rightward or upward, row, column]``, in the map's units a pixel.

    Examples
    --------
    >>> gradient([[0, 2, 4], [0, np.nan, 4], [0, 2, 4]], sigma=1)[:, 1, 1].round(3) + 0
    array([2., 0.], dtype=float32)
    """
    window = gaussian_window(sigma)
    known = np.ascontiguousarray(unmasked(values), np.float32)
    slopes = np.empty((2, *known.shape), np.float32)
    over_rows(
        partial(plane_fit, known, window, slopes), len(known), known.shape[1] * len(window) / 100
    )
    return slopes


def gradient_direction(slopes: Singles) -> Singles:
    """Return the way uphill, from 0 to 360, or NaN on level ground.

    Parameters
    ----------
    slopes
        From :func:`gradient`.

    Returns
    -------
    ndarray
        Degrees, counter-clockwise from rightward.
    """
    flat = np.ascontiguousarray(unmasked(slopes), np.float32).reshape(2, -1)
    angles = np.empty(slopes.shape[1:], np.float32)
    arctangents(flat[0], flat[1], angles.reshape(-1))
    return angles


def gaussian_window(sigma: float) -> Singles:
    """Return a Gaussian of unit sum, cut off at three standard deviations."""
    radius = int(3 * sigma + 0.5)
    window = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return np.asarray(window / window.sum(), np.float32)
