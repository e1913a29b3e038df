"""The hatchling hook that adds the compiled modules to a wheel if REMNANT_COMPILE is 1."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The lowering imports the engine. It also calls mypyc's internal API, which can change in a minor release.
BUILD_REQUIREMENTS = ("attrs>=26.2,<28", "cattrs>=26.2,<28", "mypy>=2.5,<2.6")


def is_compilation_requested() -> bool:
    value = os.environ.get("REMNANT_COMPILE", "").strip()
    if value not in ("", "0", "1"):
        raise ValueError(f"REMNANT_COMPILE is {value!r}: set it to 1 or 0")
    return value == "1"


class CompileHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return list(BUILD_REQUIREMENTS) if is_compilation_requested() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not is_compilation_requested():
            return
        if version == "editable":
            raise ValueError("REMNANT_COMPILE=1 cannot be editable: compiled modules would hide edits")
        self._directory = TemporaryDirectory(prefix="remnant-wheel-")  # removed when the build process exits
        command = [sys.executable, "-m", "scripts.compiled_build", "--overlay-only", self._directory.name]
        subprocess.run(command, cwd=self.root, check=True)
        overlay_directory = Path(self._directory.name, ".overlay")
        for path in overlay_directory.rglob("*"):
            if path.is_file():
                build_data["force_include"][str(path)] = str(path.relative_to(overlay_directory))
        build_data.update(pure_python=False, infer_tag=True)
