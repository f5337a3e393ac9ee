"""The collector's reading of Python's frames, which needs no GPU."""

import os
import sys

from support import BUILD, INPUTS, ProductTest

PROBE = BUILD / "tests" / "libpython-probe.so"
# `./dev pythons` names every version that is supported.
PYTHONS = os.environ.get("ALIGNED_PYTHONS", sys.executable).split(":")


class Frames(ProductTest):
    def test_each_interpreter_gives_its_lines(self) -> None:
        for python in PYTHONS:
            with self.subTest(python):
                self.execute(python, INPUTS / "python_frames.py", PROBE)

    def test_daemon_threads_may_launch_while_the_interpreter_ends(self) -> None:
        for python in PYTHONS:
            with self.subTest(python):
                finished = self.execute(python, INPUTS / "python_exit.py", PROBE, PYTHONMALLOC="debug")
                self.assertEqual((finished.stdout, finished.stderr), ("the handler has its line\n", ""))
