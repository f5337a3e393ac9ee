#!/usr/bin/env python3
"""Times aligned-check on generated files of N declarations, to show how its cost grows."""

import argparse
import tempfile
from pathlib import Path

from against_nvcc import run

# Each @ becomes the declaration's number.
SHAPES = {
    "functors": "struct F@ { __device__ float operator()(float x) const { return sinf(x) + expf(x); } };",
    "kernels with a finding": "struct S@ { float a, b; }; __global__ void k@(S@* p) { p[threadIdx.x] = p[0]; }",
    "launches with a cast": "__global__ void k@(float* p) { *(float2*)(p + 2) = {}; }\n"
    "void f@(float* p) { k@<<<1, 1>>>(p); }",
    "conditionals": "struct S@ { int a; };\n__global__ void k@(S@ s, int* p) {\n"
    "#ifdef __CUDA_ARCH__\n  *p = s.a;\n#endif\n}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checker", required=True)
    parser.add_argument("--counts", type=int, nargs="+", default=[0, 1000, 10000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "many.cu"
        for name, shape in SHAPES.items():
            for count in arguments.counts:
                source.write_text("".join(shape.replace("@", str(i)) + "\n" for i in range(count)))
                print(f"{count:6} {name}: {run([arguments.checker, str(source)], 0).cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
