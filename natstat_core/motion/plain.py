"""What the fast code of the motion study computes, in plain NumPy."""

from typing import Any

import numpy as np
from scipy import ndimage, signal

from natstat_core._support import Floats
from natstat_core.motion.model import Response


def detect(display: Floats) -> Response:
    """Return the stages of the model with its default parameters, by direct convolution."""

    def g(values: Floats, sigma: float) -> Any:
        return ndimage.gaussian_filter1d(values, sigma, mode="nearest")

    def k(values: Floats, d: int, shift: float) -> Any:
        t, x = np.ogrid[-24:25, -40:41]
        kernel = np.exp(-((x - d * t - shift) ** 2) / (2 * 2**2) - t**2 / (2 * 8**2))
        held = np.pad(values, [(24, 24), (0, 0)], mode="edge")
        return signal.convolve(held, kernel / kernel.sum(), mode="same")[24:-24]

    u = g(display, 1.5) - g(display, 3)
    on, off, signs = np.maximum(u, 0), np.maximum(-u, 0), (1, -1)
    e = {d: g(k(on + off, d, 0) ** 2, 8) for d in signs}
    c = {d: np.maximum(e[d] - e[-d], 0) for d in signs}
    a = {(d, h): (k(off, d, 2 * h) + k(on, d, -2 * h)) ** 2 for d in signs for h in signs}
    s = [[a[d, h] - a[-d, h] - a[d, -h] - 8 * g(c[-d], 10) for h in signs] for d in signs]
    return Response(on, off, np.array([c[1], c[-1]]), np.maximum(s, 0))


def gabor_amplitude(movie: Floats, fps: float, record: np.void) -> Floats:
    """Return the response of one of ``pyramid_filters``, applied as a whole Gabor patch."""
    x, y, direction, spatial_frequency, temporal_frequency, sigma = record.item()
    (_, rows, columns), span, angle = movie.shape, int(fps * 2 / 3), np.radians(direction)
    dx, dy = np.linspace(0, columns / rows, columns) - x, np.linspace(0, 1, rows)[:, None] - y
    cycles = spatial_frequency * (dy * np.sin(angle) - dx * np.cos(angle))
    patch = np.exp(-(dx**2 + dy**2) / (2 * sigma**2) + 2j * np.pi * cycles)
    t = np.arange(span) / span - 0.5
    taps = np.exp(-(t**2) / (2 * 0.3**2) + 2j * np.pi * temporal_frequency * span / fps * t)
    return np.asarray(abs(signal.convolve((movie * patch).sum(axis=(1, 2)), taps, mode="same")))


def log_likelihood(shift: Floats, waves: Floats, weight: Floats, phase: Floats) -> Floats:
    """Return how well shifts ``[..., right or down]`` undo the turn of each Fourier component."""
    return np.asarray(np.cos(phase + shift @ waves) @ weight)


def cell_means(first: Floats, second: Floats, shift: np.ndarray) -> tuple[Floats, Floats]:
    """Move a band back by a ``shift`` for each cell of 4 × 4 pixels, and compare it with the first.

    Returns each cell's mean of the products that give a correlation, and of those that give a
    further step. NaN counts as 0.
    """
    y, x = np.indices(first.shape)
    moved = ndimage.map_coordinates(shift, [y / 4, x / 4], order=1, mode="nearest")
    second = ndimage.map_coordinates(second, [y + moved.imag, x + moved.real], order=1, cval=np.nan)
    down, right = np.gradient((first + second) / 2)

    def products(a: Any, b: Any, miss: Any) -> Any:
        terms = np.array([a * a, b * b, a * b, a * miss, b * miss, miss * miss])
        padded = np.pad(np.where(np.isnan(a + b + miss), 0, terms), [(0, 0), (2, 4), (2, 4)])
        rows, columns = shift.shape
        return padded[:, : 4 * rows, : 4 * columns].reshape(6, rows, 4, columns, 4).mean((2, 4))

    return products(first, second, 0 * first)[:3], products(right, down, first - second)
