"""What the contour commands do: read, compute, write, and return a summary."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from natstat_core import contours, data, plot
from natstat_core._files import replacing
from natstat_core.pipelines.outputs import check_outputs, counted, save_plot

if TYPE_CHECKING:
    from natstat_core.contours.outlines import LabelKind
    from natstat_core.pipelines.collection import Runner

MAX_PAIRS = 5_000_000


def write_edges(
    image: Path, output: Path, plot_file: Path | None, parameters: Mapping[str, Any]
) -> str:
    """Do ``natstat edges``."""
    check_outputs([image], output, plot_file)
    settings = contours.ContourSettings().updated(parameters)
    pixels = data.read_image(image)
    edges = contours.extract_edges(pixels, settings.edges)
    columns = {**edges.columns(), "direction": edges.direction.round(3) % 360}
    with replacing(output) as draft:
        rows = np.column_stack(list(columns.values()))
        # One formatting call for all the rows is faster than np.savetxt.
        lines = (
            (",".join(["%.3f"] * len(columns)) + "\n") * len(rows) % tuple(rows.ravel().tolist())
        )
        draft.write_text(f"{','.join(columns)}\n{lines}")
    save_plot(plot_file, lambda ax: plot.edge_elements(edges, pixels, ax=ax))
    return f"{len(edges):,} edge elements in {pixels.shape[1]} × {pixels.shape[0]} px: {output}"


def write_pair_statistics(
    paths: Sequence[Path],
    output: Path,
    plot_file: Path | None,
    parameters: Mapping[str, Any],
    runner: "Runner",
) -> str:
    """Do ``natstat contours``."""
    from natstat_core.pipelines.contour_counts import pair_statistics

    images = data.find_images(paths)
    check_outputs(images, output, plot_file)
    settings = contours.ContourSettings().updated(parameters)
    table = pair_statistics(images, settings, runner=runner)
    table.save(output)
    save_plot(plot_file, lambda ax: plot.pair_probabilities(table["counts"], settings.bins, ax=ax))
    read = counted(len(table.images), "image")
    return f"{table['counts'].sum():,} ordered pairs in {read}: {output}"


def write_occlusion_observer(
    folder: Path,
    output: Path,
    kind: "LabelKind | None",
    plot_file: Path | None,
    parameters: Mapping[str, Any],
    runner: "Runner",
) -> str:
    """Do ``natstat fit contours``."""
    from natstat_core.pipelines.contour_counts import labelled_statistics

    items = data.find_labelled_images(folder)
    check_outputs(
        [file for item in items for file in (item.image, *item.labels)], output, plot_file
    )
    settings = contours.ContourSettings().updated(parameters)
    table = labelled_statistics(items, settings, kind, runner=runner)
    observer = data.occlusion_observer(table)
    table.save(output)
    save_plot(plot_file, lambda ax: plot.likelihood_ratios(observer.ratios, observer.bins, ax=ax))
    summary = (
        f"{table['same'].sum():,} pairs on one contour and {table['different'].sum():,} on two, "
        f"in {counted(len(table.images), 'image')} of {items[0].image.parent}: {output}"
    )
    empty = np.flatnonzero(np.isnan(observer.prior_ratios))
    if len(empty):
        reach = observer.bins.distance_edges[empty[0]]
        summary += f"\nNo contour spans {reach:g} px, so the observer has no answer there."
    return summary


def write_judgements(image: Path, pairs: Path, output: Path) -> str:
    """Do ``natstat judge``."""
    from natstat_core.data.text_tables import read_text_table, write_csv

    check_outputs([image, pairs], output, None)
    pixels = data.read_image(image, colour=True)
    limits = {
        "x": (-0.5, pixels.shape[1] - 0.5),
        "y": (-0.5, pixels.shape[0] - 0.5),
        "direction": (-360, 360),
    }
    table = read_text_table(pairs, [f"{name}{end}" for end in "01" for name in limits], MAX_PAIRS)
    numbers = {
        f"{n}{end}": table.numbers(f"{n}{end}", low, high)
        for end in "01"
        for n, (low, high) in limits.items()
    }
    first, second = (contours.Edges(*(numbers[f"{name}{end}"] for name in limits)) for end in "01")
    found = data.extended_observer().judge(pixels, first, second)[
        ["likelihood_ratio", "extended_ratio"]
    ]
    write_csv(
        table.cells.assign(**numbers, **{name: found[name].to_numpy() for name in found.columns}),
        output,
    )
    same, unknown = (found["extended_ratio"] > 1).sum(), found["extended_ratio"].isna().sum()
    beyond = f", and {unknown:,} too near or far to judge" if unknown else ""
    return f"{counted(len(found), 'pair')}: {same:,} likelier on one contour{beyond}: {output}"
