"""The advice for tests/profiler/programs/launch_shapes.cu, as a GPU ran it."""

from support import ProductTest, findings_of, recorded
from twins import Twins, first_advice

RUN = Twins("launch-shapes")


class FirstEntry(ProductTest):
    def advice(self, name):
        found = first_advice(self.analyse(RUN.alone(name)))
        return found["cause"], " ".join(found["fix"]["steps"])

    def causes(self, document, name):
        return [each["cause"] for each in findings_of(self.analyse(document), name)]

    def test_a_cube_of_threads_is_to_become_a_slab(self):
        found = first_advice(self.analyse(RUN.alone("collide")))
        self.assertEqual(found["cause"], "narrow-blocks")
        self.says(found["fix"]["steps"][0], "32 x 8 x 1 threads in place of 8 x 8 x 8")
        self.says(found["fix"]["steps"][0], "a grid of 4 x 16 x 128")
        self.assertAlmostEqual(found["fix"]["gain"]["speed_up"], RUN.speed_up("collide"), delta=0.15)
        self.assertEqual(self.causes(RUN.alone("collide_fixed"), "collide_fixed"), [])

    def test_a_short_loop_inside_a_recurrence_gets_no_warp(self):
        self.assertNotIn("few-threads", self.causes(RUN.alone("warp_times"), "warp_times"))

    def test_a_single_blocks_barrier_is_to_end_the_kernel_unless_it_is_in_a_loop(self):
        cause, steps = self.advice("conduct")
        self.assertEqual(cause, "few-threads")
        self.says(steps, "end the kernel at each __syncthreads")
        looping = RUN.edited("conduct", "__syncthreads();", "while (flow > 1) __syncthreads();")
        self.assertNotIn("few-threads", self.causes(looping, "conduct"))

    def test_a_loop_of_swaps_is_not_taken_for_atomic_add(self):
        self.says(self.advice("tally")[1], "if the loop at launch_shapes.cu:56 adds")

    def test_a_loop_in_the_few_working_warps_does_not_hide_the_idle_ones(self):
        self.assertEqual(self.advice("trail")[0], "idle-blocks")

    def test_one_long_block_is_not_taken_for_the_start_of_many(self):
        document = RUN.alone("trail")
        kernel = recorded(document, "trail")
        for profile in kernel["profiles"]:
            profile["launch"]["grid"] = [200, 1, 1]
            profile["counted_warps"] = 200 * 32
            profile["native"]["counts"].update(active_cycles=400, instructions=2000, dram_bytes=0, l2_sectors=0, l1_wavefronts=0)
            for access in profile["instructions"]:
                access["traffic"].update(requests=1, sectors=1, fewest_sectors=1, bytes=32)
            profile["footprint"] = None
        self.assertNotIn("idle-blocks", self.causes(document, "trail"))

    def test_a_parents_unknown_gain_does_not_lead(self):
        document = Twins("true-causes").alone("interpolate")
        for profile in recorded(document, "interpolate")["profiles"]:
            profile["launched_children"] = True
        self.assertEqual({edit["worth"] for edit in self.analyse(document)["edits"]}, {"minor"})
        self.says(self.report("show", "analysed.json").stdout, "would save little or an unknown amount")

    def test_a_costly_kernel_without_a_sample_is_named_first(self):
        document = RUN.alone("tally", "collide_fixed")
        recorded(document, "tally").update(profiles=[], unmeasured=["its machine code cannot be read"])
        self.says(self.report("show", self.save(document)).stdout, "tally takes 96% of the kernel time, but has no sample")
