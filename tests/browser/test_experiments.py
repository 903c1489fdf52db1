"""Scripted observers play both experiments on the built site."""

import re

import numpy as np
import pandas as pd
import pytest

from natstat_core import circular, data
from natstat_core.contours import Edges, pair_geometry

pytestmark = pytest.mark.browser

TABLES = "JSON.parse(document.querySelector('.natstat-widget script').textContent).tables"


def begin(visit, chapter, name, **options):
    page = visit(f"notebooks/{chapter}.html", **options)
    page.clock.install()
    root = page.locator(".natstat-session")
    root.locator("[name=observer]").fill(name)
    tables = page.evaluate(TABLES)
    trials = next(iter(tables["versions"].values()))[0]["trials"]
    return (
        page,
        root,
        pd.DataFrame(trials["data"], columns=trials["columns"]),
        len(tables["practice"]["data"]),
    )


def next_trial(page, root):
    page.clock.fast_forward(250)
    assert root.get_attribute("data-screen") == "trial"


def downloaded(page, root, path):
    with page.expect_download() as download:
        root.locator("[name=download]").click()
    download.value.save_as(path)
    scores = root.locator("[data-score]").evaluate_all(
        "all => all.map(c => [c.dataset.score, c.textContent])"
    )
    return dict(scores)


def test_the_occlusion_experiment(visit, natstat, tmp_path):
    page, root, trials, practice = begin(visit, "occlusion_yourself", '=1+1 <b>"', has_touch=True)
    root.locator("[name=start]").click()
    for _ in range(practice):
        next_trial(page, root)
        page.keyboard.press("s")
        assert re.match("Right|Wrong", root.locator(".feedback").inner_text())
        page.keyboard.press("Enter")
    assert (
        trials.groupby(["diameter", "same_contour", trials.same_polarity.isna()]).size() == 10
    ).all()
    for index, trial in trials.iterrows():
        if index == 50:
            page.reload()
            assert "has answered 50 trials" in root.get_by_role("status").inner_text()
            root.locator("[name=resume]").click()
        next_trial(page, root)
        if index < 12:
            drawn = root.locator("image").evaluate_all(
                "all => all.map(i => i.getAttribute('transform'))"
            )
            x, y, turn = np.array([re.findall(r"-?\d[\d.e-]*", text) for text in drawn], float).T
            pair = pair_geometry(*(Edges(x[k], y[k], -turn[k]) for k in range(2)))
            assert pair.distance == pytest.approx(trial.diameter)
            assert (
                circular.distance([pair.phi[0], pair.theta[0]], [trial.phi, trial.theta], 180).max()
                < 0.11
            )
            assert pair.same_polarity[0] == (trial.same_polarity != 0)
        says_same = bool(trial.same_contour) != (index % 4 == 0)
        if index < 6:
            getattr(
                root.locator(f"[name={'same' if says_same else 'different'}]"),
                ["click", "tap"][index % 2],
            )()
        else:
            page.keyboard.press("s" if says_same else "D")

    shown = downloaded(page, root, tmp_path / "me.csv")
    assert shown["accuracy"] == "75.0%"
    natstat("analyze", "me.csv", "-o", "out")
    report = pd.Series(
        re.findall(r"<td[^>]*>(.*?)</td>", (tmp_path / "out" / "report.html").read_text("utf-8"))[
            :7
        ]
    )
    names = ["accuracy", "ideal_accuracy", "d_prime", "ideal_d_prime", "efficiency"]
    assert report[2:].tolist() == [shown[name] for name in names]
    assert set(data.read_occlusion_responses("me.csv").observer) == {"'=1+1 <b>\""}

    page.once("dialog", lambda dialog: dialog.dismiss())
    root.locator("[name=erase]").click()
    page.reload()
    assert root.get_attribute("data-screen") == "results"
    page.once("dialog", lambda dialog: dialog.accept())
    root.locator("[name=erase]").click()
    assert page.evaluate("localStorage.getItem('natstat-occlusion')") is None


def test_only_the_second_phase_gives_feedback_and_an_old_run_can_be_saved(visit):
    page, root, _, practice = begin(visit, "occlusion_yourself", "Ann")
    root.locator("[name=version]").select_option(index=1)
    root.locator("[name=start]").click()

    def pretend(changes):
        page.evaluate(
            "c => localStorage.setItem('natstat-occlusion', "
            "JSON.stringify({...JSON.parse(localStorage.getItem('natstat-occlusion')), ...c}))",
            changes,
        )
        page.reload()

    for done, screen in ((599, "blank"), (600, "feedback"), (1199, "feedback"), (1200, "blank")):
        pretend({"practised": practice, "rows": [{"response": 1}] * done})
        root.locator("[name=resume]").click()
        next_trial(page, root)
        page.keyboard.press("s")
        assert (root.get_attribute("data-screen") == "feedback") == (screen == "feedback")
    pretend({"stamp": 0})
    assert (
        root.locator("[name=download]").is_enabled() and not root.locator("[name=resume]").count()
    )


def test_the_tilt_experiment(visit, natstat, tmp_path):
    page, root, trials, practice = begin(visit, "tilt_yourself", "<script>", has_touch=True)
    root.locator("[name=viewing]").select_option("anaglyph, red on the left")
    root.locator("[name=start]").click()
    slider, svg = root.locator("input"), root.locator("svg")
    for index in range(practice):
        next_trial(page, root)
        (svg.tap if index % 2 else svg.click)(position={"x": 60, "y": 60})
        page.keyboard.press("ArrowLeft")
        assert int(slider.input_value()) == pytest.approx(140, abs=1)
        root.locator("[name=next]").click()
        root.locator("[name=go]").click()
    for index, trial in trials.iterrows():
        if index == 20:
            pixels = np.reshape(
                root.locator("canvas").evaluate(
                    "c => [...c.getContext('2d').getImageData(0, 0, 150, 150).data]"
                ),
                (-1, 4),
            )
            assert (
                np.abs(pixels[:, 1] - pixels[:, 2]).max() <= 2
                and (pixels[:, 0] != pixels[:, 1]).mean() > 0.5
            )
            page.reload()
            root.locator("[name=resume]").click()
        next_trial(page, root)
        slider.fill(str(round(trial.tilt + (190 if trial.kind == "natural" else -4)) % 360))
        page.keyboard.press("Enter")

    shown = {
        name: float(text.strip("°"))
        for name, text in downloaded(page, root, tmp_path / "me.csv").items()
    }
    assert [shown["natural"], shown["planes"]] == pytest.approx([10, 4], abs=0.2)
    natstat("analyze", "me.csv", "-o", "out")
    summary = pd.read_csv("out/summary.csv").set_index("kind")
    found = summary.loc["natural", ["mean_error", "model_mean_error", "trials"]].tolist()
    assert found == pytest.approx([shown["natural"], shown["model_natural"], 24], abs=0.051)
    # The model has no answer for a patch that lacks a cue.
    assert root.locator(".plots circle").count() == len(trials) + trials.model.count()
