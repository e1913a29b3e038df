"""Merging of a pack's entry, or a command-line override, into an existing entry."""

import re
from collections.abc import Callable
from typing import Any

from content.loading.toml_reader import TomlTable, parse_toml
from engine.serialization.converter import format_unknown_name
from engine.serialization.unicode_lookalikes import replace_lookalikes

LIKE_KEY = "like"
REPLACE_KEY = "replace"
type ErrorReporter = Callable[[str, str], None]  # takes a key path and a message


def merge_override(
    base: Any, override: Any, key: str, report_error: ErrorReporter, *, replaceable: bool = True
) -> Any:
    """Return `base` with `override` merged into it. `key` is the key path for error messages.

    Tables merge recursively, unless `replaceable` is set and `override` has `replace = true`. A table merged
    into a list changes the items that it selects by index, id or name.
    """
    if not isinstance(override, dict):
        return override
    if replaceable and type(override.get(REPLACE_KEY)) is bool:
        if override[REPLACE_KEY]:
            base = None
        override = {name: value for name, value in override.items() if name != REPLACE_KEY}
    if isinstance(base, list):
        return _merge_list_override(base, override, key, report_error=report_error)
    base = base if isinstance(base, dict) else {}
    return base | {
        name: merge_override(
            base.get(name), value, f"{key}.{name}", report_error=report_error, replaceable=replaceable
        )
        for name, value in override.items()
    }


def _merge_list_override(
    base: list[Any], override: TomlTable, key: str, report_error: ErrorReporter
) -> list[Any]:
    indexes_by_name = {str(index): index for index in range(len(base))}
    for index, item in enumerate(base):
        if isinstance(item, dict) and (item_name := item.get("id") or item.get("name")):
            indexes_by_name.setdefault(str(item_name).lower(), index)
    items = list(base)
    for name, value in override.items():
        if name in indexes_by_name:
            index = indexes_by_name[name]
            items[index] = merge_override(items[index], value, f"{key}[{index}]", report_error=report_error)
        else:
            message = format_unknown_name("item", name, indexes_by_name)
            report_error(key, f"{message} (to add one, write out the whole list)")
    return items


def split_key_path(key: str) -> list[str]:
    """Split a path such as `foes.ursa.abilities[0].reach` into its lower-case segments."""
    return [part.strip() for part in re.split(r"[.\[\]]+", key.lower()) if part.strip()]


def parse_override_value(text: str) -> Any:
    """Parse `text` as a TOML value. If it is not one, return it as a stripped string."""
    try:
        return parse_toml(f"value = {text}")["value"]
    except ValueError:
        number_text = replace_lookalikes(text).strip()
        return int(number_text) if re.fullmatch(r"[-+]?[0-9]{1,9}", number_text) else text.strip()


def build_nested_table(key_parts: list[str], value: Any) -> TomlTable:
    return {key_parts[0]: build_nested_table(key_parts[1:], value) if key_parts[1:] else value}
