"""Parsing of a pack's files into plain data, with limits on size and nesting."""

import os
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import frozen

from engine.serialization.converter import CONTROL_CHARACTERS
from engine.serialization.unicode_lookalikes import describe_unicode_character, replace_lookalikes

BOM = "\ufeff"
CURLY_QUOTES = frozenset("“”„‘’‚«»″′")
MAX_FILE_BYTES = 1 << 20
MAX_PACK_BYTES = 8 << 20
MAX_FILE_COUNT = 500
MAX_NESTING_DEPTH = 12
MAX_DOTS_PER_LINE = 200  # tomllib's run time is quadratic in the length of a dotted key
_HINTS_BY_PREFIX = frozendict(
    {
        "```": "remove the ``` lines, which are Markdown",
        "{\\rtf": "it is rich text, so save it as plain text",
    }
)
type TomlTable = dict[str, Any]


@frozen
class PackProblem:
    """An error at the key path `key` in `file`. `message` states the cause and the fix."""

    file: str
    key: str
    message: str

    def __str__(self) -> str:
        line = ": ".join(filter(None, (self.file, self.key, self.message)))
        return CONTROL_CHARACTERS.sub("?", line).replace("\n", " ").encode(errors="replace").decode()


def read_pack_files(path: Path, problems: list[PackProblem]) -> list[tuple[str, TomlTable]]:
    """Return (file name, tables) for each readable file of the pack `path`. Append errors to `problems`."""
    if not path.exists():
        problems.append(PackProblem(str(path), "", "there is no such file or folder: check the path"))
        return []
    paths = list_pack_paths(path)
    files = [file for file in paths if file.is_file() and (file == path or ".toml" in file.name.lower())]
    if (
        len(paths) > MAX_FILE_COUNT
        or sum(min(file.stat().st_size, MAX_FILE_BYTES) for file in files) > MAX_PACK_BYTES
    ):
        message = (
            f"a pack holds at most {MAX_FILE_COUNT} files and {MAX_PACK_BYTES >> 20} MB: name its own folder"
        )
        problems.append(PackProblem(str(path), "", message))
        return []
    files = [file for file in files if file == path or file.suffix.lower() in (".toml", ".txt")]
    if not files:
        problems.append(
            PackProblem(str(path), "", "it holds no .toml file: start one with `remnant new-pack`")
        )
    parsed_files = []
    for file in files:
        try:
            if file != path and file.suffix.lower() == ".txt":
                raise ValueError("only .toml files are read: take .txt off its name")
            parsed_files.append((str(file), parse_toml(read_exact_file_text(file).removeprefix(BOM))))
        except OSError as error:
            problems.append(PackProblem(str(file), "", f"it cannot be read: {error.strerror}"))
        except ValueError as error:
            problems.append(PackProblem(str(file), "", str(error)))
    return parsed_files


def list_pack_paths(path: Path) -> list[Path]:
    """Return the files and directories of the pack `path`, stopping just past `MAX_FILE_COUNT`."""
    return list(islice(_walk_visible_paths(path), MAX_FILE_COUNT + 1)) if path.is_dir() else [path]


def _walk_visible_paths(directory: Path) -> Iterator[Path]:
    """Yield the non-hidden paths below `directory`, in a platform-independent order."""
    for parent, subdirectories, files in os.walk(directory):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files + subdirectories) if not name.startswith("."))


def read_exact_file_text(file: Path) -> str:
    """Return the exact text of `file`, including any byte-order mark and CRLF line endings."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES >> 20} MB: split it into several files")
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := file.read_text("utf-8", newline="")):
            return text
    raise ValueError("it is not UTF-8 text: save it again with the encoding UTF-8")


def parse_toml(text: str) -> TomlTable:
    """Parse `text` and lower-case its keys. Raise `ValueError`, with a suggested fix, if it is invalid."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > MAX_DOTS_PER_LINE:
            raise ValueError(f"line {line_number} has more than {MAX_DOTS_PER_LINE} dots: break it up")
    try:
        table: TomlTable = normalize_toml_keys(
            tomllib.loads(unicodedata.normalize("NFC", text).replace("\xa0", " "))
        )
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"this is not TOML: {error}{_format_toml_syntax_hint(error)}") from None
    except RecursionError:
        raise ValueError(f"it nests more than {MAX_NESTING_DEPTH} deep: flatten it") from None
    return table


def _format_toml_syntax_hint(error: tomllib.TOMLDecodeError) -> str:
    """Name the non-ASCII character that caused `error`, if there is one, or else suggest quotes."""
    for prefix, hint in _HINTS_BY_PREFIX.items():
        if error.doc.startswith(prefix, error.pos):
            return f": {hint}"
    character = error.doc[error.pos : error.pos + 1]
    if character == "\n" or not character:  # a string may have been closed with a curly quote
        line = error.doc[: error.pos].rpartition("\n")[2]
        character = next((other for other in reversed(line) if other in CURLY_QUOTES), "")
    if not character.isascii():
        if character in CURLY_QUOTES:
            advice = 'use straight quotes, as in "2d6"'
        elif character.isalpha():
            advice = "retype it in ASCII, or put the key or text in straight quotes"
        else:
            advice = f"replace it with {typed!r}" if (typed := replace_lookalikes(character)) else "delete it"
            advice = advice if typed.isascii() else "delete it, or put the text in straight quotes"
        return f": it has {describe_unicode_character(character)}, so {advice}"
    is_quoting_error = error.msg.startswith(("Invalid value", "Expected newline", "Unclosed"))
    return ': put text and dice in straight quotes, as in "2d6"' if is_quoting_error else ""


def normalize_toml_key(key: str) -> str:
    return unicodedata.normalize("NFC", key).strip().lower()


def normalize_toml_keys(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        return [normalize_toml_keys(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    table: TomlTable = {}
    for key, item in value.items():
        if (normalized_key := key.strip().lower()) in table:
            raise ValueError(
                f"the key {normalized_key!r:.40} is given twice, in different letter case: keep one"
            )
        table[normalized_key] = normalize_toml_keys(item, depth + 1)
    return table
