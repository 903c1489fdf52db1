"""Each kernel against its definition. Pair counting has more cases in test_pairs.py."""

import numpy as np
import pytest
from scipy import fft
from scipy.spatial import KDTree

from natstat_core import circular, contours, data
from natstat_core.contours import Edges, EdgeSettings, plain
from natstat_core.contours._kernels import arcs, paths
from natstat_core.contours.crossings import FLANK, NOISE_IN_BANK, find_elements
from natstat_core.contours.edges import _filter_bank


def scattered(count, size):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, size, (2, count))
    return Edges(x, y, rng.uniform(0, 360, count), rng.integers(0, 3, count))


def elements_by_definition(responses, floors, settings):
    """Find elements in the band-pass picture, two gradients and the oriented pairs, in that order.

    ``floors`` are the least gradient and the least strength at each pixel. Letters name the steps
    of Geisler and Perry (2009).
    """
    band, bank = responses[0].real, responses[3:]
    crossing = plain.zero_crossings(band)  # (c)
    y, x = np.nonzero(crossing)
    slope = (np.gradient(band, axis=1) + 1j * np.gradient(band, axis=0))[crossing]
    uphill = slope / abs(slope)
    place = x + 1j * y - np.clip(band[crossing] / abs(slope), -0.75, 0.75) * uphill
    flanks = np.c_[-1:2] * FLANK * settings.scale * uphill
    below, gradient, above = (plain.sample(responses[1:2], place + flanks)[0] * uphill).real
    noise, least_strength = floors[:, crossing]
    crest, steep = np.array([settings.min_crest, settings.min_gradient], float)  # NaN is off
    is_echo = gradient < steep * abs(slope)
    is_shading = np.maximum(below, above) > (1 - crest) * gradient - noise / 2

    amplitude = abs(plain.sample(bank, place))  # (d), (f)
    best, mean = amplitude.argmax(axis=0), amplitude.mean(axis=0)  # (g)
    before, top, after = np.log(amplitude[(best + np.c_[-1:2]) % len(bank), np.arange(len(x))])
    offset = (before - after) / (before - 2 * top + after) / 2  # the top of a parabola
    peak = np.exp(top - (before - after) * offset / 4)
    angle = np.where(peak > 1.25 * mean, (best + offset) * np.pi / len(bank), -np.angle(uphill))
    energy = peak / (mean + settings.semi_saturation)  # (e)
    is_noise = np.minimum(abs(gradient), peak / NOISE_IN_BANK / settings.scale) < noise
    is_faint = np.sqrt(peak * abs(responses[2][crossing])) < least_strength
    kept = (energy >= settings.min_energy) & ~(is_echo | is_shading | is_noise | is_faint)  # (h)

    normals = np.radians(settings.normals)[:, None]
    weights = abs(np.cos(normals + np.angle(uphill)))
    even = (weights * plain.sample(bank, place).real).sum(axis=0)  # (i): move to where this is zero
    probe = -np.sign(even) * uphill * settings.scale / 2
    share = even / (even - (weights * plain.sample(bank, place + probe).real).sum(axis=0))
    place += np.where((share >= 0) & (share <= 3), share, 0) * probe
    odd = (np.cos(normals - angle) ** 3 * plain.sample(bank, place).imag).sum(axis=0)  # (j)
    direction = (np.degrees(angle) + 90 * np.sign(odd)) % 360
    kept &= np.isfinite(direction)
    return Edges(place.real[kept], place.imag[kept], direction[kept], energy=energy[kept])


@pytest.mark.parametrize(
    "settings",
    [EdgeSettings(), EdgeSettings(0.07, 2, 60, 1.0, 0.1, min_gradient=None, min_crest=None)],
)
def test_crossings(photograph, settings):
    grey = photograph[:128, :128, 1] / 40
    bank = np.array(_filter_bank(grey.shape, settings))
    responses = fft.ifft2(fft.fft2(grey) * bank).astype(np.complex64)
    floors = np.random.default_rng(0).uniform(0, 0.1, (2, 128, 128)).astype(np.float32)
    x, y, direction, energy = find_elements(responses, floors, (8, 120, 8, 120), settings)
    found, expected = (
        edges[np.maximum(abs(edges.x - 64), abs(edges.y - 64)) < 50]
        for edges in (
            Edges(x, y, direction, energy=energy),
            elements_by_definition(responses, floors, settings),
        )
    )
    offset, nearest = KDTree(np.c_[expected.x, expected.y]).query(np.c_[found.x, found.y])
    assert len(found) == len(expected) > 300 and offset.max() < 0.01
    assert circular.distance(found.direction, expected.direction[nearest], 360).max() < 0.1
    assert found.energy == pytest.approx(expected.energy[nearest], rel=1e-3)


def test_pairs():
    edges = scattered(600, 200)
    assert plain.share_moved(contours.count_pairs(edges).counts, plain.count_pairs(edges)) < 1e-3


@pytest.mark.parametrize(("same", "clutter"), [(False, True), (False, False), (True, True)])
def test_partners(same, clutter):
    edges = scattered(150, 40)
    trials = contours.draw_trials(edges, 20_000, [20], rng=0, clutter=clutter)
    drawn = trials[trials.same_contour == same].groupby("reference").partner.agg(set)
    for reference in np.flatnonzero(edges.contour):
        assert drawn.get(reference, set()) == set(
            plain.partners(edges, reference, 20, same, clutter)
        )


@pytest.mark.parametrize("polarity", [False, True])
def test_links(polarity):
    edges, observer = scattered(80, 150), data.occlusion_observer()
    links = contours.find_links(edges, observer, 100, polarity)
    expected = plain.link_ratio(observer, edges[links.first], edges[links.second], polarity)
    assert np.isclose(links.ratio, expected, equal_nan=True).mean() > 0.999


@pytest.mark.parametrize("stimulus", [contours.field_path(45), contours.hidden_contour()])
def test_paths(stimulus):
    layout, rng = stimulus.layout, np.random.default_rng(0)
    points, heading = np.empty(layout.count, complex), np.empty(10)
    bounds = float(layout.size), float(layout.cell), float(layout.min_gap)
    assert paths.lay_out(rng, points, heading, (0.5, 0.1), (24.0, 36.0), bounds)
    steps = abs(np.diff(points[:10]))
    assert steps == pytest.approx(30, abs=6) and abs(np.diff(heading)) == pytest.approx(
        0.5, abs=0.1
    )
    assert points[1:10] == pytest.approx(points[0] + plain.walk(heading, steps))
    assert plain.fits_layout(points, layout)
    assert not plain.fits_layout(np.r_[points[0] + 5, points[:-1]], layout)
    assert not plain.fits_layout(points + 100, layout)


def test_arcs(photograph):
    planes = np.ascontiguousarray(np.moveaxis(photograph / 255, -1, 0), np.float32)
    rng = np.random.default_rng(0)
    starts, ways = rng.uniform(40, 160, (20, 2)) @ [1, 1j], np.exp(7j * rng.random(20))
    # The occluder is a point here. What a real one hides is tested in test_beyond.py.
    found = arcs.follow_arcs(planes, starts, ways, np.ones(20), starts)
    for k in range(20):
        step, colours, roughness = plain.follow_arc(planes, starts[k], ways[k])
        assert found.step[k] == pytest.approx(step, abs=1e-5)
        assert found.colours[k] == pytest.approx(colours.T, abs=1e-5)
        assert found.roughness[k] == pytest.approx(roughness, abs=1e-5)
