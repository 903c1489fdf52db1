"""The files that an analysis command writes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from natstat_core import plot
from natstat_core._errors import InputError
from natstat_core._files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".jpg")


def check_outputs(inputs: Sequence[Path], output: Path, plot_file: Path | None) -> None:
    """Refuse, before any work, to write over an input or in a format that is not to be had."""
    if plot_file and plot_file.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot {plot_file} is no known format: end it in .png, .pdf or .svg")
    taken = {file.resolve() for file in inputs}
    for target in filter(None, (output, plot_file)):
        if target.resolve() in taken:
            raise InputError(f"{target} is already an input or an output: choose another name")
        if target.is_dir():
            raise InputError(f"{target} is a folder: name a file to write")
        taken.add(target.resolve())


def save_plot(plot_file: Path | None, draw: "Callable[[Axes], object]") -> None:
    """Draw on one pair of axes and save them, if a plot was asked for."""
    if plot_file is None:
        return
    from matplotlib.figure import Figure

    plot.use_style()
    figure = Figure(figsize=(7, 6))
    draw(figure.add_subplot())
    with replacing(plot_file) as draft:
        figure.savefig(draft)


def counted(count: int, noun: str) -> str:
    """Return "1 image" or "2 images"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
