"""Includes between the folders of src/ run one way."""

import graphlib
import re
from pathlib import Path

from support import INPUTS, ProductTest


def cycle_in(source: Path) -> list[str]:
    """The includes that close a cycle between folders, if there is one."""
    includes: dict[Path, dict[Path, str]] = {}
    for file in source.rglob("*"):
        if file.suffix not in (".cpp", ".hpp", ".cu", ".cuh", ".h"):
            continue
        for name in re.findall(r'^\s*#\s*include "(.+)"', file.read_text(encoding="utf-8"), re.MULTILINE):
            for root in (file.parent, source, source / "profiler"):
                header = (root / name).resolve()
                if header.is_file() and header.parent != file.parent:
                    includes.setdefault(file.parent, {})[header.parent] = f"{file.relative_to(source)} includes {name}"
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [includes[user][used] for used, user in zip(folders, folders[1:])]
    return []


class Layout(ProductTest):
    def test_no_folders_include_each_other(self) -> None:
        self.assertEqual(cycle_in(INPUTS.parents[2] / "src"), [])

    def test_a_cycle_is_found(self) -> None:
        for folder, included in (("a", "a/inner"), ("a/inner", "b"), ("b", "a")):
            (self.folder / "profiler" / folder).mkdir(parents=True)
            (self.folder / "profiler" / folder / "x.hpp").write_text(f'#include "{included}/x.hpp"\n')
        self.assertEqual(len(cycle_in(self.folder.resolve())), 3)
