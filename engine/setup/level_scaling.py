"""The table that scales foes by level and difficulty, and the encounter budget that follows from it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Protocol

from attrs import astuple, frozen

from engine.model.components import Combatant, Difficulty


@frozen
class ScalingRow:
    """Foe scaling for one level and difficulty. Levels between two rows are interpolated.

    `count`, `damage` and `health` multiply the foes' number, damage and health. Under d6, `aim` is added to
    their attack rolls and `guard` to their agility. Under roc, `aim` is added to their Attack and Special,
    and `guard` to their Defense and, times `speed_per_guard`, their Speed.
    """

    level: int
    count: float
    damage: float
    health: float
    aim: float
    guard: float


def interpolate_scaling_row_at_level(rows: Sequence[ScalingRow], level: int) -> ScalingRow:
    """Interpolate `rows` linearly at `level`. Outside their range, return the first or last row."""
    for low, high in pairwise(rows):
        if low.level <= level <= high.level:
            fraction = (level - low.level) / (high.level - low.level)
            value_pairs = zip(astuple(low)[1:], astuple(high)[1:], strict=True)
            return ScalingRow(level, *(start + fraction * (end - start) for start, end in value_pairs))
    return rows[0] if level < rows[0].level else rows[-1]


class _ScalingConfig(Protocol):
    @property
    def budget(self) -> float: ...

    @property
    def grades(self) -> Mapping[Difficulty, Sequence[ScalingRow]]: ...


def compute_encounter_budget(
    config: _ScalingConfig, party: Sequence[Combatant], difficulty: Difficulty
) -> float:
    """Return the total foe cost that a generated fight against `party` aims for."""
    return config.budget * len(party) * config.grades[difficulty][0].count
