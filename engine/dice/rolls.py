"""Roll descriptions, which the dice, the displayed odds, the AI and the log all use."""

from collections import Counter
from functools import lru_cache
from itertools import product
from typing import Annotated, Literal

from attrs import define, field, frozen
from cattrs import override

from engine.dice.sources import DiceSource

Natural = Literal["", "high", "low"]


@frozen
class Modifier:
    """A named bonus or penalty. `rule` is the id of the rule that grants it."""

    name: str
    value: int
    rule: str = ""


@frozen
class Roll:
    """`base_dice` plus `extra_dice` plus `modifiers`, compared with `threshold`.

    An `advantage` of +1 or -1 rolls one more base die and drops the lowest or the highest. If `has_naturals`,
    maximum faces on the kept base dice succeed and add an extra die, and all ones fail. `threshold_modifiers`
    are already included in `threshold`. `rules` are the ids of other rules that affected the roll.
    """

    sides: int
    base_dice: Annotated[int, override(rename="base")]
    modifiers: tuple[Modifier, ...]
    threshold: Annotated[int, override(rename="against")]
    threshold_name: Annotated[str, override(rename="against_name")] = ""
    threshold_modifiers: Annotated[tuple[Modifier, ...], override(rename="shifts")] = ()
    wins_ties: bool = True
    extra_dice: Annotated[int, override(rename="extra")] = 0
    advantage: Annotated[int, override(rename="edge")] = 0
    has_naturals: Annotated[bool, override(rename="naturals")] = False
    rules: tuple[str, ...] = ()
    bonus: int = field(init=False, eq=False)
    chance: float = field(init=False, eq=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "bonus", sum([modifier.value for modifier in self.modifiers]))
        object.__setattr__(self, "chance", self.get_success_chance_by_margin(0))

    @property
    def required_dice_total(self) -> int:
        """The minimum sum of the faces that succeeds."""
        return self.threshold - self.bonus + (not self.wins_ties)

    def get_success_chance_by_margin(self, margin: int) -> float:
        """Return the chance of success or, given a `margin`, of exceeding `threshold` by that much."""
        required_total = self.threshold - self.bonus + margin if margin else self.required_dice_total
        return _compute_success_chance(
            self.sides,
            self.base_dice,
            self.extra_dice,
            self.advantage,
            self.has_naturals,
            required_total,
            not margin,
        )

    def __str__(self) -> str:
        advantage_text = {1: " with advantage", 0: "", -1: " with disadvantage"}[self.advantage]
        dice_text = f"{self.base_dice + self.extra_dice}d{self.sides}"
        return f"{dice_text}{format_roll_modifiers(self.modifiers)}{advantage_text} {self.threshold_text}"

    @property
    def threshold_text(self) -> str:
        modifier_text = (
            f" ({format_roll_modifiers(self.threshold_modifiers).strip()})"
            if self.threshold_modifiers
            else ""
        )
        name = f"{self.threshold_name} " if self.threshold_name else ""
        return f"{'vs' if self.wins_ties else 'to beat'} {name}{self.threshold}{modifier_text}"


@define
class RollResult:
    """The outcome of a roll. `faces` are the kept dice, base dice first."""

    faces: tuple[int, ...]
    total: int
    success: bool
    natural: Natural = ""
    dropped: int = 0


def format_roll_modifiers(modifiers: tuple[Modifier, ...]) -> str:
    return "".join(f" {modifier.value:+} {modifier.name}" for modifier in modifiers)


def roll_dice(roll: Roll, dice: DiceSource) -> RollResult:
    sides = roll.sides
    faces = [dice.roll_die(sides) for _ in range(roll.base_dice + abs(roll.advantage))]
    dropped = _drop_advantage_die(faces, roll.advantage) if roll.advantage else 0
    natural = _classify_natural_roll(faces, sides) if roll.has_naturals else ""
    for _ in range(roll.extra_dice + (natural == "high")):
        faces.append(dice.roll_die(sides))
    dice_total = sum(faces)
    success = natural == "high" if natural else dice_total >= roll.required_dice_total
    return RollResult(
        tuple(faces), dice_total + roll.bonus, success=success, natural=natural, dropped=dropped
    )


def force_roll_result(roll: Roll, *, success: bool) -> RollResult:
    """Return the result that succeeds or fails by the smallest margin, for previews."""
    dice_total = roll.required_dice_total if success else roll.required_dice_total - 1
    return RollResult((dice_total,), dice_total + roll.bonus, success=success)


def _drop_advantage_die(faces: list[int], advantage: int) -> int:
    face = min(faces) if advantage > 0 else max(faces)
    faces.remove(face)
    return face


def _classify_natural_roll(faces: list[int], sides: int) -> Natural:
    dice_total = sum(faces)
    return "high" if dice_total == sides * len(faces) else "low" if dice_total == len(faces) else ""


@lru_cache(maxsize=512)
def count_dice_outcomes_by_total(dice_count: int, sides: int) -> tuple[int, ...]:
    """Return the number of ways that `dice_count` dice make each total, indexed by the total."""
    totals = [1]
    for _ in range(dice_count):
        padded, window_sum, totals = [0, *totals] + [0] * (sides - 1), 0, []
        for index, way_count in enumerate(padded):
            window_sum += way_count - (padded[index - sides] if index >= sides else 0)
            totals.append(window_sum)
    return tuple(totals)


@lru_cache(maxsize=64)
def _count_kept_dice_outcomes(
    sides: int, base_dice: int, advantage: int, *, has_naturals: bool
) -> Counter[tuple[int, Natural]]:
    kept_outcomes: Counter[tuple[int, Natural]] = Counter()
    for rolled_faces in product(range(1, sides + 1), repeat=base_dice + abs(advantage)):
        faces = list(rolled_faces)
        if advantage:
            _drop_advantage_die(faces, advantage)
        kept_outcomes[sum(faces), _classify_natural_roll(faces, sides) if has_naturals else ""] += 1
    return kept_outcomes


@lru_cache(maxsize=16384)
def _compute_success_chance(
    sides: int,
    base_dice: int,
    extra_dice: int,
    advantage: int,
    has_naturals: bool,
    required_total: int,
    natural_always_succeeds: bool,
) -> float:
    """Return the chance of rolling `required_total`, counted in integers so that 0 and 1 are exact.

    The booleans are positional because every `Roll` calls this, and keywords slow the cache lookup.
    """
    kept_outcomes = _count_kept_dice_outcomes(sides, base_dice, advantage, has_naturals=has_naturals)
    outcome_count: int = sides ** (extra_dice + 1)
    success_count = 0
    for (dice_total, natural), way_count in kept_outcomes.items():
        shortfall = max(0, required_total - dice_total)
        if natural == "high":
            success_count += way_count * (
                outcome_count
                if natural_always_succeeds
                else sum(count_dice_outcomes_by_total(extra_dice + 1, sides)[shortfall:])
            )
        elif not natural:
            success_count += (
                way_count * sides * sum(count_dice_outcomes_by_total(extra_dice, sides)[shortfall:])
            )
    return success_count / (kept_outcomes.total() * outcome_count)


def compute_any_success_chance(rolls: tuple[Roll, ...]) -> float:
    failure_chance = 1.0
    for roll in rolls:
        failure_chance *= 1 - roll.chance
    return 1 - failure_chance


def format_percent(chance: float) -> str:
    """Format `chance` as a percentage. Only exactly 0 and 1 give 0% and 100%."""
    percent = round(chance * 100)
    if chance not in (0, 1):
        percent = min(99, max(1, percent))
    return f"{percent}%"
