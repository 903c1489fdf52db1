"""The model with two blind spots mended: motion that flicker defines, and fast motion."""

from dataclasses import replace

from numpy.typing import ArrayLike

from natstat_core._support import as_frames
from natstat_core.motion.model import Response
from natstat_core.motion.stages import OrientedStages, Parameters

MENDED = Parameters(flicker=4.0)
SPEEDS = tuple(2 ** (k / 2) for k in range(-2, 5))
"""From ½ to 4 px a frame, half an octave apart: a whole octave leaves gaps."""


def detect_mended(display: ArrayLike, parameters: Parameters = MENDED) -> tuple[Response, float]:
    """Run the model at each of :data:`SPEEDS`, and return the strongest, with its speed.

    A faster copy is the same model with time compressed, so no new constant is needed. Speeds
    are in pixels a frame.

    Parameters
    ----------
    display
        Luminance or contrast, ``[time, x]``.
    parameters
        The model's constants.

    Returns
    -------
    response
        As from :func:`detect`.
    speed
        Of the detectors that gave it, in pixels a frame.
    """
    movie = as_frames(display, "[time, x]")[:, None]
    copies = {}
    for speed in SPEEDS:
        compressed = replace(parameters, duration=min(parameters.duration / speed, 32))
        copies[speed] = OrientedStages(movie, compressed, 0, speed)
    # By peak and not by total, which a slow copy would win just by lasting longer.
    speed = max(copies, key=lambda speed: copies[speed].phase_insensitive.max())
    best = copies[speed]
    signals = best.on, best.off, best.phase_insensitive, best.phase_sensitive
    return Response(*(signal[..., 0, :] for signal in signals)), speed
