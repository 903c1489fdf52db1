"""The commands that fetch the data sets, measure them and build the book."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from natstat_core import data, pipelines, publish
from natstat_core._support import InputError, check_names, counted
from natstat_core.cli.options import DataDir, Parameters, parsed

app = typer.Typer()

_CACHE = ".natstat-cache"


@app.command()
def build(
    out: Annotated[Path, Option(help="Where to write the site and its figures.")] = Path("_site"),
    data: Annotated[Path | None, Option(help="Measure again, from these data sets.")] = None,
    only: Annotated[list[str] | None, Option(metavar="CHAPTER", help="Run only this.")] = None,
    parameter: Parameters = None,
    check: Annotated[bool, Option("--check", help="Fail if a number has moved.")] = False,
    accept: Annotated[bool, Option("--accept", help="Make these numbers the reference.")] = False,
    pdf: Annotated[bool, Option("--pdf", help="Print the book too; needs Chromium.")] = False,
    repository: Annotated[
        str | None, Option(metavar="URL", help="Link to this GitHub repository, and to Binder.")
    ] = None,
    cache: Annotated[
        bool, Option(help=f"Keep chapters in {_CACHE}, and run only what changed.")
    ] = True,
) -> None:
    """Run the chapters and build the book.

    -p NAME VALUE reaches every chapter that declares NAME, and -p CHAPTER.NAME VALUE only one.
    """
    build = partial(publish.build_book, check=check, accept=accept, pdf=pdf, report=typer.echo)
    build(
        out,
        data,
        only or [],
        parsed(parameter),
        repository=repository,
        cache=_CACHE if cache else None,
    )


@app.command()
def notebooks(
    folder: Annotated[Path, Option("--output", "-o", help="The folder to write in.")],
) -> None:
    """Copy the chapters to work in, with the book's numbers in their text. Nothing is replaced."""
    written, kept = publish.copy_chapters(folder)
    typer.echo(
        f"Wrote {counted(len(written), 'chapter')} to {folder}, and kept {len(kept)} of yours"
    )


@app.command()
def sweep(
    chapter: Annotated[Path, Argument(help="A chapter's name, or a notebook of your own.")],
    folder: Annotated[Path, Option("--output", "-o", help="The folder to write in.")],
    parameter: Parameters = None,
    data: Annotated[Path | None, Option(help="Measure again, from these data sets.")] = None,
) -> None:
    """Run a chapter for each value of -p NAME "[V1, V2]", and collect its numbers and claims."""
    publish.sweep(chapter, parsed(parameter), folder, data, typer.echo)


@app.command()
def fetch(
    folder: DataDir,
    datasets: Annotated[list[str] | None, Argument(help="By default, all of them.")] = None,
) -> None:
    """Download, verify and unpack the public data sets."""
    check_names("data set", datasets or [], data.DATASETS)  # all, before the first download
    for name in dict.fromkeys(datasets or data.DATASETS):
        typer.echo(f"Fetching {name} ({data.DATASETS[name].credit})")
        typer.echo(f"  verified, in {data.fetch(name, folder)}")


@app.command()
def measure(
    folder: DataDir,
    out: Annotated[Path | None, Option(help="Where to write.  [default: tables]")] = None,
    check: Annotated[bool, Option("--check", help="Compare with the shipped tables.")] = False,
    only: Annotated[list[str] | None, Option(metavar="STUDY", help="Measure only this.")] = None,
    parameter: Parameters = None,
) -> None:
    """Measure the book's tables from the data sets' pixels."""
    tables = pipelines.measure.measure(folder, parsed(parameter), only or [])
    # Compared first, in case --out is the shipped folder.
    differences = check and pipelines.table_check.differences_from_shipped(tables, not only)
    if out or not check:
        pipelines.measure.save_tables(tables, out := out or Path("tables"))
        typer.echo(f"Wrote {len(tables)} tables to {out}")
    if differences:
        raise InputError(f"the shipped tables differ from these: {'; '.join(differences)}")
    if check:
        typer.echo(f"All {len(tables)} tables agree with the shipped ones")
