"""Zip, tar and 7z archives, from which only plain files are taken, and only into one folder."""

import re
import stat
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from natstat_core._errors import InputError
from natstat_core._files import check_unpacked_size, unreadable

_CURE = "unpack it yourself"


def unpack(archive: Path, members: str, folder: Path) -> dict[str, Path]:
    """Unpack the files whose names match ``members``, and return them by its first group."""

    def wanted(entries: Iterable[tuple[str, int, bool]]) -> dict[str, str]:
        places, unpacked = {}, 0
        for name, size, is_plain_file in entries:
            check_unpacked_size(unpacked := unpacked + size, archive, _CURE)
            stays_inside = ".." not in name and not name.startswith("/")
            if is_plain_file and stays_inside and (found := re.search(members, name)):
                places[name] = found[1]
        return places

    try:
        if archive.suffix == ".7z":
            import py7zr

            with py7zr.SevenZipFile(archive) as seven:
                listed = seven.list()
                # It extracts by name, so a link must not pass under the name of a file.
                others = {entry.filename for entry in listed if not entry.is_file}
                places = wanted(
                    (e.filename, e.uncompressed, e.filename not in others) for e in listed
                )
                seven.extract(folder, targets=list(places))
        elif archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                places = wanted(
                    (e.filename, e.file_size, not stat.S_ISLNK(e.external_attr >> 16))
                    for e in zipped.infolist()
                )
                zipped.extractall(folder, places)
        else:
            with tarfile.open(archive) as tar:
                places = wanted((entry.name, entry.size, entry.isfile()) for entry in tar)
                files = [entry for entry in tar if entry.isfile() and entry.name in places]
                tar.extractall(folder, files, filter="data")
    except InputError:
        raise
    except Exception as error:  # Each format and each compression has exceptions of its own.
        raise unreadable(archive, error, _CURE) from error
    if not places:
        raise InputError(f"{archive} holds none of the data set's files: {_CURE}")
    return {place: folder / name for name, place in places.items()}
