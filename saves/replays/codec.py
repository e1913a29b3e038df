"""Encoding of frames as zlib-compressed JSON: the initial state, then each frame's events and changes.

A change to a component table is `[changed entries, entity order]`, where the order is null if it is
unchanged. Any other field's change is its new value.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from string import Formatter
from typing import Annotated, Any, get_args, get_origin

from attrs import Attribute, fields

from engine.model.actions import Action
from engine.model.events import Event, MessageEvent
from engine.model.replay_frames import Caption, Frame
from engine.model.scenario import MAX_COMBATANTS
from engine.model.state import FightState
from engine.serialization.converter import STRUCTURE_ERRORS, converter, get_stored_key
from saves.format import MAX_ROLL_COUNT, SaveError, dump_compact_json
from saves.replays.limits import MAX_DECOMPRESSED_SIZE, MAX_REPLAY_ACTIONS, validate_number_limits

MAX_TABLE_SIZE = 10 * MAX_COMBATANTS  # parts and props are entities too


def _get_stored_fields(fight: FightState) -> dict[str, Attribute[Any]]:
    """Map each key that the converter writes for `fight` to its field."""
    return {get_stored_key(field): field for field in fields(type(fight)) if field.init}


def _is_dict_field(field: Attribute[Any]) -> bool:
    origin = get_origin(field.type)
    return (get_origin(get_args(field.type)[0]) if origin is Annotated else origin) is dict


def encode_replay_frames(frames: Sequence[Frame]) -> str:
    previous = copy(frames[0].fight)
    previous.stack, previous.due = (), None  # stored as changes, because viewing tolerates unreadable changes
    stored_fields, initial_state = _get_stored_fields(previous), converter.unstructure(previous, FightState)
    steps = []
    for frame in frames:
        if len(frame.fight.props) > MAX_TABLE_SIZE:
            raise SaveError(f"a replay holds at most {MAX_TABLE_SIZE:,} hazards and other props at a time")
        steps.append(
            {
                "roll_count": frame.roll_count,
                "events": [converter.unstructure(event, Event) for event in frame.events],
                "caption": converter.unstructure(frame.caption),
                "action": frame.action and converter.unstructure(frame.action, Action),
                "changes": _encode_state_changes(previous, frame.fight, stored_fields),
                "is_resumable": frame.is_resumable,
            }
        )
        previous = frame.fight
    data = dump_compact_json({"initial_state": initial_state, "steps": steps}).encode()
    _check_replay_size_limits(len(data), len(steps))
    validate_number_limits(json.loads(data))  # never write data that `decode_replay_frames` would reject
    return b64encode(zlib.compress(data, 9)).decode()


def _check_replay_size_limits(byte_count: int, frame_count: int = 0) -> None:
    if byte_count > MAX_DECOMPRESSED_SIZE or frame_count > MAX_REPLAY_ACTIONS + 1:
        raise SaveError(
            f"a replay holds at most {MAX_REPLAY_ACTIONS:,} answers "
            f"and {MAX_DECOMPRESSED_SIZE >> 20} MB of steps"
        )


def _encode_state_changes(
    before: FightState, after: FightState, stored_fields: dict[str, Attribute[Any]]
) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for key, field in stored_fields.items():
        old, new = getattr(before, field.name), getattr(after, field.name)
        if old is new:
            continue
        if _is_dict_field(field):
            entries = {
                entity_id: item
                for entity_id, item in new.items()
                if entity_id not in old or old[entity_id] != item
            }
            order = None if list(old) == list(new) else list(new)
            if entries or order is not None:
                changes[key] = [converter.unstructure(entries, field.type), order]
        elif old != new:
            changes[key] = converter.unstructure(new, field.type)
    return changes


def decode_replay_frames(text: str) -> tuple[Frame, ...]:
    """Invert `encode_replay_frames`. The states have no ruleset attached.

    Raise `SaveError` if a limit is exceeded, and one of `STRUCTURE_ERRORS` for malformed data.
    """
    try:
        decompressed = zlib.decompressobj().decompress(b64decode(text), MAX_DECOMPRESSED_SIZE + 1)
    except zlib.error as error:
        raise ValueError("the frames are not zlib data") from error
    _check_replay_size_limits(len(decompressed))
    data = json.loads(decompressed)
    _check_replay_size_limits(len(decompressed), len(data["steps"]))
    validate_number_limits(data)
    fight = converter.structure(data["initial_state"], FightState)
    stored_fields, unreadable_keys, frames = _get_stored_fields(fight), set[str](), list[Frame]()
    for step in data["steps"]:
        fight = copy(fight)
        for key, change in step["changes"].items():
            field = stored_fields[key]
            if _is_dict_field(field):
                setattr(
                    fight, field.name, _decode_component_table(getattr(fight, field.name), change, field.type)
                )
                continue
            unreadable_keys.add(key)
            with suppress(*STRUCTURE_ERRORS):  # such as a pending step of a rule that was since removed
                setattr(fight, field.name, converter.structure(change, field.type))  # type: ignore[arg-type]
                unreadable_keys.remove(key)
        roll_count = converter.structure(step["roll_count"], int)
        combatant_count = len(fight.profiles.keys() - fight.parts.keys())
        if not 0 <= roll_count <= MAX_ROLL_COUNT or max(combatant_count, len(fight.sides)) > MAX_COMBATANTS:
            raise ValueError("roll_count or the number of fighters is out of range")
        frames.append(
            Frame(
                fight,
                roll_count,
                tuple(filter(None, map(_decode_event, step["events"]))),
                caption=converter.structure(step["caption"], Caption) if frames else None,
                action=_decode_optional_tagged_value(step["action"], Action),
                is_resumable=converter.structure(step["is_resumable"], bool) and not unreadable_keys,
            )
        )
    if not frames:
        raise ValueError("there are no steps")
    return tuple(frames)


def _decode_component_table(table: dict[int, Any], change: Any, table_type: Any) -> dict[int, Any]:
    entries, order = change
    merged: dict[int, Any] = table | converter.structure(entries, table_type)
    if order is not None:
        merged = {converter.structure(entity_id, int): merged[entity_id] for entity_id in order}
    if len(merged) > MAX_TABLE_SIZE:
        raise ValueError("a component table has too many entities")
    return merged


def _decode_optional_tagged_value[T](data: Any, base: type[T]) -> T | None:
    with suppress(*STRUCTURE_ERRORS):
        return converter.structure(data, base)
    return None


def _decode_event(data: Any) -> Event | None:
    """Return None for an event that this version cannot read."""
    event = _decode_optional_tagged_value(data, Event)
    if isinstance(event, MessageEvent):  # its text is passed to str.format
        for _, name, format_spec, _ in Formatter().parse(event.text):
            if format_spec or (name is not None and not name.isidentifier()):
                raise ValueError("a note's text has a placeholder that is not a plain name")
    return event
