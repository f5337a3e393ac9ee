"""What profiling adds to a run, beside Nsight Compute. Usage: overhead.py BIN_DIR [ROUNDS]"""

import itertools
import json
import os
import statistics
import sys
import time
from pathlib import Path

from harness import EFFICIENCY_METRIC, NCU, ask_ncu, output_of, profile


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    printed = output_of(command)
    return time.perf_counter() - start, printed


def whole_runs(report: str, solver: list[str], rounds: int) -> None:
    metrics = ",".join(EFFICIENCY_METRIC.format(kind) for kind in ("ld", "st"))
    ways: dict[str, list[str]] = {
        "alone": [],
        "default": [report],
        "addresses": [report, "--engine", "addresses"],
        "counters": [report, "--engine", "counters"],
        "ncu -c 5": [*NCU, "-c", "5", "--metrics", metrics],
    }
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    checksum = output_of(solver)
    for _ in range(rounds):
        for name, prefix in ways.items():
            taken, printed = timed(prefix + solver)
            seconds[name].append(taken)
            if checksum not in printed:
                raise SystemExit(f"{name} changed the checksum")
    median = {name: statistics.median(times) for name, times in seconds.items()}
    print(f"{'solver 2000':20} {'median':>7} {'range':>12} {'added':>7} {'of ncu':>7} {'x alone':>8}")
    for name, times in seconds.items():
        added = median[name] - median["alone"]
        print(
            f"{name:20} {median[name]:7.3f} {min(times):6.2f}-{max(times):5.2f} {added:7.3f}"
            f" {added / (median['ncu -c 5'] - median['alone']):7.3f} {median[name] / median['alone']:8.3f}"
        )


def long_kernels(report: str, program: str, rounds: int) -> None:
    """Nsight Compute's efficiencies are those of every block."""
    print(f"\n{'kernel':8} {'s':>5} {'s added':>8} {'by ncu':>7} {'counted':>8} {'load, store':>12} {'by ncu':>12}")
    for name, length in itertools.product(("stencil", "product", "paths", "stride"), ("0.1", "1")):
        command = [program, name, length]
        alone, profiled = [], []
        for _ in range(rounds):
            alone.append(timed(command))
            profiled.append(timed([report, *command]))
        if len({printed for _, printed in alone + profiled}) != 1:
            raise SystemExit(f"the checksum of {name} changed")
        plain = statistics.median(seconds for seconds, _ in alone)
        added = statistics.median(seconds for seconds, _ in profiled) - plain
        kernel = profile(report, command)[0]
        own = ", ".join(str(kernel[kind]["efficiency"]) for kind in ("load", "store"))
        start = time.perf_counter()
        (theirs,) = ask_ncu(["-k", name, *command], [EFFICIENCY_METRIC.format(kind) for kind in ("ld", "st")]).values()
        added_by_ncu = time.perf_counter() - start - plain
        exact = ", ".join(f"{theirs[EFFICIENCY_METRIC.format(kind)]:.1f}" for kind in ("ld", "st"))
        print(
            f"{name:8} {kernel['seconds']:5.2f} {added:8.2f} {added_by_ncu:7.1f}"
            f" {kernel['counted_share']:8.2%} {own:>12} {exact:>12}"
        )


def single_launches(report: str, program: str, rounds: int) -> None:
    ways: dict[str, list[str]] = {"alone": [], "default": [report], "addresses": [report, "--engine", "addresses"]}
    nanoseconds: dict[str, list[float]] = {name: [] for name in ways}
    # A thread that moves between cores varies by more than the profiler adds.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[-2:])
    for _ in range(2 * rounds + 1):
        for name, prefix in ways.items():
            nanoseconds[name].append(json.loads(output_of([*prefix, program, "150000"]))["ns_per_launch"])
    os.sched_setaffinity(0, cores)
    print(f"\n{'an empty launch':20} {'ns':>7} {'range':>12} {'KiB gained over 10^6':>21} {'GPU MiB':>8}")
    for name, prefix in ways.items():
        times = nanoseconds[name]
        long_run = json.loads(output_of([*prefix, program, "1000000" if prefix else "0"]))
        print(
            f"{name:20} {statistics.median(times):7.0f} {min(times):6.0f}-{max(times):5.0f}"
            f" {long_run['gained_kib'] if prefix else '':>21} {long_run['gpu_mib']:8}"
        )


def many_kernels(report: str, program: str) -> None:
    print(f"\n{'kernels':>7} {'GPU GiB':>8} {'pinned GiB':>11} {'s alone':>8} {'s added':>8}")
    for sizes in (["2000", "0", "0"], ["20", "0", "0"], ["20", "3", "0"], ["20", "30", "0"], ["20", "0", "2"]):
        alone, profiled = float(output_of([program, *sizes])), float(output_of([report, program, *sizes]))
        print(f"{sizes[0]:>7} {sizes[1]:>8} {sizes[2]:>11} {alone:8.2f} {profiled - alone:8.2f}")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    report = str(folder / "coalesce-report")
    whole_runs(report, [str(folder / "bench-solver"), "2000"], rounds)
    long_kernels(report, str(folder / "bench-long-kernels"), rounds)
    single_launches(report, str(folder / "bench-empty-launches"), rounds)
    many_kernels(report, str(folder / "bench-many-kernels"))


if __name__ == "__main__":
    main()
