"""How a channel's picture moves as a whole.

The generative model is that a picture is the one before it, shifted, plus noise. A shift turns each
Fourier component's phase in proportion to its frequency, so the log likelihood is a sum of cosines.
A shift is a complex number, ``right + 1j * down``, in the picture's own pixels.
"""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from natstat_core._support import Floats, Singles
from natstat_core.motion._kernels.phases import climb

TINY = 1e-18
_MOST_WAVES = 6000  # of a texture's Fourier components, to fit
_TEXTURE = 100  # a pattern with more strong components than this is one
_SIGNIFICANT = 5.0  # standard errors
_STEADY = 0.9  # the least net share of the steps' votes
_OVERLAP = 1.5  # the window shares noise among neighbouring components, which widens errors
_LEAST_ERROR = 0.015  # pixels: sampling alone does this much


class Common(NamedTuple):
    """One shift for a whole picture, and the share of the change that it explains.

    ``sign`` is −1 if contrast reverses as it moves. The shift ``is_partial`` if it is that of some
    elements, mixed among others that go every way.
    """

    shift: complex = 0
    deviation: float = np.nan
    explained: float = 0.0
    sign: int = 1
    is_partial: bool = False


def spectra(pictures: Singles) -> np.ndarray:
    """Return the lower half of each picture's transform, tapered so that borders cast no vote."""
    window = _window(pictures.shape[1:])
    rows, columns = (2 * cv2.getOptimalDFTSize(-(-side // 2)) for side in window.shape)
    padded, whole = np.zeros((rows, columns), np.float32), np.empty((rows, columns, 2), np.float32)
    tapered = padded[: len(window), : window.shape[1]]
    halves = np.empty((len(pictures), rows // 2 + 1, columns), np.complex64)
    for half, picture in zip(halves, pictures, strict=True):
        np.subtract(picture, np.vdot(picture, window) / window.sum(), out=tapered)
        tapered *= window
        cv2.dft(padded, whole, cv2.DFT_COMPLEX_OUTPUT)
        half[:] = whole.view(np.complex64)[: len(half), :, 0]
    halves[:, 0, 0] = 0
    return halves


@lru_cache(maxsize=4)
def frequencies(shape: tuple[int, ...]) -> Singles:
    """Return ``[right or down, component]`` for a flattened spectrum, in radians a pixel."""
    cycles = np.meshgrid(np.fft.fftfreq(shape[1]), np.linspace(0, 0.5, shape[0]))
    return np.asarray(2 * np.pi * np.reshape(cycles, (2, -1)), np.float32)


def common_shift(cross: np.ndarray, *, is_envelope: bool = False) -> Common:
    """Return the most probable shift, which is 0 unless it is significant.

    ``cross`` is a frame's spectrum times the conjugate of the one before, or the mean of several.
    """
    size = np.abs(cross) if is_envelope else _moving_power(cross)
    if min(cross.shape) < 5 or size.max() < TINY:
        return Common()
    chosen, weight = _informative(size.ravel() / size.max(), not is_envelope)
    waves, phase = frequencies(cross.shape).take(chosen, axis=1), np.angle(cross.take(chosen))
    weight[waves[1] == 0] /= 2  # these come with their mirror images
    weight /= weight.sum()
    sides = np.array([cross.shape[1], 2 * len(cross) - 2])

    def peak(start: Floats, sign: int) -> tuple[Floats, float, Floats, Floats]:
        return climb(waves, weight, phase + np.pi * (sign < 0), start * sides, sides)

    # Climb from rest, as the slow prior asks, and from the best match, which must do better.
    rest, (start, sign) = np.zeros(2), _best_match(cross)
    best = slow = peak(rest, 1)
    if sign < 0 or np.abs(start * sides - slow[0]).max() > 1.2:
        best = peak(start, sign)
    if 1 - slow[1] < 1.05 * (1 - best[1]) + (0.002 if sign > 0 else 0.2):
        best, sign = slow, 1
    found = _judged(*best, waves, sign * weight, phase)
    if not found.shift and weight @ np.cos(phase) < -0.5:  # near rest, the frames are opposites
        found = _judged(*peak(rest, -1), waves, -weight, phase)
    return found if found.explained >= (0.15 if is_envelope else 0.01) else Common()


def is_steady(crosses: np.ndarray, common: Common) -> bool:
    """Say whether the steps agree in preferring a shift to its opposite, as random jumps do not."""
    turn = np.array([common.shift.real, common.shift.imag]) @ frequencies(crosses.shape[1:])
    votes = -common.sign * crosses.imag.reshape(len(crosses), -1) @ np.sin(turn)
    return bool(votes.sum() > _STEADY * np.abs(votes).sum())


def _judged(
    shift: Floats,
    fit: float,
    sharpness: Floats,
    axes: Floats,
    waves: Singles,
    weight: Singles,
    phase: Singles,
) -> Common:
    """Return a peak of the likelihood with its error, or no motion if chance could have made it."""
    at_rest = float(weight @ np.cos(phase))
    # A nearly one-dimensional pattern moves across itself, unless that fits clearly worse.
    if sharpness[0] < 0.06 * sharpness[1]:
        across = axes[:, 1] * (axes[:, 1] @ shift)
        loss = fit - weight @ np.cos(phase + across.astype(np.float32) @ waves)
        shift = across if loss < 0.05 * (fit - at_rest) else shift

    # Flicker and still patterns match a shift and its opposite equally: only the excess counts.
    turn = shift.astype(np.float32) @ waves
    scatter, odd = weight * np.sin(phase + turn), np.sin(turn)
    opponent, error = -weight @ (np.sin(phase) * odd), _OVERLAP * np.linalg.norm(scatter * odd)
    # A poor match is the best of thousands, some of which are good by chance.
    is_plain = opponent > 0.3 and fit > 0.9  # a wave or two misfit by the window, not by noise
    if not is_plain and opponent <= (_SIGNIFICANT + 1.5 * (fit < 0.5)) * error:
        return Common()
    inverse = np.asarray(axes / sharpness, np.float32).T
    deviation = _OVERLAP * np.linalg.norm(inverse @ waves * scatter)
    explained = min((fit - at_rest) / max(1 - at_rest, 1e-6), 1)
    sign = 1 if weight[0] > 0 else -1
    return Common(complex(*shift), np.hypot(deviation, _LEAST_ERROR), explained, sign)


def _moving_power(cross: np.ndarray) -> Singles:
    """Play down what stands still, such as a window's frame, which has no imaginary part."""
    size = np.abs(cross)
    # Averaged over neighbours, or a component's own noise would choose its weight.
    odd, whole = cv2.blur(cross.imag.copy(), (5, 5)), cv2.blur(size, (5, 5))
    size *= np.abs(odd, out=odd) / (np.abs(whole, out=whole) + TINY) + 0.05
    return np.asarray(size)


def _informative(size: Singles, whiten: bool) -> tuple[np.ndarray, Singles]:
    """The flat indices of the Fourier components that rise above the noise, and their weights."""
    whole, some = size.sum(), np.sort(size[:: 2 * (size.size // 4000) + 1])
    typical, noise = float(np.vdot(size, size) / whole), float(some[len(some) // 2])
    # A texture's weak components tell as much as its strong ones. A grating's are only noise.
    if whiten and whole > _TEXTURE * typical:
        least = min(max(3 * noise, 0.003 * typical), 0.02 * typical)
        chosen = np.flatnonzero(size >= least)
        chosen = chosen[:: 1 + len(chosen) // _MOST_WAVES]
        return chosen, size[chosen] / (size[chosen] + least)
    strong = np.sort(size[size >= min(10 * noise, 0.1)])
    least = strong[np.searchsorted(strong.cumsum(), 0.003 * strong.sum())]
    if strong[strong > 0.02].sum() > 0.7 * strong.sum():  # a few waves, and their aperture's spill
        least = max(least, 0.01)
    chosen = np.flatnonzero(size >= least)
    return chosen, size[chosen]


def _best_match(cross: np.ndarray) -> tuple[Floats, int]:
    """The highest peak or deepest trough of the correlation, in shares of the picture's sides."""
    rows, columns = len(cross) // 2, cross.shape[1] // 4
    low = np.zeros((2 * rows, 2 * columns), np.complex64)
    low[:rows, :columns], low[:rows, columns:] = cross[:rows, :columns], cross[:rows, -columns:]
    low[:rows] *= 1 / np.sqrt(np.abs(low[:rows]) + TINY)
    low[0] /= 2
    correlation = cv2.dft(low[..., None].view(np.float32), flags=cv2.DFT_INVERSE)[..., 0]
    trough, peak, at_trough, at_peak = cv2.minMaxLoc(correlation)
    place, sign = (at_trough, -1) if -trough > 1.3 * peak else (at_peak, 1)
    return (np.divide(place, correlation.shape[::-1]) + 0.5) % 1 - 0.5, sign


@lru_cache(maxsize=4)
def _window(shape: tuple[int, int]) -> Singles:
    rows, columns = (np.sin(np.pi * (np.arange(side) + 0.5) / side) for side in shape)
    return np.outer(rows, columns).astype(np.float32)
