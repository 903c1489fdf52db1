"""The contour study's tables, from the paper's photographs, BSDS500, CFGD, depth and people."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.spatial import KDTree

from natstat_core._support import InputError, Origin, PathLike, Seed, Table
from natstat_core.contours import tables
from natstat_core.contours.beyond.collinearity import count_answers
from natstat_core.contours.beyond.surroundings import measure_surroundings
from natstat_core.contours.edges import extract_edges
from natstat_core.contours.elements import Edges
from natstat_core.contours.labels import cut_outline, label_edges
from natstat_core.contours.outlines import outline_boundaries
from natstat_core.contours.pairs import count_labelled_pairs
from natstat_core.contours.settings import NO_ADAPTATION, ContourSettings
from natstat_core.contours.trials import draw_trials
from natstat_core.data.collinearity import read_collinearity_trials
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.images import find_images, list_files, read_image
from natstat_core.data.labelled import LabelledImage
from natstat_core.data.matlab import read_variables
from natstat_core.data.scenes import place_of, read_scene
from natstat_core.pipelines.collection import map_with_progress
from natstat_core.pipelines.contour_counts import origin_of, pair_statistics
from natstat_core.pipelines.measure_choices import by_corner_rule, measure_choices
from natstat_core.tilt.truth import depth_jumps

COHERENCES = (0.0, 0.4, 0.6, 0.8)
"""The corner rules that the book compares."""

_LABELLERS = ("", ", one person")
_CORNER_RULE_FOLDS, _CFGD_FOLDS, _DEPTH_FOLDS = 4, 20, 5
# Trials of each truth, for each image and diameter: with any partner, and with a labelled one.
_TRAIN_PAIRS, _TEST_PAIRS, _CFGD_PAIRS = (15, 40), (40, 25), (50, 50)
_CORNER_RULE_PAIRS, _DEPTH_PAIRS = 10, 100
_SQUARE, _BLUR, _TURNS, _ANGLES = 288, 2.0, (0.0, 30.0), np.arange(0, 180, 7.5)


def measure_contours(data_dir: PathLike, settings: ContourSettings) -> dict[str, Table]:
    """Measure the counts of pairs and the trials, by name."""
    kodak, cfgd = find_images([dataset_folder(data_dir, "kodakdb")]), cfgd_images(data_dir)
    train, test = bsds_images(data_dir, "train"), bsds_images(data_dir, "test")
    return {
        "pairs-kodak": pair_statistics(kodak, settings, "the paper's photographs"),
        **_measure_train(train, settings),
        **_measure_test(test, settings),
        **_measure_cfgd(cfgd, settings),
        "boundary-matches": measure_boundaries(test, settings),
        "orientations-bsds": measure_orientations([item.image for item in train]),
        "contour-choices": measure_choices(kodak, train[::2], test[::2], settings),
    }


def measure_boundaries(items: Sequence[LabelledImage], settings: ContourSettings) -> Table:
    """Match the elements to people's boundaries, beside those of two fixed thresholds."""
    detectors = {
        "Fixed, low": settings.updated(NO_ADAPTATION | {"semi_saturation": 0.03}),
        "Fixed, high": settings.updated(NO_ADAPTATION | {"semi_saturation": 0.1, "min_energy": 1}),
        "Ours": settings,
    }

    def one(item: LabelledImage) -> list[Any]:
        people = read_variables(item.labels[0], ["groundTruth"])["groundTruth"].ravel()
        drawn = np.argwhere(np.any([person["Boundaries"][0, 0] for person in people], axis=0))
        pixels, rows = read_image(item.image), []
        for detector in detectors.values():
            edges = extract_edges(pixels, detector.edges)
            found = np.c_[edges.y, edges.x]
            near, covered = (
                (KDTree(a).query(b, distance_upper_bound=3)[0] <= 2).sum()
                for a, b in ((drawn, found), (found, drawn))
            )
            rows.append([len(found), near, len(drawn), covered])
        return rows

    counts = np.moveaxis(np.array(map_with_progress(one, items, "boundaries")), -1, 0)
    arrays = dict(zip(("elements", "near", "boundary", "covered"), counts, strict=True))
    origin = origin_of("BSDS500 test", items, settings)
    return tables.BoundaryTable.of(origin, detectors=list(detectors), **arrays)


def measure_orientations(files: Sequence[Path]) -> Table:
    """Count edges by orientation in a disc from the middle of each picture, as the primer does."""

    def count(square: Any) -> Any:
        rightward, downward = (ndimage.gaussian_filter(square, _BLUR, o) for o in ((0, 1), (1, 0)))
        radius = np.hypot(*(np.indices(square.shape) - (len(square) - 1) / 2))
        disc, strength = radius < len(square) * 4 / 9, np.hypot(rightward, downward)
        strong = disc & (strength > np.quantile(strength[disc], 0.75))
        orientation = np.degrees(np.arctan2(-downward, rightward))[strong] + 90
        bins = np.round(orientation / _ANGLES[1]).astype(int) % len(_ANGLES)
        return np.bincount(bins, minlength=len(_ANGLES))

    def one(file: Path) -> list[Any]:
        pixels = read_image(file).astype(float)
        size = min(_SQUARE, *pixels.shape)
        top, left = (np.array(pixels.shape) - size) // 2
        square = pixels[top : top + size, left : left + size]
        return [count(ndimage.rotate(square, turn, reshape=False)) for turn in _TURNS]

    counts = np.array(map_with_progress(one, files, "orientations"))
    origin = Origin("BSDS500 train", [file.name for file in files], {})
    return tables.OrientationTable.of(origin, counts=counts, turns=_TURNS, angles=_ANGLES)


