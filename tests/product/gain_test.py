"""Predicted gains, against the recorded times of bench/profiler/pairs.cu."""

import copy
import random
import sys
import unittest
from pathlib import Path

from support import REPORT

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench/profiler"))
from predictions import SETS, recorded_pairs, score, shown


def recording_of(name, which="loops", with_counters=True):
    """With its first sample alone."""
    found = next(recording for pair, recording in recorded_pairs(which, with_counters) if pair["name"] == name)
    del kernel_of(found)["profiles"][1:]
    return found


def kernel_of(recording):
    return recording["recording"]["kernels"][0]


def gain_of(recording, kind):
    fixes = [finding[choice] for finding in shown(REPORT, recording)["findings"] for choice in ("fix", "further_fix")]
    return next(fix["gain"] for fix in fixes if fix and fix["kind"] == kind)


def slowed(recording, factor, is_active=True):
    """As if the kernel also ran a loop that makes no access, or else as if the GPU had been taken from it."""
    kernel = kernel_of(recording)
    for timed in kernel["groups"] + [profile["native"] for profile in kernel["profiles"]]:
        timed["seconds"] *= factor
        if timed.get("counts") and is_active:
            timed["counts"]["active_cycles"] *= factor
    return recording


class Accuracy(unittest.TestCase):
    def assert_right_on(self, which, with_counters, verdicts, factors):
        outcomes = score(REPORT, which, with_counters)
        wrong = [each for each in outcomes if not (each.verdict_is_right and each.factor_is_right)]
        self.assertGreaterEqual(sum(each.verdict_is_right for each in outcomes), verdicts, wrong)
        self.assertGreaterEqual(sum(each.factor_is_right for each in outcomes), factors, wrong)
        return outcomes

    def test_held_out_pairs(self):
        outcomes = self.assert_right_on("held-out", True, verdicts=28, factors=27)
        self.assertEqual([each.name for each in outcomes if (each.efficiency_error or 0) > 1], [])

    def test_held_out_pairs_without_counters(self):
        self.assert_right_on("held-out", False, verdicts=28, factors=27)

    def test_calibration_pairs(self):
        self.assert_right_on("calibration", True, verdicts=80, factors=80)

    def test_loops_and_small_grids(self):
        outcomes = self.assert_right_on("loops", True, verdicts=37, factors=34)
        # In a small grid that loops, warp access is plain access, and must not be promised more.
        self.assertEqual([each.name for each in outcomes if (each.efficiency_error or 0) > 1], [])


class UnexplainedTime(unittest.TestCase):
    def promise(self, pair, recording, factor, is_active=True):
        kernel = shown(REPORT, slowed(copy.deepcopy(recording), factor, is_active))
        fixes = [finding[choice] for finding in kernel["findings"] for choice in ("fix", "further_fix")]
        return max([1] + [fix["gain"]["speed_up"] or 1 for fix in fixes if fix and fix["kind"] == pair["fix"]][:1])

    def setUp(self):
        self.draw = random.Random(27)
        self.pairs = [each for which in SETS for each in recorded_pairs(which)]

    def test_it_never_raises_a_promise(self):
        # The limits overstate no recorded launch by this much, so all that a longer stretch adds is unexplained.
        explained = 2.5
        without_counters = [each for which in SETS for each in recorded_pairs(which, False)]
        for pair, recording in self.draw.sample(self.pairs, 16) + self.draw.sample(without_counters, 8):
            factors = sorted(explained * 6 ** self.draw.random() for _ in range(2))
            shorter, longer = (self.promise(pair, recording, factor) for factor in factors)
            with self.subTest(pair["name"], factors=factors):
                self.assertLessEqual(longer, 1.01 * shorter)

    def test_no_time_gives_more_than_the_accesses_alone_would(self):
        """The upper end of a range leaves the unexplained time out, so it must not depend on that time."""
        clear_gains = [each for each in self.pairs if each[0]["before_us"] > max(20, 2 * each[0]["after_us"])]
        for pair, recording in self.draw.sample(clear_gains, 8):
            stretched = [slowed(copy.deepcopy(recording), factor) for factor in (20, 200)]
            ceiling, again = (gain_of(each, pair["fix"])["range"][1] for each in stretched)
            with self.subTest(pair["name"]):
                self.assertAlmostEqual(again / ceiling, 1, delta=0.01)
                for factor in (1, 1.3, 2):
                    self.assertLessEqual(self.promise(pair, recording, factor), 1.01 * ceiling)

    def test_nor_does_time_in_which_the_gpu_stood_idle(self):
        for pair, recording in self.pairs:
            if pair["fix"] == "warp-per-row":
                with self.subTest(pair["name"]):
                    self.assertLessEqual(self.promise(pair, recording, 2.8, is_active=False),
                                         1.01 * self.promise(pair, recording, 1.5))

    def test_it_does_not_pass_for_stores_that_l1_has_merged(self):
        for pair, recording in self.pairs:
            if pair["name"] in ("8 floats, 100 steps", "5 words", "3 doubles", "4 floats in one access"):
                factor = self.draw.uniform(1.2, 3)
                with self.subTest(pair["name"], factor=factor):
                    self.assertLess(pair["before_us"] / pair["after_us"], 1.1)
                    self.assertLess(self.promise(pair, recording, factor), 1.15)


