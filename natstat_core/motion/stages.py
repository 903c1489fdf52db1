"""The three stages of the model, for movies ``[time, row, column]``.

The paper gives no equations, so these are ours. With ``g`` a spatial Gaussian, ``K(d, δ)`` a ridge
that moves in direction ``d = ±1`` and is shifted by ``δ``, and ``h = ±1`` the phase::

    U = (g_centre − g_surround) * I          ON = [U]+          OFF = [−U]+
    E(d) = g_pooling * (K(d, 0) * (ON + OFF))²                  C(d) = [E(d) − E(−d)]+
    A(d, h) = (K(d, h·offset) * OFF + K(d, −h·offset) * ON)²
    S(d, h) = [A(d, h) − A(−d, h) − A(d, −h) − inhibition · g_spread * C(−d)]+
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from natstat_core import filters
from natstat_core._support import Bools, Floats, check_range

_REACH = 3.0  # standard deviations, after which a kernel is cut off
_GAMMA_SHAPE = 6
_NEGLIGIBLE = 1e-7  # of a ridge's gain: single precision cannot hold less
_REMEMBERED = 2_000_000  # the largest grid whose kernels are kept for the next call

Spectrum = NDArray[np.complex64]


@dataclass(frozen=True)
class Parameters:
    """The model's one set of parameters. Sizes are standard deviations, in pixels or frames.

    Attributes
    ----------
    centre, surround
        Of the unoriented stage.
    thickness, duration, length
        Of the moving ridge: across it, in time, and (in two dimensions) along it.
    offset
        How far the ON and OFF ridges of a phase-sensitive channel lie from its middle.
    pooling
        Of the phase-insensitive energy.
    inhibition, spread
        The weight and the breadth of the phase-insensitive stage's hold on the other.
    exponent
        1 leaves out the squaring, as the paper's text does if read literally.
    causal
        Use only the past: a gamma envelope in time, in place of a Gaussian.
    flicker
        The gain of a second input to the phase-insensitive stage: the size of U's change since the
        last frame. The paper's model has none.
    """

    centre: float = 1.5
    surround: float = 3.0
    thickness: float = 2.0
    duration: float = 8.0
    length: float = 4.0
    offset: float = 2.0
    pooling: float = 8.0
    inhibition: float = 8.0
    spread: float = 10.0
    exponent: float = 2.0
    causal: bool = False
    flicker: float = 0.0

    def __post_init__(self) -> None:
        for name in ("centre", "surround", "pooling", "spread"):
            check_range(name, getattr(self, name), 0.5, 50)
        for name in ("thickness", "duration", "length"):
            check_range(name, getattr(self, name), 1, 32)
        check_range("offset", self.offset, 0, 20)
        check_range("inhibition", self.inhibition, 0, 1000)
        check_range("flicker", self.flicker, 0, 100)
        check_range("exponent", self.exponent, 1, 4)

    @property
    def envelope(self) -> tuple[NDArray[np.int64], Floats]:
        """The ridge's lags in frames, positive into the past, and their weights, of unit sum."""
        reach = math.ceil(_REACH * self.duration)
        if self.causal:
            scale = self.duration / math.sqrt(_GAMMA_SHAPE)
            lags = np.arange(math.ceil(_GAMMA_SHAPE * scale + reach) + 1)
            weights = lags ** (_GAMMA_SHAPE - 1.0) * np.exp(-lags / scale)
        else:
            lags = np.arange(-reach, reach + 1)
            weights = np.exp(-0.5 * (lags / self.duration) ** 2)
        return lags, weights / weights.sum()

    @property
    def delays(self) -> Floats:
        """The lags from the envelope's centroid, where the ridges of all velocities cross."""
        lags, weights = self.envelope
        return np.asarray(lags - lags @ weights)

    @cached_property
    def context(self) -> tuple[int, int]:
        """How many frames before and after its own a response depends on."""
        lags, _ = self.envelope
        return int(lags[-1]) + bool(self.flicker), int(-lags[0])


def unoriented(movie: Floats, parameters: Parameters) -> tuple[Floats, Floats]:
    """Return the ON and the OFF signals."""
    # Without its mean, a flat frame is exactly zero, and rounding invents no signal.
    contrast = movie - movie.mean(axis=(1, 2), keepdims=True, dtype=float).astype(np.float32)
    signal = blur(contrast, parameters.centre) - blur(contrast, parameters.surround)
    return np.maximum(signal, 0), np.maximum(-signal, 0)


