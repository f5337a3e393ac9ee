"""The collector's reading of Python's frames, which needs no GPU."""

import os
import sys

from support import BUILD, INPUTS, ProductTest


class Frames(ProductTest):
    def test_each_interpreter_gives_its_lines(self) -> None:
        """`./dev pythons` names every version that is supported."""
        for python in os.environ.get("ALIGNED_PYTHONS", sys.executable).split(":"):
            with self.subTest(python):
                self.execute(python, INPUTS / "python_frames.py", BUILD / "tests" / "libpython-probe.so")
