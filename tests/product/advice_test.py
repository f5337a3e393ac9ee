"""The advice for tests/profiler/programs/advice.cu, held against its fixed twins as a GPU ran them."""

import json

from support import INPUTS, Json, ProductTest, finding, findings_of, packed, recorded, result

SOURCE = (INPUTS.parents[1] / "profiler" / "programs" / "advice.cu").read_text()
TORCH = INPUTS.parents[1] / "recordings" / "torch.json"

# A kernel, its cause and its fix, and words from the steps of that fix.
CASES = [
    ("rows_on_x", "strided", "swap-x-and-y", "row at advice.cu:16, column at advice.cu:17"),
    ("spread", "strided", "interleave", "[k * rows + row] in corners"),
    ("collect", "strided", "interleave", "[k * rows + row] in corners"),
    ("step", "partial-struct", "split-fields", "ALIGNED_COLUMNS(Body, (x)(v)(unused));"),
    ("sum_rows", "strided", "warp-per-row", "the loop over k at advice.cu:76"),
    ("normalise", "strided", "warp-per-row", "(row at advice.cu:"),
    ("row_products", "strided", "warp-per-row", "the loop over k at advice.cu:"),
    ("running_sums", "strided", "interleave", "in rows: at advice.cu:110"),
    ("accumulate", "under-aligned", "align", "give Tally alignas(16)"),
    ("search", "scattered", "sort-indices", ""),
    ("look_up", "scattered", "warp-access", "of table with aligned::warp_load"),
    ("drift", "under-aligned", "align", "of particles with aligned::load"),
    ("few_blocks", "odd-size", "element-loop", "each array (in, out) through aligned::reads"),
    ("shifted", "under-aligned", "align", "give Six alignas(8)"),
    ("draw", "under-aligned", "align", "aligned::with_alignment<curandStateXORWOW, 16>"),
    ("scale_points", "odd-size", "split-fields", "which knows the fields of float3"),
]


def only(document: Json, *names: str) -> Json:
    document["recording"]["kernels"] = [recorded(document, name) for name in names]
    return document



