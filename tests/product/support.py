"""What the product tests share. CMakeLists.txt sets the ALIGNED_ variables."""

import copy
import json
import lzma
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Optional, Union

Json = dict[str, Any]
Word = Union[str, Path]
Finished = subprocess.CompletedProcess[str]

INPUTS = Path(__file__).resolve().parent / "inputs"
BUILD = Path(os.environ["ALIGNED_BUILD"])
REPORT = BUILD / "bin" / "coalesce-report"
# tests/inputs/patterns.cu under the default engine on an H200. It must open for ever, so never record it again.
SCHEMA_1 = INPUTS / "schema-1.json"
COPY = INPUTS / "copy.ptx"
LAUNCH_CAUSES = ("small-blocks", "large-blocks", "few-threads", "short-threads")
LAUNCHER_VARIABLES = ("RANK", "LOCAL_RANK", "WORLD_SIZE", "SLURM_", "OMPI_COMM", "PMI", "NO_COLOR")


def tool(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise unittest.SkipTest(f"{name} is not installed")
    return path


def environment(**added: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(LAUNCHER_VARIABLES)} | added


def model_of_copy(step: Union[int, str]) -> list[Word]:
    return ["--engine", "model", "--block", "128", "--grid", "8", "--arg", f"2={step}", COPY]


def patterns() -> Json:
    """The fixture, for a test to edit."""
    document: Json = json.loads(SCHEMA_1.read_text())
    return document


def packed(name: str) -> Json:
    """A run on a real GPU, made by tests/profiler/record."""
    document: Json = json.loads(lzma.decompress((INPUTS.parents[1] / "recordings" / f"{name}.json.xz").read_bytes()))
    return document


def findings_of(document: Json, label: str) -> list[Json]:
    """One for each fix, at its costliest line."""
    return list({each["fix_id"]: each for each in reversed(result(document, label)["findings"])}.values())


def finding(document: Json, label: str) -> Json:
    """Of its accesses. The small launches of the test programs can have a finding of their own."""
    [only] = [each for each in findings_of(document, label) if each["cause"] not in LAUNCH_CAUSES]
    return only


def recorded(document: Json, name: str) -> Json:
    return next(k for k in document["recording"]["kernels"] if f"{len(name)}{name}" in k["symbol"])


def result(document: Json, label: str) -> Json:
    return next(kernel for kernel in document["kernels"] if kernel["label"] == label)


def with_kernels(*names: str) -> Json:
    document = patterns()
    document["recording"]["kernels"] = [recorded(document, name) for name in names]
    return document


def with_many_kernels(count: int) -> Json:
    document = patterns()
    kernels = document["recording"]["kernels"]
    document["recording"]["kernels"] = [kernels[i % len(kernels)] | {"symbol": f"k{i}"} for i in range(count)]
    return document


def with_text(text: str) -> Json:
    """`text` as the command, a kernel's name, its file and its source line."""
    document = with_kernels("copy_stride2")
    recording = document["recording"]
    kernel = recording["kernels"][0]
    place = {"file": f"/src/{text.replace('/', '')}.cu", "line": 3}
    for instruction in kernel["profiles"][0]["instructions"]:
        instruction["source"] = [copy.copy(place)]
    kernel["symbol"] = text
    recording |= {"command": [text], "source_lines": [[place, text]]}
    return document


class ProductTest(unittest.TestCase):
    """Each test works in a folder of its own, whose name is an awkward one."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="aligned é "))
        self.addCleanup(shutil.rmtree, self.folder)

    def execute(self, *words: Word, status: Optional[int] = 0, **variables: str) -> Finished:
        finished = subprocess.run(words, cwd=self.folder, env=environment(**variables), encoding="utf-8",
                                  stdin=subprocess.DEVNULL, capture_output=True, timeout=600, check=False)
        if status is not None:
            self.assertEqual(finished.returncode, status, finished.stdout + finished.stderr)
        return finished

    def report(self, *words: Word, status: Optional[int] = 0, **variables: str) -> Finished:
        return self.execute(REPORT, *words, status=status, **variables)

    def save(self, document: Json, name: str = "edited.json") -> str:
        (self.folder / name).write_text(json.dumps(document))
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def load(self, name: str) -> Json:
        document: Json = json.loads(self.read(name))
        return document

    def analyse(self, document: Json) -> Json:
        self.report("show", self.save(document), "-o", "analysed.json")
        return self.load("analysed.json")

    def predict(self, step: int, name: str, **variables: str) -> str:
        self.report("-o", name, *model_of_copy(step), status=0, **variables)
        return name

    def says(self, text: str, phrase: str) -> None:
        """Wherever the lines were broken."""
        self.assertIn(phrase, " ".join(text.split()))
