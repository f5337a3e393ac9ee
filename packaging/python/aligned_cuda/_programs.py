"""The commands that pip puts on the PATH. Each turns into the real program."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def path_of(name: str) -> Path:
    # The two wheels can be in different places, such as the system's packages and the user's.
    packages = [Path(__file__).parent, *(Path(folder, "aligned_cuda") for folder in sys.path if folder)]
    for package in packages:
        if (package / "bin" / name).is_file():
            return package / "bin" / name
    raise FileNotFoundError(f"{name} is missing from {packages[0]}; install its wheel again")


def become(name: str) -> NoReturn:
    # Python ignores these signals and may set LC_CTYPE, and the profiled program would inherit both.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    entries = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    program = str(path_of(name))
    os.execve(program, [program, *sys.argv[1:]], {key: value for key, _, value in entries if key})


def coalesce_report() -> NoReturn:
    become("coalesce-report")


def aligned_check() -> NoReturn:
    become("aligned-check")
