"""What ``natstat analyze`` does: from response tables to a report and a summary."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from natstat_core import data, plot
from natstat_core._checks import Floats
from natstat_core._errors import InputError
from natstat_core._files import replacing
from natstat_core.contours import comparison
from natstat_core.data.published import OCCLUSION_PEOPLE
from natstat_core.data.responses import join_responses, read_responses
from natstat_core.data.text_tables import write_csv
from natstat_core.pipelines._progress import with_progress
from natstat_core.pipelines.outputs import check_outputs, counted
from natstat_core.reports import occlusion, page, tilt_errors, tilt_estimates, tilt_fit
from natstat_core.reports.exhibit import Exhibit
from natstat_core.reports.tilt_study import TiltStudy, has
from natstat_core.tilt import experiment

_DPI, _ROWS_SHOWN = 130, 200
Section = tuple[pd.DataFrame, str]


def write_report(paths: Sequence[Path], folder: Path, observer_file: Path | None) -> str:
    """Write ``report.html`` and ``summary.csv``, and return a summary."""
    files = list({path.resolve(): path for path in paths}.values())
    report, summary = folder / "report.html", folder / "summary.csv"
    if folder.is_file():
        raise InputError(f"{folder} is a file: name a folder")
    for target in (report, summary):
        check_outputs(files, target, None)
    tables = [read_responses(file) for file in files]
    if observer_file and all(task == "tilt" for task, _ in tables):
        raise InputError(
            "--observer is for the occlusion task, and these are of tilt: leave it out"
        )
    plot.use_style()
    summaries, body, lines = [], "", []
    for task in dict.fromkeys(task for task, _ in tables):
        responses = join_responses([table for name, table in tables if name == task])
        rows, html = _tilt(responses) if task == "tilt" else _occlusion(responses, observer_file)
        summaries.append(rows.assign(task=task))
        lines.append(
            f"{counted(len(responses), f'{task} trial')} by "
            f"{counted(responses['observer'].nunique(), 'observer')}, and "
            f"{responses.attrs['unanswered']:,} left out as unanswered"
            + f", and {responses.attrs['repeated']:,} as downloaded twice"
            * bool(responses.attrs["repeated"])
        )
        body += f"<h2>The {task} task</h2><p>{lines[-1]}.</p>{html}"
    read = [
        (file.name, task, len(t), t.attrs["unanswered"])
        for file, (task, t) in zip(files, tables, strict=True)
    ]
    body += "<h2>Files</h2>" + _table(
        pd.DataFrame(read, columns=["file", "task", "trials", "unanswered"])
    )
    with replacing(report) as draft:
        draft.write_text(page.page("Observers beside the ideal", body), encoding="utf-8")
        write_csv(pd.concat(summaries), summary)
    return "\n".join([*lines, f"Wrote {report} and {summary}"])


def _occlusion(responses: pd.DataFrame, observer_file: Path | None) -> Section:
    study = occlusion.OcclusionStudy(responses, data.occlusion_observer(observer_file))
    overall = comparison.performance(study.table, ["observer"])
    shown = overall[
        [
            "observer",
            "trials",
            "accuracy",
            "ideal_accuracy",
            "d_prime",
            "ideal_d_prime",
            "efficiency",
        ]
    ]
    html = _table(shown, dict.fromkeys(["accuracy", "ideal_accuracy"], "{:.1%}")) + (
        "<p>The ideal observer is scored on the same trials, and efficiency is the ratio of d′. "
        "The "
        "people of Geisler and Perry (2009) had an accuracy of "
        f"{OCCLUSION_PEOPLE['accuracy']:.0%}. "
        "<code>summary.csv</code> has a row for each observer and condition.</p>"
    )

    def exhibits() -> Iterator[Exhibit]:
        yield from (occlusion.practice(study), occlusion.rates(study))
        if study.table["same_polarity"].notna().any():
            yield from (*occlusion.outcomes(study), occlusion.departures(study))

    return comparison.performance(study.table), html + _figures(exhibits())


def _tilt(responses: pd.DataFrame) -> Section:
    samples = data.tilt_samples()
    pool = experiment.Constraints().select(samples)
    study = TiltStudy(responses, pool, experiment.draw_stimuli(pool, rng=0))
    rows, prior = tilt_fit.performance(responses), samples["tilt"].to_numpy()
    html = _table(
        rows, dict.fromkeys([name for name in rows.columns if "error" in name], "{:.1f}°")
    ) + (
        "<p>Errors ignore the sign of tilt unless they say otherwise, so a guess is 45° wrong. The "
        "model's error on the same trials needs the column <code>model</code>. Figures that the "
        "table has no columns or trials for are left out.</p>"
    )
    return rows, html + _figures(_tilt_exhibits(study, prior))


def _tilt_exhibits(study: TiltStudy, prior: Floats) -> Iterator[Exhibit]:
    natural, several = study.natural, len(study.observers) > 1
    yield tilt_estimates.overview(study)
    if has(natural, "aperture") and natural["aperture"].nunique() > 1:
        yield tilt_estimates.apertures(study)
    if several:
        yield tilt_estimates.each_observer(study)
    if len(study.artificial):
        yield tilt_estimates.each_texture(study)
    yield tilt_estimates.signed_counts(study, prior)
    if len(study.full_field):
        yield tilt_estimates.full_field(study)
    yield from (tilt_estimates.distributions(study, given) for given in ("tilt", "estimate"))
    yield tilt_estimates.distribution_maps(study)
    if natural.empty:
        return
    yield tilt_fit.model_fit(study, data.tilt_observer())
    yield tilt_estimates.beside_the_model(study)
    if has(natural, "model"):
        yield tilt_errors.trial_by_trial(study)
        yield tilt_errors.rival_models(study, *tilt_errors.model_scores(study, prior))
    if several and has(natural, "stimulus"):
        yield tilt_errors.trial_by_trial(study, with_model=False)
    if has(natural, "slant") or has(natural, "distance"):
        yield tilt_errors.slant_and_distance(study)
    if has(natural, "tilt_variance"):
        yield tilt_errors.tilt_variance(study)
        yield from (tilt_errors.near_planar(study), tilt_errors.by_quintile(study))


def _table(rows: pd.DataFrame, formats: dict[str, str] | None = None) -> str:
    def heading(name: object) -> str:
        return str(name).replace("d_prime", "d′").replace("_", " ")

    shown = rows.head(_ROWS_SHOWN).rename(columns=heading)
    html = page.table_html(shown, {heading(k): v for k, v in (formats or {}).items()}, index=False)
    return html + f"<p>The first {_ROWS_SHOWN} rows of {len(rows):,}.</p>" * (
        len(rows) > _ROWS_SHOWN
    )


def _figures(exhibits: Iterator[Exhibit]) -> str:
    shown = with_progress(exhibits, "report", "figure")
    return "\n".join(page.figure_html(exhibit, page.drawn(exhibit, _DPI)) for exhibit in shown)
