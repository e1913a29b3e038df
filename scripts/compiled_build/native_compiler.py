"""Translates lowered modules to C with mypyc, and builds the extension modules on all cores.

`mypycify` is not used, because setuptools compiles one file at a time and parses `Python.h` for each module.
"""

import os
import shlex
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

from mypyc.build import get_cflags, include_dir, mypyc_build
from mypyc.common import RUNTIME_C_FILES, shared_lib_name
from mypyc.namegen import exported_name
from mypyc.options import CompilerOptions

from scripts.compiled_build.module_selection import get_module_name

GROUP_NAME = "remnant"
LIBRARY_NAME = shared_lib_name(GROUP_NAME)
EXTENSION_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
TRANSLATION_UNIT_COUNT = 8  # each parses the library's header, so one for each module would be slower
# Interpreted modules are not checked, because mypy cannot see the attrs metadata of lowered classes.
MYPY_ARGUMENTS = ("--config-file=", "--follow-imports=silent", f"--cache-dir={os.devnull}")
# All code is in one library. The extension module beside each source file only calls its initializer.
SHIM_TEMPLATE = """
void *PyCapsule_Import(const char *, int);
void *PyInit_{name}(void) {{
    void *(*initialize)(void) = PyCapsule_Import("{library}.init_{exported_name}", 0);
    return initialize ? initialize() : 0;
}}
"""


def get_compiler_command() -> list[str]:
    return shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")


def _run_compiler(arguments: list[str | Path], directory: Path) -> None:
    subprocess.run([*get_compiler_command(), "-fPIC", *arguments], cwd=directory, check=True)


def _generate_c_sources(directory: Path, source_paths: list[Path]) -> list[Path]:
    """Write C files under `directory` for the lowered `source_paths`, and return the translation units."""
    options = CompilerOptions(multi_file=True, target_dir="c", group_name=GROUP_NAME)
    with chdir(directory):
        _, [(c_files, _)], dependencies = mypyc_build([*MYPY_ARGUMENTS, *map(str, source_paths)], options)
    c_files.sort(key=lambda name: (directory / name).stat().st_size, reverse=True)
    runtime_files = [*RUNTIME_C_FILES, *(dependency.path for dependency in dependencies)]
    groups = [c_files[index::TRANSLATION_UNIT_COUNT] for index in range(TRANSLATION_UNIT_COUNT)]
    units = []
    for index, group in enumerate([*groups, runtime_files]):
        units.append(Path(f"unit_{index}.c"))
        (directory / units[-1]).write_text("".join(f'#include "{name}"\n' for name in group))
    return units


def build_extensions(
    directory: Path, source_paths: list[Path], output_directory: Path, optimization_level: str
) -> None:
    """Compile the `source_paths`, relative to `directory`, into `output_directory`."""
    units = _generate_c_sources(directory, source_paths)
    flags = [
        *get_cflags(compiler_type="unix", opt_level=optimization_level, debug_level="0"),
        "-w",
        "-DNDEBUG",
        "-fno-strict-overflow",
        "-ffp-contract=off",  # a fused multiply-add would round differently from the interpreter
        *(f"-I{path}" for path in ("c", include_dir(), sysconfig.get_path("include"))),
    ]
    link_flags = [
        flag for flag in shlex.split(sysconfig.get_config_var("LDSHARED"))[1:] if "rpath" not in flag
    ]
    commands: list[list[str | Path]] = [[*flags, "-c", unit] for unit in units]
    for path in source_paths:
        module_name, output_path = (
            get_module_name(path),
            output_directory / path.with_suffix(EXTENSION_SUFFIX),
        )
        shim = SHIM_TEMPLATE.format(
            name=path.stem, library=LIBRARY_NAME, exported_name=exported_name(module_name)
        )
        (directory / f"{module_name}.c").write_text(shim)
        output_path.parent.mkdir(parents=True, exist_ok=True)
        commands.append([*link_flags, f"{module_name}.c", "-o", output_path])
    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        list(executor.map(_run_compiler, commands, [directory] * len(commands)))
    library_path = output_directory / f"{LIBRARY_NAME}{EXTENSION_SUFFIX}"
    _run_compiler([*link_flags, *(unit.with_suffix(".o") for unit in units), "-o", library_path], directory)
