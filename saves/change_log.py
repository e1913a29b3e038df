"""The append-only log of changes to a large save, which spares rewriting it at each decision.

A log is named after the checksum of the document that it extends, so it follows that document when it becomes
the backup. Each line is a CRC-32, a space and a delta. The CRC continues from that of the line before.
"""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from attrs import define

from saves.files import MAX_SAVE_BYTES
from saves.format import dump_compact_json
from saves.json_delta import Delta, compute_json_delta

CHANGE_LOG_PATTERN = "changes-*.log"
MIN_LOGGED_SAVE_BYTES = 150_000  # a smaller save is rewritten whole


def find_change_log_path(document_path: Path, document: Any) -> Path:
    """Return the path of the log of `document`, which need not be verified. The log may not exist."""
    checksum = document.get("checksum")
    return document_path.with_name(f"changes-{checksum if type(checksum) is int else 0:08x}.log")


@define
class ChangeLogWriter:
    """`document` is the latest saved state, which the caller must not mutate.

    `remaining_bytes` starts at the size of the whole save, so that the log never outgrows it by much.
    """

    path: Path
    document: dict[str, Any]
    remaining_bytes: int
    line_checksum: int = 0

    def append_document_delta(self, document: dict[str, Any]) -> None:
        """Append the change to `document`. After an `OSError`, discard this writer."""
        if (delta := compute_json_delta(self.document, document)) is None:
            return
        data = dump_compact_json(delta).encode()
        self.line_checksum = zlib.crc32(data, self.line_checksum)
        with self.path.open("ab") as file:
            self.remaining_bytes -= file.write(b"%08x %s\n" % (self.line_checksum, data))
            file.flush()
            os.fsync(file.fileno())
        self.document = document


def read_change_log(path: Path) -> tuple[list[Delta], bool]:
    """Return the deltas before the first damaged line, and whether there is such a line.

    An unterminated last line is not damage: its write was interrupted, so its decision was never shown.
    """
    try:
        with path.open("rb") as file:
            *lines, _ = file.read(2 * MAX_SAVE_BYTES).split(b"\n")
    except FileNotFoundError:
        return [], False
    deltas: list[Delta] = []
    line_checksum = 0
    for line in lines:
        stored_checksum, _, data = line.removesuffix(b"\r").partition(b" ")
        line_checksum = zlib.crc32(data, line_checksum)
        if stored_checksum != b"%08x" % line_checksum:
            return deltas, True
        deltas.append(json.loads(data))
    return deltas, False
