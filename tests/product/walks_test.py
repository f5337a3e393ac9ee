"""The advice for tests/profiler/programs/walks.cu, whose kernels resemble simpler faults."""

import json
import math

from support import ProductTest, findings_of
from twins import Twins, first_advice

RUN = Twins("walks")


def edited(name, old, new):
    return json.loads(json.dumps(RUN.alone(name)).replace(old, new))


class Walks(ProductTest):
    def steps(self, document):
        return " ".join(first_advice(self.analyse(document))["fix"]["steps"])

    def test_the_one_edit_is_the_twins(self):
        for name, words in [("relax", "exchange their axes"), ("split", "[(j - i + rows) * columns + j]")]:
            with self.subTest(name):
                run = self.analyse(RUN.alone(name))
                self.assertEqual(len(run["edits"]), 1)
                fix = first_advice(run)["fix"]
                self.assertIn(words, " ".join(fix["steps"]))
                self.assertAlmostEqual(math.log2(fix["gain"]["speed_up"] / RUN.speed_up(name)), 0, delta=1)

    def test_short_lists_get_no_warp_however_many_a_thread_visits(self):
        def kinds(document):
            return [each["fix"]["kind"] for each in findings_of(self.analyse(document), "visit")]

        self.assertNotIn("warp-per-row", kinds(RUN.alone("visit")))
        # Without the loads of its bounds, the rounds pass for those of one list.
        self.assertIn("warp-per-row", kinds(edited("visit", "first = starts[list], last", "other")))

    def test_a_variable_that_each_round_sets_afresh_is_no_total(self):
        self.assertIn("combine `force` across", self.steps(RUN.alone("pull")))

    def test_a_function_that_adds_makes_a_total(self):
        summed = edited("pull", "force += gap / (gap * gap + 1)", "force = cuCadd(force, gap)")
        self.assertIn("combine `force` across", self.steps(summed))

    def test_the_faults_of_a_first_launch_are_spread_over_all(self):
        run = self.analyse(RUN.alone("decay"))
        found = next(each for each in findings_of(run, "decay") if each["cause"] == "page-faults")
        self.assertLess(found["fix"]["gain"]["speed_up"], 5)
