"""Conflicts between a pack's own ids and built-in ids that are newer than version 0.1.0.

The pack keeps its id. The built-in entry is renamed, with the built-in references to it, so neither changes.
"""

from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from attrs import NOTHING, fields, has

from content.builtin_pack import EntryKey
from content.library import Library, load_builtin_library
from content.loading.overrides import LIKE_KEY, REPLACE_KEY
from content.loading.toml_reader import TomlTable, normalize_toml_keys
from content.loading.version_0_1_ids import VERSION_0_1_IDS
from content.validation.limits import REFERENCED_TABLES, get_field_value_limit
from engine.definitions.story_schema import Ending, Scene, StoryFight

RENAMED_ID_SUFFIX = "-built-in"
_NODES = "nodes"
_NODE_TYPES = frozendict({"scenes": Scene, "fights": StoryFight, "endings": Ending})
_NODE_REFERENCE_KEYS = ("go", "start")
# References that the entry validators check, so `REFERENCED_TABLES` lacks them.
_TABLES_BY_FIELD_NAME = frozendict(
    {"map": "maps", "encounter": "encounters", "allies": "heroes", "technique": "techniques"}
)


def _is_standalone_entry(raw_entry: Any, entry_type: type) -> bool:
    """Whether `raw_entry` could stand alone, and does not ask to replace an entry."""
    if not isinstance(raw_entry, dict) or raw_entry.get(REPLACE_KEY) is True:
        return False
    if LIKE_KEY in raw_entry:
        return True
    return all(
        field.default is not NOTHING
        if field.name not in raw_entry
        # A table in place of a list selects items of an existing list.
        else not (get_origin(field.type) is tuple and isinstance(raw_entry[field.name], dict))
        for field in fields(entry_type)
    )


def _iter_story_nodes(raw_act: TomlTable) -> Iterator[tuple[str, Any, type]]:
    for key, node_type in _NODE_TYPES.items():
        if isinstance(nodes := raw_act.get(key), dict):
            yield from ((node_id, node, node_type) for node_id, node in nodes.items())


def _is_edited_builtin_node(node_id: str, node: TomlTable, builtin_act: TomlTable) -> bool:
    """Whether `builtin_act` has a node with the id `node_id` and the title or name of `node`."""
    return any(
        other_id == node_id and all(other.get(key) == node.get(key) for key in ("title", "name"))
        for other_id, other, _ in _iter_story_nodes(builtin_act)
    )


def _find_builtin_id_conflicts(base: Library, raw_entries: Mapping[EntryKey, TomlTable]) -> set[EntryKey]:
    builtin_entries = load_builtin_library().raw_entries
    conflicts = {
        (table, entry_id)
        for (table, entry_id), raw_entry in raw_entries.items()
        if entry_id not in VERSION_0_1_IDS.get(table, {entry_id})
        and (table, entry_id) in builtin_entries
        and (table, entry_id) in base.raw_entries
        and (table, entry_id) not in base.source_files
        and raw_entry != normalize_toml_keys(builtin_entries[table, entry_id])
        and _is_standalone_entry(raw_entry, base.get_entry_type(table, entry_id))
    }
    pack_node_ids = {
        node_id
        for (table, act_id), raw_act in raw_entries.items()
        if table == "acts"
        for node_id, node, node_type in _iter_story_nodes(raw_act)
        if _is_standalone_entry(node, node_type)
        and not _is_edited_builtin_node(node_id, node, builtin_entries.get((table, act_id), {}))
    }
    if not pack_node_ids:  # the built-in acts are loaded on demand
        return conflicts
    for act_id in base.acts:
        if raw_act := builtin_entries.get(("acts", act_id)):
            node_ids = {node_id for node_id, _, _ in _iter_story_nodes(raw_act)} - VERSION_0_1_IDS[_NODES]
            current_ids = {node_id for node_id, _, _ in _iter_story_nodes(base.raw_entries["acts", act_id])}
            conflicts |= {
                (_NODES, node_id)
                for node_id in node_ids & pack_node_ids
                if node_id + RENAMED_ID_SUFFIX not in current_ids
            }
    return conflicts


def _rename_id_if_conflicting(table: str, entry_id: str, conflicts: set[EntryKey]) -> str:
    return entry_id + RENAMED_ID_SUFFIX if (table, entry_id) in conflicts else entry_id


def _rename_conflicting_references(value: Any, value_type: Any, table: str, conflicts: set[EntryKey]) -> Any:
    """Return the TOML data `value` with the ids in `conflicts` renamed. Its strings are ids of `table`."""
    origin, type_args = get_origin(value_type), get_args(value_type)
    if isinstance(value, str):
        return _rename_id_if_conflicting(table, value, conflicts)
    if origin in (Union, UnionType):
        member_type = next(member for member in type_args if member is not NoneType)
        return _rename_conflicting_references(value, member_type, table, conflicts)
    if origin is tuple:
        return [_rename_conflicting_references(item, type_args[0], table, conflicts) for item in value]
    if origin is dict:
        key_table = _NODES if table == _NODES else ""
        return {
            _rename_id_if_conflicting(key_table, key, conflicts): _rename_conflicting_references(
                item, type_args[1], table, conflicts
            )
            for key, item in value.items()
        }
    if not (isinstance(value, dict) and has(value_type)):
        return value
    return value | {
        field.name: _rename_conflicting_references(
            value[field.name], field.type, _get_referenced_table(value_type, field.name), conflicts
        )
        for field in fields(value_type)
        if field.name in value
    }


def _get_referenced_table(owner: type, field_name: str) -> str:
    if field_name in _NODE_TYPES or field_name in _NODE_REFERENCE_KEYS:
        return _NODES
    return get_field_value_limit(
        REFERENCED_TABLES, owner, field_name, _TABLES_BY_FIELD_NAME.get(field_name, "")
    )


def rename_conflicting_entries(base: Library, raw_entries: Mapping[EntryKey, TomlTable]) -> Library:
    """Return `base` with `RENAMED_ID_SUFFIX` on each newer built-in id that `raw_entries` define in full."""
    conflicts = _find_builtin_id_conflicts(base, raw_entries)
    return rename_builtin_entries(base, conflicts) if conflicts else base


def rename_builtin_entries(base: Library, conflicts: set[EntryKey]) -> Library:
    """Return a copy of `base` with `RENAMED_ID_SUFFIX` on the ids in `conflicts` and their references."""
    library = base.copy_library()
    library.id_conflicts = base.id_conflicts | dict.fromkeys(conflicts, len(base.packs))
    # A figure belongs to the foe of the same id.
    conflicts = conflicts | {("figures", entry_id) for table, entry_id in conflicts if table == "foes"}
    library.raw_entries.maps = [
        {key: entry for key, entry in layer.items() if key not in conflicts}
        for layer in base.raw_entries.maps
    ]
    for (table, entry_id), raw_entry in base.raw_entries.items():
        if (table, entry_id) in base.source_files:
            continue
        own_conflicts = conflicts if table == "acts" else {key for key in conflicts if key[0] != _NODES}
        renamed_entry = _rename_conflicting_references(
            raw_entry, base.get_entry_type(table, entry_id), "", own_conflicts
        )
        if (table, entry_id) in conflicts:
            del library.registries[table][entry_id]
        if (table, entry_id) in conflicts or renamed_entry != raw_entry:
            library.set_library_entry(
                table, _rename_id_if_conflicting(table, entry_id, conflicts), renamed_entry
            )
    library.resolve_encounter_references()
    return library
