"""Edits that change which thread does what leave every result as it was, at sizes that no profile saw."""

import os
import re
import shutil

from fix_edits_test import MarkedEdits
from support import INPUTS

LAUNCH = re.compile(r"(\w+)<<<(.*)>>>(\(.*\));")
# Rows, columns, and threads in a block.
SIZES = [("70", "45", "48"), ("1", "1", "1"), ("33", "0", "32"), ("3", "130", "7"), ("64", "32", "64")]


class ThreadEdits(MarkedEdits):
    def printed_on_host(self) -> list[str]:
        texts = [self.read(name) for name in ("rows.cu", "order.cu", "main.cu")]
        (self.folder / "host.cxx").write_text(LAUNCH.sub(r"lanes::Launch{\2} = [&] { \1\3; };", "\n".join(texts)))
        self.execute(os.environ["ALIGNED_CXX"], "-std=c++17", "-w", "-fpermissive", "-include",
                     INPUTS / "edits" / "lanes_on_host.h", "host.cxx", "-o", "host")
        return [self.execute("env", *order, "./host", *size).stdout for size in SIZES for order in ([], ["LAST_LANE_FIRST=1"])]

    def test_results_on_the_host(self) -> None:
        shutil.copytree(INPUTS / "edits" / "threads", self.folder, dirs_exist_ok=True)
        before = self.printed_on_host()
        self.expect_patch("threads")
        for after, expected in zip(self.printed_on_host(), before):
            self.assertEqual(after.splitlines(), expected.splitlines())

    def test_across_files(self) -> None:
        self.expect_patch("threads-across-files", as_on_windows=True)
