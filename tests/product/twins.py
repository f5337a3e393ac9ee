"""A recording of kernels, each beside a twin NAME_fixed that has the right edit."""

import functools
import json

from support import Json, findings_of, packed, recorded


class Twins:
    def __init__(self, name: str) -> None:
        self.text = functools.cache(lambda: json.dumps(packed(name)))

    def whole(self) -> Json:
        document: Json = json.loads(self.text())
        return document

    def alone(self, *names: str) -> Json:
        """The kernels share their buffers, but not their data."""
        document = self.whole()
        document["recording"]["kernels"] = [recorded(document, name) for name in names]
        return document

    def edited(self, name: str, old: str, new: str) -> Json:
        """That kernel alone, as if its source read otherwise."""
        text = json.dumps(self.alone(name))
        assert old in text, old
        document: Json = json.loads(text.replace(old, new))
        return document

    def speed_up(self, name: str) -> float:
        before, after = (sum(group["seconds"] * group["launches"] for group in kernel["groups"]) / kernel["launches"]
                         for kernel in self.alone(name, f"{name}_fixed")["recording"]["kernels"])
        return float(before / after)


def first_advice(run: Json) -> Json:
    edit = run["edits"][0]
    assert edit["worth"] == "advised", edit
    lead = edit["findings"][0]
    return next(each for each in findings_of(run, lead["kernel"]) if each["fix_id"] == lead["fix_id"])
