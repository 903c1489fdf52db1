"""From filter responses to edge elements, at the zero crossings of the band-pass picture.

Letters name the steps of Geisler and Perry (2009), which the chapter on edges lists. Vectors are
arrays ``[right or down, element]``.
"""

from typing import TYPE_CHECKING

import numpy as np

from natstat_core._support import Singles
from natstat_core.contours._kernels.crossings import Responses, interpolate, list_crossings

if TYPE_CHECKING:
    from natstat_core.contours.edges import EdgeSettings

BAND_PASS, GRADIENT, COARSE, ORIENTED = 0, 1, 2, 3
"""The planes of the stack of responses. The oriented pairs come last, their normals over 180°."""

FLANK = 3.0
"""How far to each side the gradient must have fallen, at the default scale, in pixels."""

NOISE_IN_BANK = 0.7
"""The amplitude that noise gives the bank, over the gradient that it gives as rarely."""

_MIN_TUNING = 1.25  # round a dot all orientations respond alike, and the crossing's own stands
_MAX_PROBES = 3.0  # a correction of more probe lengths is an extrapolation, and is not made


def find_elements(
    responses: Responses,
    floors: tuple[Singles, Singles],
    box: tuple[int, int, int, int],
    settings: "EdgeSettings",
) -> Singles:
    """Return rows of x, y, direction and energy, from a ``box`` of top, bottom, left and right.

    ``floors`` are maps of the least gradient and the least strength.
    """
    pixel, place, uphill = _steep_crossings(responses, floors[0], box, settings)  # (c)
    bank, normals = responses[ORIENTED:], np.radians(settings.normals, dtype=np.float32)[:, None]

    even, odd = _sample(bank, place)  # (d)
    best, peak, mean = _peak(np.sqrt(even * even + odd * odd))  # (f), (g)
    energy = peak / (mean + settings.semi_saturation)  # (e)
    noise, least_strength = (floor.take(pixel) for floor in floors)
    kept = (energy >= settings.min_energy) & (peak >= NOISE_IN_BANK * settings.scale * noise)  # (h)
    kept &= peak * np.abs(responses[COARSE].take(pixel)) >= least_strength**2
    own_angle = np.arctan2(-uphill[1], uphill[0])
    angle = np.where(peak > _MIN_TUNING * mean, best * (np.pi / len(bank)), own_angle)[kept]
    place, uphill, even = (part.compress(kept, axis=1) for part in (place, uphill, even))

    # (i) On a curve, an unoriented filter puts the edge too far out and a narrow one too far in.
    # With cosine weights the two errors cancel, to first order in the curvature.
    weights = np.abs(np.cos(normals) * uphill[0] - np.sin(normals) * uphill[1])
    here = (weights * even).sum(axis=0)
    probe = np.copysign(settings.scale / 2, -here) * uphill
    with np.errstate(divide="ignore", invalid="ignore"):
        share = here / (here - (weights * _sample(bank, place + probe)[0]).sum(axis=0))
    place += np.where((share >= 0) & (share <= _MAX_PROBES), share, 0) * probe

    cosines = np.cos(normals) * np.cos(angle) + np.sin(normals) * np.sin(angle)  # (j)
    darkens = (cosines * cosines * cosines * _sample(bank, place)[1]).sum(axis=0) >= 0
    direction = (np.degrees(angle) + np.where(darkens, np.float32(450), np.float32(270))) % 360
    return np.array([*place, direction, energy[kept]])


def _steep_crossings(
    responses: Responses, noise: Singles, box: tuple[int, int, int, int], settings: "EdgeSettings"
) -> tuple[np.ndarray, Singles, Singles]:
    """The pixels, places and uphill directions of crossings that are no noise, echo or shading."""
    band, width = responses[BAND_PASS], responses.shape[2]
    pixel = np.empty((box[1] - box[0]) * (box[3] - box[2]) + 1, np.intp)
    pixel = pixel[: list_crossings(band, box, pixel)]
    slope = np.array([(band.take(pixel + k) - band.take(pixel - k)).real for k in (1, width)]) / 2
    steepness = np.sqrt((slope * slope).sum(axis=0))
    uphill = slope / (steepness + 1e-30)
    step = np.clip(-band.take(pixel).real / (steepness + 1e-30), -0.75, 0.75)
    row = pixel // width
    place = np.array([pixel - row * width, row], np.float32) + step * uphill

    def gradient_at(aside: float) -> Singles:
        right, up = _sample(responses[GRADIENT:COARSE], place + aside * uphill)[:, 0]
        return np.asarray(right * uphill[0] - up * uphill[1])

    gradient, least = gradient_at(0), noise.take(pixel)
    kept = (steepness > 0) & (np.abs(gradient) >= least)
    if settings.min_gradient is not None:
        kept &= gradient >= settings.min_gradient * steepness
    if settings.min_crest is not None:
        flanks = np.maximum(*(gradient_at(side * FLANK * settings.scale) for side in (1, -1)))
        kept &= flanks <= (1 - settings.min_crest) * gradient - least / 2
    return pixel[kept], place.compress(kept, axis=1), uphill.compress(kept, axis=1)


def _peak(amplitude: Singles) -> tuple[Singles, Singles, Singles]:
    """The best orientation, in steps of the bank, its amplitude, and the mean amplitude."""
    (count, elements), top = amplitude.shape, amplitude.max(axis=0)
    best = ((amplitude == top) * np.arange(count, dtype=np.uint8)[:, None]).max(axis=0)
    # The tuning is Gaussian, so for a straight edge a parabola through the logarithms is exact.
    flat = best.astype(np.intp) * elements + np.arange(elements)
    beside = amplitude.take([flat - elements, flat + elements], mode="wrap")
    before, after = np.log((beside + 1e-15) / (top + 1e-15))
    offset = 0.5 * (before - after) / (before + after - 1e-12)
    return best + offset, top * np.exp((after - before) * offset / 4), amplitude.mean(axis=0)


def _sample(planes: Responses, place: Singles) -> Singles:
    """Interpolate to ``[real or imaginary, plane, element]``."""
    parts = np.empty((2, len(planes), place.shape[1]), np.float32)
    x, y = place.astype(np.float32, copy=False)
    interpolate(planes, x, y, parts)
    return parts
