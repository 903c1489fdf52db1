"""What a command, a build's kernels and Sphinx do first, and how a kernel knows of the build."""

import atexit
import gc
import sys

FIGURE_FOLDER_VARIABLE = "NATSTAT_FIGURES"
"""Set in a build's kernels. Without it, a notebook writes no files."""

COLLECT_SELDOM = f"__import__('importlib').import_module('{__name__}').collect_seldom()"
"""A line for another process, which leaves no name behind."""


def collect_seldom() -> None:
    """Importing makes millions of objects and no garbage, and at exit nothing needs collecting."""
    gc.set_threshold(100_000, 20, 100)
    # OpenImageIO would report all that is left uncollected.
    atexit.register(lambda: None if "OpenImageIO" in sys.modules else gc.freeze())
