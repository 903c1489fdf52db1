"""The report for one sitting and for a class. Every observer here is simulated."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from natstat_core import circular, data
from natstat_core.contours import comparison, simulation
from natstat_core.data.responses import join_responses
from natstat_core.reports import names, occlusion, page, tilt_errors, tilt_estimates, tilt_report
from natstat_core.reports.captions import Withheld, safe_label
from natstat_core.tilt import experiment
from natstat_core.tilt.comparison import TiltStudy

RELEASED = Path(__file__).parents[1] / "released"
CLASS = [f"simulated {name}" for name in ("Ann", "Bo", "Cy", "Di", "王小明")]


def words(captioned):
    return " ".join(text.get_text() for text in captioned.fig.findobj(Text))


def rows_of(html):
    rows = (re.findall(r"<td[^>]*>(.*?)</td>", row) for row in html.split("<tr")[1:])
    return {row[0]: row[1:] for row in rows if row}


@pytest.fixture(scope="module")
def long_runs():
    pool = experiment.Constraints().select(data.tilt_samples())
    stimuli = experiment.draw_stimuli(pool, 3, rng=0).drop(columns="place")
    stimuli = stimuli.assign(stimulus=stimuli.index.astype(str), kind="natural")
    noise = np.random.default_rng(0).normal(0, 10, (len(CLASS), len(stimuli)))
    runs = [
        stimuli.assign(observer=name, response=(stimuli.model + own) % 360)
        for name, own in zip(CLASS, noise, strict=True)
    ]
    return TiltStudy(pd.concat(runs, ignore_index=True), pool, stimuli, n_resamples=100)


def test_two_annas_stay_apart_unless_they_are_joined(natstat, tmp_path, monkeypatch):
    monkeypatch.setattr(occlusion, "supported", lambda study: [])
    run = pd.read_csv(RELEASED / "occlusion-run.csv").assign(observer="Anna")
    run.assign(response=run.same_contour, run="run a1").to_csv("a.csv", index=False)
    run.assign(response=1 - run.same_contour, run="run b2").to_csv("b.csv", index=False)
    Path("both.csv").write_text(Path("a.csv").read_text() + Path("b.csv").read_text())

    assert "--join NAME" in natstat("analyze", "a.csv", "b.csv", "both.csv", "-o", "out")
    rows = rows_of(Path("out/report.html").read_text("utf-8"))
    assert rows["Anna (a1)"][:2] == ["120", "100.0%"] and rows["Anna (b2)"][:2] == ["120", "0.0%"]
    pooled, ideal = rows["All 2 people, pooled"], rows["The ideal observer"]
    assert pooled[:2] == ["240", "50.0%"] and (ideal[1], ideal[3]) == (pooled[2], pooled[4])
    assert rows["The seven people of Geisler and Perry (2009)"][1] == "82.0%"

    said = natstat("analyze", "a.csv", "b.csv", "-o", "out", "--join", "anna")
    assert "240 occlusion trials by 1 observer\n" in said
    assert "Ana" in natstat("analyze", "a.csv", "-o", "out", "--join", "Ana", fails=True)
    both = data.read_occlusion_responses("both.csv")
    assert both.observer.nunique() == 2
    assert set(join_responses([both], one_person=["Anna"]).observer) == {"Anna"}
    assert safe_label("A" * 40 + " (a1)") != safe_label("A" * 40 + " (b2)")


def test_a_released_sitting_opens_whole_and_gets_the_figures_it_can_bear(natstat):
    said = natstat("analyze", RELEASED / "tilt-run.csv", "-o", "out")
    assert said.startswith("48 tilt trials by 1 simulated observer\n")
    html = Path("out/report.html").read_text("utf-8")
    # The scores that version 0.1 showed for this run.
    for score in ("44.7°", "29.2°", "54.9°", "12.1°"):
        assert f">{score}<" in html
    assert rows_of(html)["The three people of Kim and Burge (2018)"].count("18.1°") == 1
    drawn = re.findall(r'<figure [^>]*id="([^"]+)"', html)
    assert drawn == ["tilt-scores", "tilt-answers", "kim2018-2s4", "kim2018-5s1", "kim2018-6"]
    for withheld in ("2S3", "3, 4, 4S1 and 5", "8", "8S1", "9"):
        assert re.search(f"Figures? {withheld}</strong> needs? \\d+ ", html)
    run = data.read_occlusion_responses(RELEASED / "occlusion-run.csv")
    assert len(run) == 120 and (run.response == run.same_contour).sum() == 64


def test_each_texture_of_one_sitting_has_its_model(long_runs):
    run = data.read_tilt_responses(RELEASED / "tilt-run.csv")
    axes = tilt_report.answers(TiltStudy(run, long_runs.pool, long_runs.stimuli)).fig.axes
    crosses = [line for ax in axes for line in ax.lines if line.get_label() == "model"]
    assert [len(line.get_xdata()) for line in crosses[1:]] == [8, 8, 7]  # It had no answer to one.


def test_a_long_run_has_bands_with_some_width(long_runs):
    own = long_runs.responses.query("observer == @CLASS[0]")
    study = TiltStudy(own, long_runs.pool, long_runs.stimuli, n_resamples=100)
    figures = [tilt_estimates.distributions(study, "tilt"), tilt_errors.tilt_variance(study)]
    for ax in [*figures[0].fig.axes, figures[1].fig.axes[0]]:
        x, y = ax.collections[0].get_paths()[0].vertices.T
        assert pd.Series(y).groupby(x).agg(np.ptp).max() > 0.1


@pytest.mark.filterwarnings("error")
def test_all_five_are_named_in_any_script(long_runs):
    figures = [
        tilt_report.scores(long_runs),
        tilt_estimates.each_observer(long_runs),
        tilt_estimates.model_fit(long_runs, data.tilt_observer()),
        tilt_estimates.beside_the_model(long_runs),
        *(tilt_errors.trial_by_trial(long_runs, with_model) for with_model in (True, False)),
    ]
    for figure in figures:
        assert all(name in words(figure) for name in CLASS), figure.id
    assert "image/svg+xml" in page.named_figure_html(figures[0], 50)
    errors = circular.difference(long_runs.natural.response, long_runs.natural.tilt, 180)
    first, *_, last = np.reshape(errors, (5, -1))
    wanted = circular.correlation(first, last, 180)
    assert figures[-1].numbers["correlation[errors, first, second]"][0, 0, 4] == pytest.approx(
        wanted
    )


def test_short_and_unfinished_runs_bend_no_line_in_figure_8():
    observer, runs = data.occlusion_observer(), []
    for name, phases in zip(CLASS[:4], (1, 3, 3, 3), strict=True):
        session = simulation.balanced_session(data.occlusion_trials(), 2, 0, phases)
        ideal = comparison.with_ideal(session, observer).ideal
        runs.append(session.assign(observer=name, response=ideal))
    runs[0]["response"] = ~runs[0].same_contour
    runs[3] = runs[3].assign(response=~runs[3].same_contour)[:24]
    table = pd.concat(runs, ignore_index=True)
    table["phase"] = pd.Categorical(table.phase, ["all", *simulation.PHASES])
    study = comparison.OcclusionStudy(table, observer, n_resamples=50)
    figure = occlusion.practice(study)
    phased, alone = (line for line in figure.fig.axes[0].lines if line.get_color() == "black")
    assert phased.get_xydata().tolist() == [[0, 0], [1, 0], [2, 0]]
    assert alone.get_xdata().tolist() == [3] and alone.get_ydata()[0] < -50
    for draw in occlusion.supported(study):
        if not isinstance(draw, Withheld) and (figure := draw()).id[-1] in "89":
            assert all(name in words(figure) for name in CLASS[:4])


def test_a_caption_says_when_observers_are_left_out():
    assert not names.cut_short(["a"] * 40) and "40 of 41" in names.cut_short(["a"] * 41)
    assert len({tuple(names.style(k).values()) for k in range(40)}) == 40
