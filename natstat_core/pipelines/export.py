"""What ``natstat stimuli`` does: pictures for a laboratory, and a table of their conditions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from natstat_core import contours, data, motion
from natstat_core._checks import Floats, check_range
from natstat_core._errors import InputError, unknown_name
from natstat_core.contours import paths, simulation
from natstat_core.data.movies import RATE, write_movie
from natstat_core.data.text_tables import write_csv
from natstat_core.pipelines._progress import map_with_progress
from natstat_core.pipelines.outputs import counted
from natstat_core.plot.pictures import WHITE

# Each study's own pixels to a degree. The motion paper has no scale, so that one is our choice.
_PHOTOGRAPH, _PATH_DISPLAY, _MOTION_MODEL = 30, 32, 12
_PATH_ANGLES, _PATH_RADIUS = (0, 15, 30, 45, 60), 55
_MOTION_SHAPE, _MOTION_CONTRAST = (60, 100), 0.8


@dataclass(frozen=True)
class Screen:
    """A display, and the ``folder`` that its pictures go to."""

    folder: Path
    pixels_per_degree: float
    gamma: float

    def grey(self, luminance: Floats) -> np.ndarray:
        """Return the 8-bit values that show luminances from 0 to 1."""
        return np.round(255 * np.clip(luminance, 0, 1) ** (1 / self.gamma)).astype(np.uint8)

    def save(self, name: str, luminance: Floats) -> str:
        """Write a picture, and return its path as the table gives it."""
        Image.fromarray(self.grey(luminance)).save(
            self.folder / "images" / f"{name}.png", compress_level=3
        )
        return f"images/{name}.png"


def write_stimuli(
    task: str,
    folder: Path,
    repeats: int | None,
    pixels_per_degree: float,
    gamma: float,
    seed: int,
    data_dir: Path | None,
) -> str:
    """Write ``images/`` and ``conditions.csv`` into a new folder, and return a summary."""
    if task not in _TASKS:
        raise unknown_name("task", task, _TASKS)
    repeats = _TASKS[task][1] if repeats is None else repeats
    check_range("--repeats", repeats, 1, 500)
    check_range("--pixels-per-degree", pixels_per_degree, 20, 150)
    check_range("--gamma", gamma, 0.5, 4)
    check_range("--seed", seed, 0, 2**32)
    if data_dir and task != "tilt":
        raise InputError(f"the {task} task needs no data set: leave out --data")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and responses may depend on it: name a new folder")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.resolve().parent, prefix=".natstat-") as scratch:
        screen = Screen(Path(scratch), pixels_per_degree, gamma)
        (screen.folder / "images").mkdir()
        rng = np.random.default_rng(seed)
        table = _TASKS[task][0](screen, repeats, rng, data_dir).sample(frac=1, random_state=rng)
        write_csv(
            table.assign(pixels_per_degree=pixels_per_degree, gamma=gamma),
            screen.folder / "conditions.csv",
        )
        folder.mkdir(exist_ok=True)
        for name in ("images", "conditions.csv"):
            (screen.folder / name).rename(folder / name)
    return f"{counted(len(table), 'trial')} of the {task} task: {folder / 'conditions.csv'}"


def _clockwise(angles: Iterable[float]) -> Floats:
    """As PsychoPy's ``ori``, for something that is drawn pointing right."""
    return np.asarray(np.round(-np.asarray(list(angles), float), 2) % 360)


def _occlusion(
    screen: Screen, repeats: int, rng: np.random.Generator, _: Path | None
) -> pd.DataFrame:
    observer, zoom = data.occlusion_observer(), screen.pixels_per_degree / _PHOTOGRAPH
    trials = simulation.shown_session(data.occlusion_trials(), observer, repeats, rng, phases=1)
    columns = ["diameter", "phi", "theta", "same_polarity", "direction"]
    geometry = trials[columns].to_numpy(float, na_value=np.nan).tolist()
    size = int(trials["diameter"].max()) + 70

    def draw(index: int) -> str:
        luminance = contours.occlusion_display(*geometry[index], size=size, zoom=zoom)
        return screen.save(f"{index + 1:04}", luminance / WHITE)

    return trials.drop(columns=["phase", "direction", "partner_direction"]).assign(
        image_file=list(map_with_progress(draw, range(len(trials)), "stimuli")),
        size_degrees=round(size * zoom) / screen.pixels_per_degree,
        reference_ori_clockwise=_clockwise(trials["direction"]),
        partner_ori_clockwise=_clockwise(trials["partner_direction"]),
    )


