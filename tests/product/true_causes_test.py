"""The causes found in tests/profiler/programs/true_causes.cu, held against its fixed twins as a GPU ran them."""

import math
from pathlib import Path

from support import INPUTS, ProductTest, finding, findings_of, recorded, result
from twins import Twins, first_advice

PROGRAMS = INPUTS.parents[1] / "profiler" / "programs"
SOURCES = [file.read_text() for file in [PROGRAMS / "true_causes.cu", *(PROGRAMS / "causes").iterdir()]]
RUN = Twins("true-causes")
alone = RUN.alone


def line_of(text):
    [source] = [source for source in SOURCES if text in source]
    return 1 + source[:source.index(text)].count("\n")


def launchers():
    document = RUN.whole()
    kernels = document["recording"]["kernels"]
    kernels[:] = [kernel for kernel in kernels if "_kernelI" in kernel["symbol"]]
    return document


class FirstEntry(ProductTest):
    def test_it_is_the_edit_that_the_twin_makes_and_its_gain_is_of_the_right_size(self):
        for name, cause, kind in [
            ("fragments", "bank-conflict", "pad-index"),
            ("interpolate", "under-aligned", "align"),
            ("scale_rows", "narrow-access", "more-per-thread"),
            ("attract", "repeated-access", "hold-in-registers"),
            ("product", "repeated-access", "hold-in-registers"),
            ("reverse_bits", "scattered", "gather-instead"),
            ("sum_distances", "scattered", "join-arrays"),
            ("blur", "strided", "follow-contiguous"),
            ("stream", "strided", "widen-block"),
            ("stir", "device-heap", "avoid-heap"),
            ("count_hits", "page-faults", "keep-on-device"),
        ]:
            with self.subTest(name):
                found = first_advice(self.analyse(alone(name)))
                self.assertEqual((found["cause"], found["fix"]["kind"]), (cause, kind))
                self.assertAlmostEqual(math.log2(found["fix"]["gain"]["speed_up"] / RUN.speed_up(name)), 0, delta=1)

    def test_the_twins_are_not_told_to_do_it_again(self):
        for name, cause in [("fragments", "bank-conflict"), ("scale_rows", "narrow-access"), ("stir", "device-heap"),
                            ("attract", "repeated-access"), ("product", "repeated-access"),
                            ("count_hits", "page-faults"), ("double_all", "page-faults")]:
            with self.subTest(name):
                found = findings_of(self.analyse(alone(f"{name}_fixed")), f"{name}_fixed")
                self.assertNotIn(cause, [each["cause"] for each in found])

    def test_a_symptom_of_the_cause_gets_no_entry_of_its_own(self):
        for name in ("attract", "stir", "count_hits", "fragments", "blur"):
            with self.subTest(name):
                run = self.analyse(alone(name))
                self.assertEqual(len(run["edits"]), 1)
                self.assertEqual([note for note in run["notes"] if "-g" in note], [])

    def test_an_edit_is_given_every_line_that_it_serves(self):
        for name, lines in [("attract", ["stars[i].x, dy", "pull_x[i] +=", "pull_y[i] +="]),
                            ("blur", ["sum += in[v * width + u]", "out[y * width + x] = sum"])]:
            with self.subTest(name):
                sites = result(self.analyse(alone(name)), name)["findings"]
                self.assertEqual(sorted(each["line"] for each in sites), [line_of(text) for text in lines])

    def test_tiles_in_one_buffer_get_one_pitch_in_bytes(self):
        found = first_advice(self.analyse(alone("fragments")))
        self.assertEqual(found["step_bytes"], 128)
        self.assertIn("from 128 to 144 bytes", found["fix"]["summary"])

    def test_a_flat_index_is_told_to_swap_its_two_parts(self):
        self.assertIn("swap the / and the %", first_advice(self.analyse(alone("blur")))["fix"]["summary"])

    def test_a_table_that_another_kernel_wants_as_it_is_gets_a_transposed_copy(self):
        self.assertEqual(first_advice(self.analyse(alone("match")))["fix"]["kind"], "interleave")
        self.assertEqual(first_advice(self.analyse(alone("match", "move_centres")))["fix"]["kind"], "transposed-copy")


