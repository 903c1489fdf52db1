import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from natstat_core import InputError, circular, contours, data
from natstat_core.contours import Edges, TwoIntervalTrials, field_path, hidden_contour

STIMULI = [field_path(0), field_path(60), hidden_contour()]


def neighbour_distances(display):
    points = np.c_[display.x, display.y]
    return KDTree(points).query(points, k=5)[0][:, 1:]


@pytest.mark.parametrize("stimulus", STIMULI)
def test_displays_have_their_numbers_of_elements(stimulus):
    layout, display = stimulus.layout, stimulus.draw(rng=0)
    assert len(display) == layout.count and display.contour.sum() == stimulus.length


def test_a_path_turns_by_its_angle_and_its_elements_follow_it():
    def steps(**options):
        display = field_path(45, **options).draw(rng=1)
        return contours.pair_geometry(display[:11], display[1:12])

    along = steps(polarity="same")
    assert np.abs(along.theta) == pytest.approx(45, abs=10) and along.same_polarity.all()
    assert along.theta == pytest.approx(2 * along.phi)
    assert not steps(polarity="alternating").same_polarity.any()
    assert circular.distance(steps(offset=90).phi, along.phi, 180) == pytest.approx(90)
    assert circular.distance(steps(offset=15).phi, along.phi, 180) == pytest.approx(15)
    assert 5 < circular.distance(steps(jitter=15).phi, along.phi, 180).max() <= 15


@pytest.mark.parametrize("stimulus", STIMULI)
def test_spacing_tells_neither_the_display_nor_the_elements(stimulus):
    rng, centre = np.random.default_rng(0), stimulus.layout.size / 2
    displays = [stimulus.draw(present, rng) for present in (True, False) for _ in range(300)]
    distances = np.array([neighbour_distances(display) for display in displays])
    inner = np.array([np.hypot(d.x - centre, d.y - centre) < centre - 40 for d in displays])
    on_path = displays[0].contour > 0

    def chance_of_larger(a, b):
        return stats.mannwhitneyu(a, b).statistic / len(a) / len(b)

    for cue in (distances[..., 0], distances.mean(axis=2)):
        within = chance_of_larger(cue[inner & on_path], cue[inner & ~on_path])
        assert within == pytest.approx(0.5, abs=0.05)
        for summary in (cue.mean(axis=1), cue.std(axis=1)):
            assert chance_of_larger(summary[:300], summary[300:]) == pytest.approx(0.5, abs=0.07)


def test_linking_by_distance_alone_is_at_chance_where_the_model_is_not():
    drawn = TwoIntervalTrials.draw(field_path(15), data.occlusion_observer(), 600, 45, rng=0)
    assert drawn.scores(28, criterion=0).mean() == pytest.approx(0.5, abs=0.06)
    assert drawn.scores(45).mean() > 0.9


@pytest.mark.parametrize("use_polarity", [False, True])
def test_groups_are_the_transitive_closure_of_the_links(use_polarity):
    observer, display = data.occlusion_observer(), hidden_contour().draw(rng=0)
    i, j = np.indices((200, 200)).reshape(2, -1)
    ratio = contours.plain.link_ratio(observer, display[i], display[j], use_polarity)
    near = contours.pair_geometry(display[i], display[j]).distance < 55
    linked = ((ratio > 1) & near).reshape(200, -1)
    reachable = np.linalg.matrix_power(linked | np.eye(200, dtype=bool), 256)
    groups = contours.find_links(display, observer, 70, use_polarity).groups(55)
    assert linked.any() and np.array_equal(groups[:, None] == groups, reachable)


def test_empty_displays_and_impossible_requests():
    observer = data.occlusion_observer()
    assert len(contours.find_links(Edges([], [], []), observer, 50).groups(50)) == 0
    assert len(set(contours.find_links(Edges([1, 1], [2, 2], [0, 0]), observer, 50).groups(9))) == 2
    with pytest.raises(InputError, match="reach"):
        contours.find_links(Edges(0, 0, 0), observer, 200)
    with pytest.raises(InputError, match="does not fit"):
        hidden_contour(length=40, wiggle=0).draw(rng=0)


