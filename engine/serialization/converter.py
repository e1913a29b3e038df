"""The strict cattrs converter between objects and plain data, shared by content and saves."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from attrs import Attribute, has
from cattrs import Converter, ForbiddenExtraKeysError
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from engine.dice.amount import Amount
from engine.serialization.tagged import Tagged
from engine.serialization.unicode_lookalikes import format_non_ascii_note, replace_lookalikes

MAX_LISTED_NAMES = 12
CONTROL_CHARACTERS = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# The exceptions that structuring invalid data can raise, including those of a class's own validators.
STRUCTURE_ERRORS = (
    ForbiddenExtraKeysError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    AssertionError,
)


def get_stored_key(field: Attribute[Any]) -> str:
    """Return the key under which `field` is stored: its `override(rename=...)` annotation, or its name."""
    renames = (getattr(item, "rename", None) for item in getattr(field.type, "__metadata__", ()))
    return next(filter(None, renames), field.name)


def format_unknown_name(kind: str, name: str, known_names: Iterable[object]) -> str:
    """Return the error message for a `name` that is not in `known_names`, with any close matches."""
    names = sorted(map(str, known_names))
    subject = f"unknown {kind} {name!r}{format_non_ascii_note(name, ''.join(names))}"
    if close_matches := get_close_matches(replace_lookalikes(name).lower(), names):
        return f"{subject}: did you mean {' or '.join(close_matches)}?"
    return (
        f"{subject}: choose from {join_first_items_and_count_rest(names, MAX_LISTED_NAMES) or 'nothing yet'}"
    )


def join_first_items_and_count_rest(items: Sequence[str], shown_count: int, separator: str = ", ") -> str:
    """Join the first `shown_count` items and count the rest. A single remaining item is shown instead."""
    if len(items) <= shown_count + 1:
        return separator.join(items)
    return f"{separator.join(items[:shown_count])} (and {len(items) - shown_count} more)"


def _build_type_check_hook(expected: str, *types: type) -> Callable[[Any, Any], Any]:
    def check_type(value: Any, _: Any) -> Any:
        if type(value) not in types:
            raise ValueError(f"expected {expected}, found {value!r:.40}")
        return value

    return check_type


_require_list = _build_type_check_hook("a list", list, tuple)
_require_dict = _build_type_check_hook("a table", dict)
_require_string = _build_type_check_hook("text in quotes", str)
_require_number = _build_type_check_hook("a number", int, float)


def _structure_float(value: Any, _: Any) -> float:
    """Convert an `int`, as a compiled class does, so that equal values are always stored as equal text."""
    try:
        return float(_require_number(value, float))
    except OverflowError:
        raise ValueError("the number is too large") from None


def _structure_text(value: Any, _: Any) -> str:
    text: str = _require_string(value, str)
    if match := CONTROL_CHARACTERS.search(text):
        raise ValueError(f"text holds the control character {match.group()!a}: remove it")
    return text


def _structure_literal(value: Any, literal_type: Any) -> str:
    if type(value) is str and value in get_args(literal_type):
        return value
    word, choices = replace_lookalikes(_structure_text(value, str)).strip().lower(), get_args(literal_type)
    matched_choice: str | None = next((choice for choice in choices if choice.lower() == word), None)
    if matched_choice is None:
        raise ValueError(format_unknown_name("value", word, choices))
    return matched_choice


def _structure_dice_amount(value: Any, _: Any) -> Amount:
    text = str(value) if type(value) is int else replace_lookalikes(_structure_text(value, str))
    try:
        return Amount.parse_dice_notation(text)
    except ValueError as error:
        raise ValueError(f"{error}{format_non_ascii_note(text)}") from None


def _build_tuple_hook(tuple_type: Any) -> Callable[[Any, Any], Any]:
    structure_list = converter.get_structure_hook(list[get_args(tuple_type)[0]])  # type: ignore[misc]
    list_type = list[get_args(tuple_type)[0]]  # type: ignore[misc,valid-type]
    return lambda value, _: tuple(structure_list(_require_list(value, list), list_type))


def _build_component_table_hook(table_type: Any) -> Callable[[Any, Any], Any]:
    """Return a hook that structures a component table, converting JSON's string keys to entity ids."""
    component = get_args(table_type)[1]
    return lambda value, _: {
        int(key): converter.structure(item, component) for key, item in _require_dict(value, dict).items()
    }


@cache
def _get_structure_function(cls: type) -> Callable[[Any, Any], Any]:
    return make_dict_structure_fn(cls, converter)


@cache
def _get_unstructure_function(cls: type) -> Callable[[Any], dict[str, Any]]:
    return make_dict_unstructure_fn(cls, converter)


def _structure_tagged_object(value: Any, base: type) -> Any:
    base = get_origin(base) or base
    fields = dict(_require_dict(value, dict))
    tag = _require_string(fields.pop("type", getattr(base, "tag", None)), str)
    cls = Tagged.classes_by_tag.get(tag)
    if cls is None or not issubclass(cls, base):
        raise ValueError(f"'type' is {tag!r}, which this version does not support here")
    tagged_class: type = cls
    return _get_structure_function(tagged_class)(fields, tagged_class)


def _unstructure_tagged_object(value: Tagged) -> dict[str, Any]:
    cls: type = type(value)
    return {"type": value.tag, **_get_unstructure_function(cls)(value)}


def _is_attrs_class(annotation: Any) -> bool:
    return isinstance(annotation, type) and has(annotation)


def _is_tagged_type(annotation: Any) -> bool:
    cls = get_origin(annotation) or annotation  # `Action[StateT]` is stored like `Action`
    return isinstance(cls, type) and issubclass(cls, Tagged)


def _build_generic_type_predicate(
    origin: object, index: int = 0, argument: object = None
) -> Callable[[Any], bool]:
    def matches_annotation(annotation: Any) -> bool:
        actual_origin: object = get_origin(annotation)
        return actual_origin is origin and (argument is None or get_args(annotation)[index] is argument)

    return matches_annotation


# Detailed validation doubles the code that cattrs compiles at every start, and packs have their own report.
converter = Converter(forbid_extra_keys=True, detailed_validation=False)
# By itself, cattrs compiles a class's hook again for each field of that type. Later hooks take precedence.
converter.register_structure_hook_factory(_is_attrs_class, lambda cls: _get_structure_function(cls))
converter.register_structure_hook(int, _build_type_check_hook("a whole number", int))
converter.register_structure_hook(float, _structure_float)
converter.register_structure_hook(bool, _build_type_check_hook("true or false", bool))
converter.register_structure_hook(str, _structure_text)
converter.register_structure_hook(Amount, _structure_dice_amount)
converter.register_unstructure_hook(Amount, str)
converter.register_structure_hook_func(_build_generic_type_predicate(Literal), _structure_literal)
converter.register_structure_hook_factory(_build_generic_type_predicate(tuple, -1, ...), _build_tuple_hook)
converter.register_structure_hook_factory(
    _build_generic_type_predicate(dict, 0, int), _build_component_table_hook
)
converter.register_structure_hook_func(_is_tagged_type, _structure_tagged_object)
converter.register_unstructure_hook_func(_is_tagged_type, _unstructure_tagged_object)

Id = Annotated[str, "id"]

converter.register_structure_hook_func(
    lambda annotation: annotation == Id, lambda value, _: converter.structure(value, str).strip().lower()
)
