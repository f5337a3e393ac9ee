"""Compares the time and DRAM traffic of each kernel's first launch with Nsight Compute's.

Usage: times_against_ncu.py COALESCE_REPORT APP [ARGS...]
Exits with 1 if a time is off by over 5% and 5 us, or traffic beyond L2's size by over 10%.
"""

import sys

from harness import ask_ncu, report_of

DURATION = "gpu__time_duration.sum"
DRAM = "dram__bytes.sum"


def main() -> int:
    recording = report_of(sys.argv[1], sys.argv[2:])["recording"]
    # One pass with the caches left alone, so that the launch finds them as the program left them.
    theirs = ask_ncu(["--cache-control", "none", *sys.argv[2:]], [DURATION, DRAM])
    all_agree = bool(theirs)
    print(f"{'':40} {'us':>9} {'ncu':>9} {'DRAM MB':>9} {'ncu':>9}")
    for kernel in recording["kernels"]:
        profile, metrics = kernel["profiles"][0], theirs[kernel["symbol"]]
        native = profile.get("native") or {}
        microseconds, expected = 1e6 * native.get("seconds", 0), metrics[DURATION] / 1e3
        dram = (native.get("counts") or {}).get("dram_bytes") or 0
        agrees = abs(microseconds - expected) <= max(5, 0.05 * expected)
        if max(profile["footprint"][key] for key in ("read_bytes", "written_bytes")) > recording["devices"][0]["l2_bytes"]:
            agrees = agrees and abs(dram - metrics[DRAM]) <= 0.1 * metrics[DRAM]
        all_agree = all_agree and agrees
        print(
            f"{kernel['symbol'][:40]:40} {microseconds:9.1f} {expected:9.1f} {dram / 1e6:9.1f} {metrics[DRAM] / 1e6:9.1f}"
            f" {'' if agrees else 'DIFFERS'}"
        )
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
