"""The edits that the checker plans for `coalesce-report fix`, and those that it refuses."""

import json
import os
import shutil
from typing import Any

from support import BUILD, INPUTS, Json, ProductTest

HEADERS = INPUTS.parents[2] / "include"


class PlannedEdits(ProductTest):
    def use(self, name: str) -> None:
        self.source = self.folder / name
        shutil.copy(INPUTS / "fix" / name, self.source)

    def at(self, text: str) -> Json:
        (line,) = (n for n, line in enumerate(self.source.read_text().splitlines(), 1) if text in line)
        return {"file": str(self.source), "line": line}

    def ask(self, request: Json, *words: str) -> Json:
        self.save(request, "request.json")
        answer: Json = json.loads(
            self.execute(BUILD / "bin" / "aligned-check", "--plan-edits", "request.json", self.source, *words).stdout)
        return answer

    def make(self, *plans: Json) -> None:
        text = self.source.read_bytes()
        edits = {(edit["offset"], edit["length"], bytes(edit["bytes"])) for plan in plans for edit in plan["edits"]}
        for offset, length, replacement in sorted(edits, reverse=True):
            text = text[:offset] + replacement + text[offset + length:]
        self.source.write_bytes(text)

    def accesses(self, kind: str, size: int, *lines: str, **more: Any) -> Json:
        return {"kind": kind, "size": size, "accesses": [self.at(line) for line in lines]} | more

    def test_each_edit_is_made_in_the_files_own_line_ends_and_compiles(self) -> None:
        self.use("edits.cu")
        bom = b"\xef\xbb\xbf"
        self.source.write_bytes(bom + self.source.read_bytes().replace(b"\n", b"\r\n"))
        plans = self.ask({"fixes": [
            {"kind": "align", "type": "compx", "size": 8, "alignment": 8},
            {"kind": "align", "type": "Pair<double>", "size": 16, "alignment": 16},
            self.accesses("align", 4, "Pixel p =", "= {p.a", type="Pixel", alignment=4, moves_whole=True),
            self.accesses("move-whole", 16, "sums[i].a", "mine.a", "partly[threadIdx.x].a"),
            self.accesses("warp-access", 12, "to[i] =", "void shifted"),
            {"kind": "reorder-fields", "type": "Body", "size": 40, "alignment": 8},
            {"kind": "pad-rows", "variable": "tile", "definition": self.at("__shared__"), "count": 1},
            {"kind": "grid-constant", "variable": "lent", "definition": self.at("look_up(&lent")},
        ]}, "--", f"-I{HEADERS}")["plans"]
        self.assertEqual([plan["obstacle"] for plan in plans], [""] * 8)
        self.assertEqual(plans[0]["still_by_value"], ["'scale' still takes it by value, which 32-bit MSVC before 2017 "
                                                      "refuses: a kernel would receive a host address"])
        self.make(*plans)
        expected = (INPUTS / "fix" / "edits.fixed.cu").read_bytes().replace(b"\n", b"\r\n")
        self.assertEqual(self.source.read_bytes().decode(), (bom + expected).decode())
        with self.source.open("a") as source:
            source.write("static_assert(alignof(compx) == 8 && alignof(Pair<double>) == 16 && sizeof(Body) == 32);\n")
        self.execute(os.environ["ALIGNED_NVCC"], "-ptx", "-rdc=true", f"-I{HEADERS}", self.source.name)

    def test_each_unsafe_edit_is_refused_with_its_reason(self) -> None:
        self.use("refusals.cu")
        (self.folder / "host.cpp").write_text(
            "struct Elsewhere { float a, b; };\nstruct Packet { int id; Elsewhere payload; };\n")

        def align(name: str, size: int) -> Json:
            return {"kind": "align", "type": name, "size": size, "alignment": size}

        def reorder(name: str) -> Json:
            return {"kind": "reorder-fields", "type": name, "size": 24, "alignment": 8}

        cases = [
            (align("Inner", 16), "the layout of 'Outer' would change"),
            (align("Viewed", 8), "casts other memory to it"),
            (align("Elsewhere", 8), "the layout of 'Packet' would change"),
            (align("DeviceOnly", 16), "it has 8 bytes"),
            (align("std::complex<double>", 16), "none of the project's own files"),
            (reorder("Listed"), "initialises its fields by position"),
            (reorder("Located"), "takes offsetof"),
            (reorder("Saved"), "hands its raw bytes to 'fwrite'"),
            (reorder("Mapped"), "casts other memory to it"),
            (reorder("Bound"), "binds its fields by position"),
            (reorder("Chained"), "initialises one field after another"),
            (reorder("Held"), "the layout of 'Holder' would change"),
            (reorder("Sized"), "gives its size as a number"),
            (reorder("Walked"), "steps from one field to another"),
            (reorder("Uploaded"), "hands its raw bytes to 'cudaMemcpy'"),
            (self.accesses("move-whole", 8, "to[threadIdx.x].a"), "that a copy could safely serve"),
            (self.accesses("warp-access", 12), "build with -lineinfo -g"),
            (self.accesses("warp-access", 12, "if (wanted"), "may not reach refusals.cu:53 together"),
            (self.accesses("warp-access", 12, "void anywhere"), "also compiled for the host"),
            (self.accesses("move-whole", 12, "void anywhere"), "the build cannot find aligned's headers"),
            ({"kind": "pad-rows", "variable": "flat", "definition": self.at("float flat"), "count": 1},
             "takes its address or size"),
            ({"kind": "pad-rows", "variable": "sized_later", "definition": self.at("extern"), "count": 1},
             "its size is given at the launch"),
            ({"kind": "grid-constant", "variable": "changed", "definition": self.at("void scratch")},
             "may change the parameter"),
        ]
        stored = align("Stored", 16)
        answer = self.ask({"fixes": [fix for fix, _ in cases] + [stored]}, "host.cpp")
        for (fix, reason), plan in zip(cases, answer["plans"]):
            with self.subTest(fix=fix):
                self.assertIn(reason, plan["obstacle"])
                self.assertEqual(plan["edits"], [])

        # No rule sees that Storage depends on Stored. Its size gives it away.
        self.make(answer["plans"][-1])
        self.assertIn("'Storage' would go from 24 to 32 bytes",
                      self.ask({"fixes": [stored], "sizes": answer["sizes"]})["obstacle"])

    def test_without_the_headers_an_alignment_is_still_made(self) -> None:
        self.use("edits.cu")
        fix = self.accesses("align", 4, "Pixel p =", type="Pixel", alignment=4, moves_whole=True)
        (plan,) = self.ask({"fixes": [fix]})["plans"]
        self.assertEqual([bytes(edit["bytes"]) for edit in plan["edits"]], [b" alignas(4)"])
        self.assertEqual((plan["why_not_whole"], plan["lacks_headers"]), ("the build cannot find aligned's headers", True))

    def test_a_file_that_cannot_be_parsed_rules_out_edits_to_types(self) -> None:
        self.source = self.folder / "types.cpp"
        self.source.write_text("struct Pair { float a, b; };\n")
        (self.folder / "broken.cpp").write_text('#include "absent.h"\n')
        (plan,) = self.ask({"fixes": [{"kind": "align", "type": "Pair", "size": 8, "alignment": 8}]}, "broken.cpp")["plans"]
        self.assertIn("'broken.cpp' could not be parsed", plan["obstacle"])
