"""The advice for tests/profiler/programs/idle_gpu.cu, held against its fixed twins as a GPU ran them."""

import json
import math

from support import ProductTest, findings_of, recorded
from twins import Twins, first_advice

RUN = Twins("idle-gpu")


def without_roots(*names):
    """The exact root in `pull_fixed` gets advice of its own, which busy_loops_test.py measures."""
    return json.loads(json.dumps(RUN.alone(*names)).replace("/ sqrtf(", "* rsqrtf("))


class FirstEntry(ProductTest):
    def test_it_is_the_edit_that_the_twin_makes_and_its_steps_name_the_places(self):
        for name, cause, kind, words in [
            ("scale", "small-blocks", "widen-block", "in place of blockIdx.x"),
            ("relax", "small-blocks", "widen-block", "32 x 8 threads in place of 4 x 4"),
            ("orbit", "large-blocks", "widen-block", "can stay as it is"),
            ("find_peak", "few-threads", "spread-loop", "only a part of `best`"),
            ("add", "few-threads", "spread-loop", "start the loop over `i`"),
            ("square", "few-threads", "spread-loop", "about 1056 blocks of 256 threads"),
            ("pull", "few-threads", "warp-per-row", "combine `force` across the warp"),
            ("sum_columns", "few-threads", "warp-per-row", "the loop over `row`"),
            ("multiply", "reloaded-data", "share-tiles", "the loop over `k`"),
        ]:
            with self.subTest(name):
                run = self.analyse(RUN.alone(name))
                fix = first_advice(run)["fix"]
                self.assertEqual((first_advice(run)["cause"], fix["kind"]), (cause, kind))
                self.assertIn(words, " ".join(fix["steps"]))
                self.assertEqual([edit["worth"] for edit in run["edits"]].count("advised"), 1)
                least, most = fix["gain"]["range"] or [fix["gain"]["speed_up"]] * 2
                measured = RUN.speed_up(name)
                self.assertLess(max(math.log2(least / measured), math.log2(measured / most)), 1)

    def test_blocks_of_one_thread_get_their_entry_though_most_of_the_time_is_unexplained(self):
        document = RUN.alone("scale")
        kernel = recorded(document, "scale")
        for timed in kernel["groups"] + [profile["native"] for profile in kernel["profiles"]]:
            timed["seconds"] *= 3
        found = first_advice(self.analyse(document))
        self.assertEqual((found["cause"], found["fix"]["gain"]["speed_up"]), ("small-blocks", None))

    def test_the_twins_keep_their_launches(self):
        for name in ("scale", "relax", "find_peak", "add", "square", "pull", "multiply"):
            with self.subTest(name):
                run = self.analyse(without_roots(f"{name}_fixed"))
                advised = [edit for edit in run["edits"] if edit["worth"] == "advised"]
                # Fewer threads can do the work of these two, which thread_work_test.py measures.
                self.assertEqual([first_advice(run)["cause"] for _ in advised],
                                 ["short-threads"] if name in ("relax", "multiply") else [])

    def test_no_edit_is_worth_making_only_at_a_limit(self):
        for name, words in [("scale", "do not rule one out"), ("find_peak", "fewer launches"),
                            ("square", "the figures do not rule one out"), ("pull", "arithmetic explains only 6")]:
            with self.subTest(name):
                self.says(self.report("show", self.save(without_roots(f"{name}_fixed"))).stdout, words)
        once = RUN.alone("scale_fixed")
        for counted in [recorded(once, "scale_fixed"), *recorded(once, "scale_fixed")["groups"]]:
            counted["launches"] = 1
        for document in once, Twins("advice").alone("draw_fixed"):
            self.says(self.report("show", self.save(document)).stdout, "No edit is worth making.")

    def test_no_edit_is_ruled_out_where_bank_conflicts_add_to_the_limit(self):
        document = RUN.alone("multiply_fixed")
        for profile in recorded(document, "multiply_fixed")["profiles"]:
            profile["launch"]["block"] = [256, 1, 1]
            for access in profile["shared_instructions"]:
                access["traffic"]["wavefronts"] = int(access["traffic"]["wavefronts"] * 1.3)
        self.says(self.report("show", self.save(document)).stdout, "worth measuring is a layout of shared memory")

    def test_a_loop_whose_iterations_need_each_other_is_not_shared_out(self):
        for name, remedy in ("smooth", "a parallel algorithm"), ("running_total", "a parallel algorithm"), ("sweep", "more threads in more blocks"):
            with self.subTest(name):
                text = self.report("show", self.save(RUN.alone(name))).stdout
                self.says(text, f"No edit is predicted to pay, but {remedy} might speed up {name}")

    def test_an_index_that_the_thread_computes_is_not_to_be_sorted(self):
        [found] = findings_of(self.analyse(RUN.alone("fold")), "fold")
        self.assertNotIn("sort", found["fix"]["summary"] + " ".join(found["fix"]["steps"]))

    def test_the_steps_of_a_structure_of_arrays_reach_nested_arrays(self):
        steps = first_advice(self.analyse(RUN.alone("shift_corners")))["fix"]["steps"]
        self.says(steps[0], "the array of Polygon in `Drawing.polygons`")
        self.says(steps[0], "`corners[k].x` of element i moves to [k][i]")

    def test_an_edit_that_saves_a_few_percent_of_the_run_does_not_lead(self):
        document = without_roots("relax", "pull_fixed")
        self.assertEqual(first_advice(self.analyse(document))["cause"], "small-blocks")
        kernel = recorded(document, "pull_fixed")
        for counted in [kernel, *kernel["groups"]]:
            counted["launches"] *= 200
        text = self.report("show", self.save(document)).stdout
        self.assertRegex(" ".join(text.split()), r"No edit is .* pull_fixed takes 9[5-8]% of the kernel time")
        self.says(text, "small-blocks in relax")
