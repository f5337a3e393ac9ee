"""Predicted against measured, for each before/after pair. Usage: predictions.py BIN_DIR calibration|held-out"""

import json
import sys
from pathlib import Path

from harness import output_of, profile

WORTHWHILE = 1.15


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    report = str(folder / "coalesce-report")
    pairs = [str(folder / "bench-pairs"), sys.argv[2]]
    before = {kernel["symbol"]: kernel for kernel in profile(report, ["--engine", "both", *pairs, "before"])}
    after = {kernel["symbol"]: kernel for kernel in profile(report, ["--engine", "counters", *pairs, "after"])}
    timed = [json.loads(line) for line in output_of([*pairs, "time"]).splitlines()]

    print("| Pair | Cause | Efficiency predicted | Measured | Speed-up predicted | Measured | Missed |")
    print("|---|---|---|---|---|---|---|")
    misses = {"efficiency": 0, "verdict": 0, "speed-up": 0}
    for pair in timed:
        finding = max(before[pair["before"]]["findings"], key=lambda each: float(each["waste_bytes"]))
        predicted = finding["kernel_after"]
        measured = {kind: after[pair["after"]][kind]["efficiency"] for kind in predicted}
        promised = finding["fix"]["gain"]["speed_up"]
        gained = pair["before_us"] / pair["after_us"]
        missed = {
            "efficiency": any(abs(predicted[kind] - measured[kind]) > 1 for kind in predicted),
            "verdict": (promised >= WORTHWHILE) != (gained >= WORTHWHILE),
            "speed-up": abs(promised / gained - 1) > 0.25,
        }
        for name, is_missed in missed.items():
            misses[name] += is_missed
        cells = [
            pair["name"],
            finding["cause"],
            *(" / ".join(f"{value:.1f}" for value in figures.values()) for figures in (predicted, measured)),
            f"{promised:.2f}",
            f"{gained:.2f}",
            ", ".join(name for name, is_missed in missed.items() if is_missed),
        ]
        print("| " + " | ".join(cells) + " |")
    for name, count in misses.items():
        print(f"{name}: right on {len(timed) - count} of {len(timed)}")


if __name__ == "__main__":
    main()
