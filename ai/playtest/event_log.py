"""Formats events as JSON lines with their stored tags and keys, which survive renames."""

import json
from typing import Any

from engine.grid.bitboard import decode_square
from engine.model.events import Event, MessageEvent, RollEvent
from engine.model.state import FightState
from engine.presentation.event_text import format_events
from engine.serialization.converter import converter

_ENTITY_FIELDS = ("actor", "target", "source")


def _serialize_roll_event(event: RollEvent) -> dict[str, Any]:
    roll, roll_result = event.roll, event.result
    data: dict[str, Any] = {"kind": event.kind, "dice": roll_result.faces, "bonus": roll.bonus}
    if roll.threshold or roll.threshold_name:
        data |= {"against": roll.threshold, "success": roll_result.success, "chance": event.chance}
    return data if event.cool is None else data | {"cool": event.cool}


def _serialize_generic_event(fight: FightState, event: Event, stored: dict[str, Any]) -> dict[str, Any]:
    if isinstance(event, MessageEvent):
        return {"text": format_events(fight, [event])[0].text.strip()}
    data: dict[str, Any] = {}
    for key, value in stored.items():
        if key in ("origin", "to"):
            data[key] = decode_square(value)
        elif key == "modifiers":
            data["bonus"] = sum(modifier["value"] for modifier in value)
        elif key not in ("type", "also"):
            data[key] = value
    return data


def format_event_json_line(fight: FightState, fight_index: int, event: Event) -> str:
    stored = converter.unstructure(event, Event)
    data = (
        _serialize_roll_event(event)
        if isinstance(event, RollEvent)
        else _serialize_generic_event(fight, event, stored)
    )
    data = {"event": event.tag.removeprefix("event."), "fight": fight_index} | data | {"rule": event.rule}
    for role in _ENTITY_FIELDS:
        if (entity_id := stored.get(role)) is not None:
            data[role] = fight.get_name(entity_id)
    return json.dumps(data) + "\n"
