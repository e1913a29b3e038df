"""Limits on a replay's data, checked before it is structured so that an invalid file is rejected quickly."""

from typing import Any

from saves.format import SaveError

MAX_REPLAY_BYTES = 4 << 20
MAX_DECOMPRESSED_SIZE = 16 << 20
MAX_REPLAY_ACTIONS = 30_000
MAX_REPLAY_NUMBER = 100_000  # for any value of a combatant, map or rules configuration; bounds a roll's cost
MAX_SIDES, MAX_BASE_DICE, MAX_EXTRA_DICE = 20, 3, 100
# Stored keys whose values are only compared, and may reach FOREVER. `roll_count` has a limit of its own.
_UNBOUNDED_KEYS = ("until", "wanes", "leaders", "roll_count")


def validate_number_limits(value: Any) -> None:
    """Raise `SaveError` if the plain data `value` contains a number or a roll above the limits."""
    if isinstance(value, dict):
        if "sides" in value and "base" in value:  # structuring a roll computes its odds
            base_dice = value["base"] + abs(value.get("edge", 0))
            if (
                value["sides"] > MAX_SIDES
                or base_dice > MAX_BASE_DICE
                or value.get("extra", 0) > MAX_EXTRA_DICE
            ):
                raise SaveError("it holds a roll with more dice or sides than any fight has")
        for key, item in value.items():
            if key not in _UNBOUNDED_KEYS:
                validate_number_limits(item)
    elif isinstance(value, list):
        for item in value:
            validate_number_limits(item)
    elif isinstance(value, int | float) and not abs(value) <= MAX_REPLAY_NUMBER:
        raise SaveError(f"it holds a number over {MAX_REPLAY_NUMBER:,}, which no fight does")
