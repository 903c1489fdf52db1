"""Each kernel against its definition."""

import numpy as np
import pytest

from natstat_core import data, grouping
from natstat_core.filters.gradients import gradient
from natstat_core.grouping import plain, polygons
from natstat_core.grouping._kernels import figures, lines, links, merging, rows
from natstat_core.grouping.figures import Fragments
from natstat_core.grouping.layout import nearest
from natstat_core.grouping.network import link_activity


def links_of(law):
    shown = grouping.law_display(law, 7)
    return data.grouping_network().links(shown.x, shown.y, features=shown.grey)


def fragments_of(found):
    step = found.layout.step(found.first, found.second)
    ends = np.c_[found.first, found.second][np.argsort(step)[: np.sum(step < 1.5)]]
    fragments = Fragments.of(found.layout.points, *ends.T.copy())
    return ends, fragments, np.split(fragments.members, fragments.starts[1:-1])


@pytest.fixture(scope="module", params=grouping.LAWS)
def found(request):
    return links_of(request.param)


def test_pairs_and_rivals(found):
    pairs = np.transpose(links.neighbouring_pairs(found.layout.neighbours))
    assert sorted(pairs.tolist()) == plain.neighbouring_pairs(found.layout.neighbours).T.tolist()
    drive = np.random.default_rng(0).normal(size=len(pairs))
    rivals = links.strongest_rivals(drive, *pairs.T.copy(), len(found.layout.points))
    np.testing.assert_array_equal(rivals, plain.strongest_rivals(drive, pairs))


def test_rows(found):
    given = found.layout.points, found.layout.neighbours, found.layout.spacing
    # Squared, since a row has no forward end.
    assert rows.row_tangents(*given) ** 2 == pytest.approx(plain.row_tangents(*given) ** 2)


def test_chains(found):
    ends, _, chains = fragments_of(found)
    assert set(map(tuple, chains)) == plain.string_chains(found.layout.points, ends)


@pytest.mark.parametrize("law", ["closure", "similarity"])
def test_rings(law):
    found = links_of(law)
    points, (_, fragments, chains) = found.layout.points, fragments_of(found)
    near, _ = nearest(points[fragments.ends], 5)
    scores = figures.ring_scores(points, *fragments, points[fragments.ends], near)
    assert scores.max() > 0.5 or law != "closure"
    assert scores == pytest.approx(plain.ring_scores([points[chain] for chain in chains], near))


def test_mirrors():
    rng = np.random.default_rng(0)
    curve = np.sin(np.arange(12)) + 1j * np.arange(12)
    shapes = np.array([curve, 5 - curve.conj(), 9 - curve[::-1].conj(), 1j * curve.imag - 4])
    shapes = (shapes + rng.normal(0, 0.05, shapes.shape)) * np.exp(1j)
    own, other = np.nonzero(1 - np.eye(4))
    expected = [plain.mirror_score(shapes[a], shapes[b]) for a, b in zip(own, other, strict=True)]
    assert max(expected) > 0.8
    assert figures.mirror_scores(shapes, own, other) == pytest.approx(expected)


def test_merging(found):
    neuron, layout = data.grouping_network().neurons["dots"], found.layout
    activity, weight = link_activity(found, neuron)[0], neuron.weights[-1]
    order = np.argsort(-activity)[:400]
    first, second, activity = found.first[order], found.second[order], activity[order]
    roots, *_ = merging.merge(
        layout.points, layout.spacing, first, second, activity, weight, first[:0], False
    )
    expected = plain.merge(layout.points, layout.spacing, np.c_[first, second], activity, weight)
    assert grouping.rand_index(roots, expected) == 1


def test_resonance():
    slopes = gradient(polygons.planted_polygons(1, 0.2, 0)[0], 1.0).astype(np.float32)
    threshold = float(np.hypot(*slopes).max() / 4)
    crests = lines.find_crests(slopes, np.hypot(*slopes), threshold)
    touching = [row[1 : row[0] + 1] - 1 for row in crests.beside[1:]]
    expected = plain.resonate(crests.pixels[1:].astype(float), touching, crests.order - 1, 3.2)
    regions, _ = lines.resonate(crests, 3.2)
    assert len(set(expected)) >= 3
    assert grouping.rand_index(regions.ravel()[crests.places[1:, 0]], expected) == 1


@pytest.mark.parametrize("bias", [0.1, 1.0])
def test_chain_values(found, bias):
    points, near = found.layout.points, found.layout.neighbours[:, :4].copy()
    steps = points[near] - points[:, None]
    costs = plain.roughness(steps[..., None], steps[near])
    assert rows.turn_costs(points, near) == pytest.approx(costs)
    given = bias - np.log(np.abs(steps) / np.median(np.abs(steps))), costs / 20, near, 32
    assert rows.chain_values(*given) == pytest.approx(plain.chain_values(*given))
