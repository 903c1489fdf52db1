"""The contour study's tables, from the paper's photographs, BSDS500 and CFGD."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from natstat_core._checks import Ints
from natstat_core._errors import InputError
from natstat_core._files import PathLike
from natstat_core.contours.elements import Edges
from natstat_core.contours.labels import cut_outline, label_edges
from natstat_core.contours.outlines import outline_regions
from natstat_core.contours.settings import ContourSettings
from natstat_core.contours.surroundings import MEASUREMENTS, measure_surroundings
from natstat_core.contours.trials import draw_trials
from natstat_core.data.contour_tables import OCCLUSION_TRIALS
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.images import find_images, list_files, read_image
from natstat_core.data.labelled import LabelledImage, read_segmentations
from natstat_core.data.tables import Table
from natstat_core.pipelines import contour_counts
from natstat_core.pipelines._progress import map_with_progress

COHERENCES = (0.0, 0.4, 0.6, 0.8)
"""The corner rules that the book compares."""

_CORNER_RULE_FOLDS = 4
# Trials of each kind, for each image and diameter.
_TRAIN_PAIRS, _TEST_PAIRS, _CFGD_PAIRS, _CORNER_RULE_PAIRS = 15, 40, 80, 10
_STORED_AS = {
    "diameter": np.int16,
    "phi": np.float32,
    "theta": np.float32,
    "same_polarity": bool,
    "same_contour": bool,
    "direction": np.float16,
}


def measure_contours(data_dir: PathLike, settings: ContourSettings) -> dict[str, Table]:
    """Measure the counts of pairs and the trials, by name."""
    kodak = find_images([dataset_folder(data_dir, "kodakdb")])
    train, test, cfgd = (
        bsds_images(data_dir, "train"),
        bsds_images(data_dir, "test"),
        cfgd_images(data_dir),
    )
    return {
        "pairs-kodak": contour_counts.pair_statistics(kodak, settings, "the paper's photographs"),
        **_measure_train(train, settings),
        **_measure_test(test, settings),
        **_measure_cfgd(cfgd, settings),
    }


def _measure_train(items: Sequence[LabelledImage], settings: ContourSettings) -> dict[str, Table]:
    def one(item: LabelledImage) -> tuple[Ints, pd.DataFrame, Ints]:
        people = item.labellings(settings)
        variants = _corner_rules(item, people[0], settings)
        return (
            contour_counts.labelled_counts(people, settings),
            _with_surroundings(draw_trials(people, _TRAIN_PAIRS, rng=_rng(item)), item, people[0]),
            np.array([contour_counts.labelled_counts([edges], settings) for edges in variants]),
        )

    data = "BSDS500 train"
    counts, trials, by_rule = zip(*map_with_progress(one, items, data), strict=True)
    folds = contour_counts.sum_into_folds(counts, contour_counts.MAX_FOLDS)
    rule_folds = contour_counts.sum_into_folds(by_rule, _CORNER_RULE_FOLDS).swapaxes(0, 1)
    rules = contour_counts.labelled_table(rule_folds, items, settings, f"{data}, one person")
    rules.arrays["coherence"] = np.array(COHERENCES)
    return {
        "labelled-bsds": contour_counts.labelled_table(folds, items, settings, data),
        "trials-bsds-train": trial_table(trials, _names(items), settings, data),
        "labelled-corner-rules": replace(rules, kind=f"{rules.kind} by corner rule"),
    }


def _measure_test(items: Sequence[LabelledImage], settings: ContourSettings) -> dict[str, Table]:
    def one(item: LabelledImage) -> tuple[pd.DataFrame, pd.DataFrame]:
        people, rng = item.labellings(settings), _rng(item)
        by_rule = [
            draw_trials(edges, _CORNER_RULE_PAIRS, rng=rng).assign(coherence=coherence)
            for coherence, edges in zip(
                COHERENCES, _corner_rules(item, people[0], settings), strict=True
            )
        ]
        return _with_surroundings(
            draw_trials(people, _TEST_PAIRS, rng=rng), item, people[0]
        ), pd.concat(by_rule)

    data = "BSDS500 test"
    trials, by_rule = zip(*map_with_progress(one, items, data), strict=True)
    return {
        "trials-bsds-test": trial_table(trials, _names(items), settings, data),
        "trials-corner-rules": trial_table(by_rule, _names(items), settings, f"{data}, one person"),
    }


def _measure_cfgd(items: Sequence[LabelledImage], settings: ContourSettings) -> dict[str, Table]:
    def one(item: LabelledImage) -> tuple[Ints, pd.DataFrame]:
        people = item.labellings(settings)
        trials = _with_surroundings(
            draw_trials(people, _CFGD_PAIRS, rng=_rng(item)), item, people[0]
        )
        return contour_counts.labelled_counts(people, settings), trials

    counts, trials = zip(*map_with_progress(one, items, "CFGD"), strict=True)
    folds = contour_counts.sum_into_folds(counts, contour_counts.MAX_FOLDS // 2)
    return {
        "labelled-cfgd": contour_counts.labelled_table(folds, items, settings, "CFGD"),
        "trials-cfgd": trial_table(trials, _names(items), settings, "CFGD"),
    }


def _corner_rules(item: LabelledImage, edges: Edges, settings: ContourSettings) -> list[Edges]:
    """Label the elements by the first person's outlines, cut under each of the rules."""
    outline = outline_regions(read_segmentations(item.labels[0])[0])
    rules = [replace(settings.labels, coherence=coherence) for coherence in COHERENCES]
    return [label_edges(edges, cut_outline(outline, rule), rule) for rule in rules]