class OrientedStages:
    """The two oriented stages along one axis, in degrees, at one speed, in pixels a frame.

    Each is computed when it is first asked for. Direction 0 is along the axis, and 1 against it.
    """

    def __init__(self, movie: Floats, parameters: Parameters, direction: float, speed: float):
        self.on, self.off = unoriented(movie, parameters)
        self._parameters = parameters
        # Zeros as wide as a ridge reaches, so that nothing wraps round.
        reach = parameters.offset + _REACH * max(parameters.thickness, parameters.length)
        margin = math.ceil(speed * _REACH * parameters.duration + reach)
        rows, columns = (
            fft.next_fast_len(side + margin, real=True) if side > 1 else 1
            for side in movie.shape[1:]
        )
        self._grid = (fft.next_fast_len(len(movie) + sum(parameters.context)), rows, columns)
        build = _remembered_ridges if math.prod(self._grid) <= _REMEMBERED else _ridges
        self._ridges = build(parameters, self._grid, direction, speed)

    @cached_property
    def phase_insensitive(self) -> Floats:
        """``C[direction]``."""
        p = self._parameters
        drive = self._drive(self._spectrum(self.on + self.off))
        if p.flicker:
            local = self.on - self.off
            change = np.float32(p.flicker) * np.abs(np.diff(local, axis=0, prepend=local[:1]))
            drive += self._drive(self._spectrum(change, is_held=False) * self._ridges.less_mean)
        energy = blur(drive, p.pooling)
        return _beyond_rounding(energy - energy[::-1], energy)

    @cached_property
    def phase_sensitive(self) -> Floats:
        """``S[direction, phase]``. Phase 0 is dark then light along the axis, and 1 the reverse."""
        p, shift = self._parameters, self._ridges.shift
        on, off = self._spectrum(self.on), self._spectrum(self.off)
        a = np.stack([self._drive(s * off + s.conj() * on) for s in (shift, shift.conj())], axis=1)
        lead = a - a[::-1] - a[:, ::-1]
        if p.inhibition:
            lead -= np.float32(p.inhibition) * blur(self.phase_insensitive[::-1], p.spread)[:, None]
        return _beyond_rounding(lead, a)

    def _spectrum(self, signal: Floats, is_held: bool = True) -> Spectrum:
        """``[temporal frequency, wave]``, with the first and last frames held still, if asked."""
        (frames, rows, columns), (before, _) = self._grid, self._parameters.context
        waves = fft.rfft(signal, columns)
        waves = waves[:, 0] if rows == 1 else fft.fft(waves, rows, axis=1)[:, self._ridges.passed]
        held = np.empty((frames, waves.shape[1]), np.complex64)
        held[:before], held[before:] = is_held * waves[0], is_held * waves[-1]
        held[before : before + len(waves)] = waves
        return np.asarray(fft.fft(held, axis=0, overwrite_x=True))

    def _drive(self, spectrum: Spectrum) -> Floats:
        """Pass a signal through the ridge of each direction, and square it."""
        (frames, rows, columns), (before, _) = self.on.shape, self._parameters.context
        waves = fft.ifft(self._ridges.kernels * spectrum, axis=1, overwrite_x=True)
        waves = waves[:, before : before + frames, None]
        if rows > 1:
            whole = np.zeros((2, frames, *self._ridges.passed.shape), np.complex64)
            whole[..., self._ridges.passed] = waves[:, :, 0]
            waves = fft.ifft(whole, axis=2, overwrite_x=True)[:, :, :rows]
        linear = fft.irfft(waves, self._grid[2])[..., :columns]
        return np.asarray(np.abs(linear) ** self._parameters.exponent)


class _Ridges(NamedTuple):
    """Transfer functions, for those spatial waves that a ridge has ``passed``."""

    passed: Bools
    kernels: Spectrum  # [direction, temporal frequency, wave]
    shift: Spectrum  # sideways, by the offset
    less_mean: Floats


def _ridges(p: Parameters, grid: tuple[int, int, int], direction: float, speed: float) -> _Ridges:
    frames, rows, columns = grid
    rightward, upward = filters.frequency_grid((rows, columns))
    rightward = rightward[:, : columns // 2 + 1]
    frequency = (rightward + 1j * upward) * np.exp(-1j * np.radians(direction))
    ridge = np.exp(
        -2 * np.pi**2 * ((p.thickness * frequency.real) ** 2 + (p.length * frequency.imag) ** 2)
    )
    # The Nyquist frequency has no sign, and would break the mirror symmetry.
    ridge *= np.maximum(np.abs(upward), np.abs(rightward)) < 0.499
    passed = (ridge > _NEGLIGIBLE) | (rows == 1)
    frequency, ridge = frequency[passed], ridge[passed] * (ridge[passed] > _NEGLIGIBLE)

    lags, weights = p.envelope
    angle = np.outer(speed * p.delays, -2 * np.pi * frequency.real).astype(np.float32)
    taps = np.zeros((frames, len(ridge)), np.complex64)
    taps[lags] = np.outer(weights, ridge).astype(np.float32) * (np.cos(angle) + 1j * np.sin(angle))
    return _Ridges(
        passed,
        fft.fft(np.array([taps, taps.conj()]), axis=1, overwrite_x=True),
        np.exp(-2j * np.pi * frequency.real * p.offset).astype(np.complex64),
        -np.expm1(-2 * (np.pi * p.pooling * np.abs(frequency)) ** 2).astype(np.float32),
    )


_remembered_ridges = lru_cache(maxsize=8)(_ridges)


def blur(frames: Floats, sigma: float) -> Floats:
    """Blur the last two axes by a Gaussian, repeating their edges."""
    rows, columns = frames.shape[-2:]
    across = frames.reshape(-1, columns) @ _blur_matrix(columns, sigma).T
    across = across.reshape(*frames.shape[:-1], -1)
    return np.asarray(across if rows == 1 else _blur_matrix(rows, sigma) @ across)


@lru_cache(maxsize=16)
def _blur_matrix(size: int, sigma: float) -> Floats:
    identity = np.eye(size, dtype=np.float32)
    return np.asarray(ndimage.gaussian_filter1d(identity, sigma, axis=0, mode="nearest"))


def _beyond_rounding(difference: Floats, terms: Floats) -> Floats:
    """Rectify in place. What is left of equal terms, as in a still picture, is exactly zero."""
    largest = terms.max(axis=(*range(terms.ndim - 3), -2, -1), keepdims=True)
    difference -= np.float32(1e-5) * largest
    return np.asarray(np.maximum(difference, 0, out=difference))
