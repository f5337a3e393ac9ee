"""What the releases saved still opens, and what was written against them still compiles. Never renew these inputs."""

import gzip
import lzma
import os
import re
import unittest

from support import BUILD, INPUTS, SCHEMA_1, Json, ProductTest

RELEASE = INPUTS / "release-0.1"
LAST_RELEASE = INPUTS / "release-a0eb526"
NVCC = os.environ["ALIGNED_NVCC"]
PARTS = os.environ["ALIGNED_PARTS"].split()


def traffic(document: Json) -> Json:
    return {kernel["symbol"]: [(kernel[kind]["sectors"], kernel[kind]["requests"]) for kind in ("load", "store", "atomic")]
            for kernel in document["kernels"]}


def measured(document: Json) -> Json:
    """All that is not a prediction, and the variable and the lines that each cause was seen at."""
    names = ("launches", "load", "store", "atomic", "shared", "local", "seconds", "time_share", "dram_share", "waste_share")
    return {kernel["symbol"]: ([kernel[name] for name in names],
                               {(each["variable"], each["line"], each["efficiency"]) for each in kernel["findings"]
                                if each["variable"]})
            for kernel in document["kernels"]}


def holds(whole, part) -> bool:
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], item) for key, item in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return bool(whole == part)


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
            saved.append(self.load("saved.json"))
            shown.append(self.load("shown.json"))
            with self.subTest(file.name):
                self.assertTrue(holds(shown[-1]["recording"], saved[-1]["recording"]))
                self.assertEqual(traffic(shown[-1]), traffic(saved[-1]))
        self.assertEqual(members(saved) - members(shown), set())

    @unittest.skipUnless("coalesce-report" in PARTS, "the profiler is not part of this build")
    def test_recordings_that_hold_declarations_open_whole_with_the_same_figures(self) -> None:
        files = sorted(LAST_RELEASE.glob("*.json.xz"))
        self.assertEqual(len(files), 4)
        for file in files:
            with self.subTest(file.name):
                (self.folder / "saved.json").write_bytes(lzma.decompress(file.read_bytes()))
                self.report("show", "saved.json", "-o", "shown.json")
                saved, shown = self.load("saved.json"), self.load("shown.json")
                self.assertTrue(holds(shown["recording"], saved["recording"]))
                self.assertEqual(measured(shown), measured(saved))
                self.assertEqual(members(saved) - members(shown), set())

    # Both releases had the same formats of baselines and suppressions.
    @unittest.skipUnless(NVCC and "aligned-check" in PARTS, "this build has no CUDA or no checker")
    def test_its_baseline_still_hides_a_finding_of_each_rule(self) -> None:
        said = self.execute(BUILD / "bin" / "aligned-check", "--msvc", "2015-x86", "--baseline", LAST_RELEASE / "baseline.json",
                            LAST_RELEASE / "faults.cu", "--", "-arch=sm_75")
        self.says(said.stdout + said.stderr, "No findings in 1 file; 5 suppressed.")

    @unittest.skipUnless("coalesce-report" in PARTS, "the profiler is not part of this build")
    def test_its_suppressions_excuse_the_same_kernels(self) -> None:
        said = self.report("show", SCHEMA_1, "--fail-below", "90", "--suppressions", LAST_RELEASE / "suppressions.txt", status=3)
        self.assertEqual(re.findall(r"suppressed (\w+): [^(]*\((\w+)", said.stdout + said.stderr),
                         [("conj_loose", "fixed"), ("copy_stride2", "kept")])

    @unittest.skipUnless(NVCC and "headers" in PARTS, "this build has no CUDA or no headers")
    def test_its_examples_compile(self) -> None:
        for source, *flags in (["c2719.cu"], ["fft.cu"], ["particles.cu"], ["kernels.cu", "-DDEMO_ALIGNED"]):
            with self.subTest(source):
                self.execute(NVCC, "-std=c++17", "-arch=compute_75", "-I", INPUTS.parents[2] / "include",
                             "-I", os.environ["ALIGNED_BOOST"], *flags, "-c", RELEASE / source)
