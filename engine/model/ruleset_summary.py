"""What a menu shows of a ruleset, apart from its rules so that it is cheap to import."""

from typing import NamedTuple


class RulesetSummary(NamedTuple):
    """`description` summarizes the play style."""

    id: str
    name: str
    author: str
    description: str
