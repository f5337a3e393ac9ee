"""The patch that fix_threads_test expects gives the same results on a GPU too."""

import os
import shutil
import subprocess
from pathlib import Path

from fix_threads_test import SIZES
from planned_edits import HEADERS
from support import INPUTS, ProductTest


class ThreadEditsOnGpu(ProductTest):
    def test_results(self) -> None:
        if not Path("/dev/nvidiactl").exists() and os.environ.get("ALIGNED_REQUIRE_GPU") != "1":
            self.skipTest("there is no GPU")
        for name in ("before", "after"):
            shutil.copytree(INPUTS / "edits" / "threads", self.folder / name)
        self.execute("patch", "-p0", "-d", "after", "-i", "expected.patch")
        build = [os.environ["ALIGNED_NVCC"], "-arch=native", f"-I{HEADERS}", "main.cu", "rows.cu", "order.cu", "spread.cu", "warps.cu", "-o", "main"]
        builds = [subprocess.Popen(build, cwd=self.folder / name) for name in ("before", "after")]
        self.assertEqual([each.wait() for each in builds], [0, 0])
        for size in SIZES[:4]:
            before, after = (self.execute(f"{name}/main", *size).stdout.splitlines() for name in ("before", "after"))
            self.assertEqual(after, before)
            self.assertEqual(after[-1], "no error")