class Words(unittest.TestCase):
    def test_no_gain_names_the_limit(self):
        for name, which, limit in (
            ("4 floats, 64 blocks", "loops", "only 64 blocks for 132 SMs"),
            ("4 floats, 300 steps", "calibration", "arithmetic"),
            ("2 longs", "held-out", "full bandwidth"),
        ):
            with self.subTest(name):
                self.assertRegex(gain_of(recording_of(name, which), "align")["words"], f"^(no|little) speed-up is expected, because .*{limit}")

    def test_a_kernel_well_below_the_peak_is_not_said_to_be_at_it(self):
        words = gain_of(slowed(recording_of("2 longs", "held-out"), 1.4), "align")["words"]
        self.assertRegex(words, "^no speed-up is expected, because it is limited mainly by its traffic to DRAM")

    def test_unexplained_time_gives_a_range_and_no_factor(self):
        gain = gain_of(slowed(recording_of("8 floats", "calibration", with_counters=False), 10), "align")
        self.assertIsNone(gain["speed_up"])
        self.assertAlmostEqual(gain["range"][0], 1, delta=0.05)
        self.assertGreater(gain["range"][1], 2)
        self.assertRegex(gain["words"], r"^the speed-up may be anywhere from 1\.0\d?x to [\d.]+x, because .* do not explain \d\d% of its time")

    def test_more_multiprocessors_share_even_unexplained_time(self):
        gain = gain_of(slowed(recording_of("sums of 4,096 long rows"), 10), "warp-per-row")
        self.assertAlmostEqual(gain["speed_up"], 132 / 16, delta=0.5)
        self.assertRegex(gain["words"], r"^8x to \d+x faster")

    def test_a_gain_without_counters_says_so(self):
        recording = recording_of("8 floats", "calibration", with_counters=False)
        self.assertIn("without counters", gain_of(recording, "align")["words"])

    def test_without_counters_the_code_after_a_loops_last_access_counts_in_each_round(self):
        recording = recording_of("sums of 4,096 long rows", with_counters=False)
        short_loop = gain_of(recording, "warp-per-row")["speed_up"]
        for each in kernel_of(recording)["profiles"][0]["instructions"]:
            each["offset"] += 16 * 4000 * (each["kind"] == "store")
        self.assertLess(gain_of(recording, "warp-per-row")["speed_up"], 0.8 * short_loop)

    def test_code_from_older_ptx_is_not_promised_a_newer_gpus_widest_access(self):
        recording = recording_of("8 floats", "calibration")
        recording["recording"]["devices"][0]["architecture"] = 120
        for ptx, alignment in ((120, 32), (89, 16)):
            kernel_of(recording)["profiles"][0]["launch"]["resources"]["ptx_architecture"] = ptx
            self.assertRegex(shown(REPORT, recording)["findings"][0]["fix"]["summary"], rf"\b{alignment}\b")

    def test_the_gpus_own_figures_are_used(self):
        recording = recording_of("sums of 4,096 long rows")
        speed_ups = []
        # With these, nothing but DRAM limits the fixed kernel.
        for bytes_per_second in (1e12, 0.25e12):
            recording["recording"]["devices"][0]["peak_dram_bytes_per_second"] = bytes_per_second
            speed_ups.append(gain_of(recording, "warp-per-row")["speed_up"])
        self.assertAlmostEqual(speed_ups[0] / speed_ups[1], 4, delta=0.3)

    def test_data_that_fits_in_l2_comes_from_dram_if_a_settled_launch_says_so(self):
        recording = recording_of("sums of 2,048 rows in L2")
        [profile] = kernel_of(recording)["profiles"]
        kernel_of(recording)["launches"] = kernel_of(recording)["groups"][0]["launches"] = 10
        profile["native"]["counts"]["dram_bytes"] = profile["footprint"]["read_bytes"]
        profile["native"]["is_settled"] = False
        from_l2 = gain_of(recording, "warp-per-row")["speed_up"]
        profile["native"]["is_settled"] = True
        self.assertLess(gain_of(recording, "warp-per-row")["speed_up"], 0.9 * from_l2)

    def test_a_block_that_outlasts_the_others_lowers_the_gain(self):
        recording = recording_of("sums of 2,048 rows in L2")
        even = gain_of(recording, "warp-per-row")["speed_up"]
        kernel_of(recording)["profiles"][0]["native"]["counts"]["active_cycles"] /= 4
        self.assertLess(gain_of(recording, "warp-per-row")["speed_up"], 0.9 * even)

    def test_rows_of_a_block_that_repeat_each_other_are_not_repeated_by_warps(self):
        recording = recording_of("sums of 4,096 long rows", with_counters=False)
        plain = gain_of(recording, "warp-per-row")["speed_up"]
        [group], [profile] = kernel_of(recording)["groups"], kernel_of(recording)["profiles"]
        for shape in (group, profile["launch"]):
            shape["grid"][0], shape["block"] = 8 * shape["grid"][0], [32, 8, 1]
        profile["counted_warps"] *= 8
        for each in profile["instructions"]:
            each["traffic"] = {name: 8 * count for name, count in each["traffic"].items()}
            for request in each["requests"]:
                request["warp"] = 8 * request["warp"] + request["warp"] * request["warp"] % 7
        self.assertAlmostEqual(gain_of(recording, "warp-per-row")["speed_up"] / plain, 1, delta=0.15)

    def test_a_warp_finds_its_row_in_l2_when_it_passes_over_it_again(self):
        pair, recording = next(each for each in recorded_pairs("loops") if each[0]["name"] == "normalising 65,536 rows")
        measured = pair["before_us"] / pair["after_us"]
        self.assertAlmostEqual(gain_of(recording, "warp-per-row")["speed_up"] / measured, 1, delta=0.2)

    def test_without_counters_stopped_warps_stand_for_the_rest_unless_they_did_very_little(self):
        recording = recording_of("8 floats", "calibration", with_counters=False)
        whole = gain_of(recording, "align")["speed_up"]
        kernel_of(recording)["profiles"][0]["why_stopped"] = "it reached its deadline"
        self.assertAlmostEqual(gain_of(slowed(recording, 4), "align")["speed_up"] / whole, 1, delta=0.3)
        self.assertIsNone(gain_of(slowed(recording, 10), "align")["speed_up"])

    def test_the_factor_is_of_all_of_a_kernels_shapes(self):
        recording = recording_of("sums of 4,096 long rows")
        narrow = copy.deepcopy(recording)
        [group], [profile] = kernel_of(narrow)["groups"], kernel_of(narrow)["profiles"]
        for shape in (group, profile["launch"]):
            shape["grid"][0], shape["block"][0] = shape["grid"][0] // 4, shape["block"][0] * 4
        profile["launch"]["resources"]["resident_blocks"] = 2
        each = [gain_of(one, "warp-per-row")["speed_up"] for one in (recording, slowed(narrow, 4))]
        profile["launch"]["group"] = 1
        kernel_of(recording)["groups"].append(group)
        kernel_of(recording)["profiles"].append(profile)
        kernel_of(recording)["launches"] *= 2
        self.assertGreater(each[1], 2 * each[0])
        self.assertAlmostEqual(gain_of(recording, "warp-per-row")["speed_up"], 5 / (1 / each[0] + 4 / each[1]), delta=0.5)

    def test_a_fix_that_would_slow_the_kernel_is_not_offered(self):
        recording = recording_of("sums kept in memory, transposed")
        fixes = [finding["further_fix"] for finding in shown(REPORT, recording)["findings"]]
        self.assertEqual(fixes, [None] * len(fixes), "transposing it was measured to be 2.4 times slower")
        self.assertTrue(fixes)

    def test_a_costly_kernel_with_no_finding_names_its_limit(self):
        recording = recording_of("sums of 4,096 long rows")
        profile = kernel_of(recording)["profiles"][0]
        profile["instructions"] = [each for each in profile["instructions"] if each["kind"] == "store"]
        kernel = shown(REPORT, recording)
        self.assertEqual((kernel["findings"], kernel["limit"]), ([], "it has only 16 blocks for 132 SMs"))
        kernel_of(recording)["launched_by"] = "PyTorch"
        profile["instructions"][0]["source"] = []
        self.assertEqual(shown(REPORT, recording)["limit"], kernel["limit"])
