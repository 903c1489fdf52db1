import numpy as np
import pandas as pd
import pytest

from natstat_core import circular, data
from natstat_core.reports import tilt_errors, tilt_estimates
from natstat_core.tilt import analysis, comparison, experiment


@pytest.fixture(scope="module")
def pool():
    return experiment.Constraints().select(data.tilt_samples())


def test_a_long_tally_is_the_sum_of_its_parts():
    tilts, answers = np.random.default_rng(0).uniform(0, 360, (2, 40, 1000))
    parts = [analysis.tally(*part) for part in zip(tilts, answers, strict=True)]
    assert np.allclose(analysis.tally(tilts, answers), sum(parts))


def test_the_bands_are_those_of_experiments_drawn_point_by_point(pool):
    study = comparison.TiltStudy(comparison.NOBODY, pool, experiment.draw_stimuli(pool, 20, 0))
    drawn = analysis.repeated_experiments(pool, 20, rng=1).counts
    counts = analysis.Tally.of(study.repeats).counts
    assert counts.mean(axis=0) == pytest.approx(drawn.mean(axis=0), abs=0.5)
    assert counts.std(axis=0) == pytest.approx(drawn.std(axis=0), abs=0.35)


def test_observers_are_paired_by_their_first_answers_to_stimuli_that_both_saw(pool):
    trials = {
        "ann": [("a", 10), ("b", 20), ("c", 70), ("d", 40), ("a", 80), (None, 5)],
        "bo": [("d", 35), (None, 60), ("c", 50), ("b", 25), ("a", 5), ("e", 15)],
    }
    rows = [(name, 0.0, *trial) for name, own in trials.items() for trial in own]
    responses = pd.DataFrame(rows, columns=["observer", "tilt", "stimulus", "response"])
    found = comparison.TiltStudy(responses, pool, pool).agreement(["ann", "bo"], False)
    assert found[0, 1] == pytest.approx(
        circular.correlation([10, 20, 70, 40], [5, 25, 50, 35], 180)
    )


@pytest.mark.parametrize("draw", [tilt_estimates.overview, tilt_errors.slant_and_distance])
def test_a_figure_shows_people_if_there_are_any_and_otherwise_the_papers_values(pool, draw):
    stimuli = experiment.draw_stimuli(pool, 10, 0)
    people = stimuli.assign(observer="ann", response=stimuli["model"] + 5)
    for responses in (comparison.NOBODY, people):
        figure = draw(comparison.TiltStudy(responses, pool, stimuli, n_resamples=20))
        labels = [text.get_text() for text in figure.fig.legends[0].get_texts()]
        assert any(label.startswith("people") for label in labels) == (responses is people)
        assert any("paper" in label for label in labels) == (responses is not people)
        assert "simulated" not in " ".join([*labels, figure.caption, figure.data])


def test_a_few_trials_can_be_drawn_though_most_tilts_have_none(pool):
    few = pool.head(3).assign(observer="ann", response=10.0, tilt=20.0, tilt_variance=0.0)
    figure = tilt_errors.near_planar(comparison.TiltStudy(few, pool, pool))
    assert figure.fig.axes[-1].get_ylim() == (0, 0.7)
