"""The grouping study's tables: weights learned on BSDS ``train``, and scores on held-out images."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np

from natstat_core._checks import Floats, Ints
from natstat_core._threads import map_threads
from natstat_core.contours import integration
from natstat_core.contours.elements import Edges
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.contours.settings import ContourSettings
from natstat_core.data.grouping_tables import GROUPING_SCORES, GROUPING_WEIGHTS
from natstat_core.data.images import read_image
from natstat_core.data.labelled import LabelledImage
from natstat_core.data.tables import Table
from natstat_core.grouping import learning
from natstat_core.grouping.colours import side_colours
from natstat_core.grouping.laws import LAWS
from natstat_core.grouping.learning import Example
from natstat_core.grouping.network import GroupingNetwork, form_groups, scaled
from natstat_core.grouping.neuron import Neuron
from natstat_core.pipelines._progress import map_with_progress

_TRAINING_IMAGES, _TRAINING_PEOPLE = 60, 2
_START = Neuron(np.array([0.1, 2, 1, 1, 1, 3]), 1.3)  # from a pilot on training images
_BIAS_STEP = 0.4
_RADII, _CRITERIA = (6, 8, 10, 12), (2, 3, 4, 6)
_EPSILONS, _CORE_SIZES = (1.5, 2, 3), (1, 4)


@dataclass(frozen=True, eq=False)
class _Picture:
    edges: Edges
    example: Example


Method = Callable[[_Picture], Ints]


def measure_grouping(
    train: Sequence[LabelledImage],
    held_out: Mapping[str, Sequence[LabelledImage]],
    observer: OcclusionObserver,
    settings: ContourSettings,
) -> dict[str, Table]:
    """Fit the network and its two rivals, and score them on each held-out set, by its name."""
    network, parameters = GroupingNetwork({}, observer), settings.parameters()
    chosen = train[:_TRAINING_IMAGES]
    load = partial(_picture, network=network, settings=settings)
    pictures = list(map_with_progress(partial(load, training=True), chosen, "grouping, train"))
    displays = [learning.display_examples(network, law, learning.TRAINING_SEEDS) for law in LAWS]
    coloured = learning.refine_weights([picture.example for picture in pictures], _START)
    plain = _without("similarity", coloured, pictures)
    neurons = (
        learning.learn_weights([e for examples in displays for e in examples]),
        plain,
        coloured,
    )
    weights = {
        "weights": np.array([neuron.weights for neuron in neurons]),
        "biases": np.array([neuron.bias for neuron in neurons]),
    }
    names = [item.image.name for item in chosen]
    data = "generated displays and BSDS500 train"
    tables = {"grouping-weights": Table(GROUPING_WEIGHTS, weights, data, names, parameters)}

    linking, dbscan = _tuned_linking(pictures, observer), _tuned_dbscan(pictures[::3])
    ablated = {
        law: plain if law == "similarity" else _without(law, coloured, pictures) for law in LAWS
    }
    methods: dict[str, Method] = {
        "DBSCAN": partial(_dbscan, *dbscan),
        "linking": lambda p: integration.find_links(p.edges, observer, linking[0]).groups(*linking),
        "network": partial(_network, coloured),
        **{f"without {law}": partial(_network, neuron) for law, neuron in ablated.items()},
    }

    def score(item: LabelledImage) -> list[float]:
        picture = load(item)
        return [picture.example.score(method(picture)) for method in methods.values()]

    for name, items in held_out.items():
        arrays = {
            "scores": np.array(list(map_with_progress(score, items, f"grouping, {name}"))),
            "methods": np.array(list(methods)),
            "linking": np.array(linking, float),
            "dbscan": np.array(dbscan, float),
        }
        key, names = name.lower().replace("500 ", "-"), [item.image.name for item in items]
        tables[f"grouping-{key}"] = Table(GROUPING_SCORES, arrays, name, names, parameters)
    return tables


def _picture(
    item: LabelledImage, network: GroupingNetwork, settings: ContourSettings, training: bool = False
) -> _Picture:
    people = item.labellings(settings)[: _TRAINING_PEOPLE if training else None]
    edges = people[0]
    labels = np.array([person.contour for person in people]) - 1
    colours = side_colours(edges, read_image(item.image, colour=True))
    links = network.links(edges.x, edges.y, edges.direction, colours)
    return _Picture(edges, Example(links, list(labels)))


def _network(neuron: Neuron, picture: _Picture) -> Ints:
    return form_groups(picture.example.links, neuron)


def _without(law: str, neuron: Neuron, pictures: Sequence[_Picture]) -> Neuron:
    """Take a law away, and let the bias make up for it as well as it can."""
    examples, fewer = [picture.example for picture in pictures], scaled(neuron, {law: 0})

    @cache
    def score(steps: int) -> float:
        return float(
            learning.scores(examples, replace(fewer, bias=fewer.bias + steps * _BIAS_STEP)).mean()
        )

    at = 0
    while (better := max((at, at - 1, at + 1), key=score)) != at:
        at = better
    return replace(fewer, bias=fewer.bias + at * _BIAS_STEP)


def _tuned_linking(pictures: Sequence[_Picture], observer: OcclusionObserver) -> tuple[int, int]:
    options = list(product(_RADII, _CRITERIA))

    def scores(picture: _Picture) -> Floats:
        links = integration.find_links(picture.edges, observer, max(_RADII))
        return np.array([picture.example.score(links.groups(*option)) for option in options])

    return options[int(np.argmax(sum(map_threads(scores, pictures))))]


def _tuned_dbscan(pictures: Sequence[_Picture]) -> tuple[float, int]:
    return max(
        product(_EPSILONS, _CORE_SIZES),
        key=lambda pair: np.sum([p.example.score(_dbscan(pair[0], pair[1], p)) for p in pictures]),
    )


def _dbscan(epsilon: float, core_size: int, picture: _Picture) -> Ints:
    from sklearn.cluster import DBSCAN

    places = np.column_stack([picture.edges.x, picture.edges.y])
    labels = DBSCAN(epsilon, min_samples=core_size).fit_predict(places)
    # What it calls noise is no group: each such element is on its own.
    return np.where(labels < 0, -1 - np.arange(len(labels)), labels)
