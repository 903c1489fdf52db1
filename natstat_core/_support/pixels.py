"""Arrays of pixels: their limits, and the one converter of each kind of input."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support.checks import Singles, unmasked
from natstat_core._support.errors import InputError

MAX_PIXELS = 150_000_000
MAX_SIDE = 4096  # of a frame of a movie
_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601, as JPEG stores grey


def check_pixel_count(count: int, name: object) -> None:
    """Refuse a picture that is past the limit, before its pixels are decoded."""
    if count > MAX_PIXELS:
        raise InputError(
            f"{name} has {count / 1e6:.0f} megapixels and the limit is {MAX_PIXELS / 1e6:.0f}: "
            "crop it or scale it down"
        )


def as_picture(image: ArrayLike, name: object = "the image", stretch: bool = False) -> Singles:
    """Return any picture as ``[row, column, grey or RGB]``, in single precision from 0 to 1.

    Unsigned integers run from black to their type's largest value. Other types run from 0 to 1,
    widened as far as their values need. With ``stretch``, every picture just fills that range.
    Where a last channel is alpha, what is transparent becomes mid-grey.
    """
    pixels = unmasked(image)
    if pixels.dtype.kind not in "buif":
        raise InputError(f"{name} has dtype {pixels.dtype}: give an array of real numbers")
    if pixels.ndim < 2 or pixels.shape[2:] not in [(), (1,), (2,), (3,), (4,)] or pixels.size == 0:
        raise InputError(f"{name} has shape {pixels.shape}: give [row, column], grey, RGB or RGBA")
    check_pixel_count(pixels.shape[0] * pixels.shape[1], name)
    pixels = np.atleast_3d(pixels)
    if pixels.shape[2] % 2 == 0:
        colour, opacity = as_picture(pixels[..., :-1], name), as_picture(pixels[..., -1], name)
        pixels = colour * opacity + 0.5 * (1 - opacity)
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite(high - low):
        raise InputError(f"{name} has NaN, infinite or masked pixels: fill them or crop them out")
    if not stretch:
        white = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
        low, high = min(low, 0), max(high, white)
    # Wide enough that every dtype and scale rounds to the same single-precision values.
    exact = np.float32 if pixels.dtype.kind in "bui" and pixels.itemsize <= 2 else np.float64
    shifted: np.ndarray = pixels.astype(exact, order="C")
    shifted -= low
    shifted /= (high - low) or 1
    return shifted.astype(np.float32, copy=False)


def stretched_grey(image: ArrayLike) -> Singles:
    """Return any picture as grey ``[row, column]``, stretched to fill 0 to 1."""
    return to_grey(as_picture(image, stretch=True))


def as_frames(values: ArrayLike, axes: str) -> Singles:
    """Return two or more finite frames as float32. ``axes`` names them, as in "[time, x]"."""
    frames = unmasked(values)
    has_axes = frames.ndim == axes.count(",") + 1 and 0 not in frames.shape[1:]
    if frames.dtype.kind not in "buif" or not has_axes:
        raise InputError(f"the frames are {frames.dtype} {frames.shape}: give real numbers, {axes}")
    if len(frames) < 2:
        raise InputError(f"motion needs two frames or more, and there are {len(frames)}")
    if max(frames.shape[1:]) > MAX_SIDE or frames.size > MAX_PIXELS:
        raise InputError(
            f"{frames.shape} is past the limit of {MAX_SIDE} px a side "
            f"and {MAX_PIXELS / 1e6:.0f} million values: scale it down"
        )
    if not np.isfinite(frames).all():
        raise InputError("the frames have NaN, infinite or masked pixels: fill them")
    return frames.astype(np.float32, copy=False)


def frame_stream(movie: Iterable[ArrayLike]) -> tuple[tuple[int, ...], Iterator[np.ndarray]]:
    """Return the shape of a movie's frames, and the frames, each checked for that as it comes."""
    # Copied, since a source may fill one buffer again and again.
    frames = (unmasked(frame).copy() for frame in (movie if np.iterable(movie) else []))
    start = list(islice(frames, 2))
    shape = start[0].shape if start else (1, 1)
    as_frames(np.zeros((len(start), *shape), np.result_type(*start, bool)), "[time, row, column]")

    def checked(frame: np.ndarray) -> np.ndarray:
        if frame.shape != shape:
            raise InputError("the frames differ in size: crop or scale them alike")
        return frame

    return shape, map(checked, chain(start, frames))


def to_grey(channels: Singles, weights: Singles = _LUMA_WEIGHTS) -> Singles:
    """Mix ``[row, column, grey or RGB]``, in a way that gives equal channels back exactly."""
    if channels.shape[-1] == 1:
        return channels[..., 0]
    red, green, blue = np.moveaxis(channels, -1, 0)
    return np.asarray(green + weights[0] * (red - green) + weights[2] * (blue - green))


def undo_srgb(values: Singles) -> Singles:
    """Return the relative luminance that sRGB values from 0 to 1 stand for."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def to_srgb(luminance: Singles) -> Singles:
    """Return the sRGB values that stand for relative luminances from 0 to 1."""
    return np.where(
        luminance <= 0.0031308, 12.92 * luminance, 1.055 * luminance ** (1 / 2.4) - 0.055
    )


def percentiles(values: Singles, *percents: float) -> np.ndarray:
    """As ``np.percentile`` of finite values, whose selection is slower than a vectorised sort."""
    ordered = np.sort(values, axis=None)
    ranks = np.array(percents) * ((len(ordered) - 1) / 100)
    below = ranks.astype(int)
    low, high = ordered[below], ordered.take(below + 1, mode="clip")
    return np.asarray(low + (ranks - below) * (high - low))
