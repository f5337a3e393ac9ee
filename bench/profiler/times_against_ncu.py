"""Compares the time and DRAM traffic of each kernel's first launch with Nsight Compute's.

Usage: times_against_ncu.py COALESCE_REPORT APP [ARGS...]
Nsight Compute is asked twice: with L2 flushed, and as the program left it. Exits with 1 if a time lies outside
the two by over 5% and 5 us, or the traffic of data beyond L2's size by over 10%.
"""

import sys

from harness import ask_ncu, report_of

DURATION = "gpu__time_duration.sum"
DRAM = "dram__bytes.sum"


def is_near(value: float, expected: list[float], share: float, margin: float = 0) -> bool:
    least, most = min(expected), max(expected)
    return least - max(margin, share * least) <= value <= most + max(margin, share * most)


def main() -> int:
    recording = report_of(sys.argv[1], sys.argv[2:])["recording"]
    theirs = [ask_ncu(["--cache-control", mode, *sys.argv[2:]], [DURATION, DRAM]) for mode in ("all", "none")]
    all_agree = True
    print(f"{'':36} {'us':>8} {'flushed':>8} {'as left':>8} {'DRAM MB':>8} {'flushed':>8} {'as left':>8}")
    for kernel in recording["kernels"]:
        profile = kernel["profiles"][0]
        native = profile.get("native") or {}
        times = [1e6 * native.get("seconds", 0), *(run[kernel["symbol"]][DURATION] / 1e3 for run in theirs)]
        traffic = [(native.get("counts") or {}).get("dram_bytes") or 0, *(run[kernel["symbol"]][DRAM] for run in theirs)]
        data = profile["footprint"]["read_bytes"] + profile["footprint"]["written_bytes"]
        exceeds_l2 = data > recording["devices"][0]["l2_bytes"]
        agrees = is_near(times[0], times[1:], 0.05, 5) and (not exceeds_l2 or is_near(traffic[0], traffic[1:], 0.1))
        all_agree = all_agree and agrees
        figures = " ".join(f"{figure:8.1f}" for figure in times + [count / 1e6 for count in traffic])
        print(f"{kernel['symbol'][:36]:36} {figures} {'' if exceeds_l2 else 'in L2'} {'' if agrees else 'DIFFERS'}")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
