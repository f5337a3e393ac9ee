#!/usr/bin/env python3
"""Compares the time to compile <aligned/complex.hpp> and <complex>.

usage: compile_time.py COMPILER...
"""

import resource
import statistics
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = ["aligned/complex.hpp", "complex"]
ROUNDS = 11


def processor_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def compile_ms(compiler: str, standard: str, header: str) -> float:
    command = [compiler, f"-std={standard}", f"-I{INCLUDE}", "-fsyntax-only", "-x", "c++", "-"]
    before = processor_ms()
    subprocess.run(command, input=f"#include <{header}>\n", text=True, check=True)
    return processor_ms() - before


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| Compiler | Standard | `<aligned/complex.hpp>`, ms | `<complex>`, ms |\n|---|---|---|---|")
    for compiler in sys.argv[1:]:
        for standard in ("c++11", "c++17", "c++20"):
            rounds = [[compile_ms(compiler, standard, header) for header in HEADERS] for _ in range(ROUNDS)]
            ours, theirs = (statistics.median(times) for times in zip(*rounds))
            print(f"| {compiler} | {standard} | {ours:.0f} | {theirs:.0f} |")


if __name__ == "__main__":
    main()
