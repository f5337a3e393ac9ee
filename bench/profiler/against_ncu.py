"""Compares each kernel's first launch with Nsight Compute. Usage: against_ncu.py COALESCE_REPORT APP [ARGS...]

Exits with 1 if sectors differ at all, or efficiency by more than 0.5 points.
"""

import sys

from harness import EFFICIENCY_METRIC, ask_ncu, profile

SECTOR_METRIC = "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum"
BYTE_METRIC = "smsp__sass_data_bytes_mem_global_op_{}.sum"
ASYNC_SECTOR_METRIC = "sm__sass_l1tex_t_sectors_pipe_lsu_mem_global_op_ldgsts.sum"
METRICS = [pattern.format(op) for op in ("ld", "st") for pattern in (EFFICIENCY_METRIC, SECTOR_METRIC)]
METRICS += [BYTE_METRIC.format("ld"), BYTE_METRIC.format("ldgsts"), ASYNC_SECTOR_METRIC]


def efficiency_in(metrics: dict[str, float], op: str) -> float:
    # Nsight Compute's load metric leaves out cp.async, which coalesce-report counts as loads.
    if op == "ld" and metrics[ASYNC_SECTOR_METRIC] > 0:
        used = metrics[BYTE_METRIC.format("ld")] + metrics[BYTE_METRIC.format("ldgsts")]
        return 100 * used / (32 * metrics[SECTOR_METRIC.format("ld")])
    return metrics[EFFICIENCY_METRIC.format(op)]


def main() -> int:
    ours = {kernel["symbol"]: kernel for kernel in profile(sys.argv[1], ["-c", "1", *sys.argv[2:]])}
    theirs = ask_ncu(sys.argv[2:], METRICS)
    all_agree = bool(theirs) and ours.keys() == theirs.keys()
    for symbol, metrics in theirs.items():
        for kind, op in (("load", "ld"), ("store", "st")):
            figure = ours[symbol][kind]
            efficiency, sectors = efficiency_in(metrics, op), metrics[SECTOR_METRIC.format(op)]
            agrees = figure["sectors"] == sectors and abs((figure["efficiency"] or 0) - efficiency) <= 0.5
            all_agree = all_agree and agrees
            print(
                f"{ours[symbol]['label'][:36]:36} {kind:5} {figure['efficiency'] or 0:6.1f} {efficiency:6.1f}"
                f" {figure['sectors']:9} {sectors:9.0f} {'' if agrees else 'DIFFERS'}"
            )
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
