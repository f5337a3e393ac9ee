"""The advice for tests/profiler/programs/thread_work.cu, held against its fixed twins as a GPU ran them."""

import json
import math

from support import ProductTest, findings_of, recorded
from twins import Twins, first_advice

RUN = Twins("thread-work")

# A kernel, its cause and its fix, words from its line, and words from the steps of that fix.
CASES = [
    ("diffuse", "short-threads", "several-cells", "out[i] = in[i]", "x in the row 4 * y + k"),
    ("blur", "short-threads", "several-cells", "min(max(row, 0)", "neither checks, clamps nor wraps"),
    ("total", "short-threads", "sum-first", "block_total(in[i])", "divide the number of blocks by 8"),
    ("centre", "short-threads", "resize-block", "row[k]", "64 threads in place of 256"),
    ("product", "short-threads", "several-outputs", "sums[r] +=", "blocks of 16 x 4 threads"),
    ("bump", "idle-blocks", "shrink-grid", "values[i] += 1", "the test of `i`"),
    ("nearest", "costly-call", "multiply-out", "float gap(", "x * x for pow(x, 2)"),
    ("sow", "costly-call", "seed-at-once", "curand_init(7,", "seed + sequence, 0"),
    ("attract", "few-threads", "warp-per-row", "xs[start", "drop `tile` and its barriers"),
    ("tally", "few-threads", "smaller-chunks", "counts[", "divide `items_per_thread`"),
    ("integrate", "few-threads", "spread-loop", "sums[", "about 1056 blocks"),
    ("fractal", "large-blocks", "widen-block", "picture[", "32 x 2 threads in place of 32 x 32"),
    ("vote", "atomic-contention", "reduce-in-block", "atomicAdd(&bins", "a shared copy of `bins`"),
    ("match", "strided", "follow-contiguous", "table[at(i, j)]", "[(i + j) * columns + j]"),
]


def edited(name, old, new):
    return json.loads(json.dumps(RUN.alone(name)).replace(old, new))


class FirstEntry(ProductTest):
    def causes(self, document, name):
        return [each["cause"] for each in findings_of(self.analyse(document), name)]

    def test_it_is_the_edit_that_the_twin_makes_and_that_pays(self):
        for name, cause, kind, line, words in CASES:
            with self.subTest(name):
                found = first_advice(self.analyse(RUN.alone(name)))
                self.assertEqual((found["cause"], found["fix"]["kind"]), (cause, kind))
                self.assertIn(words, " ".join(found["fix"]["steps"]))
                self.assertIn(line, self.report("show", "analysed.json").stdout)
                gain = found["fix"]["gain"]
                least, most = gain["range"] or [gain["speed_up"]] * 2
                measured = RUN.speed_up(name)
                self.assertGreater(measured, 1.15)
                self.assertLess(math.log2(least / measured), 1)
                self.assertLess(math.log2(measured / most), 2)

    def test_the_twins_are_not_told_to_do_it_again(self):
        for name, _, kind, *_ in CASES:
            with self.subTest(name):
                found = findings_of(self.analyse(RUN.alone(f"{name}_fixed")), f"{name}_fixed")
                self.assertNotIn(kind, [each["fix"]["kind"] for each in found])

    def test_a_kernel_at_its_arithmetic_limit_gets_no_entry_though_it_names_a_power(self):
        self.says(self.report("show", self.save(RUN.alone("ripple"))).stdout,
                  "do not rule one out. ripple takes 100% of the kernel time: it is limited by its arithmetic")

    def test_a_power_with_a_variable_exponent_is_left_alone(self):
        self.assertNotIn("costly-call", self.causes(edited("nearest", ", 2)", ", order)"), "nearest"))

    def test_a_power_in_one_case_of_a_switch_may_never_run(self):
        document = edited("nearest", "{ return sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2)); }",
                          "{ switch (norm) { case 2: return sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2)); } }")
        self.assertNotIn("costly-call", self.causes(document, "nearest"))

    def test_a_loop_that_may_not_count_items_is_not_shortened(self):
        self.assertNotIn("few-threads", self.causes(edited("tally", "items_per_thread", "steps"), "tally"))

    def test_no_shared_copy_is_advised_for_bins_that_lie_too_far_apart(self):
        document = RUN.alone("vote")
        for profile in recorded(document, "vote")["profiles"]:
            for access in profile["instructions"]:
                access["range"]["bytes"] *= 100
        found = findings_of(self.analyse(document), "vote")
        self.assertNotIn("reduce-in-block", [each["fix"]["kind"] for each in found])

    def test_a_sample_with_no_count_of_the_bins_goes_by_their_span(self):
        document = RUN.alone("vote")
        for profile in recorded(document, "vote")["profiles"]:
            profile["footprint"] = None
        self.assertEqual(first_advice(self.analyse(document))["fix"]["kind"], "reduce-in-block")

    def test_fix_is_not_offered_for_a_kernel_that_has_no_source_file(self):
        document = RUN.alone("vote")
        self.says(self.report("show", self.save(document)).stdout, "`coalesce-report fix`")
        document["recording"]["source_lines"] = []
        text = self.report("show", self.save(document)).stdout
        self.says(text, "atomic-contention in vote")
        self.assertNotIn("coalesce-report fix", " ".join(text.split()))
