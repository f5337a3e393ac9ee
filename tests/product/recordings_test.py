"""Saved recordings: old, re-saved, foreign and damaged."""

import gzip
import json
import random
from collections.abc import Iterator
from typing import Any

from support import INPUTS, REPORT, SCHEMA_1, Json, ProductTest, patterns, result, with_kernels


def numbers_in(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each number's container and key."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, (dict, list)):
            yield from numbers_in(item)
        elif isinstance(item, (int, float)) and not isinstance(item, bool):
            yield value, key


def struct(*field_types: int, size: int = 8) -> Json:
    return {"kind": "struct", "name": "S", "size": size, "alignment": 1, "element": None, "definition": None,
            "fields": [{"name": "f", "offset": 0, "type": held} for held in field_types]}


class Recordings(ProductTest):
    def refusal(self, content: bytes) -> str:
        (self.folder / "run.json").write_bytes(content)
        message = self.report("show", "run.json", status=2).stderr
        self.assertIn("cannot read run.json: ", message)
        return message

    def test_schema_1_opens(self) -> None:
        self.report("show", SCHEMA_1, "-o", "again.json")
        kernel = result(self.load("again.json"), "conj_loose")
        self.assertEqual((kernel["load"]["efficiency"], kernel["load"]["sectors"]), (50, 1048576))
        self.assertEqual(kernel["findings"][0]["cause"], "under-aligned")
        self.report("show", "again.json", "-o", "third.json")
        self.assertEqual(self.read("third.json"), self.read("again.json"))

    def test_resaved_files_read_the_same(self) -> None:
        document = with_kernels("conj_loose", "gather")
        document["recording"] |= {"command": ["./größe \U0001F600"], "a_later_member": 1}
        expected = self.report("show", self.save(document)).stdout
        text = json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            (self.folder / "run.json").write_bytes(("\ufeff" + text).encode(encoding))
            self.assertEqual(self.report("show", "run.json").stdout, expected, encoding)
        self.assertEqual(self.execute("sh", "-c", 'cat run.json | "$0" show /dev/stdin', REPORT).stdout, expected)

    def test_each_cause_is_named(self) -> None:
        whole = SCHEMA_1.read_bytes()
        self.report("diff", SCHEMA_1, SCHEMA_1, "-o", "diff.json")
        for content, cause in [
            (b"", "empty"), (whole[:5000], "truncated"), (whole.rstrip()[:-1], "truncated"),
            (whole.decode().encode("utf-16")[:5001], "truncated"), (gzip.compress(whole), "compressed"),
            (b'{"schema": 2}', "schema 2, from a newer coalesce-report"), (b"kernel,load\n", "not JSON"),
            (b'{"traceEvents": []}', "not a recording"), (b"[1]", "not a recording"),
            (b'{"schema": "1", "recording": {}}', "not the number 1"), (b"\x7fELF\2", "a program"),
            (b'{"schema": 1,,}', "line 1, column 14"), (b"[" * 100_000 + b"]" * 100_000, "limit of 64 levels"),
            (self.read("diff.json").encode(), "a diff"), (b'{"schema": 1, "recording": {}}', "'command' not found"),
        ]:
            with self.subTest(cause):
                self.says(self.refusal(content), cause)
        self.says(self.report("show", "absent.json", status=2).stderr, "No such file")
        self.says(self.report("show", ".", status=2).stderr, "a folder")

    def test_the_limit_on_size(self) -> None:
        with open(self.folder / "huge.json", "wb") as sparse:
            sparse.truncate(2**30 + 1)
        self.says(self.report("show", "huge.json", status=2).stderr, "limit of 1024 MiB")

    def test_types_that_would_never_be_walked_to_their_end(self) -> None:
        for types, cause in [([struct(0)], "not in the table before it"),
                             ([struct()] + [struct(i, i) for i in range(60)], "nests beyond the limit"),
                             ([struct()] + [struct(i) for i in range(300)], "nests beyond the limit"),
                             ([struct(size=2**39)], "far larger than its fields")]:
            document = patterns()
            document["recording"]["types"] = types
            self.says(self.refusal(json.dumps(document).encode()), cause)

    def test_wild_numbers_are_refused_or_survived(self) -> None:
        chance = random.Random(1)
        statuses = set()
        with_types = (INPUTS.parents[1] / "recordings" / "solver.json").read_text()
        for _ in range(120):
            recording = json.loads(with_types)["recording"]
            recording["kernels"] = [chance.choice(recording["kernels"])]
            document = {"schema": 1, "recording": recording}
            for container, key in chance.sample(list(numbers_in(recording[chance.choice(["kernels", "types"])])), 2):
                container[key] = chance.choice([0, 1, -1, 7, 2**31, 2**32 - 1, 2**55, 2**63, 2**64 - 1])
            finished = self.report("merge", self.save(document), "-o", "out.html", status=None)
            self.assertIn(finished.returncode, (0, 2), finished.stderr + json.dumps(document))
            statuses.add(finished.returncode)
        self.assertEqual(statuses, {0, 2})
