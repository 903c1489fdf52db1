"""What ``natstat motion`` does."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from natstat_core import motion, plot
from natstat_core._checks import Floats
from natstat_core._files import save_arrays
from natstat_core._pixels import stretched_grey
from natstat_core.data.movies import RATE, read_movie
from natstat_core.motion.maps import SPACING
from natstat_core.pipelines._progress import with_progress
from natstat_core.pipelines.outputs import check_outputs, save_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SMALLEST_SIDE = 32


def write_motion_maps(
    movie: Path,
    output: Path,
    fps: float | None,
    size: int,
    plot_file: Path | None,
    mended: bool = False,
) -> str:
    """Map a movie, write the maps, and return a summary."""
    check_outputs(list(movie.iterdir()) if movie.is_dir() else [movie], output, plot_file)
    summed = np.zeros((1, 1))

    def frames() -> Iterator[Floats]:
        nonlocal summed
        summed = np.zeros((1, 1))
        for frame in with_progress(read_movie(movie, fps, size), movie.name, "frame"):
            summed = summed + frame
            yield frame

    parameters = motion.MENDED if mended else motion.Parameters()
    maps = motion.direction_maps(frames(), parameters)
    while mended and maps.too_fast and min(summed.shape) >= 2 * _SMALLEST_SIDE:
        size = max(summed.shape) // 2  # at half the size, everything moves half as fast
        maps = motion.direction_maps(frames(), parameters)
    arrays = {
        f"{name}_{part}": value
        for name, found in maps.stages.items()
        for part, value in vars(found).items()
    }
    count = len(maps.first_order.direction)
    about = {
        "data": movie.name,
        "images": [movie.name],
        "frame_shape": summed.shape,
        "spacing": SPACING,
        "parameters": asdict(parameters),
    }
    save_arrays(
        output,
        "motion maps",
        {**arrays, "time": np.arange(count) / RATE, "too_fast": maps.too_fast},
        about,
    )

    def draw(ax: "Axes") -> None:
        plot.picture(stretched_grey(summed), ax=ax, faded=True)
        plot.direction_arrows(maps, ax=ax)
        ax.legend(loc="upper left", bbox_to_anchor=(0, 0), ncols=2)

    save_plot(plot_file, draw)
    lines = [f"{count / RATE:.1f} s at {summed.shape[1]} × {summed.shape[0]} px: {output}"]
    for name, found in maps.stages.items():
        said = "none" if np.isnan(found.agreement) else "no one direction"
        if not np.isnan(found.overall):
            said = f"toward {round(found.overall) % 360}°, agreement {found.agreement:.2f}"
        lines.append(f"  {name.replace('_', ' ')}: {said} (strength {found.strength.mean():.2g})")
    if maps.too_fast:
        cure = "halve --fps" if mended else "halve --size or --fps"
        lines.append(f"  Flicker, or motion too fast for the detectors: {cure}.")
    return "\n".join(lines)
