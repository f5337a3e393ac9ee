#!/usr/bin/env python3
"""Times the reports of 5,000 kernels, and merges of up to 1,000 recordings.

The inputs are made from one real recording, by repeating its kernels under new names or its file under new ranks.
Needs GNU time, and Chromium for the page's figures.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Union

ROOT = Path(__file__).resolve().parents[2]
KERNELS = 5000
# Reading offsetHeight makes the browser lay the page out.
PROBE = """<script>
const timed = (act) => {
  const start = performance.now();
  act();
  document.body.offsetHeight;
  return Math.round(performance.now() - start);
};
const heading = (i) => document.querySelectorAll('th button')[i];
const box = document.querySelector('input');
document.body.offsetHeight;
const times = {
  'open': Math.round(performance.now()),
  'sort by name': timed(() => heading(0).click()),
  'sort by figure': timed(() => heading(4).click()),
  'filter': timed(() => { box.value = 'k1'; box.dispatchEvent(new Event('input')); }),
  'choose a kernel': timed(() => { location.hash = document.querySelector('#kernels a').hash; show(); }),
};
document.body.replaceChildren(Object.assign(document.createElement('output'), {textContent: JSON.stringify(times)}));
</script>"""


def measure(title: str, command: list[Union[str, Path]], repeats: int) -> None:
    runs = []
    for _ in range(repeats):
        # Not os.wait4: Linux would count this script's own memory in the child's peak.
        finished = subprocess.run(["time", "-f", "%e %U %S %M", *command], stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE, text=True, check=True)
        wall, user, system, kilobytes = map(float, finished.stderr.split()[-4:])
        runs.append((wall, user + system, kilobytes / 1024))
    wall, cpu, memory = (statistics.median(run[i] for run in runs) for i in range(3))
    print(f"| {title} | {wall:.2f} s | {cpu:.2f} s | {memory:.0f} MiB |", flush=True)


def measure_page(page: Path, repeats: int) -> None:
    chromium = shutil.which("chromium")
    if chromium is None:
        print("The page was not timed: Chromium is not installed.")
        return
    with page.open("a") as file:
        file.write(PROBE)
    command = [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
               "--disable-background-networking", "--disable-component-update", f"--user-data-dir={page}.profile",
               *(["--no-sandbox"] if os.geteuid() == 0 else []), "--dump-dom", page.as_uri()]
    runs = []
    for _ in range(repeats):
        dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        runs.append(json.loads(re.findall("<output>(.*)</output>", dom)[-1]))
    for action in runs[0]:
        print(f"| page: {action} | {statistics.median(run[action] for run in runs):.0f} ms | | |")


def many_kernels(program: Path, document: dict[str, Any], folder: Path, repeats: int) -> None:
    kernels = document["recording"]["kernels"]
    many = [kernels[i % len(kernels)].copy() for i in range(KERNELS)]
    for i, kernel in enumerate(many):
        # The parameters stay, since the analysis reads their types.
        name = re.match(r"_Z(\d+)", kernel["symbol"])
        parameters = kernel["symbol"][name.end() + int(name[1]):] if name else "v"
        kernel["symbol"] = f"_Z{len(str(i)) + 1}k{i}{parameters}"
    seed, saved = folder / "seed.json", folder / "many.json"
    seed.write_text(json.dumps(document | {"recording": document["recording"] | {"kernels": many}}))
    subprocess.run([program, "show", seed, "-o", saved], stdout=subprocess.DEVNULL, check=True)
    measure(f"show, {KERNELS:,} kernels ({saved.stat().st_size / 1e6:.0f} MB)", [program, "show", saved], repeats)
    for ending in ("html", "md", "csv", "json"):
        measure(f"the same, with -o .{ending}", [program, "show", saved, "-o", folder / f"out.{ending}"], repeats)
    measure_page(folder / "out.html", repeats)


def many_ranks(program: Path, document: dict[str, Any], folder: Path, repeats: int) -> None:
    files = [folder / f"run.{rank}.json" for rank in range(1000)]
    for rank, file in enumerate(files):
        document["recording"]["rank"] = rank
        file.write_text(json.dumps(document))
    for count in (10, 100, 1000):
        size = sum(file.stat().st_size for file in files[:count]) / 1e6
        measure(f"merge, {count:,} recordings ({size:.0f} MB)", [program, "merge", *files[:count]], repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/coalesce-report")
    parser.add_argument("--recording", type=Path, default=ROOT / "tests/product/inputs/schema-1.json")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if shutil.which("time") is None:
        parser.error("GNU time is not installed (Debian's package `time`)")
    print("| | Wall | CPU | Peak memory |\n|---|--:|--:|--:|")
    for benchmark in (many_kernels, many_ranks):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(arguments.program, json.loads(arguments.recording.read_text()), Path(folder), arguments.repeats)


if __name__ == "__main__":
    main()
