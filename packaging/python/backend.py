"""What pip calls to install from a folder or a git URL. `./dev` fetches the tools, so it asks pip for none."""

import subprocess
from pathlib import Path
from typing import Optional


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: Optional[str] = None) -> str:
    subprocess.run(["./dev", "wheel", "--whole", wheel_directory], check=True)
    return max(Path(wheel_directory).glob("aligned_cuda-*.whl"), key=lambda wheel: wheel.stat().st_mtime).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise NotImplementedError("aligned-cuda has no source distribution; build a wheel")
