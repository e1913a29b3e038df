"""Dice amounts such as 2d6+1."""

import re
from typing import NamedTuple

MAX_DICE = 200
MAX_FLAT = 9999
_AMOUNT_PATTERN = re.compile(r"([0-9]{0,9})\s*d\s*6(?:\s*([+-])\s*([0-9]{1,9}))?|([0-9]{1,9})")


class Amount(NamedTuple):
    """A number of d6s plus a constant. Both rulesets roll damage on d6s only.

    It is a tuple because it is a cache key for the odds, and tuples hash fastest.
    """

    dice: int = 0
    flat: int = 0

    @classmethod
    def parse_dice_notation(cls, text: str) -> Amount:
        match = _AMOUNT_PATTERN.fullmatch(text.strip().lower())
        if not match:
            raise ValueError(f"{text!r:.40} is not an amount: write it like 2d6, 1d6+2 or 3 (d6s only)")
        count, sign, flat, constant = match.groups()
        amount = cls(0, int(constant)) if constant else cls(int(count or 1), int(f"{sign or ''}{flat or 0}"))
        if amount.dice > MAX_DICE or abs(amount.flat) > MAX_FLAT:
            raise ValueError(f"{text!r} is too large: the limit is {MAX_DICE}d6+{MAX_FLAT}")
        return amount

    @property
    def mean(self) -> float:
        return 3.5 * self.dice + self.flat

    def __bool__(self) -> bool:
        return bool(self.dice or self.flat)

    def __str__(self) -> str:
        if not self.dice:
            return str(self.flat)
        return f"{self.dice}d6{self.flat:+}" if self.flat else f"{self.dice}d6"
