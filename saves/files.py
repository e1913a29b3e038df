"""File primitives: bounded JSON reads, atomic writes and conversion of `OSError`."""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

lazy from filelock import Timeout

from saves.format import SaveError

MAX_SAVE_BYTES = 32 << 20


def read_json(path: Path) -> Any:
    """Parse the file `path`. Raise `ValueError` if it is malformed or larger than `MAX_SAVE_BYTES`."""
    with path.open("rb") as file:
        data = file.read(MAX_SAVE_BYTES + 1)
    if len(data) > MAX_SAVE_BYTES:
        raise ValueError(f"it is larger than {MAX_SAVE_BYTES >> 20} MB")
    return json.loads(data)


def write_atomically(
    path: Path, text: str, backup_path: Path | None = None, *, mode_path: Path | None = None
) -> None:
    """Replace `path` with `text`, keeping its permission bits. The old file is renamed to `backup_path`.

    If the process dies at any point, `path` or `backup_path` holds a complete file.
    If `mode_path` is given, the permission bits are that file's instead.
    """
    temporary_path = path.with_name(f".{path.name}.draft")
    temporary_path.unlink(missing_ok=True)  # an interrupted write may have left a read-only file
    with temporary_path.open("w", encoding="utf-8", newline="") as file:
        # A new file has no mode to keep, and some file systems do not support modes.
        with suppress(OSError):
            temporary_path.chmod(stat.S_IMODE((mode_path or path).stat().st_mode))
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    if backup_path and path.exists():
        path.replace(backup_path)
    temporary_path.replace(path)


def write_user_file(
    path: Path, text: str, backup_path: Path | None = None, *, mode_path: Path | None = None
) -> None:
    """Atomically write a file that the user may manage. If `path` is a symbolic link, write its target.

    The old file is copied to `backup_path`, which may be on another file system than the target.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if backup_path and path.exists():
        shutil.copy2(path, backup_path)
    write_atomically(Path(os.path.realpath(path)), text, mode_path=mode_path)


@contextmanager
def convert_os_errors(message_prefix: str) -> Iterator[None]:
    """Convert an `OSError` to a `SaveError` whose message is `message_prefix` and the cause."""
    try:
        yield
    except OSError as error:
        cause = "another copy of the game holds its lock" if isinstance(error, Timeout) else error.strerror
        raise SaveError(f"{message_prefix}: {cause or 'a file could not be read or written'}") from error
