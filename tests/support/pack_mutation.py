"""Seeded mutation of the built-in entries of any table."""

from copy import deepcopy
from pathlib import Path

from content.library import load_builtin_library
from content.loading import packs

REPLACEMENTS = (
    *(-1, 0, 1, 2, 99, 10**12, 0.5, float("nan"), float("inf"), True),
    *(
        "",
        " ",
        "x",
        "done",
        "resume",
        "{",
        "{hero",
        "{nobody}",
        "{hero.x}",
        "{place}",
        "\x1b[2J",
        "2d6",
        "x" * 500,
    ),
    *([], [[]], [1], ["x"], [{}], {}, {"x": 1}, {"0": {}}, {"replace": True}, {"like": "x"}),
)


def _iter_slots(container):
    for key, value in container.items() if isinstance(container, dict) else enumerate(container):
        yield container, key
        if isinstance(value, dict | list):
            yield from _iter_slots(value)


def load_mutated_entry(table, rng):
    """Return an entry of `table` with a value replaced or deleted, and the result of loading it."""
    library = load_builtin_library()
    entry_id = rng.choice(sorted(library.registries[table]))
    entry = deepcopy(library.raw_entries[table, entry_id])
    slots = list(_iter_slots(entry))
    (container, key), (other_container, other_key) = rng.choice(slots), rng.choice(slots)
    if (choice := rng.random()) < 0.25:
        del container[key]
    else:
        container[key] = deepcopy(other_container[other_key] if choice < 0.45 else rng.choice(REPLACEMENTS))
    tables = {table: {entry_id: entry | ({} if table in packs.PER_RULESET_TABLES else {"replace": True})}}
    return tables, packs.apply_pack_tables(library, Path("mutated.toml"), tables)