class Advice(ProductTest):
    def test_each_kernel_gets_one_fix_in_its_own_names(self) -> None:
        run = self.analyse(packed("advice"))
        for label, cause, kind, words in CASES:
            with self.subTest(label):
                found = finding(run, label)
                self.assertEqual((found["cause"], found["fix"]["kind"]), (cause, kind))
                self.assertIn(words, "\n".join(found["fix"]["steps"]).replace("`", ""))
        triples = next(kernel for kernel in run["kernels"] if kernel["label"].startswith("lambda in fill_triples"))
        self.assertEqual((triples["findings"][0]["cause"], triples["findings"][0]["type"]), ("strided", None))

    def test_a_warp_for_each_row_names_every_place_that_must_change(self) -> None:
        fix = finding(self.analyse(only(packed("advice"), "sum_rows")), "sum_rows")["fix"]
        self.assertEqual([step.split(":")[0] for step in fix["steps"]], ["index", "loop", "reduction", "launch"])
        self.assertTrue(fix["mechanical"])

    def test_the_rows_of_one_block_with_a_barrier_do_not_get_warps(self) -> None:
        for barrier, gets_warps in ("", True), (" __syncthreads();", False):
            document = only(packed("advice"), "sum_rows")
            [kernel] = document["recording"]["kernels"]
            for shape in [*kernel["groups"], *(profile["launch"] for profile in kernel["profiles"])]:
                shape["grid"] = [1, 1, 1]
            next(line for line in document["recording"]["source_lines"] if line[0]["line"] == 76)[1] += barrier
            kinds = [each["fix"]["kind"] for each in findings_of(self.analyse(document), "sum_rows")]
            self.assertEqual("warp-per-row" in kinds, gets_warps)

    def test_lanes_that_come_and_go_in_a_long_loop_are_not_to_be_listed_before_the_launch(self) -> None:
        for later_lanes, worth in (0x55555555, "advised"), (0x15555555, "minor"):
            document = only(json.loads((TORCH.parent / "patterns-addresses.json").read_text()), "half_warp")
            for access in document["recording"]["kernels"][0]["profiles"][0]["instructions"]:
                access["traffic"] = {name: 100 * count for name, count in access["traffic"].items()}
                access["requests"] = [access["requests"][0] | {"occurrence": k, "active": later_lanes if k else 0x55555555,
                                                               "first": access["requests"][0]["first"] + 4096 * k}
                                      for k in range(4)]
            self.assertEqual([edit["worth"] for edit in self.analyse(document)["edits"]], [worth])

    def test_an_edit_with_conditions_states_them_and_that_fix_checks_them(self) -> None:
        text = self.report("show", self.save(only(packed("advice"), "accumulate"))).stdout
        self.says(text, "needs every pointer to it is a multiple of 16")
        self.says(text, "`coalesce-report fix` checks this")
        self.assertTrue(finding(self.analyse(only(packed("advice"), "accumulate")), "accumulate")["fix"]["mechanical"])
        self.assertFalse(finding(self.analyse(only(packed("advice"), "draw")), "draw")["fix"]["mechanical"])

    def test_a_struct_in_a_header_that_c_may_include_is_aligned_by_its_first_field(self) -> None:
        document = only(packed("advice"), "accumulate")
        next(each for each in document["recording"]["types"] if each["name"] == "Tally")["definition"]["file"] = "/src/tally.h"
        fix = finding(self.analyse(document), "accumulate")["fix"]
        self.says(fix["steps"][0], "Tally's first field alone alignas(16)")
        self.assertNotIn("struct alignas", " ".join(fix["code"]))

    def test_the_twins_reach_what_was_promised(self) -> None:
        run = self.analyse(packed("advice"))
        for label in ("rows_on_x", "spread", "collect", "sum_rows", "normalise", "accumulate", "look_up", "drift",
                      "few_blocks"):
            promised = finding(run, label)["kernel_after"]
            self.assertTrue(promised)
            for kind, efficiency in promised.items():
                self.assertAlmostEqual(result(run, f"{label}_fixed")[kind]["efficiency"], efficiency, delta=1, msg=label)
        # A base that is off a sector keeps warp access from 100%.
        self.assertAlmostEqual(result(run, "shifted_fixed")["load"]["efficiency"], 88.9, delta=0.1)
        self.says(self.report("show", "analysed.json", "--top", "all").stdout, "32 elements together, for an efficiency of 88.9%")

    def test_a_gather_is_not_sent_to_arrays_of_fields(self) -> None:
        worst = result(self.analyse(only(packed("advice"), "gather")), "gather")["findings"][0]
        self.assertEqual((worst["cause"], worst["fix"]["kind"]), ("scattered", "sort-indices"))

    def test_one_edit_serves_the_writer_and_the_reader_of_an_array(self) -> None:
        run = self.analyse(only(packed("advice"), "spread", "collect"))
        [edit] = run["edits"]
        self.assertEqual([each["kernel"] for each in edit["findings"]], ["spread", "collect"])
        # The reader runs at the memory's bandwidth either way.
        speed_up = finding(run, "spread")["fix"]["gain"]["speed_up"]
        self.assertAlmostEqual(edit["time_share"], result(run, "spread")["time_share"] * (1 - 1 / speed_up))

    def test_the_report_leads_with_the_best_edits_and_fits_a_screen_or_two(self) -> None:
        run = self.analyse(packed("advice"))
        advised = [edit for edit in run["edits"] if edit["worth"] == "advised"]
        shares = [edit["time_share"] for edit in advised if edit["unknown_share"] == 0]
        self.assertGreater(len(shares), 1)
        self.assertEqual(shares[0], max(shares))
        # Among edits that gain alike, the smaller one comes first.
        for index, share in enumerate(shares):
            self.assertLess(max(shares[index:]), 1.15 * share)
        self.assertEqual(sum(len(edit["findings"]) for edit in run["edits"]),
                         sum(len(findings_of(run, kernel["label"])) for kernel in run["kernels"]))
        text = self.report("show", "analysed.json").stdout
        self.assertRegex(text.split("\n\n")[1], rf"^1\. advice.cu:\d+: \S+ in {advised[0]['findings'][0]['kernel']}")
        self.assertNotIn("\n4. ", text)
        self.says(text, "other findings would save little")
        self.assertLess(text.count("\n"), 100)

    def test_no_edit_is_ruled_out_where_most_sectors_are_waste(self) -> None:
        text = self.report("show", self.save(only(packed("advice"), "gather"))).stdout
        self.says(text, "the figures do not rule one out")

    def test_a_saving_is_a_bound_beside_a_kernel_without_a_time(self) -> None:
        document = only(packed("advice"), "spread", "drift")
        untimed = recorded(document, "drift")
        untimed["groups"][0].update(seconds=0, timed=0)
        untimed["profiles"][0].update(native=None, patched_seconds=1)
        text = self.report("show", self.save(document)).stdout
        self.assertRegex(text, r"(?s)\n1\. \S+ under-aligned in drift.*\n2\. \S+ strided in spread.*saves +at most")


