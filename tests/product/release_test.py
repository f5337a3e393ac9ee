"""What release 0.1 saved still opens, and what was written against it still compiles. Never renew these inputs."""

import gzip
import os
import unittest

from support import INPUTS, Json, ProductTest

RELEASE = INPUTS / "release-0.1"
NVCC = os.environ["ALIGNED_NVCC"]
PARTS = os.environ["ALIGNED_PARTS"].split()


def traffic(document: Json) -> Json:
    return {kernel["symbol"]: [(kernel[kind]["sectors"], kernel[kind]["requests"]) for kind in ("load", "store", "atomic")]
            for kernel in document["kernels"]}


def members(value, path=""):
    """The path of each member that the JSON has."""
    if isinstance(value, list):
        return {member for item in value for member in members(item, path)}
    if isinstance(value, dict):
        return {member for key, item in value.items() for member in {f"{path}.{key}"} | members(item, f"{path}.{key}")}
    return set()


class Release(ProductTest):
    @unittest.skipUnless("coalesce-report" in PARTS, "the profiler is not part of this build")
    def test_its_recordings_open_with_the_same_sectors_and_members(self) -> None:
        files = sorted(RELEASE.glob("*.json.gz"))
        self.assertEqual(len(files), 9)
        saved, shown = [], []
        for file in files:
            (self.folder / "saved.json").write_bytes(gzip.decompress(file.read_bytes()))
            self.report("show", "saved.json", "-o", "shown.json")
            saved.append(self.load("saved.json") | {"recording": None})
            shown.append(self.load("shown.json"))
            with self.subTest(file.name):
                self.assertEqual(traffic(shown[-1]), traffic(saved[-1]))
        self.assertEqual(members(saved) - members(shown), set())

    @unittest.skipUnless(NVCC and "headers" in PARTS, "this build has no CUDA or no headers")
    def test_its_examples_compile(self) -> None:
        for source, *flags in (["c2719.cu"], ["fft.cu"], ["particles.cu"], ["kernels.cu", "-DDEMO_ALIGNED"]):
            with self.subTest(source):
                self.execute(NVCC, "-std=c++17", "-arch=compute_75", "-I", INPUTS.parents[2] / "include",
                             "-I", os.environ["ALIGNED_BOOST"], *flags, "-c", RELEASE / source)
