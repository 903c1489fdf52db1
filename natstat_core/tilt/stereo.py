"""Disparity by windowed cross-correlation, and the range over which to search for it."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import InputError, Singles, check_range, over_rows, stretched_grey
from natstat_core.filters.gradients import check_sigma, gaussian_window
from natstat_core.tilt._kernels.matching import match_rows

MAX_OFFSETS = 2048
_SMALL_WIDTH, _SMALL_SIGMA = 256, 2.0
_MIN_MATCHES = 0.03  # of a small copy's pixels


def disparity(
    left: ArrayLike, right: ArrayLike, disparity_range: tuple[float, float], sigma: float = 3.0
) -> Singles:
    """Return the offset that maximises the normalised correlation, to a fraction of a pixel.

    Parameters
    ----------
    left, right
        A rectified pair of one size, grey or in colour.
    disparity_range
        The lowest and highest offset to try, in pixels, of either sign.
    sigma
        Of the Gaussian window, in pixels.

    Returns
    -------
    ndarray
        ``d`` in pixels, where ``left[y, x]`` matches ``right[y, x - d]``. It is NaN where a picture
        is flat.

    Examples
    --------
    >>> noise = np.random.default_rng(0).random((40, 60))
    >>> round(float(disparity(noise[:, :-4], noise[:, 4:], (0, 8))[20, 30]))
    4
    """
    return np.asarray(match(*grey_pair(left, right), disparity_range, sigma)[0])


def grey_pair(left: ArrayLike, right: ArrayLike) -> tuple[Singles, Singles]:
    """Return both views as grey from 0 to 1, and refuse two sizes."""
    first, second = stretched_grey(left), stretched_grey(right)
    if first.shape != second.shape:
        sizes = "{1} × {0} px and the right {3} × {2}".format(*first.shape, *second.shape)
        raise InputError(f"the left view is {sizes}: give a rectified pair of one size")
    return first, second


def match(
    left: Singles, right: Singles, disparity_range: tuple[float, float], sigma: float
) -> Singles:
    """Return the disparity and the correlation at its peak, for a :func:`grey_pair`."""
    check_sigma(sigma)
    low, high = _offsets(disparity_range, left.shape[1])
    views = np.ascontiguousarray(left, np.float32), np.ascontiguousarray(right, np.float32)
    found = np.empty((2, *left.shape), np.float32)
    search = partial(match_rows, views, low, high, gaussian_window(sigma), found)
    over_rows(search, len(left), left.shape[1] * (high - low + 16) / 80)
    return found


def consistent_match(
    left: Singles, right: Singles, disparity_range: tuple[float, float], sigma: float
) -> tuple[Singles, Singles]:
    """As :func:`match`, but the disparity is NaN if it is weak, or the other view disagrees."""
    forward, correlation = match(left, right, disparity_range, sigma)
    backward = match(right, left, (-disparity_range[1], -disparity_range[0]), sigma)[0]
    there = np.arange(forward.shape[1]) - np.nan_to_num(forward)
    columns = np.clip(there.round().astype(int), 0, forward.shape[1] - 1)
    agreed = (correlation > 0.5) & (np.abs(forward + np.take_along_axis(backward, columns, 1)) < 1)
    return np.where(agreed, forward, np.nan), correlation


def sure_disparities(left: Singles, right: Singles) -> Singles:
    """Return disparities, of either sign, on which small copies of both views agree."""
    factor = reduction(left)
    left, right = shrunk(left, factor), shrunk(right, factor)
    reach = left.shape[1] // 3
    forward, correlation = consistent_match(left, right, (-reach, reach), _SMALL_SIGMA)
    sure = correlation > 0.9
    # A chance match seldom survives a wider window.
    sure &= np.abs(forward - match(left, right, (-reach, reach), 3 * _SMALL_SIGMA)[0]) < 1
    if sure.mean() < _MIN_MATCHES:
        return np.zeros(0, np.float32)
    # A repeating pattern matches at many offsets, so an unusual one must beat the usual ones.
    low, high = np.percentile(forward[sure], [20, 80]) + np.array([-1, 1])
    usual = match(left, right, (low, high), _SMALL_SIGMA)[1]
    sure &= ((forward > low) & (forward < high)) | (1 - correlation < 0.5 * (0.95 - usual))
    # Parallel cameras give one sign of disparity, so a few matches of the other are false.
    for wrong_side in (forward < -2, forward > 2):
        if wrong_side[sure].mean() < 0.05 and low * high > 0:
            sure &= ~wrong_side
    return np.asarray(factor * forward[sure])


def find_disparity_range(left: ArrayLike, right: ArrayLike) -> tuple[int, int]:
    """Return a range of disparities that covers the scene, found from the pictures alone.

    Offsets of over a third of the width are not found.

    Parameters
    ----------
    left, right
        A rectified pair of one size, grey or in colour.

    Returns
    -------
    low, high
        In pixels, with a margin.
    """
    views = grey_pair(left, right)
    found = sure_disparities(*views)
    if not len(found) and (half := reduction(views[0]) // 2):
        # Fine grain does not match in small copies that lie half of their own pixel apart.
        found = sure_disparities(views[0], np.roll(views[1], half, axis=1)) + half
    if not len(found):
        raise InputError(
            "too little in the two views matches along their rows: "
            "give a rectified stereo pair, or state the range of disparities"
        )
    low, high = np.percentile(found, [0.5, 99.5])
    margin = reduction(views[0]) + 0.15 * (high - low)
    return int(np.floor(low - margin)), int(np.ceil(high + margin))


def checked_range(
    left: Singles, right: Singles, disparity_range: tuple[float, float] | None, scale: float = 1
) -> tuple[float, float]:
    """Return the range, found if need be, and refuse a pair whose eyes look swapped.

    Parallel cameras give no negative disparity. Converging ones do, so theirs must be stated. The
    views have been shrunk ``scale`` times since that range was stated, and messages undo that.
    """
    if disparity_range is None:
        if not (left.any() and right.any()):
            return 0, 0
        low, high = find_disparity_range(left, right)
        if low + high < 0 and np.median(sure_disparities(left, right)) < -1:
            raise InputError(
                "the eyes look swapped: give the left view first, or if the cameras converge, "
                f"state the range of disparities, about {scale * low:.0f} to {scale * high:.0f}"
            )
        return low, high
    low, high = _offsets(disparity_range, round(scale * left.shape[1]))
    found, slack = scale * sure_disparities(left, right), scale * reduction(left) / 2
    inside, mirrored = (
        np.count_nonzero((d > low - slack) & (d < high + slack)) for d in (found, -found)
    )
    if inside >= 0.25 * len(found):
        return low / scale, high / scale
    where = f"the views match at about {np.median(found):.0f} px, outside {low} to {high}"
    if mirrored > 0.5 * len(found):
        raise InputError(f"{where}, so the eyes look swapped: give the left view first")
    raise InputError(f"{where}: widen the range of disparities")


def _offsets(disparity_range: tuple[float, float], width: int) -> tuple[int, int]:
    if np.shape(disparity_range) != (2,):
        raise InputError(f"the disparity range is {disparity_range!r}: give (low, high)")
    low, high = disparity_range
    check_range("the lowest disparity", low, -1e5, 1e5)
    check_range("the highest disparity", high, low, low + MAX_OFFSETS)
    if low >= width or high <= -width:
        raise InputError(f"no disparity from {low} to {high} fits in {width} px: give smaller ones")
    return max(int(np.floor(low)), -width), min(int(np.ceil(high)), width)


def reduction(view: Singles) -> int:
    """Return how many times a view is shrunk for a first, coarse search."""
    return min(-(-view.shape[1] // _SMALL_WIDTH), len(view))


def shrunk(view: np.ndarray, factor: int) -> np.ndarray:
    """Return the mean of each square of ``factor`` pixels."""
    rows, columns = (size // factor for size in view.shape)
    strips = view[: rows * factor, : columns * factor].reshape(rows, factor, -1).mean(axis=1)
    return np.asarray(sum(strips[:, k::factor] for k in range(factor)) / np.float32(factor))