class Libraries(ProductTest):
    def test_cub_is_left_alone_and_its_call_is_named(self) -> None:
        document = packed("advice")
        kernels = document["recording"]["kernels"]
        kernels[:] = [kernel for kernel in kernels if "Onesweep" in kernel["symbol"]]
        [kernel] = self.analyse(document)["kernels"]
        self.assertTrue(kernel["findings"])
        line = 1 + SOURCE[:SOURCE.index("// library")].count("\n")
        for each in kernel["findings"]:
            self.assertEqual((each["fix"]["kind"], each["fix"]["code"], each["fix"]["library"]),
                             ("leave-to-library", [], "CUB"))
            self.assertEqual(each["call"]["source"]["line"], line)
        self.says(self.report("show", "analysed.json").stdout, "It belongs to CUB, so look at the data and functions")

    def test_a_librarys_wasteful_loads_do_not_rule_an_edit_out(self) -> None:
        document = only(packed("advice"), "spread")
        [kernel] = document["recording"]["kernels"]
        kernel.update(launched_by="cuSOLVER", parameters=[])
        for instruction in kernel["profiles"][0]["instructions"]:
            instruction["source"] = []
        shown = self.report("show", self.save(document)).stdout
        self.says(shown, "look at the data and functions that you pass to it")
        self.assertNotIn("No edit is worth making", shown)

    def test_a_kernel_that_a_library_launched_is_the_librarys_whatever_its_name(self) -> None:
        static_cublas = {"symbol": "_Z15scal_kernel_valIffEv19cublasScalParamsValIT_T0_E"}
        for signs, library, kind in [({}, None, "interleave"),
                                     ({"launched_by": "cuSOLVER"}, "cuSOLVER", "leave-to-library"),
                                     ({"launched_by": "cuBLAS", "symbol": "cutlass_sgemm"}, "cuBLAS", "leave-to-library"),
                                     ({"launched_by": "PyTorch"}, "PyTorch", "pass-contiguous"),
                                     (static_cublas, "cuBLAS", "leave-to-library")]:
            with self.subTest(library=library):
                document = only(packed("advice"), "spread")
                [kernel] = document["recording"]["kernels"]
                kernel.update(signs, parameters=[])
                for instruction in kernel["profiles"][0]["instructions"]:
                    instruction["source"] = []
                run = self.analyse(document)
                fix = run["kernels"][0]["findings"][0]["fix"]
                self.assertEqual((fix["library"], fix["kind"]), (library, kind))
                self.assertEqual(any("Build with" in note for note in run["notes"]), library is None)

    def test_the_caller_of_pytorch_is_told_the_operator_the_shape_and_the_stride(self) -> None:
        document = json.loads(TORCH.read_text())
        for kernel in document["recording"]["kernels"]:
            for profile in kernel["profiles"]:
                profile["launch"]["range"] = "aten::copy_, op_id = 12"
        text = self.report("show", self.save(document), "--top", "all").stdout
        self.assertRegex(" ".join(text.split()), r"aten::copy_: strided in \S+ call \d+ blocks of 128 "
                                                 r"threads why neighbouring lanes are 8192 bytes.* fix this call uses a")
        self.assertNotIn("#include", text)

    def test_a_kernel_with_a_symbol_of_numbas_gets_words_and_a_readable_name(self) -> None:
        document = only(packed("advice"), "rows_on_x")
        document["recording"]["kernels"][0]["symbol"] = "_ZN8__main__5halveB2v1B8cw51cXTLE5ArrayIfLi2E1C7mutable7alignedE"
        run = self.analyse(document)
        self.assertEqual(result(run, "halve")["name"], "__main__::halve(Array<float, 2, C>)")
        fix = finding(run, "halve")["fix"]
        self.assertEqual((fix["kind"], fix["code"], fix["steps"]), ("swap-x-and-y", [], []))
        self.assertIn("cuda.grid", fix["summary"])

    def test_a_kernel_whose_lines_are_python_is_tritons(self) -> None:
        document = json.loads(json.dumps(only(packed("advice"), "normalise")).replace("advice.cu", "model.py"))
        fix = finding(self.analyse(document), "normalise")["fix"]
        self.assertEqual(fix["code"], [])
        self.assertIn("tl.arange", fix["summary"])
