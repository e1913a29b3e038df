"""Facts about the installed packages, read without importing them."""

from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
lazy from importlib import metadata

DISTRIBUTION_NAME = "remnant-tactics"
PACKAGE_NAMES = ("ai", "content", "engine", "saves")
INSTALLATION_DIRECTORY = Path(__file__).parents[2]


def is_engine_compiled() -> bool:
    """Whether an import of the fight loop resolves to an extension module."""
    spec = find_spec("engine.flow")
    return bool(spec and spec.origin and spec.origin.endswith(tuple(EXTENSION_SUFFIXES)))


def format_version() -> str:
    try:
        version = metadata.version(DISTRIBUTION_NAME)
    except metadata.PackageNotFoundError:
        version = "unreleased"
    return f"{version} {'compiled' if is_engine_compiled() else 'pure'}"


def get_shadowed_package_error() -> str | None:
    """Return an error if a user's module on `sys.path` has the name of one of the game's packages."""
    for name in PACKAGE_NAMES:
        spec = find_spec(name)
        if (
            spec
            and spec.origin
            and Path(spec.origin).parents[1].resolve() != INSTALLATION_DIRECTORY.resolve()
        ):
            return (
                f"{spec.origin} hides the game's own package {name!r}: rename it, or take its directory off "
                "PYTHONPATH. A policy needs no PYTHONPATH: give it as PATH.py:Class"
            )
    return None
