"""What ``natstat group`` and ``natstat lines`` do."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from natstat_core import data, grouping, plot
from natstat_core._errors import InputError
from natstat_core.data.text_tables import write_csv
from natstat_core.pipelines.outputs import check_outputs, counted, save_plot


def write_groups(
    source: Path,
    output: Path,
    features: Sequence[str],
    image: Path | None,
    observer_file: Path | None,
    plot_file: Path | None,
    factors: Mapping[str, Any],
) -> str:
    """Do ``natstat group``."""
    check_outputs([source, *filter(None, [image, observer_file])], output, plot_file)
    network = data.grouping_network(observer=data.occlusion_observer(observer_file)).scaled(
        **factors
    )
    elements = data.read_elements(source, features)
    described, names, pixels = elements.features, elements.feature_names, None
    if image:
        from natstat_core.contours.elements import Edges

        if "direction" not in elements.cells or elements.orientation is None:
            raise InputError(f"--image needs the column direction in {source}: use natstat edges")
        pixels = data.read_image(image, colour=True)
        if np.any(elements.x > pixels.shape[1]) or np.any(elements.y > pixels.shape[0]):
            raise InputError(
                f"{source} has elements outside {image}: give the picture they are from"
            )
        colours = grouping.side_colours(Edges(elements.x, elements.y, elements.orientation), pixels)
        described = colours if described is None else np.c_[described, colours]
        names = [*names, "the picture's colours"]
    groups = network.group(elements.x, elements.y, elements.orientation, described)

    column = "group"
    while column in elements.cells:
        column = f"found_{column}"
    write_csv(elements.cells.assign(x=elements.x, y=elements.y, **{column: groups}), output)
    save_plot(
        plot_file, lambda ax: plot.groups(elements.x, elements.y, groups, ax=ax, pixels=pixels)
    )
    kind = "dot" if elements.orientation is None else "oriented element"
    alike = f", with similarity from {', '.join(names)}" if names else ""
    found = counted(int(groups.max(initial=-1)) + 1, "group")
    return f"{counted(len(groups), kind)} in {found}{alike}: column {column} of {output}"


def write_lines(
    image: Path, output: Path, vigilance: float, min_length: float, plot_file: Path | None
) -> str:
    """Do ``natstat lines``."""
    check_outputs([image], output, plot_file)
    pixels = data.read_image(image)
    lines = grouping.find_lines(pixels, vigilance, min_length)
    write_csv(lines.round(3), output)
    save_plot(plot_file, lambda ax: plot.line_segments(lines.to_numpy(), pixels, ax=ax))
    return f"{counted(len(lines), 'line')} in {pixels.shape[1]} × {pixels.shape[0]} px: {output}"
