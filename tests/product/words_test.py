"""What the report says must read well: no sentence of any recording has one of the known faults."""

import json
import lzma

from support import INPUTS, ProductTest, finding, packed, recorded, with_kernels, with_text

RECORDINGS = INPUTS.parents[1] / "recordings"

FAULTS = {
    "two signs before a number": r"[<>~]{2}\d|(about|most|least) [<>~]|about under",
    "an exponent": r"\de[+-]\d",
    "a change that is none": r"(?<![\d.])([\d.]+[%x]?) -> \1(?![\d.%x])",
    "two articles": r"\b(each|the|an?) (an?|the) ",
    "a wrong plural": r"(?<![\d.])1 (bytes|lanes|blocks|sectors|elements|wavefronts|addresses|findings|edits)\b",
    "a slow-down in percent": r"\d% slower",
    "a list of neighbouring lines": r"\.cuh?:(\d*)1, \1[2], \1[3]\b",
    "an inner name": r"\b[Pp]atched\b|\bcollector\b|\bmultiprocessors?\b|\bnone expected\b|\((split-fields|interleave|pack)\)",
}


class Words(ProductTest):
    def test_no_recording_gets_a_known_fault(self):
        for path in sorted(RECORDINGS.glob("*.json*")):
            name = self.save(json.loads(lzma.decompress(path.read_bytes()))) if path.suffix == ".xz" else path
            lines = self.report("show", name, "--top", "all").stdout.splitlines()
            text = " ".join(" ".join(line for line in lines if not line.startswith(11 * " ") and " | " not in line).split())
            for fault, pattern in FAULTS.items():
                with self.subTest(path.name, fault=fault):
                    self.assertNotRegex(text, pattern)

    def test_neighbouring_lines_become_a_range(self):
        document = with_text("out[i] = in[2 * i];")
        [profile] = document["recording"]["kernels"][0]["profiles"]
        load = profile["instructions"][0]
        profile["instructions"] = [load | {"offset": 16 * line, "source": [{"file": "/a.cu", "line": line}]}
                                   for line in (70, 71, 72, 73, 74, 80)]
        self.says(self.report("show", self.save(document), "--top", "all").stdout, "also a.cu:71-74, 80")

    def test_a_harmful_edit_comes_after_the_verdict_and_is_said_in_words(self):
        document = packed("true-causes")
        document["recording"]["kernels"] = [recorded(document, "stir_fixed")]
        run = self.analyse(document)
        edit = next(edit for edit in run["edits"] if edit["worth"] == "harmful")
        labels = [each["kernel"] for each in edit["findings"] + edit["side_effects"]]
        text = " ".join(self.report("show", self.save(document)).stdout.split("\n\n")[1].split())
        self.assertRegex(text, r"^No edit .* is best left as it is: the usual remedy \(")
        self.assertIn(finding(run, labels[0])["fix"]["summary"], text)

    def test_a_diff_tells_what_a_filter_left_out_from_what_is_gone(self):
        before = self.save(with_kernels("copy_unit", "copy_stride2", "gather"), "before.json")
        after = with_kernels("copy_unit")
        for pattern, left_out in ("^copy", ["gather"]), ("", ["copy_stride2", "gather"]):
            after["recording"]["notes"] = [{"kind": "none-selected", "text": pattern}]
            text = self.report("diff", before, self.save(after), "-o", "diff.json").stdout
            self.assertCountEqual([pair["before"]["label"] for pair in self.load("diff.json")["pairs"] if pair["left_out"]], left_out)
            self.assertEqual("gone" in text, "copy_stride2" not in left_out)
            self.assertRegex(" ".join(text.split()), "Not compared, since -k left them out of one run: .*gather")
            self.assertEqual("new" in self.report("diff", "edited.json", before).stdout, "copy_stride2" not in left_out)
