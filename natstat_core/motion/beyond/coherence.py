"""Telling a few elements that move fast from many that move slowly.

If a share c of the dots step by v and the rest step every way, the picture seems to move by cv.
But the cross-spectrum over the power is the mean of exp(−i wave · step) over all the dots, and its
real part shows how long the steps are. We fit it with c exp(−i wave · v), plus a share of strays
whose steps are as long as v. Dots that vanish add nothing.
"""

from functools import lru_cache

import numpy as np

from natstat_core.motion.beyond.common import TINY, Common, frequencies

_BORDERS = np.geomspace(0.2, 2.5, 11)  # of the rings, in radians a pixel
_RINGS, _SECTORS = len(_BORDERS), 12
_FACTORS = np.geomspace(0.6, 8, 64)[:, None] * np.exp(1j * np.radians(np.linspace(-15, 15, 11)))
_MOST_INDEPENDENT = 100  # of a bin's components, which all come from the same dots
_MOSTLY_KEPT = 0.55  # of the coarsest waves from frame to frame; with less, the others vanish
_SAMPLING = 0.07  # of the speed: the strays' steps do not cancel exactly


def unmixed(common: Common, cross: np.ndarray, spectra: np.ndarray) -> Common:
    """Correct a slow and poorly fitting shift, if such a mixture accounts for the spectrum."""
    if not (common.sign > 0 and 0 < abs(common.shift) < 3 and common.explained < 0.6):
        return common
    ratio, waves, count = _binned(cross, spectra)
    if len(ratio) < 3:
        return common
    # Weighted least squares for the two shares, at each of many v.
    change = np.maximum(1 - ratio.real.mean(axis=1, keepdims=True), 0) + 0.003
    count = np.minimum(count, _MOST_INDEPENDENT)
    scales = np.sqrt(count / change), np.sqrt(count) / change

    def weighted(mean: np.ndarray) -> np.ndarray:
        parts = np.concatenate([mean.imag * scales[0], mean.real * scales[1]], axis=-1)
        return parts.reshape(*mean.shape[:-2], -1).astype(float)

    turn = np.float32((common.shift * _FACTORS.reshape(-1, 1, 1) * waves.conj()).real)
    along = np.cos(turn) - 1j * np.sin(turn)
    strays = along.real.mean(axis=-1, keepdims=True) * (ratio.real[0].mean() > _MOSTLY_KEPT)
    shapes = np.stack([weighted(along), weighted(strays)], axis=1)
    matches = shapes @ weighted(ratio)
    shares = np.linalg.solve(shapes @ shapes.mT + 1e-6 * np.eye(2), matches[..., None])[..., 0]
    misfit = (np.sum(weighted(ratio) ** 2) - np.sum(shares * matches, axis=1)) / (2 * ratio.size)
    posterior = np.exp(ratio.size / 4 * (1 - misfit / (misfit.min() + TINY)))
    factor = np.average(_FACTORS.ravel(), weights=posterior)
    spread = np.sqrt(np.average(abs(_FACTORS.ravel() - factor) ** 2, weights=posterior))
    aimless = np.mean(weighted(ratio - ratio.real.mean(axis=1, keepdims=True)) ** 2)
    if misfit.min() > 0.65 * aimless:
        return common
    deviation = abs(common.shift) * np.hypot(spread, _SAMPLING * abs(factor))
    return common._replace(shift=factor * common.shift, deviation=deviation, is_partial=True)


def _binned(cross: np.ndarray, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ratio, wave and count of each ``[ring, sector]``, in the rings that stand above noise."""
    each = spectra.real**2 + spectra.imag**2
    power = (each.sum(axis=0) - (each[0] + each[-1]) / 2).ravel() / (len(each) - 1)
    bins, (right, down) = _bins(cross.shape), frequencies(cross.shape)
    terms = None, power, cross.real.ravel(), cross.imag.ravel(), power * right, power * down
    sums = np.array([np.bincount(bins, term, (_RINGS + 1) * _SECTORS) for term in terms])
    count, power, real, imaginary, right, down = sums.reshape(len(terms), -1, _SECTORS)
    # The sensor's noise is white, and can be no more than the least change in any ring.
    change, filled = (power - real).sum(axis=1), count.sum(axis=1)
    signal = power - count * (change[filled > 0] / filled[filled > 0]).min()
    usable = 1 + np.flatnonzero(((signal > 0.7 * power) & (count >= 3))[1:-1].all(axis=1))
    ratio = (real + 1j * imaginary)[usable] / signal[usable]
    return ratio, (right + 1j * down)[usable] / power[usable], count[usable]


@lru_cache(maxsize=2)
def _bins(shape: tuple[int, ...]) -> np.ndarray:
    """Each component's ring and sector. Those that are finer than the rings show the noise."""
    right, down = frequencies(shape)
    ring = np.searchsorted(_BORDERS, np.hypot(right, down))
    sector = np.minimum(np.arctan2(down, right) * (_SECTORS / np.pi), _SECTORS - 1).astype(int)
    return np.asarray(ring * _SECTORS + sector)
