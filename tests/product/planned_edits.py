"""Asks the checker for edits, as `coalesce-report fix` does."""

import json
import shutil
import tempfile
from pathlib import Path

from support import BUILD, INPUTS, Json, ProductTest, Word

CHECK = BUILD / "bin" / "aligned-check"
HEADERS = INPUTS.parents[2] / "include"


def request_for(kind: str, name: str, number: int, lines: list[Json]) -> Json:
    """`number` is a struct's new alignment, or the size of the struct that some lines move."""
    if kind in ("align", "reorder-fields"):
        return {"kind": kind, "type": name, "alignment": number, "definition": lines[0]}
    if kind == "split-fields":
        return {"kind": kind, "type": name, "accesses": lines}
    if kind in ("pad-rows", "grid-constant", "constant-index"):
        return {"kind": kind, "variable": name, "count": 1, "definition": lines[0]}
    return {"kind": kind, "size": number, "accesses": lines}


class EditTest(ProductTest):
    header_cache: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.header_cache = tempfile.mkdtemp()
        cls.addClassCleanup(shutil.rmtree, cls.header_cache)

    def plan(self, fixes: list[Json], *words: Word) -> list[Json]:
        self.save({"fixes": fixes}, "request.json")
        answer = self.execute(CHECK, "--plan-edits", "request.json", *words, ALIGNED_HEADER_CACHE=self.header_cache)
        plans: list[Json] = json.loads(answer.stdout)["plans"]
        return plans

    def make(self, plans: list[Json]) -> None:
        edits = {(e["file"], e["offset"], e["length"], bytes(e["bytes"])) for plan in plans for e in plan["edits"]}
        for file, offset, length, replacement in sorted(edits, reverse=True):
            text = Path(file).read_bytes()
            Path(file).write_bytes(text[:offset] + replacement + text[offset + length:])
