"""Formats overrides as a pack file."""

from collections.abc import Iterable

lazy import tomlkit

from content.loading.overrides import parse_override_value, split_key_path

PATCH_HEADER = "# Written by `remnant tune`."


def format_overrides_as_pack(overrides: Iterable[tuple[str, str]]) -> str:
    """Return a pack file with the effect of `overrides`, which are key paths and unparsed values."""
    lines_by_heading: dict[str, dict[str, str]] = {}
    for key, text in overrides:
        table, entry_id, *key_parts = (tomlkit.key(part).as_string() for part in split_key_path(key))
        container = tomlkit.array()  # inside an array, a table is written inline
        container.append(parse_override_value(text))
        lines_by_heading.setdefault(f"[{table}.{entry_id}]", {})[".".join(key_parts)] = container.as_string()[
            1:-1
        ]
    blocks = [
        "\n".join([heading, *(f"{key} = {value}" for key, value in lines.items())])
        for heading, lines in lines_by_heading.items()
    ]
    return "\n\n".join([f"{PATCH_HEADER} Load it after the packs that it changes.", *blocks]) + "\n"
