"""What the tilt commands do: read, compute, write, and return a summary."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from natstat_core import data, plot, tilt
from natstat_core._errors import InputError, check_names
from natstat_core._files import save_arrays
from natstat_core.data.scenes import is_from_database, read_calibration
from natstat_core.pipelines.outputs import check_outputs, counted, save_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from natstat_core.pipelines.collection import Runner

_FOLDS = 6
_SCENE_FILES = ("im0.", "im1.", "calib.", "disp0", "mask0", "lImage", "rImage", "lRange", "rRange")


def write_tilt_maps(
    files: tuple[Path, Path],
    output: Path,
    disparities: tuple[float, float] | None,
    observer_file: Path | None,
    sigma: float | None,
    plot_file: Path | None,
    pool: bool = False,
    calibration: Path | None = None,
) -> str:
    """Do ``natstat tilt``."""
    if calibration and (observer_file or sigma or pool):
        raise InputError(
            "--calibration has its own observer: leave out --observer, --sigma and --pool"
        )
    check_outputs([*files, *filter(None, [observer_file, calibration])], output, plot_file)
    left, right = (data.read_image(file) for file in files)
    if calibration:
        camera = read_calibration(calibration, left.shape)
        surface = data.surface_observer().estimate(left, right, camera, disparities)
        found = tilt.TiltEstimate(surface.tilt, surface.reliability)
        arrays = {**vars(surface), "normals": surface.normals(camera)}
        parameters: dict[str, Any] = {"observer": "surface", "calibration": calibration.name}
    else:
        observer = data.tilt_observer(observer_file)
        found = observer.estimate(left, right, disparities, sigma)
        found = data.pooled(found) if pool else found
        arrays = vars(found)
        parameters = {
            "observer": observer_file.name if observer_file else "cube",
            "cue_sigma": observer.sigma if sigma is None else sigma,
            "pooled": pool,
        }
    about = {
        "data": " and ".join(file.name for file in files),
        "images": [file.name for file in files],
        "parameters": parameters,
    }
    save_arrays(output, "tilt maps", arrays, about, compressed=False)

    def draw(ax: "Axes") -> None:
        plot.tilt_key(plot.tilt_map(found.tilt, ax=ax, reliability=found.reliability), ax=ax)

    save_plot(plot_file, draw)
    known = found.reliability[~np.isnan(found.reliability)]
    summary = f"Tilt at {known.size / left.size:.0%} of {left.shape[1]} × {left.shape[0]} px"
    return (
        summary
        + (f", with mean reliability {known.mean():.2f}" if known.size else "")
        + f": {output}"
    )


def write_tilt_observer(
    folder: Path,
    output: Path,
    plot_file: Path | None,
    parameters: Mapping[str, Any],
    runner: "Runner",
) -> str:
    """Do ``natstat fit tilt``."""
    from natstat_core.pipelines import tilt_counts
    from natstat_core.tilt import analysis

    paths = data.find_scenes(folder)
    folders = {path if path.is_dir() else path.parent for path in paths}
    inputs = [f for place in folders for f in place.iterdir() if f.name.startswith(_SCENE_FILES)]
    check_outputs(inputs, output, plot_file)
    settings = tilt.TiltSettings()
    check_names("parameter", parameters, asdict(settings))
    if all(map(is_from_database, paths)):
        arcmin = _first_camera(paths).pixels_per_degree / 60
        settings = tilt.TiltSettings(max(3 * arcmin, 0.5), max(6 * arcmin, 0.5))
    settings = replace(settings, **parameters)
    survey = tilt_counts.survey_scenes(paths, settings, _FOLDS, runner=runner)
    observer = survey.observer()
    tilt_counts.cube_table(observer, survey.paths, settings, "your scenes").save(output)
    save_plot(plot_file, lambda ax: plot.tilt_key(plot.cube_slice(observer, 90, ax=ax), ax=ax))
    count = observer.sums[0].sum(dtype=float)
    summary = f"{count:,.0f} samples in {counted(len(survey.paths), 'scene')}: {output}"
    if sum(sums.any() for sums in survey.sums) < 2:
        return f"{summary}\nThey show one place, so there is none to hold out and test on."
    rows = survey.held_out().query("visible and slant > @settings.fitted_slant")
    error = analysis.mean_error(analysis.tally(rows["tilt"], rows["model"]))
    return f"{summary}\nMean error on held-out places, with tilts weighted evenly: {error:.1f}°"


def _first_camera(paths: Sequence[Path]) -> tilt.Camera:
    for path in paths[:-1]:
        with suppress(InputError):  # the survey meets it again, and skips it or stops
            return data.read_scene(path).camera
    return data.read_scene(paths[-1]).camera
