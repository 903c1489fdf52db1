"""Arrays of pixels: their limits, and their conversion to grey."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from natstat_core._errors import InputError

MAX_PIXELS = 150_000_000
MAX_SIDE = 4096  # of a frame of a movie
LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601, as JPEG stores grey


def check_pixel_count(count: int, name: object) -> None:
    """Refuse a picture that is past the limit, before its pixels are decoded."""
    if count > MAX_PIXELS:
        raise InputError(
            f"{name} has {count / 1e6:.0f} megapixels and the limit is {MAX_PIXELS / 1e6:.0f}: "
            "crop it or scale it down"
        )


def stretched_grey(image: ArrayLike) -> NDArray[np.float32]:
    """Return a grey or RGB array of any real dtype as grey, stretched to fill 0 to 1."""
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        raise InputError(f"the image has dtype {pixels.dtype}: give an array of real numbers")
    if pixels.ndim < 2 or pixels.shape[2:] not in [(), (1,), (3,)] or pixels.size == 0:
        raise InputError(
            f"the image has shape {pixels.shape}: give [row, column] or [row, column, RGB], "
            "as data.read_image does"
        )
    check_pixel_count(pixels.shape[0] * pixels.shape[1], "the image")
    if np.ma.is_masked(image) or not np.isfinite(pixels).all():
        raise InputError("the image has NaN, infinite or masked pixels: fill them or crop them out")
    # In double precision, so that every dtype and scale rounds to the same single-precision values.
    low, high = float(pixels.min()), float(pixels.max())
    shifted = np.subtract(pixels, low, dtype=float)
    values = np.empty(pixels.shape, np.float32)
    np.divide(shifted, (high - low) or 1, out=values)
    if pixels.shape[2:] == (3,):
        return weighted_grey(values, LUMA_WEIGHTS)
    return values.reshape(values.shape[:2])


def frames_array(values: ArrayLike, axes: str) -> NDArray[np.float32]:
    """Return two or more finite frames as float32. ``axes`` names them, as in "[time, x]"."""
    frames = np.asarray(values)
    if (
        frames.dtype.kind not in "buif"
        or frames.ndim != axes.count(",") + 1
        or 0 in frames.shape[1:]
    ):
        raise InputError(f"the frames are {frames.dtype} {frames.shape}: give real numbers, {axes}")
    if len(frames) < 2:
        raise InputError(f"motion needs two frames or more, and there are {len(frames)}")
    if max(frames.shape[1:]) > MAX_SIDE or frames.size > MAX_PIXELS:
        raise InputError(
            f"{frames.shape} is past the limit of {MAX_SIDE} px a side "
            f"and {MAX_PIXELS / 1e6:.0f} million values: scale it down"
        )
    if not np.isfinite(frames).all():
        raise InputError("the frames have NaN or infinite pixels: fill them")
    return frames.astype(np.float32, copy=False)


def weighted_grey(rgb: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Mix three channels, in a way that gives equal channels back exactly."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    grey: NDArray[np.float32] = green + weights[0] * (red - green) + weights[2] * (blue - green)
    return grey


def undo_srgb(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the relative luminance that sRGB values from 0 to 1 stand for."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def to_srgb(luminance: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the sRGB values that stand for relative luminances from 0 to 1."""
    return np.where(
        luminance <= 0.0031308, 12.92 * luminance, 1.055 * luminance ** (1 / 2.4) - 0.055
    )
