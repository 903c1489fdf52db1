"""Print the tables of timings, for all groups of jobs or for those named."""

import os
import platform
import sys

from benchmarks import (
    commands,
    contours,
    grouping,
    inputs,
    kit,
    machine,
    motion,
    scale,
    tilt,
    timing,
)

functions = {
    group.__name__: group
    for module in (contours, tilt, grouping, motion, kit)
    for group in module.GROUPS
}
whole = {group.__name__: group for group in scale.GROUPS}
names = sys.argv[1:] or [*functions, *whole]
if unknown := set(names) - {*functions, *whole}:
    sys.exit(f"unknown group {unknown.pop()!r}: choose from {', '.join([*functions, *whole])}")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
print(
    f"One core: {machine.arithmetic_limit() / 1e9:.0f} GFLOP/s, "
    f"{machine.memory_limit() / 1e9:.0f} GB/s. Pictures: {inputs.SOURCE}"
)
if chosen := [functions[name] for name in names if name in functions]:
    print(f"\n{timing.HEADER}")
    for job in (job for group in chosen for job in group()):
        print(job.row(), flush=True)
if chosen := [whole[name] for name in names if name in whole]:
    print(f"\n{commands.HEADER}")
    for row in (row for group in chosen for row in group()):
        print(row, flush=True)
