"""Checking a format 1 document, whose checksum covers only `game` and depends on the order of its keys.

If the keys were reordered, the order of fields comes from the shape. The order of `dict` fields was not
recorded: `key_orders.json` has it for the release's built-in content, and entity ids are mostly ascending.
"""

import json
import zlib
from functools import cache

from saves.checksum import ChecksumError, compute_checksum
from saves.format_1.schema_traversal import (
    ClassShape,
    JsonObject,
    read_json_resource,
    transform_saved_game_data,
)


class MissionOrderError(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "its keys were reordered, and format 1 has no other record of the order of its missions: "
            "restore the original file"
        )


def compute_mapping_digest(mapping: JsonObject, owner: JsonObject) -> str:
    """Equal mappings can differ in order, so the digest includes the other mappings of `owner`."""
    siblings = {name: value for name, value in owner.items() if isinstance(value, dict)}
    return f"{zlib.crc32(json.dumps([mapping, siblings], sort_keys=True).encode()):08x}"


@cache
def _load_format_1_key_orders() -> tuple[dict[frozenset[str], list[str]], dict[str, list[str]]]:
    """Return the usual order of each key set, and the exceptions by `compute_mapping_digest`."""
    table = read_json_resource("key_orders.json")
    return {frozenset(keys): keys for keys in table["usual"]}, table["exceptions"]


def _restore_field_order(instance: JsonObject, fields: ClassShape) -> JsonObject:
    if not instance.keys() <= fields.keys():
        raise ChecksumError
    return {name: instance[name] for name in fields if name in instance}


def _restore_mapping_key_order(mapping: JsonObject, owner: JsonObject) -> JsonObject:
    usual, exceptions = _load_format_1_key_orders()
    if all(key.isdecimal() for key in mapping):
        keys = sorted(mapping, key=int)
    else:
        keys = usual.get(frozenset(mapping), list(mapping))
        keys = exceptions.get(compute_mapping_digest(mapping, owner), keys)
    return {key: mapping[key] for key in keys}


def verify_format_1_checksum(document: JsonObject) -> tuple[JsonObject, bool]:
    """Return `document` with its key order restored, and whether its checksum matches.

    A mismatch is returned only if the fields were reordered, which can explain it. Otherwise it raises
    `ChecksumError`, as does a `summary.kind` that contradicts `game`.
    """
    game, checksum = document["game"], document["checksum"]
    if document["summary"]["kind"] != ("skirmish" if "now" in game else "campaign"):
        raise ChecksumError
    if compute_checksum(game) == checksum:
        return document, True
    with_field_order = transform_saved_game_data(game, _restore_field_order)
    if compute_checksum(with_field_order) == checksum:
        return document | {"game": with_field_order}, True
    if compute_checksum(with_field_order) == compute_checksum(game):
        raise ChecksumError
    restored = transform_saved_game_data(game, _restore_field_order, _restore_mapping_key_order)
    is_verified = compute_checksum(restored) == checksum
    if not is_verified and "book" in game:
        mission_sets = (frozenset(act.get("missions", ())) for act in game["book"]["acts"])
        if any(len(ids) > 1 and ids not in _load_format_1_key_orders()[0] for ids in mission_sets):
            raise MissionOrderError
    return document | {"game": restored}, is_verified
