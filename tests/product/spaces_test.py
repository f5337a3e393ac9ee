"""The faults that waste no sector, in recordings from a GPU, held against Nsight Compute's counts."""

import csv
import json

from support import INPUTS, SCHEMA_1, Json, ProductTest, finding, findings_of, packed, recorded, result

CAUSES = ("narrow-access", "padding", "local-memory", "bank-conflict", "atomic-contention")
WORTHWHILE = 1.15

# A kernel, its fix, the variable that it names, and words from the steps of that fix.
FIXES = [
    ("tile_float", "pad-rows", "tile", "add 1 element to the last extent of tile at beyond_sectors.cu:"),
    ("staged_structs", "split-shared", "atoms", "charge, and any other"),
    ("tree", "pad-index", "part", "adds 2 for each 32 of its index"),
    ("pick_axis", "constant-index", "p", "#pragma unroll"),
    ("table_argument", "grid-constant", "table", "mark table at beyond_sectors.cu:"),
    ("twice_byte", "more-per-thread", None, "each array (in, out)"),
    ("twice_half", "more-per-thread", None, "aligned::elementwise_blocks"),
    ("padded", "reorder-fields", None, "in the order value, weight, "),
    ("wide_columns", "pad-rows", "cells", "add 1 element to the last extent of cells"),
    ("byte_columns", "pad-rows", "pixels", "add 4 elements to the last extent of pixels"),
    ("two_tiles", "pad-rows", "right", "add 1 element to the last extent of right"),
    ("full_tile", "swizzle", "sheet", "as an aligned::swizzled_tile"),
    ("fragments", "pad-rows", "halves", "add 8 elements to the last extent of halves"),
    ("atomic_columns", "pad-rows", "counts", "add 1 element to the last extent of counts"),
    ("dynamic_slices", "pad-index", "slices", "adds 1 for each 32 of its index"),
    ("block_totals", "reduce-in-warp", None, "aligned::warp_atomic_add in place of atomicAdd"),
    ("shared_total", "reduce-in-warp", None, "aligned::warp_atomic_add in place of atomicAdd"),
    ("histogram", "reduce-in-block", None, "a shared copy of bins, set to zero"),
    ("spilled", "fewer-live-values", None, "__launch_bounds__(256, 1)"),
    ("passed_on", "keep-in-registers", "hit", "__forceinline__"),
]


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((INPUTS.parents[1] / "inputs" / f"{name}.tsv").read_text().splitlines(), delimiter="\t"))


def counts(kernel: Json) -> list[Json]:
    return [kernel["shared"]["wavefronts"], kernel["shared"]["ideal_wavefronts"], kernel["local"]["sectors"]]


def alone(name: str, saved_as: str = "") -> Json:
    """One kernel of beyond_sectors.cu, under the symbol and the code digest of another if that is given."""
    document = packed("beyond-sectors")
    other = recorded(document, saved_as or name)
    document["recording"]["kernels"] = [recorded(document, name) | {"symbol": other["symbol"], "code": other["code"]}]
    return document


