import os
import subprocess
import sys

NATSTAT = (sys.executable, "-c", "from natstat_core.cli import main; main()")


def run(*command, cwd=None, fails=False, **environment):
    """Return all that a command prints, having checked how it ended."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert bool(result.returncode) == fails, result.stdout
    return result.stdout
