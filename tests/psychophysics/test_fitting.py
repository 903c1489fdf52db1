import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from natstat_core import InputError
from natstat_core.psychophysics import Model, compare_models, fit_model, fit_psychometric

LEVELS = np.linspace(0, 6, 7)


def curve(level, threshold, width, lapse, guess=0.5):
    return guess + (1 - guess - lapse) * norm.cdf(level, threshold, width / 2 / norm.ppf(0.95))


@pytest.mark.parametrize(
    ("trials", "lapse", "guess"), [(30, 0, 0.5), (60, 0.1, 0.5), (10**5, 0.04, 0)]
)
def test_psychometric_intervals_cover_the_truth(trials, lapse, guess):
    rng, covered = np.random.default_rng(0), []
    for truth in np.c_[rng.uniform(2, 4, 40), rng.uniform(1.5, 4, 40), np.full(40, lapse)]:
        fit = fit_psychometric(
            LEVELS, rng.binomial(trials, curve(LEVELS, *truth, guess)), guess, trials
        )
        found = fit.threshold, fit.width, fit.lapse
        covered.append([e.low <= value <= e.high for e, value in zip(found, truth, strict=True)])
    assert np.mean(covered) >= 0.9
    assert fit.threshold.high - fit.threshold.low < 20 / trials**0.5


@pytest.mark.parametrize(("unit", "zero"), [(1e-3, 0), (500, -4000), (-2, 1)])
def test_the_fit_follows_the_levels_unit_and_direction(unit, zero):
    rng = np.random.default_rng(0)
    level = rng.uniform(0, 6, 5000)  # all different, as from an adaptive method
    correct = rng.random(5000) < curve(level, 2.5, 3, 0.08)
    plain, moved = fit_psychometric(level, correct), fit_psychometric(zero + unit * level, correct)
    assert plain.threshold.low < 2.5 < plain.threshold.high and plain.lapse.low > 0.05
    assert (moved.threshold.value - zero) / unit == pytest.approx(plain.threshold.value, abs=0.01)
    assert moved.width.value / abs(unit) == pytest.approx(plain.width.value, rel=0.02)
    assert moved.threshold.low < moved.threshold.value < moved.threshold.high
    assert moved(zero + unit * LEVELS) == pytest.approx(curve(LEVELS, 2.5, 3, 0.08), abs=0.03)


def test_a_model_of_any_response_gets_the_closed_form_estimates():
    errors = pd.DataFrame({"error": np.random.default_rng(0).normal(-3, 2, 500)})
    normal = Model(
        lambda t, bias, noise: norm.pdf(t.error, bias, noise),
        {"bias": (-20, 20), "noise": (0.1, 50)},
    )
    fit = fit_model(normal, errors, answer=None)
    expected = norm.fit(errors.error)
    assert list(fit.parameters.values()) == pytest.approx(expected, rel=1e-3)
    assert fit.aic == pytest.approx(4 - 2 * norm.logpdf(errors.error, *expected).sum())


def test_counted_rows_fit_as_single_trials_do():
    rows = pd.DataFrame({"kind": [0, 0, 1, 1], "response": [0, 1, 0, 1], "n": [30, 10, 5, 45]})
    rates = Model(lambda t, rate: rate[t.kind], {"rate": (np.zeros(2), 1)})
    counted, single = (
        fit_model(rates, rows, count="n"),
        fit_model(rates, rows.loc[rows.index.repeat(rows.n)]),
    )
    assert counted.parameters["rate"] == pytest.approx([0.25, 0.9], abs=1e-3)
    assert counted.aic == pytest.approx(single.aic)


@pytest.mark.parametrize("groups", [None, "session"])
def test_needless_parameters_fit_better_and_predict_worse(groups):
    rng = np.random.default_rng(0)
    trials = pd.DataFrame({"tag": np.arange(240) % 20, "session": np.arange(240) // 40})
    trials["response"] = rng.random(240) < 0.7
    models = {
        "coin": Model(lambda t: 0.5, {}),
        "one": Model(lambda t, rate: rate, {"rate": (0.01, 0.99)}),
        "many": Model(lambda t, rate: rate[t.tag.to_numpy()], {"rate": (np.full(20, 0.01), 0.99)}),
    }
    scores = compare_models(models, trials, groups=groups, starts=1)
    assert scores.log_likelihood.idxmax() == "many"
    assert scores.held_out.idxmax() == scores.aic.idxmin() == "one"
    assert scores.held_out["coin"] == pytest.approx(240 * np.log(0.5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_psychometric([1, 1, 2], [0, 1, 1]), "three levels"),
        (lambda: fit_psychometric([1, 2, np.nan], [0, 1, 1]), "NaN"),
        (lambda: fit_psychometric([1, 2, 3], [0.5, 0.7, 0.9]), "1 or 0"),
        (lambda: fit_psychometric([1, 2, 3], [0, 1]), "3 levels and 2"),
        (lambda: fit_model(Model(lambda t: 0.5, {}), pd.DataFrame({"said": [1]})), "response"),
        (lambda: fit_model(Model(lambda t: 2, {}), pd.DataFrame({"response": [1]})), "probability"),
        (
            lambda: fit_model(
                Model(lambda t, a: a, {"a": (1, 0)}), pd.DataFrame({"response": [1]})
            ),
            "bounds",
        ),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_model_that_names_its_columns_gets_arrays_and_fits_alike():
    trials = pd.DataFrame({"level": np.arange(8.0), "response": [0, 0, 1, 0, 1, 0, 1, 1]})
    seen = set()

    def curve(given, middle):
        seen.add(type(given["level"]))
        return 1 / (1 + np.exp(middle - given["level"]))

    bounds = {"middle": (0, 8)}
    fast = fit_model(Model(curve, bounds, ["level"]), trials)
    assert seen == {np.ndarray}
    slow = fit_model(Model(curve, bounds), trials)
    assert fast.parameters == pytest.approx(slow.parameters)
    with pytest.raises(InputError, match="levels"):
        fit_model(Model(curve, bounds, ["levels"]), trials)
