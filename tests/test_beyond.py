import numpy as np
import pandas as pd
import pytest
from PIL import Image

from natstat_core import additive, circular, contours, data, motion, tilt
from natstat_core.contours.surroundings import MEASUREMENTS, measure_surroundings
from natstat_core.tilt import pooling, truth


def test_no_further_cue_reads_a_pixel_under_the_occluder(photograph):
    rng, image = np.random.default_rng(0), photograph / 255
    y, x = np.indices(image.shape[:2])
    measured = 0
    for _ in range(60):
        centre, half = (
            complex(*rng.uniform(60, 140, 2)),
            rng.uniform(10, 45) * np.exp(7j * rng.random()),
        )
        ends = [
            contours.Edges(z.real, z.imag, rng.uniform(0, 360))
            for z in (centre - half, centre + half)
        ]
        hidden = (abs(x + 1j * y - centre) <= abs(half))[..., None]
        found = measure_surroundings(image, *ends)
        np.testing.assert_equal(
            measure_surroundings(np.where(hidden, rng.random(image.shape), image), *ends), found
        )
        np.testing.assert_allclose(measure_surroundings(image, *ends[::-1]), found, atol=1e-5)
        measured += np.isfinite(found).all()
    assert measured > 30


def test_the_cues_tell_one_edge_from_two_unlike_ones(natstat):
    image = np.zeros((80, 160, 3))
    image[:40], image[40:] = (0.9, 0.6, 0.2), (0.1, 0.2, 0.3)
    other = image.copy()
    other[:40, 80:] = (0.3, 0.35, 0.3)
    ends = contours.Edges(60, 39.5, 0), contours.Edges(100, 39.5, 0)
    one, two = (
        dict(zip(MEASUREMENTS, measure_surroundings(i, *ends)[0], strict=True))
        for i in (image, other)
    )
    assert one["contrast ratio"] == pytest.approx(0, abs=1e-6) and one["reach"] == pytest.approx(1)
    assert two["colour, further side"] > one["colour, further side"] + 3
    assert two["colour, nearer side"] == pytest.approx(one["colour, nearer side"], abs=0.01)

    pairs = pd.DataFrame(
        {"x0": 60, "y0": 39.5, "direction0": 0, "x1": [100, 61], "y1": 39.5, "direction1": 0}
    )
    pairs.to_csv("pairs.csv", index=False)
    ratios = []
    for picture in (image, other):
        Image.fromarray(np.uint8(255 * picture)).save("a.png")
        assert "1 too near or far" in natstat("judge", "a.png", "pairs.csv", "-o", "b.csv")
        ratios.append(pd.read_csv("b.csv").iloc[0])
    assert ratios[0].likelihood_ratio == ratios[1].likelihood_ratio
    assert ratios[0].extended_ratio > 3 * ratios[1].extended_ratio


def test_the_extended_observer_beats_the_papers_on_held_out_trials():
    trials, observer = data.occlusion_trials(surroundings=True), data.extended_observer()
    before = observer.paper.decide(trials.diameter, trials.phi, trials.theta, trials.same_polarity)
    errors = [
        (said != trials.same_contour).mean() for said in (before, observer.log_ratio(trials) > 0)
    ]
    assert errors[1] < errors[0]


def test_curves_recover_a_planted_sum():
    values = np.random.default_rng(0).uniform(-1, 1, (2, 5000))
    knots = np.tile(np.linspace(-1, 1, 5), (2, 1))
    target = abs(values[0]) - 2 * values[1]
    curves = additive.Curves(
        knots, additive.least_squares(additive.basis(values, knots), target, 1, 1e-6)
    )
    assert curves(values).sum(axis=0) == pytest.approx(target, abs=0.01)


@pytest.mark.parametrize("lean", [20, 110, 200, 290])
def test_a_plane_has_one_normal_and_the_observer_finds_its_way(lean):
    scene = tilt.Plane(lean, 50, 1.0).render(240, pixels_per_degree=12, rng=0)
    known = tilt.ground_truth(scene)
    normals = tilt.SurfaceEstimate(known.tilt, known.tilt, known.slant, None, None).normals(
        scene.camera
    )
    t, s = np.radians([lean, 50])
    assert (
        np.nanmax(np.abs(normals - [np.sin(s) * np.cos(t), np.sin(s) * np.sin(t), np.cos(s)]))
        < 0.01
    )
    found = data.surface_observer().estimate(scene.left, scene.right, scene.camera, (-15, 15))
    assert np.median(circular.distance(found.signed_tilt, known.tilt, 360)) < 8


