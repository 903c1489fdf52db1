"""Edge extraction, by steps (a) to (j) of Geisler and Perry (2009)."""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise, product
from operator import call
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from natstat_core import filters
from natstat_core._support import (
    Floats,
    InputError,
    Singles,
    check_range,
    map_threads,
    stretched_grey,
    thread_count,
)
from natstat_core.contours import thresholds
from natstat_core.contours._kernels.crossings import weigh
from natstat_core.contours.crossings import FLANK, ORIENTED, find_elements
from natstat_core.contours.elements import Edges

_MARGIN_IN_PERIODS = 3.2
_TILE_IN_MARGINS = 18
_BAND_PIXELS = 90_000
_COARSE = 3  # times the scale of the gradient


@dataclass(frozen=True)
class EdgeSettings:
    """The filters and thresholds of :func:`extract_edges`. The filters' defaults are the paper's.

    Attributes
    ----------
    peak_frequency
        Of every filter, in cycles a pixel.
    octaves, orientation_bandwidth
        Full widths at half height, in octaves and in degrees.
    min_energy, semi_saturation
        The least normalised energy: the best orientation's amplitude, over the mean amplitude of
        all orientations plus ``semi_saturation`` times the image's mean absolute deviation. A
        straight edge scores about 4 and a dot 1, so by default this drops nothing.
    min_gradient
        The least size of the image gradient, as a fraction of the band-pass slope. It removes the
        echoes that the filter's ringing draws beside an edge; ``None`` turns it off.
    min_crest
        The share by which the gradient must fall on both sides of an edge. It removes the foot
        and the shoulder of a ramp; ``None`` turns it off.
    min_snr
        The least gradient, in standard deviations of the noise that is measured round it.
    min_contrast
        The faintest step that counts among clutter, as a share of the picture's range of grey.
        On a quiet ground, fainter ones count too.
    trim_bars
        Leave out black bars on opposite sides of a photograph, whose borders are no contours.
    """

    peak_frequency: float = 0.1
    octaves: float = 1.5
    orientation_bandwidth: float = 40.0
    min_energy: float = 0.5
    semi_saturation: float = 0.0
    min_gradient: float | None = 0.5
    min_crest: float | None = 0.1
    min_snr: float = 4.5
    min_contrast: float = 0.1
    trim_bars: bool = True

    def __post_init__(self) -> None:
        check_range("peak_frequency", self.peak_frequency, 0.02, 0.25)
        check_range("octaves", self.octaves, 0.5, 3)
        check_range("orientation_bandwidth", self.orientation_bandwidth, 15, 90)
        check_range("min_energy", self.min_energy, 0.01, 10)
        check_range("semi_saturation", self.semi_saturation, 0, 10)
        if self.min_gradient is not None:
            check_range("min_gradient", self.min_gradient, 0, 10)
        if self.min_crest is not None:
            check_range("min_crest", self.min_crest, 0, 1)
        check_range("min_snr", self.min_snr, 0, 100)
        check_range("min_contrast", self.min_contrast, 0, 1)
        if self.trim_bars not in (True, False):
            raise InputError(f"trim_bars is {self.trim_bars!r}: give true or false")

    @property
    def scale(self) -> float:
        """The σ of the gradient, in pixels, which is a tenth of the filters' period."""
        return 0.1 / self.peak_frequency

    @property
    def normals(self) -> Floats:
        """The bank's orientations, about two to a bandwidth, and alike under a quarter turn."""
        count = 2 * max(2, round(160 / self.orientation_bandwidth))
        return np.arange(count) * (180 / count)