class Limits(ProductTest):
    def test_dram_is_blamed_only_where_the_table_shows_it_busy(self):
        run = self.analyse(RUN.whole())
        for kernel in run["kernels"]:
            reasons = " ".join([kernel["limit"] or ""] + [each["fix"]["gain"]["words"] for each in kernel["findings"]])
            with self.subTest(kernel["label"]):
                if "DRAM" in reasons or "bandwidth" in reasons:
                    self.assertGreaterEqual(kernel["dram_share"], 0.75 if "full" in reasons else 0.6)
        document = alone("scale_rows_fixed")
        self.assertRegex(result(self.analyse(document), "scale_rows_fixed")["limit"], "DRAM|bandwidth")
        kernel = recorded(document, "scale_rows_fixed")
        for timed in kernel["groups"] + [kernel["profiles"][0]["native"]]:
            timed["seconds"] *= 1.5
        self.assertNotRegex(result(self.analyse(document), "scale_rows_fixed")["limit"], "DRAM|bandwidth")

    def test_no_gain_is_denied_where_the_time_is_not_explained(self):
        document = alone("interpolate")
        kernel = recorded(document, "interpolate")
        for timed in kernel["groups"] + [kernel["profiles"][0]["native"]]:
            timed["seconds"] *= 20
        self.assertIsNone(first_advice(self.analyse(document))["fix"]["gain"]["speed_up"])
        self.says(self.report("show", "analysed.json").stdout, "`coalesce-report fix` can measure the gain")

    def test_a_kernel_with_few_blocks_is_not_said_to_need_no_edit(self):
        document = alone("take_sines")
        self.says(self.report("show", self.save(document)).stdout, "take_sines takes 100% of the kernel time")
        kernel = recorded(document, "take_sines")
        [group], [profile] = kernel["groups"], kernel["profiles"]
        group["grid"] = profile["launch"]["grid"] = [8, 1, 1]
        group["seconds"] = profile["native"]["seconds"] = 1e-3
        profile["native"]["counts"] = None
        self.says(self.report("show", self.save(document)).stdout, "more blocks might speed up take_sines: it has only 8 blocks")


class ManagedMemory(ProductTest):
    def test_a_managed_variable_is_named(self):
        found = first_advice(self.analyse(alone("flag_changes")))
        self.assertEqual((found["cause"], found["arrays"]), ("page-faults", ["has_changed"]))

    def test_a_scalar_is_copied_and_an_array_prefetched(self):
        for name, call in ("count_hits", "cudaMemcpy"), ("double_all", "cudaMemPrefetchAsync"):
            self.assertIn(call, " ".join(first_advice(self.analyse(alone(name)))["fix"]["steps"]))

    def test_memory_that_stays_on_the_gpu_gets_the_usual_advice_and_gain(self):
        found = finding(self.analyse(alone("resident_balls")), "resident_balls")
        self.assertEqual(found["cause"], "partial-struct")
        self.assertGreater(found["fix"]["gain"]["speed_up"], 2)


class Types(ProductTest):
    def test_they_are_found_behind_variables_and_pointers_in_memory(self):
        for name, cause, struct in [("reflect", "under-aligned", "Flow"), ("grow_balls", "partial-struct", "Ball"),
                                    ("stiffen", "partial-struct", "Spring")]:
            with self.subTest(name):
                found = first_advice(self.analyse(alone(name)))
                self.assertEqual((found["cause"], found["type"]), (cause, struct))
                self.assertEqual(found["struct"]["definition"]["line"], line_of(f"struct {struct} {{"))

    def test_only_the_math_librarys_table_is_left_to_it(self):
        run = self.analyse(alone("amplify", "take_sines"))
        self.assertEqual(finding(run, "take_sines")["fix"]["library"], "CUDA's math library")
        self.assertEqual({(each["fix"]["library"], each["type"]) for each in findings_of(run, "amplify")}, {(None, None)})

    def test_local_arrays_are_named_through_the_references_that_choose_them(self):
        found = finding(self.analyse(alone("resample")), "resample")
        self.assertEqual((found["cause"], found["fix"]["kind"]), ("local-memory", "select-values"))
        self.assertEqual(sorted(found["arrays"]), ["x_centred", "x_edge", "y_centred", "y_edge"])


class Launchers(ProductTest):
    def test_a_finding_is_at_the_line_of_the_lambda_or_the_functor(self):
        sites = [each for kernel in self.analyse(launchers())["kernels"] for each in kernel["findings"]]
        self.assertEqual({Path(each["file"]).name for each in sites}, {"true_causes.cu"})
        for text in ("// down the columns", "// behind two calls", "i % plane.width) += 1", "rates[slot_of"):
            self.assertIn(line_of(text), [each["line"] for each in sites if each["cause"] == "strided"], text)
        self.assertFalse({"body", "work"} & {name for each in sites for name in each["arrays"]})

    def test_a_kernel_is_called_after_its_lambda_or_its_functor(self):
        labels = [kernel["label"] for kernel in self.analyse(launchers())["kernels"]]
        self.assertEqual(len(set(labels)), 5)
        self.assertIn("loop_kernel<Brighten>", labels)
        for label in set(labels) - {"loop_kernel<Brighten>"}:
            self.assertRegex(label, r"^lambda in run_lambdas \(true_causes\.cu:\d+\)$")