def measure_depth_contours(
    paths: Sequence[Path], settings: ContourSettings, source: str
) -> dict[str, Table]:
    """Label stereo scenes' edges by their jumps in range, then count pairs and draw trials."""

    def one(index: int) -> tuple[Any, pd.DataFrame]:
        scene = read_scene(paths[index])
        tracing = cut_outline(outline_boundaries(depth_jumps(scene.range)), settings.labels)
        edges = label_edges(extract_edges(scene.left, settings.edges), tracing, settings.labels)
        trials = draw_trials(edges, _DEPTH_PAIRS, rng=index)
        return count_labelled_pairs(edges, settings.bins), trials

    found = map_with_progress(one, range(len(paths)), "depth contours", "scene")
    counts, trials = zip(*found, strict=True)
    fold = pd.factorize(np.array([place_of(path) for path in paths]))[0] % _DEPTH_FOLDS
    by_fold = np.tensordot(np.unique(fold)[:, None] == fold, np.array(counts), 1)
    data = f"{source}, with contours where range jumps"
    origin = Origin(data, [path.name for path in paths], settings.parameters())
    return {
        "labelled-depth": tables.LabelledPairTable.of_folds(origin, by_fold, fold=fold),
        "trials-depth": tables.TrialTable.of_images(origin, trials),
    }


def measure_collinearity(data_dir: PathLike) -> dict[str, Table]:
    """Count people's judgements of collinearity."""
    files = sorted(dataset_folder(data_dir, "collinearity").glob("newsubjdataC_*.csv"))
    if not files:
        raise InputError(f"{data_dir} has no trials: run natstat fetch collinearity again")
    arrays = count_answers([read_collinearity_trials(file) for file in files])
    trials = f"{arrays['counts'].sum():,} trials by {len(files)} people"
    origin = Origin(f"{trials}, from Zhou, Acerbi and Ma (2020)", [f.name for f in files], {})
    return {"collinearity": tables.CollinearityTable.of(origin, **arrays)}


def _measure_train(items: Sequence[LabelledImage], settings: ContourSettings) -> dict[str, Table]:
    def one(item: LabelledImage) -> tuple[Any, Any, Any]:
        people = item.labellings(settings)
        by_rule = by_corner_rule(item, people[0], settings, COHERENCES).values()
        count = partial(count_labelled_pairs, bins=settings.bins)
        trials = _trials(item, people, _TRAIN_PAIRS, _rng(item))
        return count(people), trials, list(map(count, by_rule))

    origin, alone = (origin_of(f"BSDS500 train{who}", items, settings) for who in _LABELLERS)
    counts, trials, by_rule = zip(*map_with_progress(one, items, origin.data), strict=True)
    rules = tables.sum_into_folds(by_rule, _CORNER_RULE_FOLDS)
    return {
        "labelled-bsds": tables.LabelledPairTable.of_folds(origin, tables.sum_into_folds(counts)),
        **_trial_tables("bsds-train", origin, trials),
        "labelled-corner-rules": tables.CornerRuleTable.of_folds(alone, rules, COHERENCES),
    }


def _measure_test(items: Sequence[LabelledImage], settings: ContourSettings) -> dict[str, Table]:
    def one(item: LabelledImage) -> tuple[Any, pd.DataFrame]:
        people, rng = item.labellings(settings), _rng(item)
        rules = by_corner_rule(item, people[0], settings, COHERENCES).items()
        by_rule = [
            draw_trials(e, _CORNER_RULE_PAIRS, rng=rng).assign(coherence=c) for c, e in rules
        ]
        return _trials(item, people, _TEST_PAIRS, rng), pd.concat(by_rule)

    origin, alone = (origin_of(f"BSDS500 test{who}", items, settings) for who in _LABELLERS)
    trials, by_rule = zip(*map_with_progress(one, items, origin.data), strict=True)
    return {
        **_trial_tables("bsds-test", origin, trials),
        "trials-corner-rules": tables.TrialTable.of_images(alone, by_rule),
    }


def _measure_cfgd(items: Sequence[LabelledImage], settings: ContourSettings) -> dict[str, Table]:
    def one(item: LabelledImage) -> tuple[Any, Any]:
        people = item.labellings(settings)
        counts = count_labelled_pairs(people, settings.bins)
        return counts, _trials(item, people, _CFGD_PAIRS, _rng(item))

    counts, trials = zip(*map_with_progress(one, items, "CFGD"), strict=True)
    origin, by_fold = origin_of("CFGD", items, settings), tables.sum_into_folds(counts, _CFGD_FOLDS)
    return {
        "labelled-cfgd": tables.LabelledPairTable.of_folds(origin, by_fold),
        **_trial_tables("cfgd", origin, trials),
    }


def _trials(
    item: LabelledImage, people: list[Edges], pairs: tuple[int, int], rng: Seed
) -> list[pd.DataFrame]:
    """Both kinds, with the further cues to a sixteenth, which compresses well."""
    pixels, kinds = read_image(item.image, colour=True), []
    for count, clutter in zip(pairs, (True, False), strict=True):
        trials = draw_trials(people, count, rng=rng, clutter=clutter)
        first, second = (people[0][trials[name].to_numpy()] for name in ("reference", "partner"))
        further = measure_surroundings(pixels, first, second)
        kinds.append(trials.join(((16 * further).round() / 16).astype(np.float16)))
    return kinds


def _trial_tables(name: str, origin: Origin, by_image: Sequence[Any]) -> dict[str, Table]:
    anywhere, labelled = zip(*by_image, strict=True)
    strict = origin._replace(data=f"{origin.data}, both ends labelled")
    return {
        f"trials-{name}": tables.TrialTable.of_images(origin, anywhere),
        f"trials-{name}-labelled": tables.TrialTable.of_images(strict, labelled),
    }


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
