"""The gallery: movies in two dimensions, with what the observer of velocity sees in each."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import skimage.data
from skimage.transform import rescale

from natstat_core import motion
from natstat_core._support import Seed
from natstat_core.motion import movies
from natstat_core.widgets.embedding import View, packed, picture_url

_FRAMES, _SIDE = 24, 160
_EVERY = 2  # of the observer's cells has an arrow, each way
_STEPS = 8  # to a pixel a frame, in the stored velocities


class VelocityGallery(View):
    """Movies that play under the arrows of :func:`~natstat_core.motion.estimate_velocity`.

    Its ``state`` has ``arrows``, whether they are drawn.

    Parameters
    ----------
    shown
        Small movies by title, as :mod:`natstat_core.motion.movies` renders them. By default,
        those of :func:`gallery_movies`.
    """

    name, uses = "gallery", ("common",)

    def __init__(self, shown: Mapping[str, movies.Movie] | None = None) -> None:
        tiles, parts = [], {}
        for index, (title, movie) in enumerate((shown or gallery_movies()).items()):
            tile, parts[str(index)] = _tile(movie)
            tiles.append({"title": title, **tile})
        tables = {"tiles": tiles, "parts": parts, "channels": motion.CHANNELS, "steps": _STEPS}
        super().__init__(tables, {"arrows": True})


def gallery_movies(rng: Seed = 0) -> dict[str, movies.Movie]:
    """Render rigid patterns, reverse phi, waves of contrast and disturbances of a photograph.

    Parameters
    ----------
    rng
        A seed or a generator.

    Returns
    -------
    dict
        Twelve movies, by title.
    """
    rng, shape = np.random.default_rng(rng), (_FRAMES, _SIDE, _SIDE)
    photograph = rescale(skimage.data.coffee(), 0.5, channel_axis=-1)[20:, 70:][:_SIDE, :_SIDE]
    dots = partial(movies.dots, shape, size=1.6, rng=rng)
    patches = {"noise": (3, 1), "blur": (-3, 1), "swirl": (1, -3), "drift-balanced noise": (-3, -1)}
    return {
        "Grating": movies.grating(shape, (1.5, 1.5)),
        "Plaid": movies.plaid(shape, (2, 0)),
        "Photograph": movies.sliding(photograph, shape, (2, -1)),
        "Dots": dots((-2, 1)),
        "Dots, half astray": dots((0, 2), coherence=0.5),
        "Reverse phi": movies.reverse_phi(dots((2, 0))),
        "Contrast wave, still grain": movies.contrast_envelope(shape, (2, 0), rng=rng),
        "Contrast wave, new grain": movies.contrast_envelope(shape, (0, 3), dynamic=True, rng=rng),
    } | {
        f"Patch of {kind}": movies.disturbance(kind, photograph, _FRAMES, v, radius=28, rng=rng)
        for kind, v in patches.items()
    }


def _tile(movie: movies.Movie) -> tuple[dict[str, Any], dict[str, str]]:
    """What the page holds from the start, and the frames that it loads to play."""
    seen = motion.estimate_velocity(movie.frames)
    cells = np.s_[:, _EVERY // 2 :: _EVERY, _EVERY // 2 :: _EVERY]
    velocity = np.round(_STEPS * np.nan_to_num(seen.velocity[cells])).clip(-127, 127)
    # [step, row, column, rightward or upward or channel]
    arrows = np.concatenate([velocity, seen.channel[cells][..., None]], axis=-1)
    frames = np.round(127.5 * (movie.frames[:-1] + 1)).astype(np.uint8)
    still, truth = len(frames) // 2, motion.Velocity(*movie.velocity)
    tile = {
        "shape": frames.shape,
        "x": (seen.spacing * np.arange(seen.channel.shape[2]))[cells[2]].tolist(),
        "y": (seen.spacing * np.arange(seen.channel.shape[1]))[cells[1]].tolist(),
        "truth": _in_words(truth),
        "seen": _in_words(seen.overall),
        "still": {
            "frames": picture_url(frames[still], "WEBP", quality=70),
            "arrows": packed(arrows[still], "i1"),
        },
    }
    whole = picture_url(np.vstack(list(frames)), "WEBP", quality=70, effort=2)
    return tile, {"frames": whole, "arrows": packed(arrows, "i1")}


def _in_words(velocity: motion.Velocity) -> str:
    if np.isnan(velocity.speed):
        return "no one motion"
    return f"{velocity.speed:.1f} at {round(velocity.direction) % 360}°"
