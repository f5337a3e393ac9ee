"""Compiles each source of a unity batch on its own. Usage: alone.py BUILD_DIR [PART_OF_A_PATH]"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands(build: Path, part: str) -> list[list[str]]:
    found: list[list[str]] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        batch = Path(entry["file"])
        if "Unity" not in batch.parts:
            continue
        words = shlex.split(entry["command"])
        sources = re.findall(r'^#include "(.+)"', batch.read_text(), re.MULTILINE)
        found += [[*words[:words.index("-o")], "-fsyntax-only", source] for source in sources if part in source]
    return found


def main(build: str, part: str = "") -> int:
    checks = commands(Path(build), part)
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        statuses = list(pool.map(lambda command: subprocess.call(command, cwd=build), checks))
    print(f"{statuses.count(0)} of {len(checks)} files compile on their own")
    return 0 if checks and not any(statuses) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
