"""Conversion of the distances in a text from feet to metres.

The rulebook, packs and saved logs hold distances only as prose, so the conversion is applied to text.
"""

import re
from collections.abc import Collection, Iterable

lazy from engine.setup.character_spec import CharacterSpec

FEET_PER_METRE = 3  # the rate in Test Chamber's rules
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,9})(?:\.\d{1,9})?"
# One number, a range (`5 to 10`, `5-10`) or a list (`5, 10 or 15`), followed by the unit.
_DISTANCE = re.compile(
    rf"(?<![\w.])((?:(?:{_NUMBER}, ){{0,9}}{_NUMBER},? (?:or|and|to) |{_NUMBER}[-–])?{_NUMBER})"
    r"([ -])(?:ft|feet|foot)\b(?![/\\]|\.\w)"  # not within a file path
)


def format_metres(feet: float) -> str:
    """Return `feet` in metres without the unit, rounded to 0.5, or to 0.1 if it is under 1 m."""
    metres = feet / FEET_PER_METRE
    rounded = round(metres, 1) if metres < 1 else round(metres * 2) / 2
    return f"{rounded:,.1f}".removesuffix(".0")


class ProtectedNames(set[str]):
    """The names of teams, heroes, weapons, Semblances and saves that look as if they contain a distance."""

    def add_protected_names(self, *names: str) -> None:
        self.update(name.strip() for name in names if _DISTANCE.search(name))

    def protect_character_names(self, specs: Iterable[CharacterSpec]) -> None:
        for spec in specs:
            self.add_protected_names(spec.name, spec.weapon.name)
            if spec.semblance:
                self.add_protected_names(
                    spec.semblance.name, spec.semblance.weak_name, spec.semblance.strong_name
                )


def convert_to_metres(text: str, protected_names: Collection[str] = ()) -> str:
    """Return `text` with each distance in metres, except those within one of `protected_names`."""
    name_spans = [
        match.span()
        for name in protected_names
        for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text)
    ]

    def convert_distance(distance: re.Match[str]) -> str:
        if any(start < distance.end() <= end for start, end in name_spans):
            return distance[0]
        numbers = re.sub(_NUMBER, lambda feet: format_metres(float(feet[0].replace(",", ""))), distance[1])
        return f"{numbers}{distance[2]}m"

    return _DISTANCE.sub(convert_distance, text)
