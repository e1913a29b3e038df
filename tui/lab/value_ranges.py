"""Parsing of `KEY=VALUE` and `KEY=RANGE` arguments."""

import re

from attrs import frozen

from content.library import ContentError
from engine.dice.amount import Amount
from engine.serialization.unicode_lookalikes import replace_lookalikes

DEFAULT_POINT_COUNT = 9
MAX_POINT_COUNT = 41
_RANGE_PATTERN = re.compile(r"([-+\dd\s]+?)\s*(?:\.\.|to)\s*([-+\dd\s]+?)(?:\s*:\s*([1-9]\d{0,5}))?", re.I)
_INTEGER_PATTERN = re.compile(r"-?\d{1,6}")


@frozen
class SweepAxis:
    key: str
    values: tuple[str, ...]


def parse_key_value(text: str) -> tuple[str, str]:
    key, separator, value = text.partition("=")
    if not (separator and key.strip() and value.strip()):
        raise ContentError(f"{text!r:.60} is not KEY=VALUE: write it like foes.ursa.health=40 or team=rust")
    return key.strip(), value.strip()


def parse_sweep_axis(text: str, *, all_integers: bool = False) -> SweepAxis:
    key, range_text = parse_key_value(text)
    return SweepAxis(key, tuple(parse_value_range(range_text, all_integers=all_integers)))


def _list_integers_in_range(first: int, last: int, step: int | None) -> list[int]:
    low, high = sorted((first, last))
    return [*range(low, high, step or max(1, round((high - low) / (DEFAULT_POINT_COUNT - 1)))), high]


def _interpolate_dice_amounts(first: Amount, last: Amount, step: int | None) -> list[Amount]:
    """Step the dice and interpolate the constant, or step the constant if the ends have the same dice."""
    first, last = sorted((first, last))
    if first.dice == last.dice:
        return [Amount(first.dice, flat) for flat in _list_integers_in_range(first.flat, last.flat, step)]
    flat_per_die = (last.flat - first.flat) / (last.dice - first.dice)
    return [
        Amount(dice, first.flat + round(flat_per_die * (dice - first.dice)))
        for dice in _list_integers_in_range(first.dice, last.dice, step)
    ]


def _expand_value_range(first: str, last: str, step: int | None) -> list[str]:
    if _INTEGER_PATTERN.fullmatch(first) and _INTEGER_PATTERN.fullmatch(last):
        return list(map(str, _list_integers_in_range(int(first), int(last), step)))
    try:
        return list(
            map(
                str,
                _interpolate_dice_amounts(
                    Amount.parse_dice_notation(first), Amount.parse_dice_notation(last), step
                ),
            )
        )
    except ValueError as error:
        raise ContentError(str(error)) from None


def parse_value_range(text: str, *, all_integers: bool = False) -> list[str]:
    """Parse `20..60`, `20..60:10`, `1d6..4d6` or `1d6,2d6` into a list of distinct values.

    Without a step, a range yields about `DEFAULT_POINT_COUNT` values, or every one if `all_integers`.
    """
    if range_match := _RANGE_PATTERN.fullmatch(replace_lookalikes(text.replace("…", "..")).strip()):
        step = int(range_match[3]) if range_match[3] else 1 if all_integers else None
        values = _expand_value_range(range_match[1], range_match[2], step)
    else:
        values = list(dict.fromkeys(value.strip() for value in text.split(",") if value.strip()))
    if len(values) < 2:
        raise ContentError(
            f"{text!r:.40} is no range: write it like 20..60, 20..60:10, 1d6..4d6 or 1d6,2d6+1"
        )
    if len(values) > MAX_POINT_COUNT and not all_integers:
        raise ContentError(f"a sweep has at most {MAX_POINT_COUNT} values: take a larger step")
    return values
