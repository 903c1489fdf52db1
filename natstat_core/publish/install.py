"""Moving a finished build into its folder, without touching a file that no build wrote."""

import json
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from natstat_core._errors import InputError
from natstat_core._files import replacing

MANIFEST = ".natstat-build.json"


def check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse to write over any of the named files, unless an earlier build wrote it."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file: give --out a folder")
    for name in sorted(set(names) - _written(out)):
        if (out / name).exists():
            raise InputError(f"{out / name} is not from a build: move it, or choose another --out")


def install(finished: Path, out: Path) -> None:
    """Move the files of ``finished`` into ``out``, in place of the last build's.

    If that fails or is interrupted, the last build's files are put back.
    """
    files = (file for file in finished.rglob("*") if file.is_file())
    new, old = {file.relative_to(finished).as_posix() for file in files}, _written(out)
    check_free(out, new)
    _record(out, new | old)  # first, so that even a killed build leaves no file unaccounted for
    with TemporaryDirectory(dir=out, prefix=".natstat-") as aside, ExitStack() as undo:
        undo.callback(_record, out, old)
        for name in sorted(new | old):
            if (out / name).is_file():
                _move(out / name, Path(aside, name), undo)
            if name in new:
                _move(finished / name, out / name, undo)
        undo.pop_all()
    _record(out, new)
    for name in old - new:
        with suppress(OSError):
            (out / name).parent.rmdir()


def _move(file: Path, target: Path, undo: ExitStack) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Noted first, since an interruption can come between any two steps.
    undo.callback(_move_back, file, target)
    file.replace(target)


def _move_back(file: Path, target: Path) -> None:
    if not file.exists():
        target.replace(file)


def _written(out: Path) -> set[str]:
    if not (out / MANIFEST).exists():
        return set()
    try:
        names = json.loads((out / MANIFEST).read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{out / MANIFEST} is damaged: choose another --out") from error
    return {name for name in names if (out / name).resolve().is_relative_to(out.resolve())}


def _record(out: Path, names: set[str]) -> None:
    with replacing(out / MANIFEST) as draft:
        draft.write_text(json.dumps(sorted(names), indent=0), encoding="utf-8")
