"""Commands: their first runs, whole collections, reports and the book."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.commands import RELEASE, checkout, first_and_later, row, run
from benchmarks.inputs import photographs
from benchmarks.motion import sliding
from benchmarks.tilt import views
from natstat_core import contours, data, tilt
from natstat_core.contours import simulation
from natstat_core.tilt import experiment

_RELEASED = "Version 0.1"


def first_runs() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        (picture,) = photographs(1)
        Image.fromarray(picture).save(Path(folder, "a.png"))
        for name, view in zip("lr", views(data.example_scene()), strict=True):
            Image.fromarray(view).save(Path(folder, f"{name}.png"))
        np.save(Path(folder, "a.npy"), sliding(1, (30, 240, 320))[0])
        elements = pd.DataFrame(contours.extract_edges(picture).columns()).sample(
            2000, random_state=0
        )
        elements.to_csv(Path(folder, "elements.csv"), index=False)
        ends = [elements[["x", "y", "direction"]].shift(k).add_suffix(str(k)) for k in (0, 1)]
        pd.concat(ends, axis=1)[1:].to_csv(Path(folder, "pairs.csv"), index=False)
        size = "{1} × {0}".format(*picture.shape)
        yield row("--help", "", run("--help", folder, 3))
        for line, given in [
            ("edges a.png -o edges.csv", size),
            ("contours a.png -o pairs.npz", size),
            ("judge a.png pairs.csv -o judged.csv", f"{len(elements) - 1:,} pairs"),
            ("lines a.png -o lines.csv", size),
            ("group elements.csv -o groups.csv", f"{len(elements):,} elements"),
            ("tilt l.png r.png -o tilt.npz", "741 × 500"),
            ("motion a.npy -o motion.npz", "30 frames of 320 × 240"),
            *(
                (f"stimuli {task} -o {{new}}", task)
                for task in ("occlusion", "tilt", "path", "motion")
            ),
        ]:
            yield first_and_later(line, given, folder)


def collections() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        for count in (40, 400):
            Path(folder, str(count)).mkdir()
            for index, picture in enumerate(photographs(count, (321, 481))):
                Image.fromarray(picture).save(Path(folder, str(count), f"{index}.jpg"))
            line = f"contours {count} -o a.npz"
            yield row(line, f"{count} pictures of 481 × 321", run(line, folder, 2))
        Image.fromarray(photographs(1, (4000, 6000))[0]).save(Path(folder, "large.jpg"))
        for line in ("edges large.jpg -o edges.csv", "lines large.jpg -o lines.csv"):
            yield row(line, "6000 × 4000", run(line, folder, 2))


def experiments() -> Iterator[str]:
    pool = experiment.Constraints().select(data.tilt_samples())
    with TemporaryDirectory() as folder:
        released = checkout(RELEASE, Path(folder, "released"))

        def analysed(task: str, trials: pd.DataFrame, scores: str) -> str:
            trials.round(2).to_csv(Path(folder, "a.csv"), index=False)
            ours = run("analyze a.csv -o ours", folder, 2)
            theirs = run("analyze a.csv -o theirs", folder, 2, PYTHONPATH=released)
            a, b = (
                pd.read_csv(Path(folder, side, "summary.csv"))[scores]
                for side in ("ours", "theirs")
            )
            check = f"`{scores}` within {(a - b).abs().max():.1g}"
            return row("analyze", f"{len(trials):,} {task} trials", ours, _RELEASED, theirs, check)

        for rows in (10_000, 1_000_000):
            shown, ideal = data.occlusion_trials(), data.occlusion_observer()
            made = simulation.simulated_responses(
                shown, ideal, [8] * 7, repeats=rows // 252 + 1, rng=0
            )
            yield analysed("occlusion", made, "accuracy")
            stimuli = experiment.draw_stimuli(pool, rows // 168 + 1, 0)
            made = experiment.simulated_responses(stimuli, pd.DataFrame(), rng=0)
            columns = ["observer", "tilt", "response", "stimulus", "model", "slant"]
            yield analysed("tilt", made[columns], "mean_error")


def papers_size() -> Iterator[str]:
    """Six rendered planes, each linked under many names, in which every pixel is a sample."""
    with TemporaryDirectory() as folder:
        for index in range(6):
            plane = tilt.Plane(30 * index, 55, 5).render(1920, rng=index)
            rows = {
                name: getattr(plane, name)[420:1500]
                for name in ("left", "right", "range", "visible")
            }
            camera = replace(plane.camera, centre=(959.5, 539.5))
            data.write_scene(replace(plane, camera=camera, **rows), Path(folder, str(index)))
        for count in (30, 300):
            for index in range(count):
                (scene := Path(folder, f"set{count}", f"scene{index}")).mkdir(parents=True)
                for file in Path(folder, str(index % 6)).iterdir():
                    (scene / file.name).hardlink_to(file)
            done = run(line := f"fit tilt set{count} -o a.npz", folder)
            samples = data.read_table(Path(folder, "a.npz"))["sums"][0].sum(dtype=float)
            size = f"{count} rendered scenes of 1920 × 1080"
            yield row(line, size, done, check=f"{samples / 1e6:.0f} million samples")


def book() -> Iterator[str]:
    """The last commit's book. Each version is built twice, since the first build compiles."""
    with TemporaryDirectory() as folder:
        ours, released = (checkout(at, Path(folder, at)) for at in ("HEAD", RELEASE))
        for size in ("First build", "Whole book"):
            shutil.rmtree(ours / ".natstat-cache", ignore_errors=True)
            whole, theirs = (
                run("build --check", side, PYTHONPATH=side) for side in (ours, released)
            )
            counts = (done.said.count("Ran ") for done in (whole, theirs))
            check = "{} chapters, and {}; each agrees with its reference".format(*counts)
            yield row("build", size, whole, _RELEASED, theirs, check)
        seconds = {name: int(s) for name, s in re.findall(r"Ran (\w+) in (\d+) s", whole.said)}
        ranked = sorted(seconds, key=seconds.__getitem__)
        for name, kind in [
            (ranked[-1], "markdown"),
            (ranked[len(ranked) // 2], "code"),
            (ranked[-1], "code"),
        ]:
            notebook = nbformat.read(file := ours / "notebooks" / f"{name}.ipynb", 4)
            [cell for cell in notebook.cells if cell.cell_type == kind][-1].source += "\n\n1"
            nbformat.write(notebook, file)
            again = run("build", ours, PYTHONPATH=ours)
            size = f"After an edit to the {'code' if kind == 'code' else 'prose'} of `{name}`"
            yield row(
                "build", size, again, "The whole book", whole, f"{again.said.count('Ran ')} ran"
            )


GROUPS = [first_runs, collections, experiments, papers_size, book]
