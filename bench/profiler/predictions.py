"""Predicted against measured, for each before/after pair of pair_sets.cuh.

predictions.py BIN_DIR            scores the recordings in tests/recordings/pairs, and needs no GPU
predictions.py BIN_DIR --record   first makes them again, on this machine's GPU
"""

import argparse
import json
import lzma
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from harness import output_of, report_of

Json = dict[str, Any]

SETS = ("calibration", "loops", "held-out")
ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "tests/recordings/pairs"
WORTHWHILE = 1.15


@dataclass(frozen=True)
class Outcome:
    name: str
    predicted: Optional[float]
    measured: float
    efficiency_error: Optional[float]  # in points; None where the report's first choice is another fix

    @property
    def verdict_is_right(self) -> bool:
        return self.predicted is not None and (self.predicted >= WORTHWHILE) == (self.measured >= WORTHWHILE)

    @property
    def factor_is_right(self) -> bool:
        return self.predicted is not None and abs(self.predicted / self.measured - 1) <= 0.25


def shown(report: Path, recording: Json) -> Json:
    """The results of a recording of one kernel."""
    with tempfile.TemporaryDirectory() as folder:
        given, saved = Path(folder) / "given.json", Path(folder) / "saved.json"
        given.write_text(json.dumps(recording))
        output_of([str(report), "show", str(given), "-o", str(saved)])
        kernel: Json = json.loads(saved.read_text())["kernels"][0]
        return kernel


def record(folder: Path, which: str) -> None:
    report, program = str(folder / "coalesce-report"), [str(folder / "bench-pairs"), which]
    before = report_of(report, [*program, "before"])
    after = {kernel["symbol"]: kernel for kernel in report_of(report, [*program, "after"])["kernels"]}
    pairs = [json.loads(line) for line in output_of([*program, "time"]).splitlines()]
    for pair in pairs:
        pair["efficiency_after"] = {kind: after[pair["after"]][kind]["efficiency"] for kind in ("load", "store")}
    kept = {"schema": before["schema"], "recording": before["recording"], "pairs": pairs}
    portable = json.dumps(kept).replace(f"{ROOT}/", "")
    (RECORDINGS / f"{which}.json.xz").write_bytes(lzma.compress(portable.encode()))


def recorded_pairs(which: str, with_counters: bool = True) -> Iterator[tuple[Json, Json]]:
    """Each pair, and a recording of its first kernel alone: the kernels share their buffers, but not their data."""
    saved = json.loads(lzma.decompress((RECORDINGS / f"{which}.json.xz").read_bytes()))
    kernels = {kernel["symbol"]: kernel for kernel in saved["recording"]["kernels"]}
    for pair in saved["pairs"]:
        kernel = kernels[pair["before"]]
        if not with_counters:
            for profile in kernel["profiles"]:
                profile["native"] = profile["native"] and profile["native"] | {"counts": None}
        yield pair, {"schema": saved["schema"], "recording": saved["recording"] | {"kernels": [kernel]}}


def outcome_of(pair: Json, kernel: Json) -> Outcome:
    """A fix that the report does not offer counts as a prediction of no gain."""
    measured = pair["before_us"] / pair["after_us"]
    for finding in sorted(kernel["findings"], key=lambda each: -float(each["waste_bytes"] or 0)):
        for choice in ("fix", "further_fix"):
            if not finding[choice] or finding[choice]["kind"] != pair["fix"]:
                continue
            promised = finding["kernel_after"] if choice == "fix" else {}
            # Some of these pairs also gather a block's sums for one store, which the fix does not ask for.
            kinds = promised.keys() - ({"store"} if pair["fix"] == "warp-per-row" else set())
            errors = [abs(promised[kind] - pair["efficiency_after"][kind]) for kind in kinds]
            return Outcome(pair["name"], finding[choice]["gain"]["speed_up"], measured, max(errors, default=None))
    return Outcome(pair["name"], 1.0, measured, None)


def score(report: Path, which: str, with_counters: bool) -> list[Outcome]:
    return [
        outcome_of(pair, shown(report, recording))
        for pair, recording in recorded_pairs(which, with_counters)
    ]


def print_score(title: str, outcomes: list[Outcome]) -> None:
    errors = [each.efficiency_error for each in outcomes if each.efficiency_error is not None]
    print(
        f"{title}: of {len(outcomes)}, verdict {sum(each.verdict_is_right for each in outcomes)},"
        f" factor {sum(each.factor_is_right for each in outcomes)},"
        f" unknown {sum(each.predicted is None for each in outcomes)};"
        f" efficiency {sum(error <= 1 for error in errors)} of {len(errors)}"
    )
    for each in outcomes:
        if not (each.verdict_is_right and each.factor_is_right):
            predicted = "unknown" if each.predicted is None else f"{each.predicted:.2f}"
            print(f"  {each.name}: predicted {predicted}, measured {each.measured:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="BIN_DIR")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options = parser.parse_args()
    folder = options.folder.resolve()
    for which in options.sets:
        if options.record:
            record(folder, which)
        print_score(which, score(folder / "coalesce-report", which, with_counters=True))
        print_score(f"{which}, without counters", score(folder / "coalesce-report", which, with_counters=False))


if __name__ == "__main__":
    main()
