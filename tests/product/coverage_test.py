"""What a sample stands for, and what the report and the gates say of the rest."""

import copy

from support import Json, ProductTest, recorded, with_kernels

SOUND, WASTEFUL = "copy_unit", "copy_stride2"


def group(first, launches, seconds=1e-3, **more):
    return {"grid": [1, 1, 1], "block": [1, 1, 1], "launches": launches, "timed": 1, "seconds": seconds, "family": 0,
            "scalars": first, "first_ordinal": first, "last_ordinal": first + launches - 1} | more


def run_of(groups, *samples) -> Json:
    """One kernel. Each sample is the kernel whose accesses it saw, its group and its ordinal."""
    source = with_kernels(SOUND, WASTEFUL)
    document = with_kernels(SOUND)
    kernel = recorded(document, SOUND)
    kernel.update(counters=[], profiles=[], groups=groups, launches=sum(each["launches"] for each in groups))
    for name, index, ordinal in samples:
        profile = copy.deepcopy(recorded(source, name)["profiles"][0]) | {"engine": "addresses"}
        profile["launch"].update(group=index, ordinal=ordinal)
        kernel["profiles"].append(profile)
    return document


class LikeLaunches(ProductTest):
    def covered(self, groups, *samples):
        return self.analyse(run_of(groups, *samples))["kernels"][0]["sampled_time_share"]

    def test_a_sample_says_nothing_of_other_arguments(self):
        self.assertAlmostEqual(self.covered([group(0, 1), group(1, 99)], (SOUND, 0, 0)), 0.01)

    def test_it_does_speak_for_other_buffers_that_take_as_long(self):
        groups = [group(0, 1), group(1, 49, scalars=0), group(50, 5, 0.01, scalars=0)]
        self.assertAlmostEqual(self.covered(groups, (SOUND, 0, 0)), 0.5)

    def test_three_that_agree_speak_for_other_arguments(self):
        groups = [group(0, 1), group(1, 1), group(2, 1), group(3, 97)]
        self.assertAlmostEqual(self.covered(groups, (SOUND, 0, 0), (SOUND, 1, 1), (SOUND, 2, 2)), 1)
        self.assertAlmostEqual(self.covered(groups, (SOUND, 0, 0), (WASTEFUL, 1, 1), (SOUND, 2, 2)), 0.03)
        groups[3]["family"] = 3
        self.assertAlmostEqual(self.covered(groups, (SOUND, 0, 0), (SOUND, 1, 1), (SOUND, 2, 2)), 0.03)

    def test_but_not_of_a_rare_slow_launch(self):
        samples = [(SOUND, 0, ordinal) for ordinal in (0, 7, 63)]
        self.assertAlmostEqual(self.covered([group(0, 99), group(0, 1, 0.099)], *samples), 0.5)
        # Where most launches are slower than the samples, it is because those had the GPU to themselves.
        self.assertAlmostEqual(self.covered([group(0, 3), group(0, 97, 3e-3)], *samples), 1)

    def test_mixed_arguments_are_covered_as_far_as_the_samples_repeat(self):
        groups = [group(0, 100, has_mixed_arguments=True)]
        self.assertAlmostEqual(self.covered(groups, (SOUND, 0, 0)), 0.01)
        self.assertAlmostEqual(self.covered(groups, (SOUND, 0, 0), (SOUND, 0, 7), (WASTEFUL, 0, 63)), 2 / 3)

    def test_a_sample_weighs_as_much_as_the_launches_nearest_to_it(self):
        def efficiency(ordinal):
            kernel = self.analyse(run_of([group(0, 1000)], (SOUND, 0, 0), (WASTEFUL, 0, ordinal)))["kernels"][0]
            return kernel["load"]["efficiency"]

        self.assertAlmostEqual(efficiency(7), 50, delta=1)
        self.assertGreater(efficiency(999), 60)

    def test_launches_that_alternate_unseen_are_weighed_equally(self):
        samples = [(WASTEFUL, 0, 0), (SOUND, 0, 7), (WASTEFUL, 0, 64), (SOUND, 0, 521)]
        kernel = self.analyse(run_of([group(0, 4000)], *samples))["kernels"][0]
        self.assertAlmostEqual(kernel["load"]["efficiency"], 100 * 2 / 3, delta=0.1)


