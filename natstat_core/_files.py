"""Files that are written whole or not at all, and the versioned ``.npz`` format."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from natstat_core._errors import InputError

PathLike = str | os.PathLike[str]

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2_000_000_000


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of ``path`` only if all goes well."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a regular file: name a file to write")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".natstat-") as folder:
        draft = Path(folder, Path(path).name)
        yield draft
        draft.replace(target)


def save_arrays(
    path: PathLike,
    kind: str,
    arrays: Mapping[str, ArrayLike],
    about: Mapping[str, Any],
    compressed: bool = True,
) -> None:
    """Write arrays, with a JSON entry ``about`` that holds their kind, version and origin."""
    header = json.dumps({**about, "kind": kind, "format_version": FORMAT_VERSION})
    entries: dict[str, Any] = {**arrays, "about": header}
    with replacing(path) as draft, draft.open("wb") as file:
        (np.savez_compressed if compressed else np.savez)(file, allow_pickle=False, **entries)


def load_arrays(path: PathLike) -> tuple[str, dict[str, NDArray[Any]], dict[str, Any]]:
    """Return the kind, arrays and origin that :func:`save_arrays` wrote."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over 2 GB: measure fewer images at a time")
        with np.load(path) as stored:
            arrays = dict(stored)
        about = json.loads(str(arrays.pop("about")))
        version, kind = int(about.pop("format_version")), about.pop("kind")
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise InputError(f"{path} is damaged or not from natstat: write it again") from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade natstat-core"
        )
    return kind, arrays, about


def open_array(path: PathLike) -> NDArray[Any]:
    """Map a ``.npy`` file into memory, so that only what is used is read."""
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is truncated or not an array: save it with np.save") from error