class Recorded(ProductTest):
    def both(self) -> Json:
        return {"kernels": [kernel for name in ("beyond-sectors", "space-cases")
                            for kernel in self.analyse(packed(name))["kernels"]]}

    def test_counts_are_nsight_computes_or_unknown(self) -> None:
        run = self.both()
        others = {}
        for row in table("beyond_sectors") + table("space_cases"):
            seen = counts(result(run, row["kernel"]))
            if seen != [int(row[column]) for column in ("wavefronts", "ideal_wavefronts", "local_sectors")]:
                others[row["kernel"]] = seen
        # An asynchronous copy can take a wavefront for each part of its data that arrives on its own.
        self.assertEqual(others, {"spilled": [0, 0, None], "shared_total": [None, None, 0],
                                  "shared_total_fixed": [None, None, 0], "fragments_fixed": [8912896, 8912896, 0]})

    def test_every_cause_and_verdict(self) -> None:
        run = self.both()
        for row in table("beyond_sectors") + table("space_cases"):
            with self.subTest(row["kernel"]):
                found = findings_of(run, row["kernel"])
                if row["kernel"].startswith("clean_"):
                    self.assertEqual(found, [])
                self.assertEqual([each["cause"] for each in found if each["cause"] in CAUSES] or ["-"], [row["cause"]])
                # No twin has fewer threads, so the tables do not say whether that pays.
                pays = any((each["fix"]["gain"]["speed_up"] or 1) >= WORTHWHILE for each in found
                           if each["cause"] != "short-threads")
                if row["speed_up"] != "-":
                    # The tables' times are from an H100, and a gain belongs to the GPU that was recorded.
                    before, after = (result(run, row["kernel"] + twin)["seconds"] for twin in ("", "_fixed"))
                    self.assertEqual(pays, before / after >= WORTHWHILE)
                elif row["cause"] == "-":
                    self.assertFalse(pays)

    def test_fixes_are_in_the_programs_names(self) -> None:
        run = self.both()
        for label, kind, variable, words in FIXES:
            with self.subTest(label):
                found = finding(run, label)
                self.assertEqual((found["fix"]["kind"], found["variable"]), (kind, variable))
                self.assertIn(words, "\n".join(found["fix"]["steps"]).replace("`", ""))
        for label in ("tile_float", "tile_double", "staged_structs", "wide_columns", "full_tile", "atomic_columns"):
            self.assertEqual(finding(run, label)["count"]["after"], result(run, f"{label}_fixed")["shared"]["wavefronts"])

    def test_a_maximum_is_not_given_the_sketch_of_a_sum(self) -> None:
        document = json.loads(json.dumps(packed("space-cases")).replace("atomicAdd", "atomicMax"))
        run = self.analyse(document)
        for label in ("block_totals", "histogram"):
            fix = finding(run, label)["fix"]
            self.assertEqual(fix["code"], [])
            self.assertNotRegex(" ".join(fix["steps"]), "zero|atomic_add")

    def test_without_lines_a_frame_that_was_not_seen_may_hold_spills(self) -> None:
        document = packed("space-cases")
        kernel = recorded(document, "spilled")
        document["recording"]["kernels"] = [kernel]
        kernel["profiles"][0]["local_instructions"] = []
        for instruction in kernel["profiles"][0]["instructions"]:
            instruction["source"] = []
        self.assertIsNone(result(self.analyse(document), "spilled")["local"]["sectors"])

    def test_saves_that_were_not_counted_are_named_only_beside_code_that_ran(self) -> None:
        def passed_on(shift: int) -> Json:
            document = packed("space-cases")
            kernel = recorded(document, "passed_on")
            document["recording"]["kernels"] = [kernel]
            for each in kernel["profiles"][0]["local_instructions"]:
                each.update(traffic=None, requests=[], range=None, local_use="fixed", why_unknown="too slow to count",
                            offset=each["offset"] + shift)
            return result(self.analyse(document), "passed_on")

        kernel = passed_on(0)
        self.assertIsNone(kernel["local"]["sectors"])
        found = kernel["findings"][0]
        self.assertEqual((found["fix"]["kind"], found["efficiency"], found.get("count"), found["fix"]["gain"]["speed_up"]),
                         ("keep-in-registers", None, None, None))
        self.assertEqual(passed_on(1 << 16)["findings"], [])

    def test_choosing_among_more_elements_gains_less(self) -> None:
        def speed_up(more_bytes: int) -> float:
            document = alone("pick_axis")
            for each in document["recording"]["kernels"][0]["profiles"][0]["local_instructions"]:
                each["range"]["bytes"] += more_bytes
            fix = finding(self.analyse(document), "pick_axis")["fix"]
            self.assertEqual(fix["kind"], "constant-index")
            return float(fix["gain"]["speed_up"])

        self.assertLess(speed_up(64), 0.95 * speed_up(0))

    def test_a_loop_that_adds_narrow_values_up_is_not_called_element_wise(self) -> None:
        document = alone("twice_byte")
        profile = document["recording"]["kernels"][0]["profiles"][0]
        [store] = [each for each in profile["instructions"] if each["kind"] == "store"]
        store["traffic"] = {name: count // 4 for name, count in store["traffic"].items()}
        fix = finding(self.analyse(document), "twice_byte")["fix"]
        self.assertEqual((fix["kind"], fix["code"]), ("more-per-thread", []))

    def test_a_copy_that_reorders_rows_is_not_called_element_wise(self) -> None:
        document = alone("twice_byte")
        profile = document["recording"]["kernels"][0]["profiles"][0]
        [store] = [each for each in profile["instructions"] if each["kind"] == "store"]
        first, second, *_ = store["requests"]
        first["warp"], second["warp"] = second["warp"], first["warp"]
        fix = finding(self.analyse(document), "twice_byte")["fix"]
        self.assertEqual((fix["kind"], fix["code"]), ("more-per-thread", []))


class Outputs(ProductTest):
    def test_a_column_comes_only_with_something_in_it(self) -> None:
        for name, columns in [("tile_float", {"banks"}), ("pick_axis", {"local"}), ("tile_float_fixed", set())]:
            lines = self.report("show", self.save(alone(name))).stdout.splitlines()
            headings = next(line for line in lines if line.startswith("kernel ")).split()
            self.assertEqual({"banks", "local"}.intersection(headings), columns)

    def test_diffs_merges_csv_and_markdown_carry_the_figures(self) -> None:
        files = self.save(alone("tile_float"), "a.json"), self.save(alone("tile_float_fixed", "tile_float"), "b.json")
        self.says(self.report("diff", *files, "--fail-on-regression", "-o", "d.csv", "-o", "d.md").stdout, "16.5x -> 1.0x")
        [row] = csv.DictReader(self.read("d.csv").splitlines())
        self.assertEqual((row["before_shared_wavefronts"], row["after_shared_wavefronts"]), ("17301504", "1048576"))
        self.assertRegex(self.read("d.md"), r"16\.5x .* 1\.0x")
        self.report("merge", *files, "-o", "all.json")
        self.assertEqual(counts(result(self.load("all.json"), "tile_float")), [17301504 + 1048576, 2 * 1048576, 0])

    def test_an_old_recording_shows_them_as_unknown(self) -> None:
        self.report("show", SCHEMA_1, "-o", "old.json")
        self.assertEqual(counts(result(self.load("old.json"), "copy_unit")), [None] * 3)
        self.says(self.report("show", SCHEMA_1, "--fail-on", "bank-conflict", status=3).stdout, "no kernel could be judged")

    def test_fail_on_fails_on_its_causes_alone(self) -> None:
        file = self.save(alone("tile_float"))
        self.says(self.report("show", file, "--fail-on", "bank-conflict,local-memory", status=3).stdout,
                  "failed tile_float: has bank-conflict")
        self.report("show", file, "--fail-on", "local-memory", "--fail-below", "100")
        self.report("show", self.save(alone("tile_float_fixed")), "--fail-on", "bank-conflict")
        self.says(self.report("show", file, "--fail-on", "banks", status=2).stderr, "bank-conflict")
