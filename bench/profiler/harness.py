"""What the profiler's benchmarks share."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

EFFICIENCY_METRIC = "smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.pct"
NCU = ["ncu", "--clock-control", "none"]


def output_of(command: list[str]) -> str:
    """Standard output. A failure or a hang ends the benchmark."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(command)} exited with {result.returncode}:\n{result.stderr}")
    return result.stdout


def report_of(program: str, arguments: list[str]) -> dict[str, Any]:
    """The JSON of one run of coalesce-report."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "run.json"
        output_of([program, "-o", str(saved), *arguments])
        report: dict[str, Any] = json.loads(saved.read_text())
        return report


def profile(report: str, arguments: list[str]) -> list[dict[str, Any]]:
    kernels: list[dict[str, Any]] = report_of(report, arguments)["kernels"]
    return kernels


def ask_ncu(arguments: list[str], metrics: list[str]) -> dict[str, dict[str, float]]:
    """Of each kernel's first launch, by its symbol."""
    options = ["--csv", "--print-units", "base", "--print-kernel-base", "mangled", "--metrics", ",".join(metrics)]
    lines = [line for line in output_of(NCU + options + arguments).splitlines() if line.startswith('"')]
    kernels: dict[str, dict[str, float]] = {}
    for row in csv.DictReader(lines):
        value = float(row["Metric Value"].replace(",", ""))
        kernels.setdefault(row["Kernel Name"], {}).setdefault(row["Metric Name"], value)
    return kernels