def extract_edges(image: ArrayLike, settings: EdgeSettings | None = None) -> Edges:
    """Find an image's edge elements, about one for each pixel along an edge.

    Parameters
    ----------
    image
        Grey ``[row, column]`` or RGB, of any real dtype. Its scale and offset do not matter.
    settings
        The filters and thresholds.

    Returns
    -------
    Edges
        With each element's position in pixels, direction in degrees and normalised energy.

    Examples
    --------
    >>> image = np.zeros((32, 32))
    >>> image[:16] = 1
    >>> edges = extract_edges(image)
    >>> len(edges), float(edges.y.mean().round(2))
    (30, 15.5)
    """
    settings = settings or EdgeSettings()
    grey = stretched_grey(image)
    if grey.min() == grey.max():
        return Edges([], [], [], energy=[])
    kept = [slice(0, None)] * 2
    if settings.trim_bars:
        kept = [thresholds.inside_bars(grey), thresholds.inside_bars(grey.T)]
    grey = grey[kept[0], kept[1]]
    grey -= np.float32(grey.mean(dtype=float))
    grey /= np.float32(np.abs(grey).mean(dtype=float))
    span = thresholds.grey_range(grey) or float(np.ptp(grey))

    # Tiles bound the memory and keep each FFT in the cache.
    margin = round(_MARGIN_IN_PERIODS / settings.peak_frequency)
    rows, columns = (_spans(size, _TILE_IN_MARGINS * margin) for size in grey.shape)
    shape = (_fft_size(rows, margin), _fft_size(columns, margin))
    in_tile = partial(_tile_elements, grey, span, margin, _filter_bank(shape, settings), settings)
    found = map_threads(in_tile, list(product(rows, columns)))
    x, y, direction, energy = np.concatenate(list(found), axis=1)
    across, down = np.minimum(x, grey.shape[1] - 1 - x), np.minimum(y, grey.shape[0] - 1 - y)
    inside = (across >= 0) & (down >= 0)
    if settings.min_crest is not None:  # in a corner, the mirrors make a crest of any slope
        inside &= across + down > 1.5 * FLANK * settings.scale
    return Edges(x + kept[1].start, y + kept[0].start, direction, energy=energy)[inside]


Span = tuple[int, int]


def _spans(size: int, longest: int) -> list[Span]:
    """Split the pixels between the two outermost, which have no neighbour to cross zero with."""
    cuts = np.linspace(1, max(size - 1, 1), -(-size // longest) + 1).round().astype(int)
    return list(pairwise(cuts.tolist()))


def _fft_size(spans: list[Span], margin: int) -> int:
    needed = max(stop - start for start, stop in spans) + 2 * margin
    return cv2.getOptimalDFTSize(needed)


@lru_cache(maxsize=2)
def _filter_bank(shape: tuple[int, int], settings: EdgeSettings) -> list[np.ndarray]:
    """In the order of the planes that the kernel reads."""
    band_pass = filters.log_gabor(shape, settings.peak_frequency, settings.octaves)
    gradient = filters.gaussian_gradient(shape, settings.scale)
    coarse = filters.gaussian_gradient(shape, _COARSE * settings.scale) * (_COARSE * settings.scale)
    bandwidth = settings.orientation_bandwidth
    tunings = (filters.orientation_tuning(shape, normal, bandwidth) for normal in settings.normals)
    return [band_pass, gradient, coarse, *(band_pass * tuning for tuning in tunings)]


def _tile_elements(
    grey: Singles,
    span: float,
    margin: int,
    bank: list[np.ndarray],
    settings: EdgeSettings,
    tile: tuple[Span, Span],
) -> Floats:
    """Return rows of x, y, direction and energy for one tile."""
    (top, bottom), (left, right) = tile
    height, width = bank[0].shape
    # Past its border the image is mirrored, so the border itself is no edge.
    beyond = [
        (margin - start, start + size - margin - side)
        for start, size, side in zip((top, left), (height, width), grey.shape, strict=True)
    ]
    inside = grey[tuple(slice(max(-a, 0), min(b, 0) or None) for a, b in beyond)]
    patch = np.pad(inside, np.maximum(beyond, 0), "symmetric")
    # OpenCV's transforms take half the time of SciPy's. A complex number is two channels to it.
    planes = np.empty((len(bank) + 1, height, width, 2), np.float32)
    spectrum, responses = planes[-1], planes[:-1].view(np.complex64)[..., 0]
    cv2.dft(patch, spectrum, cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE)

    def respond(plane: int) -> None:
        weigh(spectrum.view(np.complex64).ravel(), bank[plane].ravel(), responses[plane].ravel())
        cv2.dft(planes[plane], planes[plane], cv2.DFT_INVERSE)

    scale, pixels = settings.scale, (bottom - top) * (right - left)
    threads = thread_count() if pixels > _BAND_PIXELS / 2 else 1
    jobs: list[Any] = [partial(respond, plane) for plane in range(len(bank))]
    jobs.append(partial(thresholds.gradient_noise, patch, span, scale))
    *_, noise = map_threads(call, jobs, threads)
    least = thresholds.least_strength(responses[ORIENTED:], settings.min_contrast * span, scale)
    noise *= np.float32(settings.min_snr)

    def search(band: Span) -> Singles:
        box = *band, margin, margin + right - left
        return find_elements(responses, (noise, least), box, settings)

    # In bands whose arrays stay in the cache.
    count = threads * (pixels // (_BAND_PIXELS * threads) + 1)
    cuts = np.linspace(margin, margin + bottom - top, count + 1).astype(int).tolist()
    found = np.concatenate(list(map_threads(search, list(pairwise(cuts)))), axis=1, dtype=float)
    found[0] += left - margin
    found[1] += top - margin
    return found