@pytest.mark.data
def test_the_quoted_means_are_those_of_the_source(data_dir):
    rows = pd.read_csv(data_dir / "field-1993.csv")
    means = rows[rows.series.str.contains("avg") & ~rows.series.str.contains("0_25s")]
    offset = means.series.str.extract(r"alpha_(\d+)")[0].fillna("0").astype(int)
    source = means.set_index([offset, "path_angle_deg"]).proportion_correct.sort_index()
    quoted = data.published.field_1993().set_index(["offset", "angle"]).accuracy.sort_index()
    assert list(quoted.index) == list(source.index)
    assert quoted.to_numpy() == pytest.approx(source.to_numpy(), abs=0.0006)


def test_hidden_polarity_is_no_clue_to_the_path():
    turns = np.array([np.diff(field_path(0).draw(rng=seed).direction[:12]) for seed in range(40)])
    assert 0.4 < (np.cos(np.radians(turns)) > 0).mean() < 0.6


@pytest.mark.parametrize("stimulus", [contours.field_path(30), contours.hidden_contour()])
def test_trials_have_the_pairs_and_groups_that_scipy_finds(stimulus):
    observer = data.occlusion_observer()
    links = contours.TwoIntervalTrials.draw(stimulus, observer, 3, 100, rng=0).links
    pairs = KDTree(np.c_[links.edges.x, links.edges.y]).query_pairs(100)
    assert sorted(zip(links.first, links.second, strict=True)) == sorted(pairs)
    for radius in (40, 60, 100):
        made, graph = links.made(radius), np.zeros((len(links.edges),) * 2, bool)
        graph[links.first[made], links.second[made]] = True
        assert (links.groups(radius) == connected_components(graph, directed=False)[1]).all()


def test_displays_side_by_side_have_the_chains_that_they_have_alone():
    observer = data.occlusion_observer()
    links = contours.TwoIntervalTrials.draw(contours.field_path(15), observer, 1, 44, rng=0).links
    together = contours.chain_evidence(links, np.c_[links.ratio, links.ratio**2], 5)
    alone = contours.find_links(links.edges[256:], observer, 44, use_polarity=False)
    assert together[256:, 1] == pytest.approx(contours.chain_evidence(alone, alone.ratio**2, 5))
    with pytest.raises(InputError, match="one for each"):
        contours.chain_evidence(links, alone.ratio, 5)


def test_chain_evidence_is_the_sum_over_every_onward_chain():
    rng = np.random.default_rng(0)
    edges = Edges(*rng.uniform(0, 60, (3, 9)))
    links = contours.find_links(edges, data.occlusion_observer(), 40)
    weights, table = rng.random(len(links.first)), np.zeros((9, 9))
    table[links.first, links.second] = table[links.second, links.first] = weights
    places, expected = edges.x + 1j * edges.y, np.zeros(9)
    for chain in np.indices((9,) * 4).reshape(4, -1).T:
        steps = np.diff(places[chain])
        if ((steps[1:] * steps[:-1].conj()).real > 0).all():
            expected[chain[0]] += table[chain[:-1], chain[1:]].prod()
    assert expected.any() and contours.chain_evidence(links, weights, 4) == pytest.approx(expected)


def test_soft_links_see_a_ladder_only_by_the_parallel_peak_and_nothing_in_heavy_noise():
    table = data.measured_table("pairs-kodak")
    statistics = data.occlusion_observer(), contours.PairCounts(table.counts, table.bins)
    ladder = field_path(0, offset=90)
    clear, noisy = contours.soft_accuracy(ladder, *statistics, [0, 90], [0, 3], 150, rng=0)
    assert [clear[0], *noisy] == pytest.approx([0.5] * 3, abs=0.1) and clear[1] > 0.8
