"""The advice for tests/profiler/programs/host_memory.cu, as a GPU ran it."""

import math

from support import ProductTest, findings_of
from twins import Twins, first_advice

RUN = Twins("host-memory")
SUM = "if (distance < 1) sum += 1 / (1 + distance * distance);"


class PinnedMemory(ProductTest):
    def test_a_table_that_is_read_at_random_is_to_be_kept_on_the_gpu(self):
        found = first_advice(self.analyse(RUN.alone("look_up")))
        self.assertEqual((found["cause"], found["arrays"]), ("page-faults", ["table"]))
        self.assertIn("cudaMalloc", found["fix"]["steps"][0])
        self.assertAlmostEqual(math.log2(found["fix"]["gain"]["speed_up"] / RUN.speed_up("look_up")), 0, delta=1)

    def test_a_counter_is_too(self):
        found = first_advice(self.analyse(RUN.alone("count_odd")))
        self.assertEqual((found["cause"], found["arrays"]), ("page-faults", ["count"]))

    def test_one_pass_or_one_value_is_no_reason_to_copy(self):
        for name in "take_in", "iterate":
            with self.subTest(name):
                self.assertNotIn("page-faults", [each["cause"] for each in findings_of(self.analyse(RUN.alone(name)), name)])


class FewThreadsOnManagedMemory(ProductTest):
    def steps(self, old=SUM, new=SUM):
        run = self.analyse(RUN.edited("crowd", old, new))
        return " ".join(step for each in findings_of(run, "crowd") if each["cause"] == "few-threads" for step in each["fix"]["steps"])

    def test_pages_that_are_on_the_gpu_hide_no_other_cause(self):
        self.says(self.steps(), "combine `sum` across the warp")

    def test_a_sum_in_a_field_is_told_from_the_fields_that_are_read(self):
        self.says(self.steps(new="bodies[i].force += distance * bodies[i].mass;"), "combine `force` across the warp")
        self.assertEqual(self.steps(new="bodies[i].force += distance; bodies[i].mass += bodies[i].force;"), "")

    def test_a_struct_that_each_iteration_sets_afresh_carries_nothing(self):
        self.says(self.steps(new="float2 d = pairs[j]; d.x += distance; sum += d.x;"), "combine `sum` across the warp")

    def test_the_index_of_a_least_value_goes_with_it(self):
        steps = self.steps(new="if (distance < least) { least = distance; nearest = j; }")
        self.says(steps, "combine `least`, `nearest` across the warp")
        self.says(steps, "comes from the lane that has it")

    def test_code_in_a_comment_is_not_read(self):
        self.says(self.steps(new="/* sum = sum * sum; */ sum += distance;"), "combine `sum` across the warp")
        self.assertEqual(self.steps(new="/* Squared. */ sum = sum * sum + distance;"), "")

    def test_a_loop_whose_head_is_wrapped_is_found(self):
        document = RUN.edited("crowd", "for (int j = 0; j < count; ++j) {", "j < count; ++j) {")
        for line in document["recording"]["source_lines"]:
            line[1] = line[1].replace("float sum = 0;", "float sum = 0; for (int j = 0;")
        self.assertEqual(first_advice(self.analyse(document))["cause"], "few-threads")
