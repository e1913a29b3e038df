"""Imports a policy's source file, and locates a plug-in's exception in its own source."""

import sys
import traceback
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from zlib import crc32

_CALLER_MODULE_PREFIXES = ("ai.", "importlib", "_frozen_importlib")


def import_policy_file(path: Path) -> ModuleType:
    """Import `path` once, under a module name of its own, so that a file named `ai.py` shadows nothing.

    Its directory is appended to `sys.path`, so it can import the modules beside it.
    """
    path = path.expanduser().resolve()
    module_name = f"remnant_policy_{crc32(bytes(path)):08x}"
    if module_name in sys.modules:
        return sys.modules[module_name]
    loader = SourceFileLoader(module_name, str(path))  # without it, only a lower-case suffix is recognized
    spec = spec_from_file_location(module_name, path, loader=loader)  # type: ignore[arg-type]
    if not path.is_file() or spec is None or spec.loader is None:
        raise FileNotFoundError(f"there is no Python file {path}")
    if b"\0" in path.read_bytes():
        raise ValueError(f"{path} is not UTF-8 text: save it again with the encoding UTF-8")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = sys.modules[module_name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[module_name]
        raise
    return module


def format_plugin_exception(error: BaseException) -> str:
    """Return the type of `error`, its innermost line in the first plug-in file on the stack, and its text."""
    locations = [
        (frame.f_code.co_filename, line_number)
        for frame, line_number in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(_CALLER_MODULE_PREFIXES)
    ]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        locations, message = [(error.filename, error.lineno or 1)], error.msg
    if not locations:
        return f"{type(error).__name__}: {message}"
    file_name = locations[0][0]
    return f"{type(error).__name__} at {file_name}, line {dict(locations)[file_name]}: {message}"
