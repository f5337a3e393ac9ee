"""Puts the files under ALIGNED_WHEEL_FILES, which are laid out like the archive, into the wheel's package."""

import os
import platform
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

FILES = Path(os.environ["ALIGNED_WHEEL_FILES"])


class Scripts(MetadataHookInterface):  # type: ignore[misc]
    def update(self, metadata: dict[str, Any]) -> None:
        programs = sorted(program.name for program in (FILES / "bin").iterdir())
        metadata["scripts"] = {name: f"aligned_cuda._programs:{name.replace('-', '_')}" for name in programs}


class Files(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # check-archive has made sure of this glibc.
        build_data.update(tag=f"py3-none-manylinux_2_28_{platform.machine()}", pure_python=False)
        build_data["force_include"][str(FILES)] = "aligned_cuda"
        if self.metadata.name == "aligned-cuda-check":
            build_data["dependencies"].append(f"aligned-cuda=={self.metadata.version}")
