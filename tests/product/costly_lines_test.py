"""The advice for tests/profiler/programs/costly_lines.cu, held against its fixed twins as a GPU ran them."""

from support import ProductTest, findings_of, recorded
from twins import Twins, first_advice

RUN = Twins("costly-lines")


class CostlyLines(ProductTest):
    def causes(self, document, name):
        return [each["cause"] for each in findings_of(self.analyse(document), name)]

    def test_the_first_entry_is_the_edit_that_the_twin_makes_and_that_pays(self):
        for name, cause, line, words in [("ring", "integer-division", 14, "comparison in place of %"),
                                         ("unflatten", "integer-division", 34, "`width = 300`, `height = 200`"),
                                         ("relax", "precise-math", 56, "reciprocals"),
                                         ("shade", "constant-lookup", 85, "global memory")]:
            with self.subTest(name):
                found = first_advice(self.analyse(RUN.alone(name)))
                self.assertEqual((found["cause"], found["line"]), (cause, line))
                self.assertIn(words, found["fix"]["summary"])
                self.assertLess(1.15, found["fix"]["gain"]["speed_up"])
                self.assertLess(found["fix"]["gain"]["speed_up"], RUN.speed_up(name))
                self.assertNotIn(cause, self.causes(RUN.alone(f"{name}_fixed"), f"{name}_fixed"))

    def test_divisions_after_the_loop_are_not_blamed_and_the_costly_line_is_named(self):
        self.assertEqual(self.causes(RUN.alone("average"), "average"), [])
        self.assertRegex(" ".join(self.report("show", "analysed.json").stdout.split()),
                         r"An estimated 9\d% of its instructions are those of costly_lines.cu:74")

    def test_lanes_that_read_one_constant_together_lose_nothing(self):
        self.assertEqual(self.causes(RUN.alone("tint"), "tint"), [])

    def test_code_that_contradicts_the_counters_is_not_believed(self):
        for counter, factor in ("instructions", 0.2), ("special_instructions", 4):
            document = RUN.alone("unflatten")
            for profile in recorded(document, "unflatten")["profiles"]:
                profile["native"]["counts"][counter] *= factor
            self.assertEqual(self.causes(document, "unflatten"), [])

    def test_only_an_index_that_stays_near_its_range_is_wrapped(self):
        self.assertNotIn("integer-division", self.causes(RUN.edited("ring", "(at + 1) % size", "(at * 3 + 1) % size"), "ring"))

    def test_a_divisor_that_each_thread_works_out_is_no_constant(self):
        document = RUN.edited("relax", "double level = levels[thread_index()];", "double level = 0, mass = levels[0], step = levels[1];")
        self.assertEqual(self.causes(document, "relax"), [])

    def test_jumps_to_anywhere_are_no_harm(self):
        for end in "jump", "call", "exit":
            for target in 0, 8, 2**63:
                document = RUN.alone("relax")
                for block in recorded(document, "relax")["blocks"]:
                    block.update(end=end, target=target)
                self.says(self.report("show", self.save(document)).stdout, "relax")

    def test_blocks_out_of_order_are_refused(self):
        document = RUN.alone("ring")
        recorded(document, "ring")["blocks"].reverse()
        self.says(self.report("show", self.save(document), status=2).stderr, "out of order")
