"""Differences between two JSON values, which preserve the order of keys.

| Delta | Meaning |
|---|---|
| `["value", v]` | The value is `v` |
| `["array", start, items]` | The old items from index `start` on, followed by `items` |
| `["object", deltas, keys]` | `deltas` applied by key. `keys` is the new order, or null if it is unchanged |
| `["sibling", key, delta]` | In an object: the old value under `key`, with any `delta` applied |
"""

import json
from typing import Any

type Delta = list[Any]
_encode_json = json.JSONEncoder(check_circular=False).encode


def _is_identical_json(old: Any, new: Any) -> bool:
    """Unlike `==`, it distinguishes key orders, and 1 from 1.0 and true."""
    if old is new:
        return True
    if old != new:
        return False
    return (
        _encode_json(old) == _encode_json(new)
        if isinstance(new, dict | list | tuple)
        else type(old) is type(new)
    )


def compute_json_delta(old: Any, new: Any) -> Delta | None:
    """Return the delta that turns `old` into `new`, or None if they are identical."""
    if _is_identical_json(old, new):
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        deltas = {key: delta for key in new if (delta := _compute_json_member_delta(old, key, new[key]))}
        return ["object", deltas, None if list(old) == list(new) else [str(key) for key in new]]
    if isinstance(old, list | tuple) and isinstance(new, list | tuple) and new:
        for start, item in enumerate(old):
            if item == new[0] and _is_identical_json(old[start:], new[: len(old) - start]):
                return ["array", start, new[len(old) - start :]]
    return ["value", new]


def _compute_json_member_delta(old_object: dict[Any, Any], key: Any, new: Any) -> Delta | None:
    """An object that replaces null is based on a sibling with the same keys, such as an earlier snapshot."""
    if key not in old_object:
        return ["value", new]
    if old_object[key] is None and isinstance(new, dict):
        for sibling_key, sibling in old_object.items():
            if isinstance(sibling, dict) and sibling.keys() == new.keys():
                return ["sibling", str(sibling_key), compute_json_delta(sibling, new)]
    return compute_json_delta(old_object[key], new)


def apply_json_delta(old: Any, delta: Delta | None) -> Any:
    """Return `old` with `delta` applied. Both must have been parsed from JSON, and neither is changed."""
    match delta:
        case None:
            return old
        case ["value", value]:
            return value
        case ["array", start, items]:
            return old[start:] + items
        case ["object", deltas, keys]:
            members = old | {key: _apply_json_member_delta(old, key, item) for key, item in deltas.items()}
            return members if keys is None else {key: members[key] for key in keys}
    raise ValueError(f"{delta!r:.40} is not a delta")


def _apply_json_member_delta(old_object: dict[str, Any], key: str, delta: Delta) -> Any:
    if delta[0] == "sibling":
        return apply_json_delta(old_object[delta[1]], delta[2])
    return apply_json_delta(old_object.get(key), delta)
