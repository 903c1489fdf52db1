"""Nothing in an archive can write outside its folder, or bring in a file from there."""

import io
import stat
import tarfile
import zipfile

import py7zr
import pytest

from natstat_core.data.archives import unpack


def write_tar(path, entries):
    kinds = {"file": tarfile.REGTYPE, "symlink": tarfile.SYMTYPE, "hard link": tarfile.LNKTYPE}
    with tarfile.open(path, "w:gz") as archive:
        for kind, name, content in entries:
            entry = tarfile.TarInfo(name)
            entry.type = kinds[kind]
            entry.size, entry.linkname = (len(content), "") if kind == "file" else (0, content)
            archive.addfile(entry, io.BytesIO(content.encode()))


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for kind, name, content in entries:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG if kind == "file" else stat.S_IFLNK) << 16
            archive.writestr(entry, content)


def write_7z(path, entries):
    with py7zr.SevenZipFile(path, "w") as archive:
        for kind, name, content in entries:
            # The library writes only harmless entries, so each is changed afterwards.
            archive.writestr(content, "harmless")
            entry = archive.header.files_info.files[-1]
            entry["filename"] = name
            if kind == "symlink":
                entry["attributes"] = 0x8420 | (stat.S_IFLNK | 0o777) << 16


WRITERS = {"tgz": write_tar, "zip": write_zip, "7z": write_7z}
# The folder "outside" lies beside the one that is unpacked into, and {} is its absolute path.
ESCAPES = {
    "parent": [("file", "../outside/own", "new")],
    "parent further in": [("file", "a/../../outside/own", "new")],
    "absolute name": [("file", "{}/own", "new")],
    "relative symlink": [("symlink", "link", "../outside/own")],
    "absolute symlink": [("symlink", "link", "{}/own")],
    "through a linked folder": [("symlink", "link", "{}"), ("file", "link/own", "new")],
    "over a symlink": [("symlink", "link", "{}/own"), ("file", "link", "new")],
    "a symlink over a file": [("file", "link", "new"), ("symlink", "link", "{}/own")],
    "hard link": [("hard link", "link", "../outside/own")],
    "over a hard link": [("hard link", "link", "{}/own"), ("file", "link", "new")],
}


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("suffix", "escape"),
    # Only tar has hard links.
    [(s, e) for s in WRITERS for e in ESCAPES if s == "tgz" or "hard" not in e],
)
def test_only_plain_files_are_unpacked_and_only_inside(tmp_path, suffix, escape):
    inside, outside, archive = (tmp_path / name for name in ("inside", "outside", f"a.{suffix}"))
    outside.mkdir()
    (own := outside / "own").write_text("private")
    entries = [[part.format(outside) for part in entry] for entry in ESCAPES[escape]]
    WRITERS[suffix](archive, [*entries, ("file", "good", "pixels")])

    files = unpack(archive, "(.+)", inside)
    assert files["good"].read_text() == "pixels"
    assert own.read_text() == "private" and own.stat().st_nlink == 1
    assert {*tmp_path.rglob("*")} - {*inside.rglob("*")} == {inside, outside, own, archive}
    assert not any(path.is_symlink() for path in inside.rglob("*"))
    for place, file in files.items():
        assert file.resolve().is_relative_to(inside) and file.is_file()
        assert (inside / place).resolve().is_relative_to(inside)