def trial_table(
    by_image: Sequence[pd.DataFrame],
    names: list[str],
    settings: ContourSettings,
    data: str,
) -> Table:
    """Store each image's trials."""
    trials = pd.concat(by_image).drop(columns=["reference", "partner"]).astype(_STORED_AS)
    image = np.repeat(np.arange(len(names), dtype=np.int32), [len(rows) for rows in by_image])
    arrays = {"image": image, **{name: trials[name].to_numpy() for name in trials.columns}}
    return Table(OCCLUSION_TRIALS, arrays, data, names, settings.parameters())


def _with_surroundings(trials: pd.DataFrame, item: LabelledImage, edges: Edges) -> pd.DataFrame:
    """Add the further cues, to a sixteenth, which compresses well."""
    ends = (edges[trials[name].to_numpy()] for name in ("reference", "partner"))
    values = measure_surroundings(read_image(item.image, colour=True), next(ends), next(ends))
    return trials.join(
        pd.DataFrame((np.round(16 * values) / 16).astype(np.float16), columns=MEASUREMENTS)
    )


def _names(items: Sequence[LabelledImage]) -> list[str]:
    return [item.image.name for item in items]


def _rng(item: LabelledImage) -> np.random.Generator:
    """Seeded by the image's name, so its trials depend on no other image and on no thread."""
    return np.random.default_rng(list(item.labels[0].name.encode()))


def bsds_images(data_dir: PathLike, split: str) -> list[LabelledImage]:
    """Return the images of one split of BSDS500."""
    root = dataset_folder(data_dir, "bsds500")
    return [
        LabelledImage(image, (root / "groundTruth" / split / f"{image.stem}.mat",))
        for image in find_images([root / "images" / split])
    ]


def cfgd_images(data_dir: PathLike) -> list[LabelledImage]:
    """Return the images that CFGD traces."""
    folder = dataset_folder(data_dir, "cfgd")
    images = dataset_folder(data_dir, "bsds500") / "images" / "test"
    items = [
        LabelledImage(images / f"{file.stem.partition('_')[0]}.jpg", (file,))
        for file in list_files(folder, frozenset({".cem"}))
    ]
    if not items:
        raise InputError(f"{folder} holds no tracings: run natstat fetch cfgd --data {data_dir}")
    return items
