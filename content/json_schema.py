"""The JSON Schema of a pack file, generated from the entry classes and their limits."""

import re
from inspect import cleandoc
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from attrs import NOTHING, Attribute, fields, has

from content.library import Library
from content.loading.overrides import LIKE_KEY, REPLACE_KEY
from content.loading.packs import PER_RULESET_TABLES
from content.validation import limits
from content.validation.fields import list_required_keys
from content.validation.limits import get_field_value_limit
from engine.definitions.ruleset_definition import MAX_LIST_LENGTH
from engine.dice.amount import Amount

SCHEMA_DIALECT = "http://json-schema.org/draft-07/schema#"  # the newest draft that every TOML editor supports
AMOUNT_PATTERN = r"^\s*([0-9]*\s*[dD]\s*6(\s*[+-]\s*[0-9]+)?|[0-9]+)\s*$"
type JsonSchema = dict[str, Any]
type _FieldRef = tuple[type, str]  # the owning class and the field name


def build_pack_schema(library: Library) -> JsonSchema:
    """Return the schema of a pack file. The ids in `library` are suggested wherever an id is expected.

    A file may give only the keys that differ from an earlier pack, so only the items of a list have required
    keys.
    """
    builder = _SchemaBuilder(library)
    return {
        "$schema": SCHEMA_DIALECT,
        "title": "Remnant Tactics pack",
        "type": "object",
        "properties": {table: builder.build_table_schema(table) for table in library.registries},
        "additionalProperties": False,
        "definitions": dict(sorted(builder.definitions.items())),
    }


class _SchemaBuilder:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.definitions: dict[str, JsonSchema] = {
            REPLACE_KEY: {"type": "boolean", "description": "If true, discards the earlier contents."}
        }

    def build_table_schema(self, table: str) -> JsonSchema:
        registry = self._library.registries[table]
        if table in PER_RULESET_TABLES:
            entries = {
                name: self._build_class_schema_reference(self._library.get_entry_type(table, name))
                for name in registry
            }
            return {"type": "object", "properties": entries, "additionalProperties": False}
        entry_schema = self._build_class_schema(registry.entry_type)
        entry_schema["properties"][LIKE_KEY] = {
            "type": "string",
            "description": f"The {registry.kind_name} that this entry starts as a copy of.",
            "examples": sorted(registry),
        }
        return {
            "type": "object",
            "description": f"Each {registry.kind_name}, by id. To change one, give only what differs.",
            "additionalProperties": entry_schema,
        }

    def _build_class_schema_reference(self, owner: type) -> JsonSchema:
        name = f"{owner.__module__}.{owner.__qualname__}"
        if name not in self.definitions:
            self.definitions[name] = {}  # ends the recursion if `owner` contains itself
            self.definitions[name] = self._build_class_schema(owner)
        return _build_schema_reference(name)

    def _build_class_schema(self, owner: type) -> JsonSchema:
        properties = {field.name: self._build_field_schema(owner, field) for field in fields(owner)}
        schema = {
            "type": "object",
            "properties": properties | {REPLACE_KEY: _build_schema_reference(REPLACE_KEY)},
            "additionalProperties": False,
        }
        return schema | ({"description": _list_docstring_sentences(owner)[0]} if owner.__doc__ else {})

    def _build_field_schema(self, owner: type, field: Attribute[Any]) -> JsonSchema:
        schema = self._build_value_schema(field.type, (owner, field.name))
        sentences = [
            sentence
            for base_class in filter(has, owner.__mro__)
            for sentence in _list_docstring_sentences(base_class)
            if f"`{field.name}`" in sentence
        ]
        if table := get_field_value_limit(limits.REFERENCED_TABLES, owner, field.name, ""):
            sentences.append(f"Refers to `[{table}]` by id.")
        if schema.get("type") in ("integer", "number"):
            sentences.append(f"From {schema['minimum']:,} to {schema['maximum']:,}.")
        if "description" in schema:
            sentences.append(schema["description"])
        if field.default is NOTHING:
            sentences.append("Required in a new entry.")
        elif type(field.default) in (bool, int, float, str) and field.default != "":
            schema["default"] = field.default
        if not sentences:
            return schema
        # Draft 7 ignores the siblings of `$ref`.
        return ({"allOf": [schema]} if "$ref" in schema else schema) | {"description": " ".join(sentences)}

    def _build_value_schema(self, value_type: Any, field: _FieldRef) -> JsonSchema:
        origin, type_args = get_origin(value_type), get_args(value_type)
        if origin in (Union, UnionType):
            return self._build_value_schema(next(arg for arg in type_args if arg is not NoneType), field)
        if origin is tuple:
            return self._build_list_schema(type_args[0], field)
        if origin is dict:
            item_schema = self._build_value_schema(type_args[1], field)
            keys = get_args(type_args[0]) if get_origin(type_args[0]) is Literal else ()
            return {
                "type": "object",
                "properties": dict.fromkeys(keys, item_schema)
                | {REPLACE_KEY: _build_schema_reference(REPLACE_KEY)},
                "additionalProperties": False if keys else item_schema,
            }
        if _is_attrs_class(value_type):
            return self._build_class_schema_reference(value_type)
        return self._build_scalar_schema(value_type, field)

    def _build_list_schema(self, item_type: Any, field: _FieldRef) -> JsonSchema:
        """An array replaces the whole list. A table changes the items that it names by index, id or name."""
        item_schema = self._build_value_schema(item_type, field)
        minimum, maximum = get_field_value_limit(limits.LIST_LENGTH_BOUNDS, *field, (0, MAX_LIST_LENGTH))
        required_keys = list_required_keys(item_type) if _is_attrs_class(item_type) else []
        return {
            "type": ["array", "object"],
            "items": {"allOf": [item_schema], "required": required_keys} if required_keys else item_schema,
            "minItems": minimum,
            "maxItems": maximum,
            "additionalProperties": item_schema,
        }

    def _build_scalar_schema(self, value_type: Any, field: _FieldRef) -> JsonSchema:
        if get_origin(value_type) is Literal:
            return {"type": "string", "enum": list(get_args(value_type))}
        if value_type is bool:
            return {"type": "boolean"}
        if value_type is Amount:
            return {
                "type": ["integer", "string"],
                "minimum": 0,
                "maximum": limits.MAX_FLAT_AMOUNT,
                "pattern": AMOUNT_PATTERN,
                "description": 'A number or d6s, such as 3, "2d6" or "2d6+1".',
            }
        if value_type in (int, float):
            minimum, maximum = get_field_value_limit(limits.NUMBER_BOUNDS, *field, limits.DEFAULT_BOUNDS)
            type_name = "integer" if value_type is int else "number"
            return {"type": type_name, "minimum": minimum, "maximum": maximum}
        max_length = get_field_value_limit(limits.MAX_TEXT_LENGTHS, *field, limits.MAX_LINE_LENGTH)
        schema: JsonSchema = {"type": "string", "maxLength": max_length}
        if table := get_field_value_limit(limits.REFERENCED_TABLES, *field, ""):
            schema["examples"] = sorted(self._library.registries[table])  # not `enum`: a pack adds ids
        return schema


def _build_schema_reference(definition_name: str) -> JsonSchema:
    return {"$ref": f"#/definitions/{definition_name}"}


def _is_attrs_class(value_type: Any) -> bool:
    return isinstance(value_type, type) and has(value_type)


def _list_docstring_sentences(owner: type) -> list[str]:
    """Split the docstring of `owner` into sentences."""
    return re.split(r"(?<=\.) (?=[A-Z`])", " ".join(cleandoc(owner.__doc__ or "").split()))
