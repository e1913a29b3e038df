"""Create or update a compiled copy of this checkout: python -m scripts.compiled_build DIRECTORY"""

import shutil
from argparse import ArgumentParser
from pathlib import Path

from scripts.compiled_build.compiled_overlay import (
    IGNORE_BYTECODE,
    ROOT,
    build_compiled_overlay,
    compute_build_input_digest,
)
from scripts.compiled_build.source_module import BuildError

COPIED_DIRECTORIES = ("ai", "content", "docs", "engine", "saves", "scripts", "tests", "tui")
COPIED_FILES = ("CHANGELOG.md", "README.md", "pyproject.toml")
OVERLAY_NAME = ".overlay"
DIGEST_NAME = ".overlay-digest"


def update_compiled_overlay(directory: Path, optimization_level: str) -> None:
    """Build the overlay in `directory`, unless the existing one has the same inputs."""
    digest, digest_path = compute_build_input_digest(optimization_level), directory / DIGEST_NAME
    if digest_path.exists() and digest_path.read_text() == digest:
        return
    if not digest_path.exists() and any(directory.iterdir()):
        raise BuildError(f"{directory} is neither empty nor a compiled copy: choose another directory")
    digest_path.write_text("")
    shutil.rmtree(directory / OVERLAY_NAME, ignore_errors=True)
    build_compiled_overlay(directory / OVERLAY_NAME, optimization_level)
    digest_path.write_text(digest)


def copy_checkout_with_overlay(directory: Path) -> None:
    for name in COPIED_DIRECTORIES:
        shutil.rmtree(directory / name, ignore_errors=True)
        shutil.copytree(ROOT / name, directory / name, ignore=IGNORE_BYTECODE)
    for name in COPIED_FILES:
        shutil.copy(ROOT / name, directory)
    for path in (directory / OVERLAY_NAME).iterdir():
        if path.is_file():  # overwriting the library would crash any process that has it mapped
            (directory / path.name).unlink(missing_ok=True)
    shutil.copytree(directory / OVERLAY_NAME, directory, dirs_exist_ok=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.compiled_build", description=__doc__)
    parser.add_argument("directory", type=Path, help="edits to an existing copy in it are overwritten")
    parser.add_argument("-O", dest="level", choices="0123", default="1", help="the C optimization level")
    parser.add_argument("--overlay-only", action="store_true", help=f"write only {OVERLAY_NAME}, for a wheel")
    arguments = parser.parse_args()
    try:
        arguments.directory.mkdir(parents=True, exist_ok=True)
        update_compiled_overlay(arguments.directory, arguments.level)
        if not arguments.overlay_only:
            copy_checkout_with_overlay(arguments.directory)
    except (BuildError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