def _tilt(
    screen: Screen, repeats: int, rng: np.random.Generator, data_dir: Path | None
) -> pd.DataFrame:
    from natstat_core.pipelines.tilt_stimuli import tilt_stimuli
    from natstat_core.tilt.planes import MEAN_LUMINANCE

    seed = int(rng.integers(2**32))
    rows, pairs = tilt_stimuli(repeats, repeats, screen.pixels_per_degree, seed, data_dir)
    size = pairs[0].shape[-1]
    opening = np.clip(size / 2 - np.hypot(*(np.indices((size, size)) - (size - 1) / 2)), 0, 1)
    for index, eye in enumerate(("left", "right")):
        views = (MEAN_LUMINANCE + opening * (pair[index] - MEAN_LUMINANCE) for pair in pairs)
        rows[f"{eye}_file"] = [
            screen.save(f"{k + 1:04}-{eye}", view) for k, view in enumerate(views)
        ]
    return rows.assign(
        ideal_response=rows["model"],
        size_degrees=size / screen.pixels_per_degree,
        tilt_ori_clockwise=_clockwise(rows["tilt"]),
        ideal_ori_clockwise=_clockwise(rows["model"]) % 180,
    )


def _path(screen: Screen, repeats: int, rng: np.random.Generator, _: Path | None) -> pd.DataFrame:
    observer, zoom = data.occlusion_observer(), screen.pixels_per_degree / _PATH_DISPLAY
    table = pd.DataFrame(
        product(_PATH_ANGLES, (1, 2), range(repeats)),
        columns=["path_angle", "path_interval", "repeat"],
    )
    seeds = rng.spawn(len(table))

    def draw(index: int) -> dict[str, object]:
        stimulus, longest, files = contours.field_path(table["path_angle"][index]), [], {}
        for interval, name in enumerate(("first", "second"), start=1):
            display = stimulus.draw(interval == table["path_interval"][index], seeds[index])
            links = contours.find_links(display, observer, _PATH_RADIUS, use_polarity=False)
            longest.append(np.bincount(links.groups(_PATH_RADIUS)).max())
            picture = 0.5 * (1 + paths.gabor_picture(display, stimulus.layout, zoom))
            files[f"{name}_file"] = screen.save(f"{index + 1:04}-{name}", picture)
        answer = 0 if longest[0] == longest[1] else 1 + int(longest[1] > longest[0])
        return {
            **files,
            "ideal_response": answer,
            "size_degrees": len(picture) / screen.pixels_per_degree,
        }

    drawn = pd.DataFrame(list(map_with_progress(draw, range(len(table)), "stimuli")))
    return pd.concat([table.drop(columns="repeat"), drawn], axis=1)


def _motion(screen: Screen, repeats: int, rng: np.random.Generator, _: Path | None) -> pd.DataFrame:
    conditions = list(product(motion.STIMULI, (0, 180), range(repeats)))
    seeds, width = rng.spawn(len(conditions)), _MOTION_SHAPE[1]
    size = 2 * round(width * screen.pixels_per_degree / _MOTION_MODEL / 2)
    reference = motion.detect(
        motion.stimulus("first-order bar", _MOTION_SHAPE, contrast=_MOTION_CONTRAST)
    )

    def draw(index: int) -> dict[str, object]:
        name, direction, _ = conditions[index]
        display = motion.stimulus(
            name, _MOTION_SHAPE, direction=direction, contrast=_MOTION_CONTRAST, rng=seeds[index]
        )
        rows = screen.grey(0.5 * (1 + display))[:, np.arange(size) * width // size]
        file = f"images/{index + 1:04}.mp4"
        write_movie((np.tile(row, (size // 4 * 2, 1)) for row in rows), screen.folder / file)
        answers = {}
        for column, stage in (
            ("ideal_response", "phase_insensitive"),
            ("first_order_response", "phase_sensitive"),
        ):
            signals = getattr(motion.detect(display), stage)
            lean = motion.direction_index(signals, 0.01 * getattr(reference, stage).sum())
            answers[column] = "right" if lean > 0.3 else "left" if lean < -0.3 else "neither"
        return {
            "movie_file": file,
            "kind": name,
            "moves": "left" if direction else "right",
            "motion_ori_clockwise": direction,
            "degrees_per_second": RATE * size / width / screen.pixels_per_degree,
            "size_degrees": size / screen.pixels_per_degree,
            **answers,
        }

    return pd.DataFrame(list(map_with_progress(draw, range(len(conditions)), "stimuli", "movie")))


Task = Callable[[Screen, int, np.random.Generator, Path | None], pd.DataFrame]
# With the default number of trials in each condition.
_TASKS: dict[str, tuple[Task, int]] = {
    "occlusion": (_occlusion, 10),
    "tilt": (_tilt, 3),
    "path": (_path, 5),
    "motion": (_motion, 1),
}
