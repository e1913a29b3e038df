"""A checksum of a whole JSON document that does not depend on its spacing or on the order of its keys.

The engine iterates over dicts, so their order is data. A sealed document therefore records the order of
every object's keys in arrays, which JSON tools preserve. Its canonical form is compact ASCII JSON with the
keys in that order.
"""

import json
import zlib
from collections.abc import Iterator
from typing import Any

SEAL_KEYS = ("key_lists", "key_list_indexes", "checksum")
_CONTAINER_TYPES = frozenset((dict, list, tuple))


class ChecksumError(ValueError):
    def __init__(self) -> None:
        super().__init__("the document does not match its checksum")


def compute_checksum(value: Any) -> int:
    """Return the CRC-32 of `value` as compact ASCII JSON, with its keys in their current order."""
    return zlib.crc32(json.dumps(value, separators=(",", ":"), check_circular=False).encode())


def add_document_checksum(document: dict[str, Any]) -> dict[str, Any]:
    """Return `document` with `SEAL_KEYS` added or replaced. Its keys must be strings or integers."""
    body = _remove_checksum_keys(document)
    key_lists: dict[tuple[Any, ...], int] = {}
    indexes: list[int] = []

    def record_key_order(container: Any) -> None:
        if type(container) is dict:
            indexes.append(key_lists.setdefault(tuple(container), len(key_lists)))
            container = container.values()
        for item in container:
            if type(item) in _CONTAINER_TYPES:
                record_key_order(item)

    record_key_order(body)
    body |= {"key_lists": [[str(key) for key in keys] for keys in key_lists], "key_list_indexes": indexes}
    return body | {"checksum": compute_checksum(body)}


def verify_document_checksum(document: dict[str, Any]) -> dict[str, Any]:
    """Return the parsed `document` as it was passed to `add_document_checksum`, with the original key order.

    Raise `ChecksumError` if a key or value differs. A malformed document raises one of
    `STRUCTURE_ERRORS`.
    """
    body, key_order = _remove_checksum_keys(document), {key: document[key] for key in SEAL_KEYS[:2]}
    if compute_checksum(body | key_order) != document["checksum"]:
        key_lists = (document["key_lists"][index] for index in document["key_list_indexes"])
        body = _restore_key_order(body, key_lists)
        if compute_checksum(body | key_order) != document["checksum"]:
            raise ChecksumError
    return body


def _remove_checksum_keys(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key not in SEAL_KEYS}


def _restore_key_order(value: Any, key_lists: Iterator[list[str]]) -> Any:
    if isinstance(value, dict):
        keys = next(key_lists, None)
        if keys is None or value.keys() != set(keys):
            raise ChecksumError
        return {key: _restore_key_order(value[key], key_lists) for key in keys}
    if isinstance(value, list):
        return [_restore_key_order(item, key_lists) for item in value]
    return value
