import numpy as np
import pytest

from natstat_core import InputError, motion
from natstat_core.motion import Parameters, detect, direction_index, rivals, stimulus

BARS = ["first-order bar", "contrast-reversing bar"]


@pytest.mark.parametrize("name", motion.STIMULI)
def test_the_model_matches_its_equations(name):
    display = stimulus(name, (61, 77), rng=0)
    expected = list(vars(motion.plain.detect(display.astype(float))).values())
    scale = max(expected[2].max(), expected[3].max())
    for found, signal in zip(vars(detect(display)).values(), expected, strict=True):
        assert np.abs(found - signal).max() < 0.005 * scale


@pytest.mark.parametrize("causal", [False, True])
def test_the_papers_results_hold(causal):
    first, second = (detect(stimulus(name), Parameters(causal=causal)) for name in BARS)
    assert min(direction_index(r.phase_insensitive) for r in (first, second)) >= 0.85
    assert direction_index(first.phase_sensitive) >= 0.9
    floor = 0.05 * first.phase_sensitive.sum()
    assert np.isnan(direction_index(second.phase_sensitive, floor))


def test_without_inhibition_second_order_motion_is_seen_backward():
    free = detect(stimulus(BARS[1]), Parameters(inhibition=0))
    assert direction_index(free.phase_sensitive) < -0.9


@pytest.mark.parametrize("flicker", [0, 4])
def test_the_phase_insensitive_stage_alone_is_that_of_the_whole_model(flicker):
    movie, parameters = stimulus(BARS[1], (20, 24, 30), direction=30), Parameters(flicker=flicker)
    whole = motion.channel(movie, parameters, 45, 1.5).phase_insensitive
    assert np.array_equal(motion.phase_insensitive(movie, parameters, 45, 1.5), whole)


def test_far_from_its_ends_an_upright_bar_in_a_movie_is_its_display():
    expected = detect(stimulus(BARS[0], (30, 40)))
    found = motion.channel(stimulus(BARS[0], (30, 121, 40)))
    for ours, theirs in zip(vars(found).values(), vars(expected).values(), strict=True):
        assert np.abs(ours[..., 60, :] - theirs).max() < 1e-3 * theirs.max()


@pytest.mark.parametrize("rival", [rivals.reichardt, rivals.filter_rectify_filter])
def test_the_rivals_treat_long_and_short_displays_alike(rival):
    display = np.random.default_rng(0).normal(size=(600, 600))
    assert rival(display)[:80, :80] == pytest.approx(rival(display[:80, :200])[:, :80], abs=1e-12)
    assert not rival(np.tile(display[0, :77], (61, 1))).any()


def test_phase_0_is_dark_on_the_left_of_light():
    time, x = np.indices((60, 80))
    sensitive = detect(x > time + 10).phase_sensitive[..., 30, 40]
    assert sensitive[0, 0] > 0 and np.count_nonzero(sensitive) == 1


@pytest.mark.parametrize("causal", [False, True])
def test_mirroring_the_stimulus_mirrors_the_response(causal):
    display = stimulus("reverse phi", rng=0) + stimulus("grating")
    found, mirrored = (detect(d, Parameters(causal=causal)) for d in (display, display[:, ::-1]))
    for ours, theirs in [
        (found.phase_insensitive, mirrored.phase_insensitive[::-1]),
        (found.phase_sensitive, mirrored.phase_sensitive[::-1, ::-1]),
    ]:
        assert np.abs(ours - theirs[..., ::-1]).max() < 1e-3 * ours.max()


@pytest.mark.parametrize(
    "display", [np.full((40, 50), 0.3), stimulus("reverse phi", speed=0, rng=0)]
)
def test_a_still_display_has_no_direction(display):
    found = detect(display)
    assert not found.phase_insensitive.any() and not found.phase_sensitive.any()
    assert np.isnan(direction_index(found.phase_insensitive))
    assert np.isnan(rivals.fourier_peak(display).velocity)
    assert not rivals.opponent_energy(display).any()


def test_causal_kernels_ignore_the_future_and_nothing_wraps():
    display = np.zeros((90, 200))
    display[50:, :40] = stimulus("grating", (40, 40))
    found = detect(display, Parameters(causal=True)).phase_insensitive
    assert found[:, :50].max() < 1e-6 * found.max() and found[..., -60:].max() < 1e-6 * found.max()


def test_the_response_ignores_the_mean_and_squares_the_contrast():
    display = stimulus(BARS[0])
    expected, found = detect(display), detect((100 + 20 * display).astype(np.uint8))
    assert found.phase_sensitive.sum() == pytest.approx(
        400 * expected.phase_sensitive.sum(), rel=1e-3
    )


@pytest.mark.parametrize(
    ("display", "cause"),
    [
        (np.zeros((1, 9)), "two frames"),
        (np.zeros(9), "real numbers"),
        (np.full((5, 9), np.nan), "NaN"),
        (np.zeros((2, 5000)), "limit"),
    ],
)
def test_bad_displays_are_refused(display, cause):
    with pytest.raises(InputError, match=cause):
        detect(display)


def test_the_fourier_peak_recovers_a_grating_and_reverses_for_second_order():
    grating = stimulus("grating", width=5, speed=0.6, direction=180)
    peak = rivals.fourier_peak(grating)
    assert peak.velocity == pytest.approx(-0.6) and peak.reconstruction == pytest.approx(
        grating, abs=1e-4
    )
    first, second = (rivals.fourier_peak(stimulus(name)).velocity for name in BARS)
    assert first > 0 > second


def test_opponent_energy_is_four_times_the_reichardt_output():
    noise = np.random.default_rng(0).normal(size=(80, 90))
    energy = rivals.opponent_energy(noise)
    assert np.abs(energy - 4 * rivals.reichardt(noise)).max() < 1e-12 * np.abs(energy).max()


@pytest.mark.parametrize(
    ("detector", "name", "sign"),
    [
        (rivals.opponent_energy, "grating", 1),
        (rivals.opponent_energy, "reverse phi", -1),
        (rivals.opponent_energy, "missing fundamental", -1),
        (rivals.filter_rectify_filter, "contrast-reversing bar", 1),
        (rivals.filter_rectify_filter, "contrast-modulated noise", 1),
    ],
)
def test_the_rivals_give_their_textbook_answers(detector, name, sign):
    assert sign * direction_index(rivals.opposed(detector(stimulus(name, rng=0)))) > 0.7


@pytest.mark.parametrize(
    "name", ["drift-balanced bar", "contrast-modulated noise", "flicker-defined motion"]
)
def test_second_order_stimuli_have_no_first_order_drift_on_average(name):
    rng = np.random.default_rng(0)
    nets = [rivals.opponent_energy(stimulus(name, (48, 64), rng=rng)).sum() for _ in range(300)]
    assert abs(np.mean(nets)) < 3.5 * np.std(nets) / np.sqrt(300)


def test_the_missing_fundamental_is_missing():
    harmonics = np.abs(np.fft.rfft(stimulus("missing fundamental", (2, 128), width=32)[0])) / 64
    assert harmonics[[1, 3, 5]] == pytest.approx(np.array([0, 1 / 3, 1 / 5]) * 4 / np.pi, abs=0.005)


@pytest.mark.parametrize("name", [*BARS, "grating", "missing fundamental"])
def test_a_movie_is_its_display_extended_and_90_degrees_is_up(name):
    display = stimulus(name, (20, 40))
    assert np.array_equal(stimulus(name, (20, 6, 40))[:, 3], display)
    assert np.array_equal(stimulus(name, (20, 40, 6), direction=90)[:, ::-1, 3], display)
