#!/usr/bin/env python3
"""Times aligned-check against compiling the same files with nvcc, at the same parallelism."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_mib: float


def run(command: list[str], worst_status: int) -> Cost:
    """The cost of one command, with the processes that it starts."""
    start = time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if not 0 <= process.returncode <= worst_status:
            output.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{output.read().decode(errors='replace')}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compile_all(nvcc: str, files: list[str], flags: list[str], jobs: int) -> Cost:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as objects, ThreadPoolExecutor(jobs) as pool:
        commands = [[nvcc, *flags, "-c", file, "-o", f"{objects}/{i}.o"] for i, file in enumerate(files)]
        costs = list(pool.map(lambda command: run(command, 0), commands))
    return Cost(time.monotonic() - start, sum(c.cpu for c in costs), max(c.peak_mib for c in costs))


def summary(costs: list[Cost]) -> str:
    wall = statistics.median(c.wall for c in costs)
    cpu = statistics.median(c.cpu for c in costs)
    return f"wall {wall:6.1f} s   cpu {cpu:6.1f} s   peak {max(c.peak_mib for c in costs):5.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--checker", default="aligned-check")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--include", action="append", default=[])
    parser.add_argument("--name", default="files")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    # One target is nvcc's cheapest case: it pays for each further one, and the checker seldom does.
    flags = ["-O2", "-std=c++17", "-arch=sm_80", "--extended-lambda", *(f"-I{path}" for path in args.include)]
    compiling: list[Cost] = []
    checking: list[Cost] = []
    for _ in range(args.runs):
        compiling.append(compile_all(args.nvcc, args.files, flags, args.jobs))
        # Status 1 means findings; 2 would mean that some of the work was not done.
        checking.append(run([args.checker, f"-j{args.jobs}", *args.files, "--", *flags], 1))
    print(f"{args.name}: {len(args.files)} files, {args.jobs} jobs, median of {args.runs}")
    print(f"  nvcc           {summary(compiling)} (largest process)")
    print(f"  aligned-check  {summary(checking)} (all workers)")


if __name__ == "__main__":
    main()
