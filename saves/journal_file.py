"""A campaign's `journal.jsonl`: one entry a line, each with a checksum unless format 1 wrote it."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from engine.campaign.state import JournalEntry
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves.checksum import compute_checksum

JOURNAL = "journal.jsonl"
DAMAGED_ENTRY = JournalEntry("note", "An entry is missing here: its line in the journal's file is damaged.")
TRUNCATED_ENTRY = JournalEntry("note", "Entries are missing here: the journal's file was cut short.")


@frozen
class JournalExtent:
    """The prefix of the file that belongs to a saved state. `checksum` is that of its lines."""

    line_count: int = 0
    byte_count: int = 0
    checksum: int = 0


def compute_lines_checksum(lines: Iterable[bytes], checksum: int = 0) -> int:
    """Continue the CRC-32 `checksum` over `lines`, without their surrounding whitespace."""
    return zlib.crc32(b"".join(line.strip() for line in lines), checksum)


def encode_journal_entry(entry: JournalEntry) -> bytes:
    data = converter.unstructure(entry) | {"checksum": compute_checksum([entry.kind, entry.text])}
    return json.dumps(data).encode() + b"\n"


def decode_journal_entry(line: bytes) -> JournalEntry:
    """Return `DAMAGED_ENTRY` if `line` does not parse or does not match its checksum."""
    with suppress(*STRUCTURE_ERRORS):
        data = json.loads(line)
        checksum = data.pop("checksum", None)
        if checksum in (None, compute_checksum([data["kind"], data["text"]])):
            return converter.structure(data, JournalEntry)
    return DAMAGED_ENTRY


def read_journal_lines(directory: Path, max_line_count: int | None) -> tuple[list[bytes], JournalExtent]:
    """Return the first non-blank lines, or all of them if `max_line_count` is None."""
    lines, byte_count = list[bytes](), 0
    with suppress(FileNotFoundError), (directory / JOURNAL).open("rb") as file:
        while len(lines) != max_line_count and (line := file.readline()):
            byte_count += len(line)
            if line.strip():
                lines.append(line)
    return lines, JournalExtent(len(lines), byte_count, compute_lines_checksum(lines))


def append_journal_lines(directory: Path, offset: int, lines: Iterable[bytes]) -> int:
    """Return the file's new size. Bytes past `offset` belong to an unsaved decision and are replaced."""
    with (directory / JOURNAL).open("a+b") as file:
        size = file.truncate(min(offset, file.tell()))
        file.seek(max(0, size - 1))
        if file.read() not in (b"", b"\n"):
            file.write(b"\n")
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()
