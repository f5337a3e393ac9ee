"""The advice for tests/profiler/programs/hidden_loops.cu, held against its fixed twins as a GPU ran them."""

from support import ProductTest, findings_of
from twins import Twins, first_advice

RUN = Twins("hidden-loops")


class FirstEntry(ProductTest):
    def test_it_is_the_edit_that_the_twin_makes_and_that_pays(self):
        for name, cause, kind, words in [
            ("find_near", "few-threads", "warp-per-row", "stop at its first hit"),
            ("pay_out", "few-threads", "warp-per-row", "the loop over `k`"),
            ("mix", "repeated-access", "hold-in-registers", "takes from `in`"),
            ("push", "strided", "swap-x-and-y", ""),
            ("draw_once", "costly-call", "seed-at-once", "seed + sequence, 0"),
        ]:
            with self.subTest(name):
                found = first_advice(self.analyse(RUN.alone(name)))
                self.assertEqual((found["cause"], found["fix"]["kind"]), (cause, kind))
                self.assertIn(words, " ".join(found["fix"]["steps"]))
                self.assertGreater(RUN.speed_up(name), 1.07)

    def test_blocks_with_results_of_their_own_are_not_told_to_sum_first(self):
        found = findings_of(self.analyse(RUN.alone("count_closer")), "count_closer")
        self.assertNotIn("sum-first", [each["fix"]["kind"] for each in found])
