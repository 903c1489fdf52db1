"""The report of ``natstat analyze``: a section for each task, and a list of the files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pandas.api.types import is_numeric_dtype

from natstat_core import psychophysics
from natstat_core._support import counted
from natstat_core._support.threads import map_forked
from natstat_core.contours import comparison
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.data import runs
from natstat_core.data.published import OCCLUSION_IDEAL, OCCLUSION_PEOPLE, TILT_PEOPLE
from natstat_core.data.responses import CONDITIONS
from natstat_core.psychophysics.intervals import choice_scores
from natstat_core.reports import choices, occlusion, page, tilt_report
from natstat_core.reports.captions import CaptionedFigure, Drawing, Withheld
from natstat_core.tilt import experiment
from natstat_core.tilt.comparison import TiltStudy, performance
from natstat_core.tilt.observer import TiltObserver

_DPI, _ROWS_SHOWN = 130, 200
_SCORES = ["trials", "accuracy", "ideal_accuracy", "d_prime", "ideal_d_prime", "efficiency"]
_LEFT_OUT = {
    "unanswered": "left out as unanswered",
    "repeated": "left out as copies of others",
    "other_rows": "rows that are no trials",
}

Figure = CaptionedFigure | Drawing | Withheld
Progress = Callable[[Iterable[str | Withheld]], Iterable[str | Withheld]]


class Section(NamedTuple):
    """One task's ``trials`` in words, its rows of ``summary.csv``, and its part of the page."""

    trials: str
    summary: pd.DataFrame
    html: str


def report(sections: Sequence[Section], tables: Mapping[Path, tuple[str, pd.DataFrame]]) -> str:
    """Return the page, from its sections and each file's task and trials."""
    read = [
        {"file": file.name, "task": task, "trials": len(rows)}
        | {n: rows.attrs[n] for n in _LEFT_OUT}
        for file, (task, rows) in tables.items()
    ]
    files = _table(pd.DataFrame(read))
    body = "".join(section.html for section in sections)
    return page.page("Observers beside the ideal", f"{body}<h2>Files</h2>{files}")


def occlusion_section(
    responses: pd.DataFrame, observer: OcclusionObserver, progress: Progress
) -> Section:
    """Return people's scores and figures beside the ideal observer's."""
    study = comparison.OcclusionStudy(responses, observer)
    figures = map_forked(_as_html, list(occlusion.supported(study)))
    each, pooled = (
        comparison.performance(rows, ["observer"])[["observer", *_SCORES]]
        for rows in (study.table, study.table.assign(observer=_pooled(study)))
    )
    whole = pooled.iloc[0]
    ideal = {"observer": "The ideal observer", "trials": whole["trials"], "efficiency": 1}
    ideal |= {name: whole[f"ideal_{name}"] for name in ("accuracy", "d_prime")}
    paper = {"observer": "The seven people of Geisler and Perry (2009)"}
    published = {
        "accuracy": OCCLUSION_PEOPLE["accuracy"],
        "ideal_accuracy": OCCLUSION_IDEAL["accuracy"],
    }
    beside = [*[whole.to_dict()] * (len(each) > 1), ideal, paper | published]
    formats = dict.fromkeys(["accuracy", "ideal_accuracy"], "{:.1%}")
    text = _table(each, formats, pd.DataFrame(beside)) + (
        "<p>d′ is how well one contour was told from two, whichever answer was favoured: 0 is "
        "guessing. The ideal observer is scored on the same trials, and efficiency is d′ over its "
        "d′. A pooled score counts every trial alike, so long runs weigh more. The paper's people "
        "saw other pictures. <code>summary.csv</code> has a row for each observer and condition."
        "</p>"
    )
    summary = comparison.performance(study.table, intervals=True)
    return _section("occlusion", study, summary, text, progress(figures))


