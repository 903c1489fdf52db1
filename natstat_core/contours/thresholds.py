"""How strong an edge must be: thresholds that follow the picture's noise, clutter and contrast."""

import cv2
import numpy as np

from natstat_core._support import Singles, percentiles
from natstat_core.contours._kernels.crossings import lower_to_power

_SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32)
_WINDOW = 15  # px to each side, at the default scale
_STEP_STRENGTH = 0.37  # of a sharp step of height 1
_OVER_CLUTTER = 15
_QUIETEST = 0.005  # of the range, so that the banding of a smooth sky is no edge
_ENOUGH_PIXELS = 500_000
_SMALLEST_PHOTOGRAPH = 48  # px


def inside_bars(grey: Singles) -> slice:
    """Return the rows of a photograph that has a black bar above and below, or else all rows.

    A drawing on black keeps its outline: it is small, or flat inside, or not a rectangle.
    """
    black = grey.min()
    first, last = np.flatnonzero(grey.max(axis=1) > black)[[0, -1]]
    if first == 0 or last == len(grey) - 1:
        return slice(0, None)
    inner = grey[first : last + 1, grey.max(axis=0) > black]
    is_large = min(inner.shape) >= _SMALLEST_PHOTOGRAPH
    is_varied = is_large and all(np.mean(np.diff(inner, axis=k) != 0) > 0.15 for k in (0, 1))
    is_photograph = is_varied and np.mean(inner[[0, -1]] > black) > 0.75
    return slice(first, last + 1) if is_photograph else slice(0, None)


def grey_range(grey: Singles) -> float:
    """Return the span of the middle 90% of grey values, where the picture is not flat.

    A hot pixel is in the other 10%, and black bars are flat, so neither changes it.
    """
    every = int(np.sqrt(grey.size / _ENOUGH_PIXELS)) + 1
    grey = grey[::every, ::every]
    around = np.pad(grey, 1, "edge")
    neighbours = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    values = grey[np.any([other != grey for other in neighbours], axis=0)]
    return float(np.ptp(percentiles(values, 5, 95))) if len(values) else 0.0


def gradient_noise(grey: Singles, span: float, scale: float) -> Singles:
    """Return the standard deviation that noise gives a gradient blurred by ``scale`` pixels.

    A second difference down and across cancels shading and most of an edge. Of white noise it
    leaves a mean size of 6 √(2/π) times the standard deviation.
    """
    residue = cv2.sepFilter2D(grey, -1, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)
    residue[[0, -1]] = residue[[1, -2]]
    residue[:, [0, -1]] = residue[:, [1, -2]]
    noise = _local_mean(np.abs(residue, out=residue), scale)
    of_residue, gain = 6 * np.sqrt(2 / np.pi), 1 / (np.sqrt(8 * np.pi) * scale**2)
    np.maximum(noise, np.float32(_QUIETEST * span * of_residue), out=noise)
    noise *= np.float32(gain / of_residue)
    return noise


def least_strength(bank: np.ndarray, step: float, scale: float) -> Singles:
    """Return the strength of a ``step`` of this height, or less where the ground is quiet.

    An edge leaves the filter across it silent, and texture leaves none so. The weakest
    orientation of the ``bank`` therefore measures clutter, and ignores a strong edge nearby.
    """
    least = np.full(bank.shape[1:], np.inf, np.float32)
    lower_to_power(bank.reshape(len(bank), -1), least.ravel())
    clutter = _local_mean(np.sqrt(least, out=least), scale)
    clutter *= _OVER_CLUTTER
    return np.minimum(clutter, np.float32(_STEP_STRENGTH * step), out=clutter)


def _local_mean(values: Singles, scale: float) -> Singles:
    """In place."""
    side = 2 * round(_WINDOW * scale) + 1
    return np.asarray(cv2.blur(values, (side, side), values, borderType=cv2.BORDER_REFLECT))
