"""The energy model for movies, with the filters of pymoten's default pyramid.

A Gabor filter is a product of three one-dimensional ones. So a movie is projected on every
horizontal profile in one matrix product, then on the vertical ones, and only the few signals that
result are filtered in time.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from natstat_core._checks import Floats, check_range
from natstat_core._errors import InputError
from natstat_core._pixels import frames_array

_SPATIAL_FREQUENCIES = (2, 4, 8, 16)  # cycles in the frame's height
_TEMPORAL_FREQUENCIES = (0, 2, 4)  # Hz
_DIRECTIONS = range(0, 360, 45)
_CYCLES_A_SIGMA, _SIGMAS_APART = 0.6, 3.5
_SECONDS, _TEMPORAL_SIGMA = 2 / 3, 0.3  # a filter's span, and its envelope as a share of that
_PIXELS_A_CHUNK = 3_000_000

FILTER_FIELDS = ("x", "y", "direction", "spatial_frequency", "temporal_frequency", "sigma")
Single = NDArray[np.float32]


def pyramid_filters(rows: int, columns: int) -> np.ndarray:
    """Describe the filters, in order, as records with the :data:`FILTER_FIELDS`.

    Lengths are in heights of the frame, from its top left corner.
    """
    records = [
        (x, y, direction, spatial, temporal, _CYCLES_A_SIGMA / frequency)
        for frequency in _SPATIAL_FREQUENCIES
        for direction in _DIRECTIONS
        for x in _centres(columns / rows, frequency)
        for y in _centres(1, frequency)
        for temporal in _TEMPORAL_FREQUENCIES
        if temporal or direction < 180  # a filter that does not move has no direction
        for spatial in ([frequency, 0] if direction == 0 else [frequency])  # 0: flicker alone
    ]
    return np.array(records, [(name, float) for name in FILTER_FIELDS])


def energy_pyramid(movie: ArrayLike, fps: float) -> Floats:
    """Return amplitudes ``[time, filter]`` for a movie ``[time, row, column]``.

    They are pymoten's, before its logarithm. As there, the movie is zero before and after itself,
    and its mean is not removed. It is read in chunks, so it may be a memory map.
    """
    frames = np.asarray(movie)
    frames_array(frames[:2] if frames.ndim else frames, "[time, row, column]")
    check_range("fps", fps, 3, 2000)
    count, rows, columns = frames.shape
    if min(rows, columns) < 2 or columns > 16 * rows:
        raise InputError(
            f"frames have shape {rows, columns}: give at most 16 times as wide as high"
        )
    bank = _bank(rows, columns, float(fps))
    taps, filters = bank.taps.shape[1:]
    ahead = math.ceil(taps / 2) - 1
    amplitudes = np.empty((count, filters), np.float32)
    chunk = max(1, min(512, _PIXELS_A_CHUNK // (rows * columns)))
    # The spatial responses that the next outputs still need.
    recent = np.zeros((taps - 1 - ahead, 2, filters), np.float32)
    done = 0
    for run in np.array_split(frames, -(-count // chunk)):
        recent = np.concatenate([recent, bank.project(run)])
        if done + len(recent) - (taps - 1 - ahead) == count:
            recent = np.pad(recent, [(0, ahead), (0, 0), (0, 0)])
        ready = max(len(recent) - taps + 1, 0)
        _filter_in_time(recent, bank.taps, amplitudes[done : done + ready])
        recent, done = recent[ready:], done + ready
    return amplitudes


@dataclass(frozen=True, eq=False)
class _Bank:
    """Real profiles, and how each filter's complex response is put together from their products.

    A scale has five profiles at each centre: a plain window, and a cosine and a sine at the two
    frequencies that a cardinal and a diagonal grating have along one axis.
    """

    horizontal: Single
    scales: list[tuple[slice, Single]]
    terms: NDArray[np.intp]  # [4, filter]: cos·cos, sin·sin, sin·cos and cos·sin
    signs: Single
    taps: Single  # [real or imaginary, lag, filter]

    def project(self, run: np.ndarray) -> Single:
        """Return ``[time, real or imaginary, filter]``."""
        count, rows, columns = run.shape
        across = self.horizontal @ run.astype(np.float32, copy=False).reshape(-1, columns).T
        products = np.hstack(
            [
                (across[own].reshape(-1, rows) @ vertical)
                .reshape(-1, count, vertical.shape[1])
                .transpose(1, 0, 2)
                .reshape(count, -1)
                for own, vertical in self.scales
            ]
        )
        if not np.isfinite(products).all():
            raise InputError("the movie has NaN or infinite pixels: fill them")
        return _combine(products, self.terms, self.signs)


@lru_cache(maxsize=4)
def _bank(rows: int, columns: int, fps: float) -> _Bank:
    filters, aspect = pyramid_filters(rows, columns), columns / rows
    angle = np.radians(filters["direction"])
    moves = filters["spatial_frequency"] > 0
    slopes = np.round([-np.cos(angle) * moves, np.sin(angle) * moves], 6)
    # The place of each axis's cosine among a centre's five profiles; its sine follows.
    cosine = np.select([slopes == 0, np.abs(slopes) == 1], [0, 1], 3)
    sine, (x_sign, y_sign) = np.where(slopes == 0, 0, cosine + 1), np.sign(slopes)
    signs = np.array([np.ones(len(filters)), -x_sign * y_sign, x_sign, y_sign], np.float32)

    terms = np.empty((4, len(filters)), np.intp)
    horizontal, scales, first_profile, first_product = [], [], 0, 0
    for frequency in _SPATIAL_FREQUENCIES:
        xs, ys = _centres(aspect, frequency), _centres(1, frequency)
        across = _profiles(np.linspace(0, aspect, columns), xs, frequency)
        down = _profiles(np.linspace(0, 1, rows), ys, frequency)
        own = filters["sigma"] == _CYCLES_A_SIGMA / frequency
        x, y = (
            5 * np.searchsorted(xs, filters["x"][own]),
            5 * np.searchsorted(ys, filters["y"][own]),
        )
        for term, (i, j) in enumerate(
            [(cosine, cosine), (sine, sine), (sine, cosine), (cosine, sine)]
        ):
            terms[term, own] = first_product + (x + i[0, own]) * len(down) + y + j[1, own]
        horizontal.append(across)
        scales.append((slice(first_profile, first_profile + len(across)), down.T.copy()))
        first_profile += len(across)
        first_product += len(across) * len(down)

    span = int(fps * _SECONDS)
    time = (np.arange(span) / span - 0.5)[::-1, None]  # reversed, for a convolution
    phase = 2 * np.pi * filters["temporal_frequency"] * span / fps * time
    taps = np.exp(-0.5 * (time / _TEMPORAL_SIGMA) ** 2) * np.array([np.cos(phase), np.sin(phase)])
    return _Bank(np.vstack(horizontal), scales, terms, signs, taps.astype(np.float32))


def _centres(extent: float, frequency: float) -> Floats:
    apart = _CYCLES_A_SIGMA / frequency * _SIGMAS_APART
    each_side = max(math.floor((extent - apart) / apart / 2), 0)
    return np.asarray(extent / 2 + apart * np.arange(-each_side, each_side + 1))


def _profiles(places: Floats, centres: Floats, frequency: float) -> Single:
    cycles = (places - centres[:, None]) * frequency
    window = np.exp(-0.5 * (cycles / _CYCLES_A_SIGMA) ** 2)
    window[window < 1e-10] = 0  # denormal numbers are slow
    waves = [
        wave(2 * np.pi * cycles * slope) for slope in (1, 0.5**0.5) for wave in (np.cos, np.sin)
    ]
    profiles = np.stack([window, *(window * wave for wave in waves)], axis=1)
    return profiles.reshape(-1, len(places)).astype(np.float32)


@njit(cache=True, nogil=True)
def _combine(products: Single, terms: NDArray[np.intp], signs: Single) -> Single:
    responses = np.empty((len(products), 2, terms.shape[1]), np.float32)
    for time, row in enumerate(products):
        for part in range(2):
            a, b = 2 * part, 2 * part + 1
            for k in range(terms.shape[1]):
                first, second = row[np.uintp(terms[a, k])], row[np.uintp(terms[b, k])]
                responses[time, part, k] = signs[a, k] * first + signs[b, k] * second
    return responses


@njit(cache=True, nogil=True, fastmath=True)
def _filter_in_time(responses: Single, taps: Single, amplitudes: Single) -> None:
    filters = taps.shape[2]
    real, imaginary = np.empty(filters, np.float32), np.empty(filters, np.float32)
    for time in range(len(amplitudes)):
        real[:] = imaginary[:] = 0
        for lag in range(taps.shape[1]):
            a, b = responses[time + lag, 0], responses[time + lag, 1]
            c, d = taps[0, lag], taps[1, lag]
            for k in range(filters):
                real[k] += a[k] * c[k] - b[k] * d[k]
                imaginary[k] += a[k] * d[k] + b[k] * c[k]
        for k in range(filters):
            amplitudes[time, k] = math.sqrt(real[k] ** 2 + imaginary[k] ** 2)
