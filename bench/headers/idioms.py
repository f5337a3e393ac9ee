#!/usr/bin/env python3
"""Counts the idioms of tests/headers/compile/idioms.cu that each complex library compiles.

usage: idioms.py NVCC
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LINES = (ROOT / "tests/headers/compile/idioms.cu").read_text().splitlines()
FIRST, END = LINES.index("// clang-format off") + 1, LINES.index("// clang-format on")
IDIOMS = {number for number in range(FIRST, END) if not LINES[number].startswith("#")}


def refused_by(nvcc: str, library: str, folder: Path) -> set[int]:
    """Blanks the lines that errors name, until the rest compiles."""
    source = folder / "idioms.cu"
    command = [nvcc, "-std=c++17", "-arch=sm_90", "-w", "-c", f"-I{ROOT / 'include'}", f"-DLIBRARY={library}"]
    command += ["-DWITH_REFUSED_IDIOMS", str(source), "-o", str(folder / "idioms.o")]
    refused: set[int] = set()
    while True:
        source.write_text("\n".join("" if number in refused else line for number, line in enumerate(LINES)))
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            return refused
        places = re.findall(r"idioms\.cu[(:](\d+)[\d):]* +error|line (\d+) of \S*idioms\.cu", result.stderr)
        named = {int(direct or through) - 1 for direct, through in places} & IDIOMS - refused
        if not named:
            sys.exit(f"idioms.py: {library} fails outside the idioms:\n{result.stderr}")
        refused |= named


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"| Library | Idioms of {len(IDIOMS)} | Refused, by line |\n|---|---|---|")
    for library in ("aligned", "thrust", "cuda::std"):
        with tempfile.TemporaryDirectory() as folder:
            refused = refused_by(sys.argv[1], library, Path(folder))
        print(f"| {library} | {len(IDIOMS) - len(refused)} | {', '.join(str(n + 1) for n in sorted(refused))} |")


if __name__ == "__main__":
    main()
