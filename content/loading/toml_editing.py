"""In-place edits of a user's TOML text that preserve its comments, layout, key spelling and line endings."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import ParseError, TOMLKitError
from tomlkit.items import Array, InlineTable, Item, Table, Whitespace

from content.loading import toml_reader
from content.loading.toml_reader import BOM

type KeyPath = tuple[str, ...]
type Changes = dict[KeyPath, Any]  # the new value at each path, or None to delete the key


def edit_toml(text: str, changes: Changes) -> str:
    """Return `text` with `changes` applied. Keys match as `parse_toml` normalises them.

    Raises `ValueError` unless the result parses to exactly the original data with `changes` applied.
    """
    body = text.removeprefix(BOM)
    expected = toml_reader.parse_toml(body)
    line_endings = set(re.findall(r"\r\n?|\n", body))
    newline = line_endings.pop() if len(line_endings) == 1 else "\n"
    body = re.sub(r"\r(?!\n)", "\n", body.replace(newline, "\n"))
    try:
        for path, value in changes.items():
            body = _apply_change_to_toml_text(body, path, value)
            _apply_change_to_dict(expected, path, value)
    except TOMLKitError as error:
        raise ValueError(f"its TOML cannot be edited in place: {error}") from None
    if _drop_empty_tables(toml_reader.parse_toml(body)) != _drop_empty_tables(
        toml_reader.parse_toml(tomlkit.dumps(expected))
    ):
        raise ValueError("its TOML cannot be edited in place: give each table its own [header]")
    prefix = BOM if text.startswith(BOM) else ""
    return prefix + body.replace("\n", newline)


def _apply_change_to_dict(data: toml_reader.TomlTable, path: KeyPath, value: Any) -> None:
    for key in path[:-1]:
        data = data.setdefault(key, {})
    if value is None:
        data.pop(path[-1], None)
    else:
        data[path[-1]] = value


def _drop_empty_tables(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: pruned for key, item in value.items() if (pruned := _drop_empty_tables(item)) != {}}


def _apply_change_to_toml_text(text: str, path: KeyPath, value: Any) -> str:
    try:
        document = tomlkit.parse(text)
    except ParseError:  # `parse_toml` accepts a no-break space as whitespace
        document = tomlkit.parse(text := text.replace("\xa0", " "))
    if value is None:
        _delete_toml_key(document, path)
    elif len(path) == 2 and not isinstance(
        document.get(key := _find_stored_key_spelling(document, path[0])), InlineTable
    ):
        return f"{text.rstrip('\n')}\n\n{tomlkit.dumps({key: {path[1]: value}})}"  # a new entry
    else:
        _set_toml_key(document, path, value)
    return document.as_string()


def _find_stored_key_spelling(table: Mapping[str, Any], name: str) -> str:
    return next((key for key in table if toml_reader.normalize_toml_key(key) == name), name)


def _set_toml_key(table: Any, path: KeyPath, value: Any) -> None:
    key = _find_stored_key_spelling(table, path[0])
    if key not in table:
        for name in reversed(path[1:]):
            value = {name: value}
        table[key] = _convert_to_inline_toml_value(value)
    elif path[1:]:
        _set_toml_key(table[key], path[1:], value)
    elif isinstance(array := table[key], Array) and isinstance(value, list):
        for index, element in enumerate(value):  # by element, to preserve the comments between them
            if index == len(array):
                array.append(element)
            elif array[index] != element:
                array[index] = element
        del array[len(value) :]
    else:
        table[key] = _convert_to_inline_toml_value(value)


def _convert_to_inline_toml_value(value: Any) -> Any:
    """An inline table is valid under any parent, including a dotted key or another inline table."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _convert_to_inline_toml_value(item) for key, item in value.items()})
    return table


def _delete_toml_key(container: Container, path: KeyPath) -> None:
    """tomlkit attaches the comments above a header to the previous table, so `del` would drop them."""
    for index, (key, item) in enumerate(container.body):
        if key is None or toml_reader.normalize_toml_key(key.key) != path[0]:
            continue
        if len(path) == 1:
            comments = "".join(f"{comment}\n" for comment in _iter_toml_comments(item))
            container.body[index] = None, Whitespace(comments, fixed=True)
        elif isinstance(item, Table):
            _delete_toml_key(item.value, path[1:])
        elif isinstance(item, InlineTable):
            parent: Any = item
            for name in path[1:-1]:
                parent = parent.get(_find_stored_key_spelling(parent, name), {})
            parent.pop(_find_stored_key_spelling(parent, path[-1]), None)


def _iter_toml_comments(item: Item) -> Iterator[str]:
    if not isinstance(item, Whitespace) and item.trivia.comment:
        yield item.trivia.comment.rstrip("\r")
    if isinstance(item, Table):
        for _, child in item.value.body:
            yield from _iter_toml_comments(child)
