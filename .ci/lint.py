"""Runs clang-format, mypy and clang-tidy on all code. Usage: lint.py BUILD_DIR [PART_OF_A_PATH]"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def tracked(*patterns: str) -> list[str]:
    """Folders named inputs hold data, some of it faulty on purpose."""
    listing = subprocess.check_output(["git", "ls-files", "-z", *patterns], cwd=ROOT, text=True)
    return [name for name in listing.split("\0") if name and "inputs" not in Path(name).parts]


def words_of(entry: dict[str, str]) -> list[str]:
    words: list[str] = []
    for word in shlex.split(entry["command"]):
        is_response_file = words[-1:] == ["--options-file"]
        words += shlex.split((Path(entry["directory"]) / word).read_text()) if is_response_file else [word]
    return words


def cuda_toolkit(build: Path) -> Path:
    """As CMake found it. The compiler's own path will not do: nvcc may be a wrapper script."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("ALIGNED_CUDA_ROOT:"):
            return Path(line.partition("=")[2])
    sys.exit(f"lint: {build} was configured without a CUDA toolkit")


def clang_flags(entry: dict[str, str], toolkit: Path) -> list[str]:
    """What of a g++ or nvcc command decides how the file parses."""
    words = words_of(entry)
    flags = [word for word in words if word.startswith(("-I", "-D", "-std=", "-fno-rtti"))]
    for word, following in zip(words, words[1:]):
        if word.startswith("-isystem"):
            flags += ["-isystem", following if word == "-isystem" else word.removeprefix("-isystem=")]
    if entry["file"].endswith(".cu"):
        flags += ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}", "-nocudalib"]
        flags += ["-Wno-unknown-cuda-version", "-isystem", str(toolkit / "include" / "cccl")]
    return flags


def translation_units(build: Path) -> dict[str, list[str]]:
    units: dict[str, list[str]] = {}
    toolkit = cuda_toolkit(build)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        is_generated = build in file.parents and "Unity" not in file.parts
        if not is_generated and "inputs" not in file.parts:
            units.setdefault(str(file), clang_flags(entry, toolkit))
    # The collector's device code is compiled by custom commands, and so is not listed.
    cuda = next((flags for file, flags in units.items() if file.endswith(".cu")), None)
    engine = units.get(str(ROOT / "src/profiler/collect/injection.cpp"))
    if cuda and engine:
        units |= {str(ROOT / name): engine + cuda for name in tracked("src/profiler/collect/*.cu")}
    return units


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    part = sys.argv[2] if len(sys.argv) > 2 else ""
    commands = [["clang-format-22", "--dry-run", "--Werror", *tracked("*.hpp", "*.cpp", "*.cu", "*.cuh", "*.h")]]
    python = [name for name in tracked("*.py") if not name.startswith("tests/")]
    for folder in sorted({Path(name).parent for name in python}):
        commands.append(["mypy", "--strict", *(name for name in python if Path(name).parent == folder)])
    for file, flags in translation_units(Path(sys.argv[1]).resolve()).items():
        if part in file:
            commands.append(["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", file, "--", *flags])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"lint: {len(commands) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
