"""From the data sets' pixels to every table that the book uses."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from natstat_core._errors import check_names
from natstat_core._files import PathLike
from natstat_core.contours.settings import ContourSettings
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.tables import Table, measured_table
from natstat_core.tilt.settings import TiltSettings

STUDIES = {
    "contours": ("kodakdb", "bsds500", "cfgd"),
    "tilt": ("eth3d", "middlebury"),
    "grouping": ("bsds500", "cfgd"),
    "beyond": ("eth3d", "middlebury"),
    "people": ("collinearity",),
}
"""The data sets that each study's tables are measured from."""


def measured_parameters(changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Return every parameter that only a new measurement can change, with ``changes`` checked."""
    contours, tilt = _settings(changes or {})
    return contours.parameters() | asdict(tilt)


def measure(
    data_dir: PathLike, parameters: Mapping[str, Any] | None = None, only: Sequence[str] = ()
) -> dict[str, Table]:
    """Measure the tables, by name, of every study or ``only`` some, from the data sets."""
    from natstat_core.data.contour_tables import occlusion_observer
    from natstat_core.pipelines.measure_contours import bsds_images, cfgd_images, measure_contours
    from natstat_core.pipelines.measure_depth_contours import measure_depth_contours
    from natstat_core.pipelines.measure_grouping import measure_grouping
    from natstat_core.pipelines.measure_people import measure_collinearity
    from natstat_core.pipelines.measure_surfaces import measure_surfaces
    from natstat_core.pipelines.measure_tilt import measure_tilt, stereo_scenes
    from natstat_core.pipelines.tilt_counts import survey_scenes

    contours, tilt = _settings(parameters or {})
    check_names("study", only, STUDIES)
    for study in (studies := only or list(STUDIES)):
        for name in STUDIES[study]:
            dataset_folder(data_dir, name)  # refuses before any work
    tables = measure_contours(data_dir, contours) if "contours" in studies else {}
    if {"tilt", "beyond"} & set(studies):
        scenes = stereo_scenes(data_dir)
        survey = survey_scenes(scenes, tilt, max_folds=len(scenes), in_full=True)
    if "tilt" in studies:
        tables |= measure_tilt(scenes, survey)
    if "beyond" in studies:
        tables |= measure_surfaces(scenes, survey) | measure_depth_contours(scenes, contours)
    if "people" in studies:
        tables |= measure_collinearity(data_dir)
    if "grouping" in studies:
        counts = tables.get("labelled-bsds") or measured_table(
            "labelled-bsds", **contours.parameters()
        )
        held_out = {"BSDS500 test": bsds_images(data_dir, "test"), "CFGD": cfgd_images(data_dir)}
        train = bsds_images(data_dir, "train")
        tables |= measure_grouping(train, held_out, occlusion_observer(counts), contours)
    return tables


def save_tables(tables: Mapping[str, Table], folder: PathLike) -> None:
    """Write each table under its name."""
    for name, table in tables.items():
        table.save(Path(folder, f"{name}.npz"))


def _settings(changes: Mapping[str, Any]) -> tuple[ContourSettings, TiltSettings]:
    groups = ContourSettings().parameters(), asdict(TiltSettings())
    check_names("parameter", changes, groups[0] | groups[1])
    contours, tilt = (
        {name: changes[name] for name in group if name in changes} for group in groups
    )
    return ContourSettings().updated(contours), TiltSettings(**tilt)
