"""What profiling adds to a run, beside Nsight Compute."""

import argparse
import itertools
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from harness import EFFICIENCY_METRIC, NCU, ask_ncu, output_of, profile

PARTS = ("solver", "long", "full-counts", "launches", "many")
LONG_LAUNCHES = list(itertools.product(("stencil", "product", "paths", "stride"), ("0.1", "1")))
COUNTED_SHARE = 0.002


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    printed = output_of(command)
    seconds = time.perf_counter() - start
    # The monitor outlives a run by a moment, and would disturb the next.
    time.sleep(0.15)
    return seconds, printed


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
    print(f"\n{'kernel':8} {'s':>5} {'s added':>8} {'range':>12} {'counted':>8} {'load, store':>12}")
    for name, length in LONG_LAUNCHES:
        command = [program, name, length]
        with tempfile.NamedTemporaryFile(suffix=".json") as saved:
            runs = [(timed(command), timed([report, "-o", saved.name, *command])) for _ in range(rounds)]
            kernels = json.loads(Path(saved.name).read_text())["kernels"]
        if len({printed for pair in runs for _, printed in pair}) != 1:
            raise SystemExit(f"the checksum of {name} changed")
        plain = statistics.median(alone[0] for alone, _ in runs)
        added = [profiled[0] - plain for _, profiled in runs]
        kernel = next(each for each in kernels if each["label"] == name)
        own = ", ".join(f"{kernel[kind]['efficiency']:.1f}" for kind in ("load", "store"))
        print(
            f"{name:8} {kernel['seconds']:5.2f} {statistics.median(added):8.3f} {min(added):6.2f}-{max(added):5.2f}"
            f" {kernel['counted_share']:8.2%} {own:>12}"
        )


def full_counts(program: str) -> None:
    """Nsight Compute would take minutes over a whole launch, so it gets a part of the rows, blocks or steps."""
    metrics = [EFFICIENCY_METRIC.format(kind) for kind in ("ld", "st")]
    print(f"\n{'kernel':8} {'s':>5} load and store by ncu, in {COUNTED_SHARE} of the launch")
    for name, length in LONG_LAUNCHES:
        (counted,) = ask_ncu(["-k", name, program, name, length, str(COUNTED_SHARE)], metrics).values()
        print(f"{name:8} {length:>5}", ", ".join(f"{counted[metric]:.1f}" for metric in metrics))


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
    kernels = profile(report, [program, "2000", "0", "0"])
    print(f"{sum(kernel['engine'] is not None for kernel in kernels)} of {len(kernels)} are sampled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="BIN_DIR")
    parser.add_argument("rounds", type=int, nargs="?", default=5)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    folder, rounds = options.folder.resolve(), options.rounds
    report = str(folder / "coalesce-report")
    if "solver" in options.parts:
        whole_runs(report, [str(folder / "bench-solver"), "2000"], rounds)
    if "long" in options.parts:
        long_kernels(report, str(folder / "bench-long-kernels"), rounds)
    if "full-counts" in options.parts:
        full_counts(str(folder / "bench-long-kernels"))
    if "launches" in options.parts:
        single_launches(report, str(folder / "bench-empty-launches"), rounds)
    if "many" in options.parts:
        many_kernels(report, str(folder / "bench-many-kernels"))


if __name__ == "__main__":
    main()
