"""The command line and the text report."""

import contextlib
import os
import pty
import re
import subprocess
import unicodedata

from support import REPORT, SCHEMA_1, ProductTest, environment, model_of_copy, with_many_kernels, with_text


def on_terminal(**variables: str) -> str:
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([REPORT, "show", SCHEMA_1], stdout=theirs, env=environment(**{"TERM": "xterm"} | variables)):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux reports the end
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


class Terminal(ProductTest):
    def fits(self, text: str) -> None:
        for line in text.splitlines():
            self.assertLessEqual(sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line), 80, line)

    def test_each_heading_of_the_help_has_a_name(self) -> None:
        self.assertNotIn(":", self.report("--help").stdout.splitlines())

    def test_everything_fits_80_columns(self) -> None:
        self.fits(self.report("--help").stdout)
        self.fits(self.report("show", SCHEMA_1, "--fail-below", "90", status=3).stdout)
        for text in ("核函数" * 70, "é" * 301, "k<" + "std::pair<int, float>, " * 200 + "int>"):
            file = self.save(with_text(text))
            for command in (["show", file], ["diff", str(SCHEMA_1), file], ["merge", str(SCHEMA_1), file]):
                self.fits(self.report(*command).stdout)

    def test_columns_line_up_after_letters_of_two_bytes(self) -> None:
        lines = self.report("show", self.save(with_text("größe"))).stdout.splitlines()
        heading = next(i for i, line in enumerate(lines) if line.startswith("kernel"))
        self.assertEqual(len(lines[heading]), len(lines[heading + 1]))

    def test_control_characters_do_not_reach_the_terminal(self) -> None:
        text = self.report("show", self.save(with_text("a\x1b[2Jb\x07\x9b\u202e\rc"))).stdout
        self.assertIn("a\ufffd[2Jb\ufffd\ufffd\ufffd\ufffdc", text)
        self.assertNotRegex(text, "[\x1b\x07\x9b\u202e]")
        self.assertIn("\ufffd[2J", self.report("show", "\x1b[2J", status=2).stderr)

    def test_colour_only_on_a_terminal(self) -> None:
        plain = self.report("show", SCHEMA_1).stdout
        coloured = on_terminal()
        self.assertNotEqual(coloured, plain)
        self.assertEqual(re.sub("\x1b\\[[0-9;]*m", "", coloured), plain)
        self.assertEqual(on_terminal(NO_COLOR="1"), plain)
        self.assertEqual(on_terminal(TERM="dumb"), plain)

    def test_long_lists_are_cut_and_say_so(self) -> None:
        file = self.save(with_many_kernels(100))
        self.says(self.report("show", file).stdout, "and 92 more kernels; --top all")
        self.says(self.report("diff", file, file, "--top", "5").stdout, "and 95 more kernels")
        self.assertEqual(len(re.findall(r"^k\d+ ", self.report("show", file, "--top", "all").stdout, re.M)), 100)

    def test_a_diff_shows_a_change_in_atomics_alone(self) -> None:
        loads = self.predict(1, "loads.json")
        self.assertNotIn("atomic", self.report("diff", loads, loads).stdout)
        files = []
        for step in (1, 2):
            document = self.load(self.predict(step, f"{step}.json"))
            kernels = document["recording"]["kernels"]
            kernels[0]["profiles"][0]["instructions"][0]["kind"] = "atomic"
            kernels.insert(0, self.load(self.predict(8, "other.json"))["recording"]["kernels"][0] | {"symbol": "same"})
            files.append(self.save(document, f"{step}.json"))
        text = self.report("diff", *files, "--top", "1").stdout
        self.says(text, "kernel load store atomic waste copy none 100% 100% -> 50%")

    def test_mistakes_get_a_suggestion(self) -> None:
        for words, hint in [(["--engin", "model", "app"], "did you mean --engine?"),
                            (["-engine=model", "app"], "did you mean --engine?"),
                            (["show", "a.json", "--fail-bellow=3"], "did you mean --fail-below?"),
                            (["--engine", "counter", "app"], "did you mean counters?"),
                            (["show", "a.json", "--block", "32"], "--block does not apply to show"),
                            (["--fail-on-regression", "app"], "belongs to diff"), (["-o"], "needs a value"),
                            (["diff", "a.json"], "BEFORE.json and AFTER.json"), (["--"], "a program to profile")]:
            self.says(self.report(*words, status=2).stderr, hint)
        self.says(self.report("shwo", "a.json", status=127).stderr, "did you mean show?")

    def test_everything_after_the_program_is_its_own(self) -> None:
        words = ["show", "-o", "x.json", "--help", "--", "--nonsense", ""]
        finished = self.report("--engine", "counters", "printf", "[%s]", *words, status=125)
        self.assertEqual(finished.stdout, "".join(f"[{word}]" for word in words))
        self.assertEqual(os.listdir(self.folder), [])

    def test_streams(self) -> None:
        self.assertEqual(self.report(*model_of_copy(1)).stdout, "")
        self.assertEqual(self.report("show", SCHEMA_1).stderr, "")
        self.assertRegex(self.report("--version").stdout, r"^coalesce-report \d+\.\d+\.\d+\n$")
        self.assertIn("Examples:", self.report("diff", "-h").stdout)
