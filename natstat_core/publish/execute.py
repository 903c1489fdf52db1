"""Running chapters with papermill, several at a time."""

import logging
import multiprocessing
import os
import re
import signal
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import psutil

from natstat_core._support import InputError, thread_count
from natstat_core._support.building import COLLECT_SELDOM, FIGURE_FOLDER_VARIABLE


class Run(NamedTuple):
    """A notebook, the values of its parameters, and the folder for its figures."""

    notebook: Path
    values: dict[str, Any]
    figures: Path


def run_chapters(runs: Mapping[str, Run]) -> Iterator[tuple[str, float]]:
    """Execute chapters in place, and yield each one's name and seconds as it ends."""
    # Processes, since each run takes over an event loop, the signals and the environment.
    context = multiprocessing.get_context("spawn")
    workers, others = max(1, min(thread_count(), len(runs))), set(context.active_children())
    # Ctrl-C is for the parent to act on.
    deafen = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(workers, context, deafen) as executor:
        names = {executor.submit(_run, *run, name): name for name, run in runs.items()}
        try:
            for future in as_completed(names):
                yield names[future], future.result()
        except BaseException:
            # The kernels too, or they would go on writing figures into a folder that is deleted.
            for worker in set(context.active_children()) - others:
                with suppress(psutil.NoSuchProcess):
                    for kernel in psutil.Process(worker.pid).children():
                        kernel.kill()
                worker.kill()
            raise


def _run(path: Path, values: dict[str, Any], figures: Path, name: str) -> float:
    import papermill
    from nbclient.exceptions import DeadKernelError

    started = time.perf_counter()
    os.environ[FIGURE_FOLDER_VARIABLE] = str(figures)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # this environment's kernel, not a user's own
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        notebook = papermill.execute_notebook(
            str(path),
            str(path),
            values,
            progress_bar=False,
            request_save_on_cell_execute=False,
            extra_arguments=[
                "--IPKernelApp.log_level=CRITICAL",
                "--HistoryManager.enabled=False",
                f"--IPKernelApp.exec_lines={COLLECT_SELDOM}",
            ],
        )
    except papermill.PapermillExecutionError as error:
        # Papermill counts the cell that it added for the parameters.
        number = error.cell_index + (not values)
        first_line = error.source.strip().partition("\n")[0][:60]
        message = " ".join([f"{error.ename}:", *error.evalue.split()])
        raise InputError(
            f"chapter {name} failed in cell {number} (`{first_line}`): {message}"
        ) from None
    except DeadKernelError:
        raise InputError(f"chapter {name} lost its kernel: check the free memory") from None
    _remove_traces(notebook, values)
    nbformat.write(notebook, path)
    return time.perf_counter() - started


def _remove_traces(notebook: Any, values: Mapping[str, Any]) -> None:
    """Drop the times and the absolute paths that papermill would publish."""
    public = {
        name: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for name, value in values.items()
    }
    notebook.metadata.pop("widgets", None)  # they are published as plain HTML
    notebook.metadata["papermill"] = {"parameters": public}
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if "injected-parameters" in cell.metadata.get("tags", []):
            lines = (f"{name} = {value!r}" for name, value in public.items())
            cell.source = "\n".join(["# The values that this build was given", *lines])
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":  # a warning begins with its file's path
                output.text = re.sub(r"^\S*[/\\]", "", output.text, flags=re.MULTILINE)
