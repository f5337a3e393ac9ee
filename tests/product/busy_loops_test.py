"""The advice for tests/profiler/programs/busy_loops.cu, held against its fixed twins as a GPU ran them."""

import json

from support import ProductTest, findings_of, recorded
from twins import Twins, first_advice

RUN = Twins("busy-loops")

# A kernel, its cause and its fix, and words from the steps of that fix.
CASES = [
    ("sharpen", "variable-size", "constant-sizes", "each loop over `b`"),
    ("swing", "precise-math", "cheaper-math", "`sinf`, `/`, `expf`"),
    ("settle", "precise-math", "cheaper-math", "as in 0.5f"),
    ("compare", "slow-reduction", "reduce-by-shuffles", "__shfl_down_sync"),
    ("long_rows", "few-threads", "resize-block", "1024 threads in place of 128"),
    ("smooth", "serial-loads", "load-ahead", "read from `in`"),
    ("nearest", "uniform-loads", "several-items", "inside the loop over `k`"),
    ("attract", "scattered", "follow-list", "the entry of `members`"),
]


edited = RUN.edited


class FirstEntry(ProductTest):
    def kinds(self, document, name):
        return [each["fix"]["kind"] for each in findings_of(self.analyse(document), name)]

    def test_it_is_the_edit_that_the_twin_makes_and_that_pays(self):
        for name, cause, kind, words in CASES:
            with self.subTest(name):
                found = first_advice(self.analyse(RUN.alone(name)))
                self.assertEqual((found["cause"], found["fix"]["kind"]), (cause, kind))
                self.assertIn(words, " ".join(found["fix"]["steps"]))
                self.assertGreater(RUN.speed_up(name), 1.07)
                self.assertLess(found["fix"]["gain"]["speed_up"] or 1, 1.5 * RUN.speed_up(name))

    def test_a_kernel_with_a_small_share_of_the_run_is_not_searched_for_its_limit(self):
        self.assertEqual(self.kinds(RUN.alone("settle", "enlist"), "settle"), [])

    def test_a_size_that_changes_from_launch_to_launch_gets_no_instance(self):
        document = RUN.alone("sharpen")
        profiles = recorded(document, "sharpen")["profiles"]
        for size in range(1, 5):
            profiles.append(json.loads(json.dumps(profiles[0])))
            profiles[-1]["launch"]["arguments"][3] = f"0{size}000000"
        self.assertNotIn("constant-sizes", self.kinds(document, "sharpen"))

    def test_a_kernel_that_declares_doubles_keeps_them(self):
        self.assertEqual(self.kinds(edited("settle", "float level", "double level"), "settle"), [])

    def test_a_loop_with_a_search_inside_does_not_load_ahead(self):
        searching = edited("smooth", "out[k * side + i] = level;", "while (level > 1) out[k * side + i] = --level;")
        self.assertNotIn("load-ahead", self.kinds(searching, "smooth"))

    def test_lookalikes_do_not_get_edits_that_would_change_their_results(self):
        for name, kind in ("butterfly", "reduce-by-shuffles"), ("enlist", "reduce-in-block"):
            with self.subTest(name):
                self.assertNotIn(kind, self.kinds(RUN.alone(name), name))
        self.assertIn("reduce-in-block", self.kinds(edited("enlist", "const int slot = atomicAdd", "atomicAdd"), "enlist"))

    def test_only_a_call_that_stands_alone_drops_its_result(self):
        for start, is_dropped in [("if (bin > 0) atomicAdd", True), ("else atomicAdd", True), ("return atomicAdd", False),
                                  ("slot -= atomicAdd", False), ("slot = (int)atomicAdd", False), ("myAtomicAdd", True),
                                  ("push", False)]:
            with self.subTest(start):
                kinds = self.kinds(edited("enlist", "const int slot = atomicAdd", start), "enlist")
                self.assertEqual("reduce-in-block" in kinds, is_dropped)

    def test_fast_math_is_not_advised_to_a_build_that_has_it(self):
        for name, kinds in ("swing", []), ("settle", ["cheaper-math"]):
            document = RUN.alone(name)
            for profile in recorded(document, name)["profiles"]:
                profile["has_fast_math"] = True
            self.assertEqual(self.kinds(document, name), kinds)

    def test_a_stack_is_not_to_be_unrolled(self):
        text = self.report("show", self.save(RUN.alone("descend"))).stdout
        self.says(text, "local-memory in descend follows the data: only another algorithm")


class Conditions(ProductTest):
    def kinds(self, document):
        return [each["fix"]["kind"] for kernel in self.analyse(document)["kernels"] for each in kernel["findings"]]

    def test_a_tile_is_not_advised_for_updates(self):
        for kind, is_advised in ("load", True), ("atomic", False):
            document = Twins("thread-work").alone("diffuse")
            for profile in recorded(document, "diffuse")["profiles"]:
                profile["native"] = None
                for access in profile["instructions"]:
                    access["kind"] = kind if access["kind"] == "load" else access["kind"]
            self.assertEqual("stage-row" in self.kinds(document), is_advised)

    def test_lanes_that_pass_values_on_keep_their_elements(self):
        document = Twins("beyond-sectors").alone("twice_byte")
        self.assertIn("more-per-thread", self.kinds(document))
        for line in document["recording"]["source_lines"]:
            line[1] = "__shfl_up_sync(~0U, 0, 1); " + line[1]
        self.assertNotIn("more-per-thread", self.kinds(document))

    def test_a_little_managed_memory_does_not_explain_a_long_launch(self):
        for seconds, may_fault in (1e-3, True), (1, False):
            document = RUN.alone("smooth_fixed")
            kernel = recorded(document, "smooth_fixed")
            for timed in kernel["groups"] + [profile["native"] for profile in kernel["profiles"]]:
                timed.update(seconds=seconds, counts=None)
            for pointer in (each for profile in kernel["profiles"] for each in profile["launch"]["pointers"]):
                pointer["is_managed"] = True
            self.assertEqual("managed" in self.report("show", self.save(document)).stdout, may_fault)
