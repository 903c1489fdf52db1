"""Moving a finished build into its folder, without touching a file that no build wrote."""

import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from natstat_core._support import InputError, check_replaceable
from natstat_core._support.outputs import inherit_permissions


def check_free(out: Path, names: Iterable[str], kind: str = "build") -> set[str]:
    """Refuse to write over a named file that no build wrote, and return those that one did."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file: name a folder")
    manifest = _manifest(out, kind)
    try:
        listed = json.loads(manifest.read_bytes()) if manifest.exists() else []
    except ValueError as error:
        raise InputError(f"{manifest} is damaged: choose another folder") from error
    for name in sorted(set(names) - set(listed)):
        if (out / name).exists():
            raise InputError(
                f"{out / name} is not from a {kind}: move it, or choose another folder"
            )
    ours = {name for name in listed if (out / name).resolve().is_relative_to(out.resolve())}
    for name in sorted(ours):
        check_replaceable(out / name, is_ours=True)
    return ours


@contextmanager
def drafted(out: Path, kind: str = "build") -> Iterator[tuple[Path, Path]]:
    """Yield a scratch folder, and one whose files are installed in ``out`` if all goes well."""
    out.mkdir(parents=True, exist_ok=True)
    # Beside the output, so that installing is a matter of renaming.
    with TemporaryDirectory(dir=out.resolve(), prefix=".natstat-") as scratch:
        (finished := Path(scratch, "finished")).mkdir()
        yield Path(scratch), finished
        install(finished, out, kind)


def install(finished: Path, out: Path, kind: str = "build") -> None:
    """Move the files of ``finished`` into ``out``, in place of the last build's."""
    new = {file.relative_to(finished).as_posix() for file in finished.rglob("*") if file.is_file()}
    old, manifest = check_free(out, new, kind), _manifest(out, kind)
    for name in new & old:
        inherit_permissions(finished / name, out / name)

    def move() -> None:
        # First, so that even a killed build leaves no file unaccounted for.
        manifest.write_text(json.dumps(sorted(new | old)))
        for name in old:
            (out / name).unlink(missing_ok=True)
        for name in new:
            os.renames(finished / name, out / name)
        manifest.write_text(json.dumps(sorted(new)))

    # Ctrl-C stops only the main thread, which then waits here until the site is whole.
    with ThreadPoolExecutor(1) as executor:
        executor.submit(move).result()


def _manifest(out: Path, kind: str) -> Path:
    """A build and a sweep each list their own files, so that neither removes the other's."""
    return out / f".natstat-{kind}.json"
