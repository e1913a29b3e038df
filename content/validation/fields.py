"""Validation of an entry's TOML data against its class: keys, types, ranges and referenced ids."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from attrs import NOTHING, fields, has

from content.library import ENCOUNTER_REFERENCE_KEY, Library
from content.loading.overrides import ErrorReporter
from content.validation import limits
from content.validation.limits import get_field_value_limit
from engine.definitions.ruleset_definition import MAX_LIST_LENGTH
from engine.dice.amount import Amount
from engine.serialization.converter import converter, format_unknown_name
from engine.serialization.unicode_lookalikes import replace_lookalikes

INVALID = sentinel("INVALID")
CASE_INSENSITIVE_FIELDS = ("roll",)  # text fields that a ruleset reads, in any letter case
_LITERAL_NAMES = frozendict({int: "a whole number", float: "a number", bool: "true or false"})
type _FieldRef = tuple[type, str]  # the owning class and the field name


class FieldValidator:
    """Reports every invalid field of an entry. `known_ids` holds the ids that may be referenced, by table.

    Each method returns the valid part of a value, or `INVALID`, so that later checks can still run on the
    rest of the entry.
    """

    def __init__(
        self, library: Library, known_ids: Mapping[str, Collection[str]], report_error: ErrorReporter
    ) -> None:
        self._registries, self._known_ids, self._report_error = library.registries, known_ids, report_error
        self.suggests_ids = True  # a suggestion costs time in proportion to the table's size
        self.has_unmatched_key = False  # whether an unknown key had no close match among the fields
        self.dropped_record_keys: list[str] = []  # the key paths of tables that lack a valid required key

    def validate_attrs_entry(self, raw_entry: Any, owner: type, key: str) -> Any:
        if not isinstance(raw_entry, dict):
            return self._reject_value(key, f"expected a table, found {_describe_toml_value(raw_entry)}")
        fields_by_name = {field.name: field for field in fields(owner)}
        valid_values = {}
        suggested_keys: set[str] = set()  # already reported as misspelled, so not also as missing
        for name, value in raw_entry.items():
            if name in fields_by_name:
                validate = (
                    self._validate_nonempty_value
                    if fields_by_name[name].default is NOTHING
                    else self._validate_value
                )
                valid_values[name] = validate(
                    value, fields_by_name[name].type, f"{key}.{name}", (owner, name)
                )
            elif (name, value) != ("type", getattr(owner, "tag", None)):
                self._report_error(f"{key}.{name:.40}", format_unknown_name("key", name[:40], fields_by_name))
                close_matches = get_close_matches(name[:40], fields_by_name)
                suggested_keys.update(close_matches)
                self.has_unmatched_key |= not close_matches
        required_keys = list_required_keys(owner)
        if ENCOUNTER_REFERENCE_KEY in fields_by_name and (
            raw_entry.get(ENCOUNTER_REFERENCE_KEY) or ENCOUNTER_REFERENCE_KEY in suggested_keys
        ):
            if valid_values.get(ENCOUNTER_REFERENCE_KEY, INVALID) in (INVALID, ""):
                return self._discard_invalid_entry(key)
            required_keys = []  # the encounter supplies them
        for name in required_keys:
            if name not in valid_values and name not in suggested_keys:
                self._report_error(f"{key}.{name}", "it is missing: add it")
        valid_values = {name: value for name, value in valid_values.items() if value is not INVALID}
        return valid_values if valid_values.keys() >= set(required_keys) else self._discard_invalid_entry(key)

    def _discard_invalid_entry(self, key: str) -> Any:
        self.dropped_record_keys.append(key)
        return INVALID

    def _validate_value(self, value: Any, expected_type: Any, key: str, field: _FieldRef) -> Any:
        origin, type_args = get_origin(expected_type), get_args(expected_type)
        if origin in (Union, UnionType):
            return self._validate_value(
                value, next(member for member in type_args if member is not NoneType), key, field=field
            )
        if origin is tuple:
            return self._validate_list(value, type_args[0], key, field=field)
        if origin is dict:
            return self._validate_toml_table(value, expected_type, key, field=field)
        if expected_type is not Amount and isinstance(expected_type, type) and has(expected_type):
            return self.validate_attrs_entry(value, expected_type, key)
        try:
            return self._validate_scalar(value, expected_type, field)
        except ValueError as error:
            return self._reject_value(key, str(error))

    def _validate_nonempty_value(self, value: Any, expected_type: Any, key: str, field: _FieldRef) -> Any:
        """Like `_validate_value`, but also reject an empty string."""
        validated = self._validate_value(value, expected_type, key, field=field)
        return self._reject_value(key, "it is empty: fill it in") if validated == "" else validated

    def _validate_list(self, value: Any, item_type: Any, key: str, field: _FieldRef) -> Any:
        if not isinstance(value, list):
            return self._reject_value(
                key, f"expected a list in square brackets, found {_describe_toml_value(value)}"
            )
        minimum, maximum = get_field_value_limit(limits.LIST_LENGTH_BOUNDS, *field, (0, MAX_LIST_LENGTH))
        if not minimum <= len(value) <= maximum:
            expected_length = minimum if minimum == maximum else f"{minimum} to {maximum}"
            return self._reject_value(key, f"it has {len(value)} items: give it {expected_length}")
        items = [
            self._validate_nonempty_value(item, item_type, f"{key}[{index}]", field=field)
            for index, item in enumerate(value)
        ]
        valid_items = [item for item in items if item is not INVALID]
        return valid_items if len(valid_items) >= minimum else INVALID

    def _validate_toml_table(self, value: Any, expected_type: Any, key: str, field: _FieldRef) -> Any:
        if not isinstance(value, dict):
            return self._reject_value(key, f"expected a table, found {_describe_toml_value(value)}")
        if len(value) > MAX_LIST_LENGTH:
            return self._reject_value(key, f"it has {len(value)} keys: give it at most {MAX_LIST_LENGTH}")
        key_type, value_type = get_args(expected_type)
        pairs = [
            (
                self._validate_nonempty_value(name, key_type, item_key, field=(object, "name")),
                self._validate_nonempty_value(item, value_type, item_key, field=field),
            )
            for name, item in value.items()
            for item_key in [f"{key}.{name:.40}"]
        ]
        return {name: item for name, item in pairs if name is not INVALID and item is not INVALID}

    def _validate_scalar(self, value: Any, expected_type: Any, field: _FieldRef) -> Any:
        max_length = get_field_value_limit(limits.MAX_TEXT_LENGTHS, *field, limits.MAX_LINE_LENGTH)
        if isinstance(value, str):
            value = value.replace("\t", " ").strip()
            if len(value) > max_length:
                raise ValueError(f"it is {len(value):,} characters long: the limit is {max_length:,}")
            if "\n" in value and max_length < limits.MAX_PROSE_LENGTH:
                raise ValueError("it is shown on one line: remove the line breaks")
            if _is_quoted_literal(value, expected_type):
                raise ValueError(
                    f"expected {_LITERAL_NAMES[expected_type]}, found {value!r}: remove the quotes"
                )
        elif type(value) is int and abs(value) > 10**9:
            raise ValueError("the number is far too large (over 1,000,000,000): lower it")
        parsed = converter.structure(value, expected_type)
        if isinstance(parsed, Amount):
            if parsed.dice > limits.MAX_DICE_COUNT or abs(parsed.flat) > limits.MAX_FLAT_AMOUNT:
                raise ValueError(
                    f"{parsed} is too large: the limit is {limits.MAX_DICE_COUNT}d6+{limits.MAX_FLAT_AMOUNT}"
                )
            if parsed.mean < 0:
                raise ValueError(f"{parsed} has a negative average: subtract less")
            return value
        if type(parsed) in (int, float):
            minimum, maximum = get_field_value_limit(limits.NUMBER_BOUNDS, *field, limits.DEFAULT_BOUNDS)
            if not minimum <= parsed <= maximum:
                raise ValueError(f"{parsed} is out of range: give a number from {minimum:,} to {maximum:,}")
        elif table := get_field_value_limit(limits.REFERENCED_TABLES, *field, ""):
            parsed = self._resolve_entry_id(parsed.lower(), table)
        return parsed.lower() if field[1] in CASE_INSENSITIVE_FIELDS else parsed

    def _resolve_entry_id(self, entry_id: str, table: str) -> str:
        """Return `entry_id`, or its spelling without look-alikes. Raise `ValueError` if neither is known."""
        known_ids = self._known_ids[table]
        for spelling in (entry_id, replace_lookalikes(entry_id)):
            if not spelling or spelling in known_ids:
                return spelling
        suggestions = known_ids if self.suggests_ids else ()
        raise ValueError(format_unknown_name(self._registries[table].kind_name, entry_id, suggestions))

    def _reject_value(self, key: str, message: str) -> Any:
        self._report_error(key, message)
        return INVALID


def _is_quoted_literal(text: str, expected_type: Any) -> bool:
    if expected_type is bool:
        return text in ("true", "false")
    return expected_type in (int, float) and re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", text) is not None


def list_required_keys(owner: type) -> list[str]:
    return [field.name for field in fields(owner) if field.default is NOTHING]


def _describe_toml_value(value: Any) -> str:
    names = {dict: "a table", list: "a list", int: "a number"}
    return names.get(type(value)) or f"{value!r:.40}"
