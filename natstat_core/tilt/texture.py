"""The texture cue: the major axis of the local amplitude spectrum."""

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._bands import gaussian_window, in_bands
from natstat_core._checks import Ints, Singles
from natstat_core._lanes import LANES, filled, kernel, load, root, store
from natstat_core._pixels import stretched_grey
from natstat_core.gradients import check_sigma, direction

_FLAT = 2e-7  # an amplitude that rounding could explain, in a picture that spans 0 to 1


def texture_cue(image: ArrayLike, sigma: float = 3.0) -> Singles:
    """Return the orientation, 0 to 180, along which each neighbourhood's texture is compressed.

    A square patch that reaches three ``sigma`` pixels each way loses its weighted mean, and is
    multiplied by a Gaussian. The cue is the major axis of the second moments of its amplitude
    spectrum, within the Nyquist disc. It is NaN where the picture is flat.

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
    cycles = np.arange(radius + 1)
    phase = 2 * np.pi / len(window) * np.outer(cycles, np.arange(-radius, radius + 1))
    waves = np.asarray([np.cos(phase) * window, np.sin(phase) * window], np.float32)
    in_disc = np.count_nonzero(np.hypot(*np.ix_(cycles, cycles)) <= len(window) / 2, axis=1)

    def band(padded: Singles) -> Singles:
        moments = _moments(padded, waves, in_disc)
        moments[:2, moments[2] < _FLAT * in_disc.sum()] = 0
        return direction(moments[:2]) / np.float32(2)

    return in_bands(band, radius, np.pad(grey - np.float32(0.5), [(0, 0), (0, 2 * LANES)]))


@kernel
def _moments(padded: Singles, waves: Singles, in_disc: Ints) -> Singles:
    """Sum amplitude times fx² − fy², 2 fx fy and 1, over the half of the disc with fy ≥ 0.

    The transform is separable, so neighbouring patches share the vertical one. The horizontal one
    works on the even and the odd part of each patch, and gives ±fx at once.
    """
    _, count, size = waves.shape
    radius, pitch = size // 2, padded.shape[1]
    rows, columns = len(padded) - size + 1, pitch - size + 1 - 2 * LANES
    moments = np.empty((3, rows, columns), np.float32)
    cosines, sines = waves[0, :, radius:].copy(), waves[1, :, radius:].copy()
    cosines[:, 0] /= 2
    of_mean = waves[0].sum(axis=1)
    lines, sums = np.zeros((2, pitch), np.float32), np.zeros((4, pitch), np.float32)
    folded = np.empty((count, 4, LANES), np.float32)
    for y in range(rows):
        sums[:] = 0
        for fy in range(count):
            for x in range(0, pitch - LANES, LANES):
                c = s = filled(0.0)
                for k in range(count):
                    below = load(padded, (y + radius + k) * pitch + x)
                    above = load(padded, (y + radius - k) * pitch + x)
                    c, s = c + cosines[fy, k] * (below + above), s + sines[fy, k] * (below - above)
                store(lines, x, c)
                store(lines, pitch + x, s)
            for x in range(0, columns, LANES):
                for k in range(count):
                    for part in range(2):
                        centre = part * pitch + x + radius
                        ahead, behind = load(lines, centre + k), load(lines, centre - k)
                        store(folded, (4 * k + part) * LANES, ahead + behind)
                        store(folded, (4 * k + part + 2) * LANES, ahead - behind)
                stretch, shear = load(sums, x), load(sums, pitch + x)
                total = load(sums, 2 * pitch + x)
                for fx in range(in_disc[fy]):
                    cc = cs = sc = ss = filled(0.0)
                    for k in range(count):
                        cc += cosines[fx, k] * load(folded, 4 * k * LANES)
                        cs += cosines[fx, k] * load(folded, (4 * k + 1) * LANES)
                        sc += sines[fx, k] * load(folded, (4 * k + 2) * LANES)
                        ss += sines[fx, k] * load(folded, (4 * k + 3) * LANES)
                    if fx == fy == 0:
                        store(sums, 3 * pitch + x, cc)  # the patch's mean
                    cc = cc - of_mean[fx] * of_mean[fy] * load(sums, 3 * pitch + x)
                    a, b, c, d = cc - ss, sc + cs, cc + ss, sc - cs
                    falling, rising = root(a * a + b * b), root(c * c + d * d)
                    # On an axis, the two frequencies are one and the same.
                    share = 1.0 if fx and fy else 0.5
                    stretch += share * (fx * fx - fy * fy) * (rising + falling)
                    shear += 2.0 * fx * fy * (rising - falling)
                    total += rising + falling
                for line, values in enumerate((stretch, shear, total)):
                    store(sums, line * pitch + x, values)
        moments[:, y] = sums[:3, :columns]
    return moments
