"""The adaptive-resonance line finder: from pixels to line-support regions to segments."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from natstat_core._support import (
    Floats,
    Ints,
    Result,
    Singles,
    check_range,
    percentiles,
    stretched_grey,
)
from natstat_core.filters.gradients import gradient
from natstat_core.grouping._kernels.lines import find_crests, resonate

_COLUMNS = pd.Index(["x0", "y0", "x1", "y1", "support"])
_SIGMA, _ROUNDING = 1.0, 1e-5
_NOISE_MULTIPLE, _FAINTEST = 3.0, 0.01  # the threshold: of the noise, and of the picture's range


class LineSupport(Result):
    """The line finder's nodes, and the pixels that each won.

    Attributes
    ----------
    regions
        ``[row, column]``: each pixel's node, or −1.
    segments
        Each node's ``x0, y0, x1, y1, support``, in pixels.
    """

    regions: Ints
    segments: Floats


def find_lines(image: ArrayLike, vigilance: float = 0.2, min_length: float = 12) -> pd.DataFrame:
    """Find a picture's straight edges.

    Parameters
    ----------
    image
        Grey or RGB, of any depth.
    vigilance
        From 0 to 1: how well a pixel must match a line to join it. Higher values cut a curve
        into more pieces, and at last break up straight lines too.
    min_length
        In pixels.

    Returns
    -------
    DataFrame
        ``x0, y0, x1, y1, support``, the best supported first. The brighter side is on the
        left of the way from the first end to the second, as seen on the screen. ``support``
        counts the pixels of a segment's region.

    Examples
    --------
    >>> len(find_lines(np.pad(np.ones((40, 40)), 20)))
    4
    """
    check_range("min_length", min_length, 0, 1e6)
    segments = support_regions(image, vigilance).segments
    right, down = segments[:, 2] - segments[:, 0], segments[:, 3] - segments[:, 1]
    kept = segments[right * right + down * down >= min_length**2]
    *ends, support = kept[np.argsort(-kept[:, 4], kind="stable")].T
    # Numbered first, since inferring the names' type takes as long as a small picture does.
    table = pd.DataFrame(dict(enumerate([*ends, support.astype(int)])), copy=False)
    table.columns = _COLUMNS.copy()
    return table


def support_regions(image: ArrayLike, vigilance: float = 0.2) -> LineSupport:
    r"""Let the pixels on the crests of the gradient compete for nodes, each of which holds a line.

    A pixel :math:`d` px off a node's line, whose gradient is turned :math:`a` radians from its
    normal, may join it if :math:`\exp(-[(d / 0.8)^2 + (a / 0.3)^2] / 2)` is over the vigilance.

    Parameters
    ----------
    image
        Grey or RGB, of any depth.
    vigilance
        From 0 to 1: how well a pixel must match a line to join it. Higher values cut a curve
        into more pieces, and at last break up straight lines too.

    Returns
    -------
    LineSupport
        A node's region is the pixels that it won, with the strong ones on either side of
        them.
    """
    check_range("vigilance", vigilance, 0.01, 0.99)
    grey = stretched_grey(image)
    slopes = gradient(grey, _SIGMA)
    size = np.einsum("ijk,ijk->jk", slopes, slopes)
    np.sqrt(size, out=size)
    # The weakest quarter of gradients is taken for noise, whose size follows Rayleigh's law.
    weak, strong = percentiles(np.fmax(size[::5, ::5], 0), 25, 99)
    noise = weak / 0.76
    if _NOISE_MULTIPLE * noise > strong / 2 and min(grey.shape) > 2:
        # Edges are everywhere, as in a grating, or nowhere. What is left after second differences
        # along both axes tells which: for white noise its median is 20 times the gradient's size.
        noise = min(noise, np.median(np.abs(np.diff(np.diff(grey, 2, axis=0), 2, axis=1))) / 20)
    threshold = _NOISE_MULTIPLE * noise
    if threshold < _FAINTEST:
        threshold = max(threshold, _FAINTEST * _bulk_range(grey))
    crests = find_crests(slopes, size, threshold)
    return LineSupport(*resonate(crests, -2 * math.log(vigilance)))


def _bulk_range(grey: Singles) -> float:
    """The range of the greys that reach into several rows or columns, as a hot pixel does not."""
    highs, lows = [], []
    for axis, lines in enumerate(grey.shape[::-1]):
        strays = min(4 + lines // 200, lines - 1)
        highs.append(np.sort(grey.max(axis))[-1 - strays])
        lows.append(np.sort(grey.min(axis))[strays])
    return max(float(max(highs) - min(lows)), _ROUNDING)
