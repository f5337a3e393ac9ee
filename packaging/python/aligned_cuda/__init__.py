"""The folder of the `aligned` headers, and coalesce-report's HTML page for a notebook."""

import html
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Union

from ._programs import path_of

__all__ = ["Report", "get_cmake_dir", "get_include", "profile", "show"]

Argument = Union[str, "os.PathLike[str]"]


def get_include() -> str:
    """The folder to give a compiler, so that `#include <aligned/complex.hpp>` works."""
    return str(Path(__file__).parent / "include")


def get_cmake_dir() -> str:
    """The value of `aligned_DIR` for CMake's `find_package(aligned)`."""
    return str(Path(__file__).parent / "share" / "cmake" / "aligned")


class Report:
    """A notebook shows the page. `output` is what the profiler and the program printed, and `status` is the exit status."""

    def __init__(self, page: str, output: str, status: int) -> None:
        self.html = page
        self.output = output
        self.status = status

    def __repr__(self) -> str:
        return self.output

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's links would lead to the notebook's address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return ('<iframe title="coalesce-report" sandbox="allow-scripts" style="width: 100%; height: 45em; border: 0" '
                f'srcdoc="{html.escape(page)}"></iframe>')


def profile(*arguments: Argument) -> Report:
    """Runs coalesce-report with these arguments, as in `profile(sys.executable, "train.py")`.

    Raises RuntimeError, with the profiler's message, if it makes no report.
    """
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        finished = subprocess.run([path_of("coalesce-report"), "-o", page, *arguments], stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, encoding="utf-8", errors="replace", check=False)
        if not page.exists():
            raise RuntimeError(finished.stdout.strip())
        return Report(page.read_text(encoding="utf-8"), finished.stdout, finished.returncode)


def show(recording: Argument) -> Report:
    """The report of a recording that `coalesce-report -o RUN.json` saved."""
    return profile("show", "--", recording)
