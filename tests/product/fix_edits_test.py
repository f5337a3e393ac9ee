"""The edits that the checker makes for `coalesce-report fix`, and those that it refuses.

Each folder of inputs/edits/ is a program. A comment `// KIND NAME [NUMBER] [MEMBER=JSON...]` asks for an edit there,
and `// stops NAME: WORDS` marks the line that its refusal must name. expected.patch holds all the other edits, which
may assume nothing but what a comment `// assumes NAME: WORDS` says.
"""

import difflib
import json
import os
import re
import shutil
from pathlib import Path

from planned_edits import CHECK, HEADERS, EditTest, request_for
from support import INPUTS, Json

KINDS = re.findall(r'kind = "(.*)"', (HEADERS.parent / "src" / "common" / "fixes.hpp").read_text())
ASKS = re.compile(rf"// ({'|'.join(KINDS)}) (\S+)(?: (\d+))?((?: \w+=\S+)*)")
ASSUMES = re.compile(r"// assumes (\S+): (.*)")
STOPS = re.compile(r"// stops (\S+): (.*)")
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class MarkedEdits(EditTest):
    def sources(self) -> list[Path]:
        return sorted(file for file in self.folder.rglob("*") if file.suffix in (".cu", ".cpp", ".c", ".h", ".hpp"))

    def marks(self) -> tuple[dict[str, Json], dict[str, tuple[str, str]]]:
        asked: dict[tuple[str, ...], list[Json]] = {}
        stopped = {}
        for file in self.sources():
            for number, line in enumerate(file.read_text().splitlines(), 1):
                if ask := ASKS.search(line):
                    asked.setdefault(ask.groups("0"), []).append({"file": str(file), "line": number})
                if stop := STOPS.search(line):
                    stopped[stop[1]] = (f"{file.relative_to(self.folder)}:{number} ", stop[2])
        return {name: request_for(kind, name, int(n), lines)
                | {member: json.loads(value) for member, value in re.findall(r"(\w+)=(\S+)", members)}
                for (kind, name, n, members), lines in asked.items()}, stopped

    def expect_patch(self, program: str, as_on_windows: bool = False) -> dict[str, Json]:
        original = INPUTS / "edits" / program
        shutil.copytree(original, self.folder, dirs_exist_ok=True)
        for file in self.sources() if as_on_windows else []:
            file.write_bytes(BYTE_ORDER_MARK + file.read_bytes().replace(b"\n", b"\r\n"))
        flags = [f"-I{HEADERS}", *(self.read("flags").split() if (original / "flags").exists() else [])]
        units = [file.name for file in self.sources() if file.parent == self.folder and file.suffix in (".cu", ".cpp", ".c")]
        fixes, stopped = self.marks()
        plans = dict(zip(fixes, self.plan(list(fixes.values()), *units, "--", *flags)))
        self.assertLessEqual(set(stopped), set(plans))
        assumed = [mark for file in self.sources() for mark in ASSUMES.findall(file.read_text())]
        for name, plan in plans.items():
            with self.subTest(name):
                if name not in stopped:
                    self.assertEqual(plan["obstacle"], "")
                    expected = [words for each, words in assumed if each == name]
                    self.assertEqual(bool(plan["assumptions"]), bool(expected), plan["assumptions"])
                    for words in expected:
                        self.assertIn(words, "\n".join(plan["assumptions"]))
                    continue
                for part in stopped[name]:
                    self.assertIn(part, plan["obstacle"])
                self.assertEqual(plan["edits"], [])

        self.make(list(plans.values()))
        patch = ""
        for file in self.sources():
            name, text = str(file.relative_to(self.folder)), file.read_bytes()
            if as_on_windows:
                self.assertEqual(text.count(b"\n"), text.count(b"\r\n"))
                self.assertTrue(text.startswith(BYTE_ORDER_MARK))
            edited = text.decode("utf-8-sig").replace("\r\n", "\n").splitlines(True)
            patch += "".join(difflib.unified_diff((original / name).read_text().splitlines(True), edited, name, name, n=0))
        if os.environ.get("ALIGNED_WRITE_EXPECTED") and patch:
            (original / "expected.patch").write_text(patch)
        self.assertEqual(patch, self.read("expected.patch") if (self.folder / "expected.patch").exists() else "")
        if patch:
            self.execute(os.environ["ALIGNED_NVCC"], "-ptx", "main.cu", *flags)
        return plans


