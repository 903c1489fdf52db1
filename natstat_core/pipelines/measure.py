"""From the data sets' pixels to every table that the book uses."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from natstat_core._errors import unknown_name
from natstat_core._files import PathLike
from natstat_core.contours.settings import ContourSettings
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.tables import Table
from natstat_core.tilt.settings import TiltSettings

_DATA_SETS = ("kodakdb", "bsds500", "cfgd", "eth3d", "middlebury")


def measured_parameters(changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Return every parameter that only a new measurement can change, with ``changes`` checked."""
    contours, tilt = _settings(changes or {})
    return contours.parameters() | asdict(tilt)


def measure(data_dir: PathLike, parameters: Mapping[str, Any] | None = None) -> dict[str, Table]:
    """Measure every table, by name, from the data sets in ``data_dir``."""
    from natstat_core.pipelines.measure_contours import measure_contours
    from natstat_core.pipelines.measure_tilt import measure_tilt, stereo_scenes

    contours, tilt = _settings(parameters or {})
    for name in _DATA_SETS:
        dataset_folder(data_dir, name)  # refuses before any work
    return measure_contours(data_dir, contours) | measure_tilt(stereo_scenes(data_dir), tilt)


def save_tables(tables: Mapping[str, Table], folder: PathLike) -> None:
    """Write each table under its name."""
    for name, table in tables.items():
        table.save(Path(folder, f"{name}.npz"))


def _settings(changes: Mapping[str, Any]) -> tuple[ContourSettings, TiltSettings]:
    groups = ContourSettings().parameters(), asdict(TiltSettings())
    for name in changes.keys() - groups[0].keys() - groups[1].keys():
        raise unknown_name("parameter", name, groups[0] | groups[1])
    contours, tilt = (
        {name: changes[name] for name in group if name in changes} for group in groups
    )
    return ContourSettings().updated(contours), TiltSettings(**tilt)
