"""What the profiler's benchmarks share."""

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


def profile(report: str, arguments: list[str]) -> list[dict[str, Any]]:
    """The kernels of one run of coalesce-report."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "run.json"
        output_of([report, "-o", str(saved), *arguments])
        kernels: list[dict[str, Any]] = json.loads(saved.read_text())["kernels"]
        return kernels
