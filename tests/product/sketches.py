"""Builds one program of every sketch that a report can print, each beside the check of its results."""

import ast
import lzma
import os
import re
import subprocess
from typing import NamedTuple

from support import BUILD, INPUTS, ProductTest

FLAGS = ["-std=c++17", "-I", str(INPUTS.parents[2] / "include"), "-I", str(INPUTS / "sketches"),
         "-I", os.environ["ALIGNED_BOOST"] or "."]
INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)


class Sketch(NamedTuple):
    kind: str
    code: str
    is_spoilt: bool = False


def checks() -> dict[str, str]:
    """By kind of fix."""
    parts = re.split(r"^// For (.*)\.\n", (INPUTS / "sketches" / "checks.cu").read_text(), flags=re.MULTILINE)[1:]
    return {kind: check for kinds, check in zip(parts[::2], parts[1::2]) for kind in kinds.split(", ")}


def program_of(sketches: list[Sketch]) -> str:
    """It prints the number of each sketch whose results are wrong."""
    known = checks()
    includes = {line for sketch in sketches for line in INCLUDE.findall(sketch.code)}
    text = ['#include "harness.cuh"', *sorted(includes)]
    for number, (kind, code, _) in enumerate(sketches):
        if kind not in known:
            raise AssertionError(f"inputs/sketches/checks.cu has no check for the sketch of {kind}")
        code = INCLUDE.sub("", code)
        if "Example" in code and not re.search(r"Example \{|\} Example;", code):
            code = "struct Example { float x, y, z; };\n" + code
        # That macro must stand at global scope, with a name that the other sketches leave free.
        listed = "".join(re.findall(r"struct Example .*\nALIGNED_COLUMNS.*\n", code))
        if listed:
            text.append(listed.replace("Example", f"Listed{number}"))
            code = code.replace(listed, f"using Example = Listed{number};\n")
        check = known[kind] if "example" in code else known["a struct alone"]
        for columns in re.findall(r"\[Rows\]\[(\d+)\]", code):
            check = check.replace("COLUMNS", columns)
        waits = re.search("__syncthreads|__shfl", code + check) is not None
        text += [f"namespace sketch{number} {{", f"[[maybe_unused]] constexpr bool waits = {str(waits).lower()};", code, check, "}"]
    calls = [f'  if (!sketch{number}::is_right()) std::printf("{number}\\n");' for number in range(len(sketches))]
    return "\n".join([*text, "int main() {", "  if (!can_run()) return 77;", *calls, "}\n"])


class SketchTest(ProductTest):
    known: list[Sketch] = []

    def all_sketches(self) -> list[Sketch]:
        """Those of every kind of fix, and those that the reports of our recordings show."""
        SketchTest.known = SketchTest.known or self.find_sketches()
        return SketchTest.known

    def find_sketches(self) -> list[Sketch]:
        printed = subprocess.check_output([BUILD / "tests" / "print-sketches"], text=True)
        found = {Sketch(*part.strip().split("\n", 1)) for part in re.split(r"^= ", printed, flags=re.MULTILINE)[1:]}
        for file in sorted((INPUTS.parents[1] / "recordings").glob("*.json.xz")):
            (self.folder / "saved.json").write_bytes(lzma.decompress(file.read_bytes()))
            self.report("show", "saved.json", "-o", "shown.json")
            for kernel in self.load("shown.json")["kernels"]:
                fixes = [each[choice] for each in kernel["findings"] for choice in ("fix", "further_fix")]
                found |= {Sketch(fix["kind"], "\n".join(fix["code"])) for fix in fixes if fix and fix["code"]}
        # Python's need a framework to run, so only their syntax is checked.
        in_python = {sketch for sketch in found if sketch.code.startswith("# A sketch")}
        for sketch in in_python:
            ast.parse(sketch.code)
        return sorted(found - in_python)

    def with_spoilt_copies(self, sketches: list[Sketch]) -> list[Sketch]:
        """A copy that stores where it should add shows that its check can fail."""
        spoilt = {kind: Sketch(kind, wrong, True) for kind, code, _ in sketches
                  if (wrong := re.sub(r"(\]|\.x|\{ b) \+= ", r"\1 = ", code.replace("a[k] + value", "value"))) != code}
        self.assertGreater(len(spoilt), 8)
        return sketches + list(spoilt.values())

    def only_the_spoilt_are_wrong(self, sketches: list[Sketch], output: str) -> None:
        self.assertEqual([sketches[int(number)] for number in output.split()], [each for each in sketches if each.is_spoilt])
