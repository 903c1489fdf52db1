"""The tables of contours that depth defines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from natstat_core._checks import Ints
from natstat_core.contours import labels, outlines
from natstat_core.contours.edges import extract_edges
from natstat_core.contours.settings import ContourSettings
from natstat_core.contours.trials import draw_trials
from natstat_core.data.contour_tables import LABELLED_PAIRS
from natstat_core.data.scenes import place_of, read_scene
from natstat_core.data.tables import Table
from natstat_core.pipelines import contour_counts
from natstat_core.pipelines._progress import map_with_progress
from natstat_core.pipelines.measure_contours import trial_table
from natstat_core.pipelines.measure_tilt import DATA
from natstat_core.tilt import truth

_PAIRS, _FOLDS = 100, 5


def measure_depth_contours(paths: Sequence[Path], settings: ContourSettings) -> dict[str, Table]:
    """Label the scenes' edges by their jumps in range, then count pairs and draw trials."""

    def one(index: int) -> tuple[Ints, pd.DataFrame]:
        scene = read_scene(paths[index])
        jumps = outlines.outline_boundaries(truth.depth_jumps(scene.range))
        edges = extract_edges(scene.left, settings.edges)
        labelled = labels.label_edges(
            edges, labels.cut_outline(jumps, settings.labels), settings.labels
        )
        return contour_counts.labelled_counts([labelled], settings), draw_trials(
            labelled, _PAIRS, rng=index
        )

    counts, trials = zip(
        *map_with_progress(one, range(len(paths)), "depth contours", "scene"), strict=True
    )
    fold = pd.factorize(np.array([place_of(path) for path in paths]))[0] % _FOLDS
    same, different = np.tensordot(np.unique(fold)[:, None] == fold, np.array(counts), 1).swapaxes(
        0, 1
    )
    names, data = [path.name for path in paths], f"{DATA}, with contours where range jumps"
    arrays = {"same": same, "different": different, "fold": fold}
    return {
        "labelled-depth": Table(LABELLED_PAIRS, arrays, data, names, settings.parameters()),
        "trials-depth": trial_table(trials, names, settings, data),
    }
