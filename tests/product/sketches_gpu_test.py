"""Every sketch that a report can print computes, on a GPU, what the plain code does."""

import os

from sketches import FLAGS, SketchTest, program_of

NO_GPU = 77


class Sketches(SketchTest):
    def test_results(self) -> None:
        sketches = self.with_spoilt_copies(self.all_sketches())
        (self.folder / "sketches.cu").write_text(program_of(sketches))
        self.execute(os.environ["ALIGNED_NVCC"], *FLAGS, "-arch=compute_75", "sketches.cu", "-o", "sketches")
        finished = self.execute("./sketches", status=None)
        if finished.returncode == NO_GPU and os.environ.get("ALIGNED_REQUIRE_GPU") != "1":
            self.skipTest("there is no GPU")
        self.assertEqual(finished.returncode, 0, finished.stderr)
        self.only_the_spoilt_are_wrong(sketches, finished.stdout)
