"""Markdown and CSV, and what all formats must say."""

import csv
import html
import io
import re

from support import SCHEMA_1, ProductTest, recorded, tool, with_kernels, with_text


class Markdown(ProductTest):
    def rendered(self, file: str) -> str:
        extensions = [word for name in ("table", "autolink", "strikethrough") for word in ("-e", name)]
        return self.execute(tool("cmark-gfm"), "--unsafe", *extensions, file).stdout

    def test_names_and_source_stay_text(self) -> None:
        for text in ["<script>x</script>", "a|b\\|c", "``` `x`", "*a* _b_ ~~c~~ [d][e] &amp;", "# www.a.test a@b.test"]:
            with self.subTest(text):
                self.report("show", self.save(with_text(text)), "--top", "all", "-o", "out.md")
                page = self.rendered("out.md")
                self.assertEqual(set(re.findall(r"<(\w+)", page)) - {"br", "span"},
                                 set("h2 h3 p strong table thead tbody tr th td pre code ul li".split()))
                self.assertEqual(page.count("<td"), len(re.findall("<th[ >]", page)))
                shown = html.unescape(re.sub("<[^>]*>", "", page))
                self.assertIn(f"Run {text}: measured", shown)
                self.assertIn(f"/* 3 */ {text}\n", shown)

    def test_a_diff_with_its_gate(self) -> None:
        before, after = self.predict(1, "a.json"), self.predict(2, "b.json")
        self.report("diff", before, after, "--fail-on-regression", "-o", "out.md", status=3)
        self.assertIn("| copy | 100% -> 50% | 100% |", self.read("out.md"))
        self.assertIn("FAILED: gate --fail-on-regression, on predicted figures", self.read("out.md"))


class EveryFormat(ProductTest):
    def test_a_diff_repeats_the_warnings_of_each_run(self) -> None:
        document = with_kernels("copy_unit")
        release = self.save(document, "release.json")
        recorded(document, "copy_unit")["debug_build"] = True
        debug = self.save(document, "debug.json")
        for side, files in [("Before", (debug, release)), ("After", (release, debug))]:
            outputs = ["out.md", "out.json", "out.html"]
            printed = self.report("diff", *files, *(f"--output={name}" for name in outputs)).stdout
            for text in (printed, *map(self.read, outputs)):
                self.says(text, f"{side}: This is a -G build")
                self.assertEqual(text.count("This is a -G build"), 1)


class Csv(ProductTest):
    def rows(self, *command: str) -> list[dict[str, str]]:
        self.report(*command, "-o", "out.csv")
        rows = list(csv.DictReader(io.StringIO(self.read("out.csv")), strict=True))
        for row in rows:
            self.assertNotIn(None, [*row, *row.values()])
        return rows

    def test_figures(self) -> None:
        rows = {row["label"]: row for row in self.rows("show", str(SCHEMA_1))}
        self.assertEqual(len(rows), 16)
        row = rows["conj_loose"]
        self.assertEqual((row["basis"], float(row["load_efficiency"]), row["load_sectors"]), ("measured", 50, "1048576"))
        self.assertEqual(self.rows("show", self.predict(1, "a.json"))[0]["basis"], "predicted")

    def test_unknown_is_empty(self) -> None:
        document = with_kernels("copy_unit", "conj_loose")
        recorded(document, "conj_loose").update(counters=[], profiles=[])
        row = self.rows("show", self.save(document))[1]
        self.assertEqual({row[key] for key in ("basis", "load_efficiency", "load_sectors", "waste_share_most")}, {""})

    def test_text_stays_text(self) -> None:
        for text, cell in [("=1+2", "'=1+2"), ("\t@A1", "' @A1"), ("-2", "'-2"), ('a,"b"\nc', 'a,"b" c')]:
            self.assertEqual(self.rows("show", self.save(with_text(text)))[0]["kernel"], cell)

    def test_diff_and_merge(self) -> None:
        files = self.predict(1, "a.json"), self.predict(2, "b.json")
        row = self.rows("diff", *files)[0]
        self.assertEqual([float(row[f"{side}_load_efficiency"]) for side in ("before", "after")], [100, 50])
        self.assertEqual(row["speed_up"], "")
        self.assertEqual(float(self.rows("merge", *files)[0]["load_efficiency_least"]), 50)