def test_pooling_is_a_weighted_circular_mean():
    rng = np.random.default_rng(0)
    local = tilt.TiltEstimate(rng.normal(175, 20, (21, 21)) % 180, rng.random((21, 21)))
    near = np.hypot(*(np.indices((21, 21)) - 10)) <= 6
    assert pooling.pool(local, 6).tilt[10, 10] == pytest.approx(
        circular.mean(local.tilt[near], 180), abs=0.01
    )
    vector = (local.reliability * np.exp(2j * np.radians(local.tilt)))[near].mean()
    weighted = pooling.pool(local, 6, np.ones(len(pooling.LAGS)))
    assert weighted.reliability[10, 10] == pytest.approx(abs(vector), abs=1e-4)
    stripes = np.resize([0.0, 90], (8, 8))
    assert np.divide(*pooling.agreement_sums(stripes)[:, :2]) == pytest.approx([0, 1], abs=1e-6)


def test_a_step_in_range_is_a_contour_and_a_steep_slope_is_not():
    ramp = np.exp(0.04 * np.arange(60)) * np.ones((20, 1))
    assert not truth.depth_jumps(ramp)[:, 5:-5].any()
    step = np.where(np.arange(60) < 30, 2.0, 3) * np.ones((20, 1))
    assert np.flatnonzero(truth.depth_jumps(step)[10]).tolist() == [29, 30]


def test_the_command_gives_normals_that_are_better_than_the_cube(natstat, tmp_path):
    scene = data.example_scene()
    folder, known = data.write_scene(scene, tmp_path / "a"), tilt.ground_truth(scene)
    errors = []
    for options in ([], ["--pool"], ["--calibration", folder / "calib.txt"]):
        natstat("tilt", folder / "im0.png", folder / "im1.png", "-o", "a.npz", *options)
        maps = data.read_table("a.npz")
        errors.append(
            np.nanmean(circular.distance(maps["tilt"], known.tilt, 180)[known.slant > 30])
        )
    assert errors[2] < errors[0] > errors[1]
    assert np.median(maps["normals"][-40:, :, 1]) > 0.6  # the floor faces up


def test_the_mended_model_is_silent_on_a_still_picture_and_sees_flicker_either_way():
    still = np.random.default_rng(0).random(100) * np.ones((60, 1))
    assert not motion.detect_mended(still)[0].phase_insensitive.any()
    for direction, sign in ((0, 1), (180, -1)):
        display = motion.stimulus("flicker-defined motion", direction=direction, rng=50)
        assert (
            sign * motion.direction_index(motion.detect_mended(display)[0].phase_insensitive) > 0.8
        )


def test_the_mended_command_follows_flicker_and_fast_motion(natstat, photograph):
    movies = {
        "flicker": motion.stimulus("flicker-defined motion", (60, 64, 64), direction=90, rng=0),
        "fast": motion.translated(photograph, (30, 128, 128), direction=90, speed=3.5),
    }
    for name, movie in movies.items():
        np.save("a.npy", movie)
        natstat("motion", "a.npy", "-o", "a.npz", "--mended")
        assert circular.distance(np.load("a.npz")["second_order_overall"], 90, 360) < 20, name
    whole, chunked = (
        motion.direction_maps(movies["flicker"], motion.MENDED, chunk=n) for n in (60, 25)
    )
    assert chunked.second_order.strength == pytest.approx(
        whole.second_order.strength, rel=1e-3, abs=1e-6
    )


@pytest.mark.data
def test_the_shipped_estimates_of_a_held_out_scene_are_the_shipped_observers(data_dir):
    samples, table = data.tilt_samples(), data.measured_table("surface-samples")
    own = (samples.scene == "Motorcycle").to_numpy()
    scene = data.read_scene(data_dir / "middlebury" / "Motorcycle")
    found = data.surface_observer().estimate(scene.left, scene.right, scene.camera)
    apart = circular.distance(
        found.signed_tilt[samples.y[own], samples.x[own]], table["signed_tilt"][own], 360
    )
    assert np.percentile(apart, 95) < 0.5
