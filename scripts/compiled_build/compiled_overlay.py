"""Builds the overlay: the files that make a copy of the packages the compiled build."""

import shutil
import sys
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

from scripts.compiled_build.module_selection import get_module_name, list_compiled_paths
from scripts.compiled_build.mypyc_lowering import lower_modules_for_mypyc
from scripts.compiled_build.native_compiler import build_extensions, get_compiler_command
from scripts.compiled_build.source_module import BuildError
from scripts.compiled_build.value_classes import RUNTIME_MODULE

ROOT = Path(__file__).parents[2]
ANALYZED_PACKAGES = ("ai", "engine")  # mypyc reads the types of their interpreted modules too
IGNORE_BYTECODE = shutil.ignore_patterns("__pycache__")


def compute_build_input_digest(optimization_level: str) -> str:
    """Return a digest of everything that the overlay depends on."""
    digest = sha256(repr((sys.version, version("mypy"), version("attrs"), optimization_level)).encode())
    for directory in (*ANALYZED_PACKAGES, "scripts/compiled_build"):
        for path in sorted((ROOT / directory).rglob("*.py")):
            digest.update(f"\0{path.relative_to(ROOT)}\0".encode() + path.read_bytes())
    return digest.hexdigest()


def build_compiled_overlay(output_directory: Path, optimization_level: str) -> None:
    """Write the extension modules, and the lowered source that their tracebacks quote. Raise `BuildError`."""
    compiler = get_compiler_command()[0]
    if sys.platform == "win32" or not shutil.which(compiler):
        raise BuildError(
            f"the compiled build needs Unix and the C compiler {compiler!r}: install it or set CC"
        )
    paths = list_compiled_paths(ROOT)
    sources = lower_modules_for_mypyc([get_module_name(path) for path in paths])
    for path in paths:
        (output_directory / path).parent.mkdir(parents=True, exist_ok=True)
        (output_directory / path).write_text(sources[get_module_name(path)], "utf-8")
    shutil.copy(Path(__file__).with_name("runtime.py"), output_directory / f"{RUNTIME_MODULE}.py")
    with TemporaryDirectory(prefix="remnant-compile-") as directory:
        for package in ANALYZED_PACKAGES:
            shutil.copytree(ROOT / package, Path(directory, package), ignore=IGNORE_BYTECODE)
        shutil.copytree(output_directory, directory, dirs_exist_ok=True)
        try:
            build_extensions(Path(directory), paths, output_directory.resolve(), optimization_level)
        except CalledProcessError as error:
            raise BuildError(f"{compiler} failed, as shown above. It needs Python's header files") from error
        except SystemExit as error:
            raise BuildError(f"mypyc rejected the lowered source, which is in {output_directory}") from error