class PlannedEdits(MarkedEdits):
    def test_align(self) -> None:
        plans = self.expect_patch("align")
        self.assertEqual(plans["compx"]["still_by_value"], [
            "'scale' still takes it by value, which 32-bit MSVC before 2017 refuses: a kernel would receive a host address"])

    def test_align_what_others_depend_on_indirectly(self) -> None:
        self.expect_patch("align-indirectly")

    def test_align_across_files(self) -> None:
        self.expect_patch("align-across-files")

    def test_align_above_what_new_gives(self) -> None:
        self.expect_patch("align-above-new")

    def test_align_with_an_operator_new_of_the_programs_own(self) -> None:
        self.expect_patch("align-own-new")

    def test_align_in_a_header_that_c_includes(self) -> None:
        plans = self.expect_patch("align-in-c")
        self.assertIn("has no references", plans["cplx_s"]["still_by_value"][0])
        for precision in ("-DSINGLE", "-USINGLE"):
            self.execute(os.environ["ALIGNED_CXX"], "-xc", "-std=c99", "-pedantic-errors", "-fsyntax-only", precision, "host.c")

    def test_align_only_in_the_configuration_that_was_read(self) -> None:
        self.expect_patch("align-switches")
        self.execute(os.environ["ALIGNED_CXX"], "-xc++", "-fsyntax-only", "-DSINGLE", "main.cu")

    def test_align_what_a_struct_of_free_layout_holds(self) -> None:
        self.expect_patch("align-holders")

    def test_align_what_a_sibling_program_shares(self) -> None:
        self.expect_patch("align-siblings")

    def test_reorder_initialisers(self) -> None:
        self.expect_patch("reorder-initialisers")

    def test_split_fields(self) -> None:
        (change,) = self.expect_patch("split-fields")["Body"]["buffer_changes"]
        self.assertEqual((change["kind"], change["element_size"], change["arguments"]), ("split", 40, [["advance", 0], ["advance", 1]]))
        self.assertEqual(change["fields"], [[0, 12], [12, 12], [24, 8], [32, 2], [34, 2], [36, 2]])

    def test_split_fields_across_files(self) -> None:
        self.expect_patch("split-fields-across-files", as_on_windows=True)

    def test_split_fields_that_a_sibling_program_shares(self) -> None:
        self.expect_patch("split-fields-siblings")

    def test_split_fields_in_a_struct(self) -> None:
        self.expect_patch("split-fields-in-a-struct")

    def test_split_fields_in_templates(self) -> None:
        self.expect_patch("split-fields-in-templates")

    def test_interleave(self) -> None:
        self.expect_patch("interleave", as_on_windows=True)

    def test_interleave_device_variables(self) -> None:
        self.expect_patch("interleave-variables")

    def test_constant_index(self) -> None:
        self.expect_patch("constant-index")

    def test_prefetch(self) -> None:
        self.expect_patch("prefetch", as_on_windows=True)

    def test_transposed_copy(self) -> None:
        self.expect_patch("transposed-copy")

    def test_reorder_in_a_library(self) -> None:
        self.expect_patch("reorder-in-a-library")

    def test_reorder_fields(self) -> None:
        body = self.expect_patch("reorder-fields", as_on_windows=True)["Body"]
        self.assertEqual((body["old_size"], body["new_size"]), (40, 32))
        self.assertEqual(body["moved_fields"], [[0, 24, 1], [8, 0, 8], [16, 16, 4], [20, 20, 4], [24, 25, 1], [32, 8, 8]])

    def test_reorder_across_files(self) -> None:
        self.expect_patch("reorder-across-files")

    def test_pad_rows(self) -> None:
        self.expect_patch("pad-rows")

    def test_move_whole(self) -> None:
        self.expect_patch("move-whole", as_on_windows=True)

    def test_warp_access(self) -> None:
        self.expect_patch("warp-access")

    def test_hold_in_registers(self) -> None:
        plans = self.expect_patch("hold-in-registers", as_on_windows=True)
        self.assertEqual([name for name, plan in plans.items() if plan["reorders_arithmetic"]], ["pull"])

    def test_more_per_thread(self) -> None:
        self.expect_patch("more-per-thread", as_on_windows=True)

    def test_combine_atomics(self) -> None:
        plans = self.expect_patch("combine-atomics")
        self.assertEqual({name for name, plan in plans.items() if plan["reorders_arithmetic"]}, {"add_to", "block_totals"})

    def test_grid_constant(self) -> None:
        self.expect_patch("grid-constant")

    def test_without_the_headers_an_alignment_is_still_made(self) -> None:
        (self.folder / "a.cu").write_text("struct Pixel { char r, g, b, a; };\n__global__ void k(Pixel* p) { p[1] = *p; }\n")
        (plan,) = self.plan([{"kind": "align", "type": "Pixel", "size": 4, "alignment": 4, "moves_whole": True,
                              "accesses": [{"file": "a.cu", "line": 2}]}], "a.cu")
        self.assertEqual([bytes(edit["bytes"]) for edit in plan["edits"]], [b" alignas(4)"])
        self.assertEqual((plan["why_not_whole"], plan["lacks_headers"]), ("the build cannot find aligned's headers", True))

    def test_what_the_profile_does_not_place_is_refused(self) -> None:
        (self.folder / "a.cpp").write_text("#include <complex>\nstd::complex<double> z;\n")
        library, unplaced = self.plan([{"kind": "align", "type": "std::complex<double>", "size": 16, "alignment": 16},
                                       {"kind": "warp-access", "size": 12}], "a.cpp")
        self.assertIn("none of the project's own files", library["obstacle"])
        self.assertIn("build with -lineinfo -g", unplaced["obstacle"])

    def test_a_file_that_cannot_be_parsed_rules_out_edits_to_types(self) -> None:
        (self.folder / "types.cpp").write_text("struct Pair { float a, b; };\n")
        (self.folder / "broken.cpp").write_text('#include "absent.h"\n')
        (plan,) = self.plan([{"kind": "align", "type": "Pair", "size": 8, "alignment": 8}], "types.cpp", "broken.cpp")
        self.assertIn("'broken.cpp' could not be parsed", plan["obstacle"])

    def test_precompiled_headers_change_no_plan(self) -> None:
        (self.folder / "own.h").write_text("#ifndef OWN\n#define OWN\n#include <vector>\n#include <thrust/pair.h>\n"
                                           "struct Pair { float a, b; };\n#endif\n")
        program = '#include "own.h"\n__global__ void k(Pair* p) { p[1] = *p; }\nint main() { std::vector<Pair> v(2); }\n'
        self.save({"fixes": [{"kind": "align", "type": "Pair", "size": 8, "alignment": 8}]}, "request.json")
        for start, holds_thrust in (("#define THRUST_DEBUG_SYNC\n", False), ("", True)):
            (self.folder / "a.cu").write_text(start + program)
            plain, cached = (self.execute(CHECK, "--plan-edits", "request.json", "a.cu", **variables).stdout
                             for variables in ({}, {"ALIGNED_HEADER_CACHE": str(self.folder)}))
            self.assertEqual(cached, plain)
            self.assertEqual(json.loads(cached)["plans"][0]["obstacle"], "")
            precompiled = [file.with_suffix(".h").read_text() for file in self.folder.glob("*.pch")]
            self.assertTrue(precompiled)
            self.assertEqual(any("thrust" in text for text in precompiled), holds_thrust)
