"""The programs of inputs/edits/ print the same on a GPU with their expected.patch as without, on two inputs."""

import ctypes
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from planned_edits import HEADERS
from support import INPUTS, ProductTest

PROGRAMS = ["combine-atomics", "hold-in-registers", "more-per-thread", "constant-index", "interleave", "prefetch",
            "interleave-variables", "split-fields", "split-fields-across-files", "split-fields-in-a-struct",
            "split-fields-in-templates", "transposed-copy"]


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


class EditResults(ProductTest):
    def printed_by(self, program: str, is_edited: bool) -> list[str]:
        folder = self.folder / f"{program}-{is_edited}"
        shutil.copytree(INPUTS / "edits" / program, folder)
        if is_edited:
            self.execute("git", "-C", folder, "apply", "-p0", "--unidiff-zero", "expected.patch")
            self.assertNotEqual((folder / "main.cu").read_text(), (INPUTS / "edits" / program / "main.cu").read_text())
        self.execute(os.environ["ALIGNED_NVCC"], "-arch=native", f"-I{HEADERS}", *folder.glob("*.c*[up]"), "-o", folder / "main")
        return [self.execute(folder / "main", *arguments).stdout for arguments in ([], ["other"])]

    def test_results_stay_the_same(self) -> None:
        if not has_gpu() and os.environ.get("ALIGNED_REQUIRE_GPU") != "1":
            self.skipTest("there is no GPU")
        with ThreadPoolExecutor() as pool:
            runs = {name: [pool.submit(self.printed_by, name, is_edited) for is_edited in (False, True)] for name in PROGRAMS}
        for name, (before, after) in runs.items():
            with self.subTest(name):
                self.assertEqual(after.result(), before.result())
                self.assertNotEqual(*before.result())
                self.assertNotIn("cudaError", "".join(before.result()))
