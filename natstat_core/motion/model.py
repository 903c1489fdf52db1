"""The model as the paper ran it: one dimension of space, and one of time."""

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import Floats, Result, as_frames, check_range, unmasked
from natstat_core.motion.stages import OrientedStages, Parameters


class Response(Result):
    """Each stage's signals, all ending in the axes of the input.

    Attributes
    ----------
    phase_insensitive
        ``[direction]``: 0 is rightward and 1 leftward.
    phase_sensitive
        ``[direction, phase]``: phase 0 is dark on the left of light, and 1 the reverse.
    """

    on: Floats
    off: Floats
    phase_insensitive: Floats
    phase_sensitive: Floats


def detect(display: ArrayLike, parameters: Parameters | None = None) -> Response:
    """Run the model on a display ``[time, x]``. Its detectors prefer 1 pixel a frame.

    The first and last frames are taken to stand still before and after it.

    Parameters
    ----------
    display
        Luminance or contrast, ``[time, x]``.
    parameters
        The model's constants; by default, those of :class:`Parameters`.

    Returns
    -------
    Response
        The signals of the three stages, each ending in ``[time, x]``.

    Examples
    --------
    >>> from natstat_core.motion.stimuli import stimulus
    >>> right, left = totals(detect(stimulus("contrast-reversing bar")).phase_insensitive)
    >>> bool(right > 10 * left)
    True
    """
    found = channel(as_frames(display, "[time, x]")[:, None], parameters)
    return Response(*(signal[..., 0, :] for signal in vars(found).values()))


def channel(
    movie: ArrayLike,
    parameters: Parameters | None = None,
    direction: float = 0.0,
    speed: float = 1.0,
) -> Response:
    """Run one pair of opposed detectors on a movie.

    Parameters
    ----------
    movie
        Luminance or contrast, ``[time, row, column]``.
    parameters
        The model's constants; by default, those of :class:`Parameters`.
    direction
        The detectors' axis, in degrees.
    speed
        What they prefer, in pixels a frame.

    Returns
    -------
    Response
        Signals that end in the movie's three axes. Their direction 0 is ``direction``.
    """
    found = _stages(movie, parameters, direction, speed)
    return Response(found.on, found.off, found.phase_insensitive, found.phase_sensitive)


def phase_insensitive(
    movie: ArrayLike,
    parameters: Parameters | None = None,
    direction: float = 0.0,
    speed: float = 1.0,
) -> Floats:
    """Return the phase-insensitive stage of :func:`channel` alone, in a third of the time.

    Parameters
    ----------
    movie, parameters, direction, speed
        As for :func:`channel`.

    Returns
    -------
    ndarray
        ``[along or against the direction, time, row, column]``.
    """
    return _stages(movie, parameters, direction, speed).phase_insensitive


def _stages(
    movie: ArrayLike, parameters: Parameters | None, direction: float, speed: float
) -> OrientedStages:
    check_range("speed", speed, 0, 8)
    frames = as_frames(movie, "[time, row, column]")
    return OrientedStages(frames, parameters or Parameters(), float(direction), float(speed))


def totals(signals: Floats) -> Floats:
    """Sum signals ``[direction, ...]`` into the rightward and the leftward response.

    Parameters
    ----------
    signals
        A stage of a :class:`Response`.

    Returns
    -------
    ndarray
        The two sums, rightward first.
    """
    return np.asarray(unmasked(signals).reshape(2, -1).sum(axis=1, dtype=float))


def direction_index(signals: Floats, floor: float = 0.0) -> float:
    """Return (right − left) / (right + left), or NaN unless their sum exceeds ``floor``.

    Without a floor, the last trace of a response that has been quenched can score almost 1.

    Parameters
    ----------
    signals
        A stage of a :class:`Response`.
    floor
        The least total response that counts, in the signals' own units.

    Returns
    -------
    float
        From −1 for leftward to 1 for rightward.
    """
    right, left = totals(signals)
    return float((right - left) / (right + left)) if right + left > floor else np.nan
