#!/usr/bin/env python3
"""Times `coalesce-report --engine model`, report included, and prints a Markdown table.

Usage: speed.py COALESCE_REPORT [--runs N] [--megabytes 5 50]
"""

import argparse
import os
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2] / "tests"
CPU_LIMIT = 15
PREAMBLE = ".version 8.0\n.target sm_80\n.address_size 64\n"
KERNEL_START = """.visible .entry k(.param .u64 p) {
.reg .b32 %r<100000000>; .reg .b64 %rd<100000000>; .reg .pred %p<100000000>;
ld.param.u64 %rd0, [p]; mov.u32 %r0, %tid.x; mad.wide.u32 %rd0, %r0, 4, %rd0;
"""


@dataclass
class Cost:
    wall: float
    cpu: float
    mebibytes: float


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    limited = ["prlimit", f"--cpu={CPU_LIMIT}", *command]
    with subprocess.Popen(limited, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) == -signal.SIGKILL:
        raise TimeoutError
    # 125 is the report of a kernel that has no figure, such as one that was cut off.
    if os.waitstatus_to_exitcode(status) not in (0, 125):
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report(label: str, command: list[str], runs: int) -> None:
    try:
        costs = [measure(command) for _ in range(runs)]
    except TimeoutError:
        print(f"| {label} | | over {CPU_LIMIT} | |", flush=True)
        return
    wall = statistics.median(cost.wall for cost in costs)
    cpu = statistics.median(cost.cpu for cost in costs)
    print(f"| {label} | {wall:.3f} | {cpu:.3f} | {max(cost.mebibytes for cost in costs):.0f} |", flush=True)


def copies_of(ptx: str) -> Callable[[int], str]:
    """The module, and then its kernels again and again under new names."""
    kernels = "".join(re.findall(r"^(?:\.visible |\.weak )?\.entry .*?^\n}\n", ptx, re.MULTILINE | re.DOTALL))
    names = re.compile("|".join(sorted(map(re.escape, re.findall(r"\.entry (\w+)", kernels)), key=len, reverse=True)))
    template = names.sub(r"copy\0_\g<0>", kernels)
    return lambda index: template.replace("\0", str(index)) if index else ptx


def one_long_kernel(index: int) -> str:
    """Branches and accesses that are all in one function."""
    if index == 0:
        return PREAMBLE + KERNEL_START
    return (
        f"add.s32 %r{index}, %r{index - 1}, 1;\nsetp.eq.u32 %p{index}, %r{index}, 0;\n@%p{index} bra $L{index};\n"
        f"add.s64 %rd{index}, %rd0, {128 * index};\nst.global.u32 [%rd{index}], %r{index};\n$L{index}:\n"
    )


def write_ptx(path: Path, megabytes: int, part: Callable[[int], str], ending: str) -> None:
    with path.open("w") as file:
        index = size = 0
        while size < megabytes * 10**6:
            size += file.write(part(index))
            index += 1
        file.write(ending)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[5, 50])
    options = parser.parse_args()
    model = [options.program, "--engine", "model", "--block"]
    nvcc = ["nvcc", "-O2", "-arch=sm_90", "-lineinfo"]

    print("| Run | Wall, s | CPU, s | Peak MiB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        program, ptx = Path(folder, "patterns"), Path(folder, "input.ptx")
        patterns = str(TESTS / "inputs/patterns.cu")
        report("nvcc on patterns.cu", [*nvcc, patterns, "-o", str(program)], options.runs)
        report("the model on that program", [*model, "256", str(program)], options.runs)

        workloads: list[tuple[str, Callable[[int], str], str]] = []
        for label, source in (("small", patterns), ("realistic", str(TESTS / "model/inputs/realistic.cu"))):
            subprocess.run([*nvcc, "-ptx", source, "-o", str(ptx)], check=True)
            workloads.append((f"{label} kernels", copies_of(ptx.read_text()), ""))
        workloads.append(("one kernel", one_long_kernel, "ret;\n}\n"))
        for label, part, ending in workloads:
            for megabytes in options.megabytes:
                write_ptx(ptx, megabytes, part, ending)
                report(f"{megabytes} MB of PTX, {label}", [*model, "32,8", str(ptx)], options.runs)

        ptx.write_text(PREAMBLE + KERNEL_START + "AGAIN: st.global.u32 [%rd0], 0; bra AGAIN;\n}\n")
        report("a kernel that never ends", [*model, "256", str(ptx)], options.runs)


if __name__ == "__main__":
    main()
