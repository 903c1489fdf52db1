"""The three channels of the observer of velocity, and its choice among them.

Luminance (ON − OFF), contrast (ON + OFF) and flicker are each a movie, and the same inference runs
on all three. The observer believes luminance wherever that explains the change between frames.
"""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from natstat_core._support import Bools, Singles, percentiles
from natstat_core.motion.beyond.cells import SLOWEST, Seen, blurred, follow, halved
from natstat_core.motion.beyond.coherence import unmixed
from natstat_core.motion.beyond.common import TINY, Common, common_shift, is_steady, spectra
from natstat_core.motion.beyond.percepts import CHANNELS

ENVELOPE_PIXEL = 4
"""Pixels of the movie to one pixel of an envelope, the picture of its contrast or flicker."""

_NONE, _LUMINANCE, _CONTRAST, _FLICKER = range(len(CHANNELS))


class Answer(NamedTuple):
    """Maps ``[time, row, column]``. Here a velocity is complex: ``rightward + 1j * upward``."""

    velocity: np.ndarray
    uncertainty: np.ndarray
    channel: np.ndarray


SILENCE = Answer(
    np.array(complex(np.nan, np.nan), np.complex64),
    np.array(np.nan, np.float32),
    np.array(_NONE, np.int8),
)


def observe(frames: Singles) -> tuple[list[Answer], Singles]:
    """Watch a few frames, over which weak signals are summed and their velocity taken as steady.

    Returns the answers of the observer, of each order, of contrast and of flicker; and the mean
    squared change about each cell.
    """
    local, flicker, change = _rectified(frames)
    region = _changing_region(change)
    near = cv2.dilate(region.view(np.uint8), np.ones((5, 5), np.uint8))
    changes = near[::ENVELOPE_PIXEL, ::ENVELOPE_PIXEL] > 0
    contrast = _follow_envelope(_saturated(local, blur=0.7), changes)
    flickering = _follow_envelope(_saturated(flicker, blur=1.8), changes)
    # Still texture holds contrast back and leaves flicker alone, so contrast must be clearly right.
    is_clear = contrast.common.explained > np.maximum(flickering.common.explained, 0.85)
    is_contrast = is_clear | np.isnan(flickering.shift)
    each = _answer(contrast, _CONTRAST), _answer(flickering, _FLICKER)
    explained = np.where(is_contrast, contrast.explained, flickering.explained)

    luminance = follow(frames, _luminance_shifts(frames), _stands_out(change, 0.1))
    chosen = _choose(luminance, change, _either(is_contrast, *each), explained, region)
    return [*chosen, *each], change


def _luminance_shifts(frames: Singles) -> list[Common]:
    """The whole picture's shift in each step."""
    transforms = spectra(frames)
    commons, summed = [], np.zeros_like(transforms[0])
    for before, after in pairwise(transforms):
        summed += (cross := after * before.conj())
        commons.append(common_shift(cross))
    if min(common.explained for common in commons) < 0.75:
        # Weak motion, as of a few dots among many, is surer over all the steps than in one.
        summed /= len(commons)
        steady = unmixed(common_shift(summed), summed, transforms)
        weak = min(0.5, 3 * steady.explained) * (steady.explained < 0.5)
        weak = 0.75 if steady.is_partial else weak
        commons = [steady if common.explained < weak else common for common in commons]
    return list(map(_doubted, commons))


def _doubted(common: Common) -> Common:
    """A slow shift that explains little may be the mean of faster motions."""
    if abs(common.shift) < SLOWEST or common.explained < 0.02:
        return Common()
    doubt = 2 * abs(common.shift) * (1 - common.explained)
    is_slow = abs(common.shift) < 0.3 and not common.is_partial
    return common._replace(deviation=np.hypot(common.deviation, doubt * is_slow))


def _rectified(frames: Singles) -> tuple[Singles, Singles, Singles]:
    """Contrast and flicker at an envelope's size, and the mean squared change about each cell."""
    contrast, flicker, change = [], [], []
    scratch = np.empty_like(frames[0])
    for before, after in pairwise(frames):
        local = cv2.absdiff(before, cv2.blur(before, (7, 7), scratch), scratch)
        contrast.append(cv2.pyrDown(cv2.pyrDown(local)))
        moved = cv2.pyrDown(cv2.absdiff(before, after, scratch))
        flicker.append(cv2.pyrDown(moved))
        change.append(cv2.pyrDown(cv2.pyrDown(moved * moved)))
    local, moved = blurred(np.array(contrast), 1.0), blurred(np.array(flicker), 1.0)
    # A disturbance changes most where the picture has most to change, and noise changes it all.
    noise, texture = 1.1 * percentiles(moved, 10).item(), local.min(axis=0)
    moved = np.maximum(moved - noise, 0) / (texture + 0.2 * texture.mean() + 1e-6)
    return local, moved, blurred(np.array(change), 1.1)


