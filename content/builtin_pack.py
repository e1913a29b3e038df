"""The TOML data of the built-in pack. A file is parsed only when a table that it contributes to is needed."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

lazy import tomli

PACK_DIRECTORY = Path(__file__).with_name("pack")
_HEADER_PATTERN = re.compile(rb"\n\[+(\w+)")  # the table of a header at the start of a line

type EntryKey = tuple[str, str]  # a table and an id


@cache
def index_files_by_table() -> dict[str, list[Path]]:
    """Return the files that have a header of each table, in load order."""
    files_by_table: dict[str, list[Path]] = {}
    for file in sorted(PACK_DIRECTORY.rglob("*.toml"), key=lambda file: file.parts):
        source = b"\n" + file.read_bytes().removeprefix(b"\xef\xbb\xbf")
        for table in set(_HEADER_PATTERN.findall(source)):
            files_by_table.setdefault(table.decode(), []).append(file)
    return files_by_table


@cache
def _parse_toml_file(file: Path) -> dict[str, Any]:
    return tomli.loads(file.read_text("utf-8-sig"))  # a compiled build of tomllib


@cache
def read_builtin_table(table: str) -> dict[str, Any]:
    """Return the TOML data of each entry of `table`, by id. The result is shared, so do not mutate it."""
    files = index_files_by_table().get(table, ())
    return {name: entry for file in files for name, entry in _parse_toml_file(file).get(table, {}).items()}


class BuiltinRawEntries(Mapping[EntryKey, Any]):
    """The TOML data of every built-in entry. A lookup reads only its own table."""

    def __getitem__(self, key: EntryKey) -> Any:
        table, entry_id = key
        return read_builtin_table(table)[entry_id]

    def __iter__(self) -> Iterator[EntryKey]:
        return (
            (table, name) for table in sorted(index_files_by_table()) for name in read_builtin_table(table)
        )

    def __len__(self) -> int:
        return sum(len(read_builtin_table(table)) for table in index_files_by_table())
