"""The texture cue: the major axis of the local amplitude spectrum."""

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import Ints, Singles, in_bands, stretched_grey
from natstat_core._support.lanes import LANES, aligned_zeros, whole_lanes
from natstat_core.filters.gradients import check_sigma, gaussian_window, gradient_direction
from natstat_core.tilt._kernels.spectra import spectral_moments

_FLAT = 2e-7  # an amplitude that rounding could explain, in a picture that spans 0 to 1


def texture_cue(image: ArrayLike, sigma: float = 3.0) -> Singles:
    """Return the orientation along which each neighbourhood's texture is compressed.

    A square patch that reaches three ``sigma`` each way loses its weighted mean, and is multiplied
    by a Gaussian. The cue is the major axis of the second moments of its amplitude spectrum, within
    the Nyquist disc.

    Parameters
    ----------
    image
        Grey or in colour.
    sigma
        Of the Gaussian, in pixels.

    Returns
    -------
    ndarray
        Degrees from 0 to 180, or NaN where the picture is flat.

    Examples
    --------
    >>> stripes = np.sin(np.arange(40.0))[:, None] * np.ones(40)
    >>> round(float(texture_cue(stripes)[20, 20]))
    90
    """
    check_sigma(sigma)
    radius = len(gaussian_window(sigma)) // 2
    return texture_inside(np.pad(stretched_grey(image), radius, "symmetric"), sigma)


def texture_inside(grey: Singles, sigma: float) -> Singles:
    """Return the cue wherever a whole patch fits in a picture that spans 0 to 1."""
    window = gaussian_window(sigma)
    radius = len(window) // 2
    waves, weights, in_disc = _frequencies(window)

    def band(padded: Singles) -> Singles:
        rows, columns = len(padded) - 2 * radius, grey.shape[1] - 2 * radius
        centred = aligned_zeros(len(padded), whole_lanes(columns) + 2 * radius)
        np.subtract(padded, np.float32(0.5), out=centred[:, : grey.shape[1]])
        moments = aligned_zeros(3, rows, whole_lanes(columns))
        scratch = aligned_zeros(len(padded), 2, LANES), aligned_zeros(rows, 4, LANES)
        spectral_moments(centred, waves, weights, in_disc, *scratch, moments)
        moments[:2] *= moments[2] >= _FLAT * in_disc.sum()
        return gradient_direction(moments[:2])[:, :columns] / np.float32(2)

    return in_bands(band, radius, grey)


def _frequencies(window: Singles) -> tuple[Singles, Singles, Ints]:
    """The kernel's tables. It takes frequencies in twos, so there is a spare one, of no weight."""
    radius = len(window) // 2
    cycles = np.arange(radius + 2)
    phase = 2 * np.pi / len(window) * np.outer(cycles, cycles[:-1])
    waves = np.stack([np.cos(phase), np.sin(phase)], axis=-1) * window[radius:, None]
    waves[:, 0] /= 2  # the middle pixel is its own mirror image
    fx, fy = np.ix_(cycles, cycles)
    inside, of_mean = np.hypot(fx, fy) <= len(window) / 2, 2 * waves[..., 0].sum(axis=1)
    share = np.where(fx * fy, 1, 0.5)  # on an axis, the two frequencies are one and the same
    terms = np.outer(of_mean, of_mean), share * (fx**2 - fy**2), 2 * fx * fy, inside
    weights = np.stack(terms, axis=-1) * inside[..., None]
    return waves.astype(np.float32), weights.astype(np.float32), inside.sum(axis=1)