class Gates(ProductTest):
    def test_one_that_judged_little_of_the_time_does_not_pass(self):
        file = self.save(run_of([group(0, 10), group(10, 90)], (SOUND, 0, 0)))
        text = self.report("show", file, "--fail-below", "80", "-o", "out.json", status=3).stdout
        self.says(text, "only 10% of the time could be judged")
        self.assertAlmostEqual(self.load("out.json")["gates"][0]["judged_launch_share"], 0.1)
        self.report("show", file, "--fail-on", "strided", status=3)
        self.report("diff", file, file, "--fail-on-regression", status=3)
        self.report("show", file, "--fail-below", "80", "--min-coverage", "10")
        self.report("show", file, "--min-coverage", "10", status=2)

    def test_nor_does_one_that_left_most_launches_without_a_time(self):
        document = run_of([group(0, 1)], (SOUND, 0, 0))
        document["recording"]["kernels"].append(recorded(run_of([group(0, 99, 0, timed=0)]), SOUND) | {"symbol": "in_a_graph"})
        self.says(self.report("show", self.save(document), "--fail-below", "80", status=3).stdout, "only 1% of the launches")

    def test_nor_one_where_a_graph_may_have_launched_unseen_kernels(self):
        for text in ("Kernels inside a graph's conditional nodes are neither counted nor measured.",
                     "Launches of a graph from the device are neither counted nor measured."):
            document = run_of([group(0, 1)], (SOUND, 0, 0))
            document["recording"]["notes"] = [{"kind": "detail-missing", "text": text}]
            file = self.save(document)
            said = self.report("show", file, "--fail-below", "80", "-o", "out.json", status=3).stdout
            self.says(said, "the coverage is unknown")
            self.says(said, "in the kernels that were timed, but others were not")
            [gate] = self.load("out.json")["gates"]
            self.assertEqual((gate["judged_launch_share"], gate["judged_time_share"]), (None, None))
            self.report("show", file, "--fail-below", "80", "--min-coverage", "0")

    def test_kernels_that_the_user_left_out_do_not_count_against_it(self):
        document = run_of([group(0, 1)], (SOUND, 0, 0))
        other = recorded(run_of([group(0, 99)]), SOUND) | {"symbol": "other"}
        document["recording"]["kernels"].append(other)
        document["recording"]["unselected_seconds"] = 10
        for reason, status in (("it is excluded by name", 0), ("it waits", 3)):
            other["unmeasured"] = [reason]
            self.report("show", self.save(document), "--fail-below", "80", status=status)


class PartialSamples(ProductTest):
    def setUp(self):
        super().setUp()
        self.document = run_of([group(0, 1)], (WASTEFUL, 0, 0))
        [self.profile] = recorded(self.document, SOUND)["profiles"]

    def test_scaled_counts_say_so(self):
        whole = self.analyse(self.document)["kernels"][0]
        self.profile["launch"]["grid"][0] *= 4
        scaled = self.analyse(self.document)["kernels"][0]
        self.assertEqual((scaled["counted_share"], scaled["load"]["sectors"]), (whole["counted_share"] / 4, 4 * whole["load"]["sectors"]))
        self.assertRegex(self.report("show", self.save(self.document)).stdout, r"~[\d.]+ \w?i?B(?s:.*)--all-blocks")

    def test_a_stopped_sample_gives_efficiencies_and_no_totals(self):
        self.profile["why_stopped"] = "it reached its deadline"
        kernel = self.analyse(self.document)["kernels"][0]
        self.assertEqual((kernel["load"]["efficiency"], kernel["load"]["sectors"], kernel["waste_bytes"]), (50, None, None))
        self.assertIn("deadline", " ".join(kernel["notes"]))

    def test_one_that_was_stopped_before_any_access_claims_no_share(self):
        self.profile.update(why_stopped="it reached its deadline", instructions=[])
        self.assertEqual(self.analyse(self.document)["kernels"][0]["counted_share"], 0)

    def test_an_instruction_that_was_not_reached_is_unknown(self):
        self.profile["instructions"] = [each for each in self.profile["instructions"] if each["kind"] == "load"]
        self.assertEqual(self.analyse(self.document)["kernels"][0]["store"]["sectors"], 0)
        self.profile["unreached"] = [{"offset": 4096, "space": "global", "kind": "store"}]
        kernel = self.analyse(self.document)["kernels"][0]
        self.assertEqual((kernel["store"]["sectors"], kernel["unreached_instructions"]), (None, 1))
        self.says(self.report("show", self.save(self.document), "--fail-below", "10").stdout, "undecided")
        self.profile["instructions"] = []
        self.report("show", self.save(self.document), "--fail-below", "10", status=3)


class Namesakes(ProductTest):
    def test_ranks_are_merged_by_code(self):
        files = []
        for rank, code in enumerate((1, 2, 1)):
            document = with_kernels(SOUND)
            document["recording"]["rank"] = rank
            recorded(document, SOUND)["code"] = code
            files.append(self.save(document, f"{rank}.json"))
        self.report("merge", *files, "-o", "all.json")
        self.assertEqual(sorted(each["spread"]["ranks"] for each in self.load("all.json")["kernels"]), [1, 2])