def _saturated(rectified: Singles, blur: float) -> Singles:
    """Saturate and blur a rectified signal, to keep where it is and lose the texture under it."""
    return blurred(rectified / (rectified + rectified.mean((1, 2), keepdims=True) + 1e-6), blur)


def _follow_envelope(envelopes: Singles, changes: Bools) -> Seen:
    if len(envelopes) < 2:
        nothing = np.full((1, *changes.shape), np.nan, np.float32)
        return Seen(nothing, nothing, np.zeros_like(nothing), Common())
    transforms = spectra(envelopes)
    crosses = transforms[1:] * transforms[:-1].conj()
    common = common_shift(crosses.mean(axis=0), is_envelope=True)
    if ENVELOPE_PIXEL * abs(common.shift) < SLOWEST or not is_steady(crosses, common):
        common = Common()
    return follow(envelopes, [common], changes, is_envelope=True)


def _changing_region(change: Singles) -> Bools:
    """Where the movie changes, with the gaps filled: a blurred patch changes only at its rim."""
    cells = _stands_out(np.sqrt(change).sum(axis=0, keepdims=True), 0.15)[0]
    reach = min(cells.shape) // 4 * 2 + 1
    padded, square = np.pad(cells, reach).view(np.uint8), np.ones((reach, reach), np.uint8)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square)
    return np.asarray(closed[reach:-reach, reach:-reach] > 0)


def _stands_out(change: Singles, share: float) -> Bools:
    """Where change, less the sensor's noise, exceeds a share of its size where things change."""
    ordered = np.sort(change.reshape(len(change), -1))
    excess = np.maximum(change - 0.9 * ordered[:, ordered.shape[1] // 10, None, None], 0)
    return np.asarray(excess * _total(excess) > share * _total(excess * excess))


def _choose(
    luminance: Seen, change: Singles, second: Answer, explained: np.ndarray, region: Bools
) -> tuple[Answer, Answer, Answer]:
    """Give each place to the order that explains more of the change around it."""
    first, common = _answer(luminance, _LUMINANCE), luminance.common
    rows, columns = (
        np.minimum(np.round(np.arange(fine) / ENVELOPE_PIXEL).astype(int), coarse - 1)
        for fine, coarse in zip(change.shape[1:], explained.shape[1:], strict=True)
    )
    spread = Answer(*(part[:, rows][..., columns] for part in second))
    with np.errstate(invalid="ignore"):
        ratio = first.velocity * (np.float32(common.sign) / spread.velocity)
    is_same = (ratio.real > 0.5) & (np.abs(ratio.imag) < 0.3 * ratio.real)
    shares = [change, change * luminance.explained, change * is_same, change * (ratio.real < 0)]
    pooled = blurred(halved(halved(np.concatenate(shares))), 1.1).reshape(
        4, -1, *explained.shape[1:]
    )
    trust, same, opposed = pooled[1:] / (pooled[0] + TINY)
    # Rectifying a grating doubles its frequency, and the alias can run backward.
    is_rigid = common.explained > 0.85
    is_alias = (is_rigid & (same < 0.5)) | (opposed * trust > 0.7)
    # Luminance carries its contrast along, so second-order motion is news only where it differs.
    is_news = (explained > np.clip(trust, 0.5, 0.75)) & (same < 0.5) & ~is_alias
    # When the whole view moves, what luminance fails to follow is parallax, and no disturbance.
    is_news &= ~is_rigid & ((common.shift == 0) | (region.mean() < 0.6)) & (_total(change) > 0)
    both = _either(is_news[:, rows][..., columns] & region, spread, first)
    return both, first, _either(is_alias, SILENCE, second)


def _answer(seen: Seen, channel: int) -> Answer:
    pixels = 1 if channel == _LUMINANCE else ENVELOPE_PIXEL
    # Opponent detectors take a match of opposite contrast for motion the other way: reverse phi.
    velocity = (np.float32(seen.common.sign * pixels) * seen.shift.conj()).astype(np.complex64)
    found = Answer(velocity, pixels * seen.deviation, np.array(channel, np.int8))
    return _either(np.isfinite(seen.shift), found, SILENCE)


def _either(condition: np.ndarray, this: Answer, otherwise: Answer) -> Answer:
    return Answer(*(np.where(condition, a, b) for a, b in zip(this, otherwise, strict=True)))


def _total(maps: np.ndarray) -> np.ndarray:
    return np.asarray(maps.sum(axis=(1, 2), keepdims=True))
