"""Each way of installing makes the whole book, with the reference's numbers."""

import platform
import re
import shutil
import sys

import nbformat
import numpy as np
import pytest

from natstat_core.publish.reference import chapter_numbers
from tests.release.commands import run

pytestmark = pytest.mark.release

# No AVX and no fused multiply-add, in any library: the rounding of another processor.
OLD_X86 = {
    "NUMBA_CPU_NAME": "generic",
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENCV_IPP": "disabled",
    "OPENCV_CPU_DISABLE": "AVX512-CLX,AVX512-SKX,AVX2,FP16,AVX",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX",
}


def install(folder, *requirement):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin" / "pip", "install", "--no-compile", *requirement)


def build_elsewhere(environment, site, **variables):
    out = environment.with_name("my book")
    command = (environment / "bin" / "natstat", "build", "--check", "--out", out.name)
    run(*command, cwd=out.parent, **variables)
    shutil.rmtree(environment)
    assert pages_and_figures(out) == pages_and_figures(site)
    return out


def pages_and_figures(site):
    return {file.relative_to(site) for kind in ("html", "npz") for file in site.rglob(f"*.{kind}")}


def numbers(site):
    return {
        file.stem: chapter_numbers(nbformat.read(file, as_version=4), site / "figures")
        for file in site.glob("notebooks/*.ipynb")
    }


def test_a_wheel_with_the_locked_libraries_repeats_every_number_exactly(checkout, site, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=checkout)
    pins = re.findall(r"^(\w.*?) \\$", (checkout / "locks" / "dev.txt").read_text(), re.MULTILINE)
    (tmp_path / "pins.txt").write_text("\n".join(pins))
    shutil.rmtree(checkout)
    install(tmp_path / "env", *tmp_path.glob("*.whl"), "--constraint", tmp_path / "pins.txt")
    np.testing.assert_equal(numbers(build_elsewhere(tmp_path / "env", site)), numbers(site))


def test_a_git_url_with_the_newest_libraries_on_an_older_processor(checkout, site, tmp_path):
    install(tmp_path / "env", f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    build_elsewhere(tmp_path / "env", site, **(OLD_X86 if platform.machine() == "x86_64" else {}))


def test_the_conda_environment(conda, checkout, site, tmp_path):
    run(conda, "env", "create", "-y", "-p", tmp_path / "env", "-f", "environment.yml", cwd=checkout)
    build_elsewhere(tmp_path / "env", site)


def test_the_workflow_passes_actionlint(conda, checkout, tmp_path):
    tools = tmp_path / "tools"
    run(
        conda, "create", "-y", "-p", tools, "--override-channels", "-c", "conda-forge", "actionlint"
    )
    assert "Found total 0 errors" in run(tools / "bin" / "actionlint", "-verbose", cwd=checkout)