def tilt_section(
    responses: pd.DataFrame, samples: pd.DataFrame, observer: TiltObserver, progress: Progress
) -> Section:
    """Return people's errors and figures beside those of the model, on its held-out samples."""
    pool = experiment.Constraints().select(samples)
    study = TiltStudy(responses, pool, experiment.draw_stimuli(pool, rng=0))
    drawings = list(tilt_report.supported(study, samples["tilt"].to_numpy(), observer))
    # The slowest figures come last, and the cores finish together only if they begin with those.
    drawn = map_forked(_as_html, drawings[::-1])
    trials = study.trials
    if "kind" in trials:
        is_natural = trials["kind"] == experiment.NATURAL
        trials = trials.assign(kind=trials["kind"].where(is_natural, "planes"))
    summary = performance(study.trials, intervals=True)
    if trials is study.trials:
        each = summary.drop(columns=summary.filter(regex="_(low|high)$").columns)
    else:
        each = performance(trials)
    pooled = performance(trials.drop(columns="viewing", errors="ignore").assign(observer=0))
    pooled["observer"] = _pooled(study)
    model = pooled.assign(observer="The model", mean_error=pooled["model_mean_error"])
    model = model.drop(columns=["mean_signed_error", "model_mean_error"])
    paper = pd.DataFrame(TILT_PEOPLE.items(), columns=["kind", "mean_error"])
    beside = [
        *[pooled] * (len(study.observers) > 1),
        model.dropna(subset="mean_error"),
        paper.assign(observer="The three people of Kim and Burge (2018)"),
    ]
    formats = dict.fromkeys(each.filter(like="error").columns, "{:.1f}°") | {"aperture": "{:g}°"}
    text = _table(each, formats, pd.concat(beside)) + (
        "<p>The mean error ignores the sign of tilt, as the model does, so a guess is 45° wrong. "
        "The signed error counts it: a guess is 90° wrong, and pointing the opposite way 180°. The "
        "model is scored on the same trials, from the column <code>model</code>. The paper's "
        "people saw other stimuli, in stereo. <code>summary.csv</code> has each texture apart.</p>"
    )
    figures = list(progress(drawn))[::-1]
    return _section("tilt", study, summary, text, figures)


def choice_section(task: str, responses: pd.DataFrame) -> Section:
    """Return people's scores in the path or the motion task, beside the models' in the table."""
    study, (level, truth) = psychophysics.Study(responses), CONDITIONS[task]
    each, pooled = (choice_scores(responses, by, truth) for by in (["observer", level], [level]))
    text = _table(pooled, dict.fromkeys(pooled.filter(like="accuracy").columns, "{:.0%}")) + (
        "<p>The models are scored from the columns that <code>natstat stimuli</code> wrote, and a "
        "tie counts as half. <code>summary.csv</code> has a row for each observer and condition."
        "</p>"
    )
    draw = choices.path_accuracy if task == "path" else choices.motion_reports
    return _section(task, study, each, text, [_as_html(draw(study, each, pooled))])


def _as_html(figure: Figure) -> str | Withheld:
    if isinstance(figure, Withheld):
        return figure
    return page.named_figure_html(figure() if callable(figure) else figure, _DPI)


def _section(
    task: str,
    study: psychophysics.Study,
    summary: pd.DataFrame,
    text: str,
    figures: Iterable[str | Withheld],
) -> Section:
    observers = counted(len(study.observers), f"{'simulated ' * study.simulated}observer")
    trials, attrs = (
        f"{counted(len(study.responses), f'{task} trial')} by {observers}",
        study.responses.attrs,
    )
    for name, words in _LEFT_OUT.items():
        if attrs.get(name):
            trials += f", and {attrs[name]:,} {words}"
    typed = runs.typed_names(study.responses)
    has_runs = "run" in study.responses
    if has_runs and (shared := typed[typed != study.responses["observer"]].unique().tolist()):
        trials += (
            f". Runs that share a name are kept apart ({', '.join(shared[:10])}"
            f"{', …' * (len(shared) > 10)}): for those of one person, give --join NAME"
        )
    shown, withheld = [], []
    for each in figures:
        if isinstance(each, Withheld):
            noun, verb = ("Figures", "need") if " and " in each.figures else ("Figure", "needs")
            needs = f"<strong>{noun} {each.figures}</strong> {verb} {each.needs}"
            withheld.append(f"<li>{needs}. These tables have {each.has}.</li>")
        else:
            shown.append(each)
    if withheld:
        text += f"<h3>The paper's figures that need more</h3><ul>{''.join(withheld)}</ul>"
    title = f"The {task} task{', simulated' * study.simulated}"
    html = "\n".join([f"<h2>{title}</h2><p>{escape(trials)}.</p>{text}", *shown])
    return Section(trials, summary.assign(task=task), html)


def _pooled(study: psychophysics.Study) -> str:
    return f"All {len(study.observers):,} {study.who}, pooled"


def _table(
    rows: pd.DataFrame, formats: Mapping[str, str] | None = None, beside: pd.DataFrame | None = None
) -> str:
    """The first ``rows``, and then all that they are to be read ``beside``."""
    shown, cells = pd.concat([rows.head(_ROWS_SHOWN), beside]), {}
    for name in shown:
        usual = "{:.2f}" if name in _SCORES else "{:g}" if is_numeric_dtype(shown[name]) else "{}"
        form = {"trials": "{:,.0f}", **(formats or {})}.get(str(name), usual)
        heading = str(name).replace("d_prime", "d′").replace("_", " ")
        cells[heading] = ["" if pd.isna(value) else form.format(value) for value in shown[name]]
    html = page.cards_html(pd.DataFrame(cells), 0 if beside is None else len(beside))
    note = f"<p>The first {_ROWS_SHOWN} rows of {len(rows):,}.</p>"
    return html + note if len(rows) > _ROWS_SHOWN else html
