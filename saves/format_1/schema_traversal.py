"""Traversal of a format 1 `game` by the field types in `shape.json`."""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from attrs import frozen

TAGGED = "tagged"
# The objects that the writer built by hand, which shape.json does not list.
_FIGHT_FIELDS = {
    "now": "<now>",
    "boundary": "<now>",
    "seating": "<seating>",
    "record": "tuple[tagged]",
    "sitting": "<sitting>",
}
_GAME_FIELDS = {"progress": "<progress>", "fight": "<fight>", "book": "<book>", "journal": "tuple[<journal>]"}
type JsonObject = dict[str, Any]


@frozen
class FieldShape:
    """`containers` lists `tuple` and `dict` from the outermost inwards.

    `class_name` is the innermost value's key in the shape, `TAGGED`, or empty for a scalar.
    `default_json` is empty for a required field.
    """

    containers: tuple[str, ...]
    class_name: str
    default_json: str = ""


type ClassShape = dict[str, FieldShape]


def read_json_resource(name: str) -> Any:
    return json.loads(files(__package__).joinpath(name).read_bytes())


def _parse_field_shape(description: str) -> FieldShape:
    annotation, _, default_json = description.partition(" = ")
    match = re.search(r"<(.+)>|\b(tagged)\b", annotation)
    class_name = match[1] or match[2] if match else ""
    return FieldShape(tuple(re.findall(r"(tuple|dict)\[", annotation)), class_name, default_json)


@cache
def _load_format_1_schema() -> dict[str, ClassShape]:
    classes = read_json_resource("shape.json") | {
        "fight": _FIGHT_FIELDS,
        "game": _FIGHT_FIELDS | _GAME_FIELDS,
    }
    return {
        class_name: {name: _parse_field_shape(description) for name, description in fields.items()}
        for class_name, fields in classes.items()
    }


def transform_saved_game_data(
    game: JsonObject,
    transform_object: Callable[[JsonObject, ClassShape], JsonObject],
    transform_mapping: Callable[[JsonObject, JsonObject], JsonObject] = lambda mapping, owner: mapping,
) -> JsonObject:
    """Return a copy of `game` with each class instance and each `dict` field transformed, parents first.

    `transform_mapping` also receives the instance that owns the mapping.
    """
    shape = _load_format_1_schema()

    def transform_value(value: Any, containers: tuple[str, ...], class_name: str, owner: JsonObject) -> Any:
        if value is None or not (containers or class_name):
            return value
        if containers and containers[0] == "tuple":
            return [transform_value(item, containers[1:], class_name, owner) for item in value]
        if containers:
            return {
                key: transform_value(item, containers[1:], class_name, owner)
                for key, item in transform_mapping(value, owner).items()
            }
        if class_name == TAGGED:
            fields = {"type": FieldShape((), ""), **shape[f"tag {value['type']}"]}
        elif class_name == "book":
            fields = shape["book"] | {"numbers": FieldShape((), f"numbers.{value['rules_id']}")}
        else:
            fields = shape[class_name]
        return {
            name: transform_value(item, fields[name].containers, fields[name].class_name, value)
            for name, item in transform_object(value, fields).items()
        }

    transformed: JsonObject = transform_value(game, (), "game", game)
    return transformed
