"""The probability distribution of a hero's vitals after a sequence of attacks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine.dice.amount import Amount
from engine.dice.rolls import Modifier, count_dice_outcomes_by_total
from engine.dice.sources import MedianDice
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.damage import Hit, apply_hit
from engine.systems.damage_forecast import Mitigation, get_damage_mitigation
from engine.systems.status_effects import remove_status, set_status

MAX_EXACT_DICE = 40
DICE_PER_ROUNDING_STEP = 8


class Vitals(NamedTuple):
    aura: int
    health: int
    shield: int
    is_active: bool


class Branch(NamedTuple):
    """The chance of one `Vitals`, and the most damage among the sequences of rolls that lead to it."""

    chance: float
    worst_damage: int


type Transition = tuple[Vitals, int]  # the vitals after a hit, and its damage after mitigation


def _get_vitals(fight: FightState, hero: EntityId) -> Vitals:
    shield = fight.get_status_amount(hero, "shielded")
    return Vitals(fight.aura[hero], fight.health[hero], shield, fight.is_active(hero))


def _set_vitals(fight: FightState, hero: EntityId, vitals: Vitals) -> None:
    fight.aura[hero], fight.health[hero] = vitals.aura, vitals.health
    remove_status(fight, hero, "shielded")
    if vitals.shield:
        set_status(fight, hero, "shielded", until=fight.get_next_turn(hero), amount=vitals.shield)


class VitalsRules:
    """Memoizes `apply_hit`. One instance may serve every state of one fight."""

    def __init__(self) -> None:
        self._transitions: dict[tuple[EntityId, Mitigation, Vitals, int], Transition] = {}

    def get_vitals_after_hit(
        self, fight: FightState, hero: EntityId, vitals: Vitals, amount: int, *, is_area: bool
    ) -> Transition:
        key = (hero, get_damage_mitigation(fight, hero, is_area=is_area), vitals, amount)
        if key not in self._transitions:
            clone = fight.clone_state()
            _set_vitals(clone, hero, vitals)
            hit = Hit("", None, modifiers=(Modifier("", amount),), is_area=is_area)
            damage = apply_hit(clone, ActionContext(MedianDice()), hero, hit)
            self._transitions[key] = _get_vitals(clone, hero), damage
        return self._transitions[key]


def _add_outcome_probability(
    branches: dict[Vitals, Branch], vitals: Vitals, chance: float, worst_damage: int
) -> None:
    if chance:
        known = branches.get(vitals)
        branches[vitals] = (
            Branch(known.chance + chance, max(known.worst_damage, worst_damage))
            if known
            else Branch(chance, worst_damage)
        )


def compute_dice_total_distribution(amount: Amount) -> dict[int, float]:
    """Return the chance of each total of `amount`.

    Above `MAX_EXACT_DICE`, totals other than the maximum are rounded to about 40 values, because the cost of
    a forecast is the number of totals times the number of distinct vitals.
    """
    step = amount.dice // DICE_PER_ROUNDING_STEP if amount.dice > MAX_EXACT_DICE else 1
    max_total, chances = 6 * amount.dice, defaultdict[int, float](float)
    for total, way_count in enumerate(count_dice_outcomes_by_total(amount.dice, 6)):
        if way_count:
            rounded_total = max_total - round((max_total - total) / step) * step
            chances[rounded_total + amount.flat] += way_count / 6**amount.dice
    return chances


class VitalsDistribution:
    """Starts from the vitals of `hero` in `fight`, which must not change during its use."""

    def __init__(self, rules: VitalsRules, fight: FightState, hero: EntityId) -> None:
        self._rules, self._fight, self._hero = rules, fight, hero
        self._branches = {_get_vitals(fight, hero): Branch(1.0, 0)}
        self.mean_damage = 0.0

    def add_attack_to_distribution(self, odds: float, damage: Sequence[Amount], *, is_area: bool) -> None:
        """Add one roll that, with probability `odds`, applies each of `damage` as a separate hit."""
        branches: dict[Vitals, Branch] = {}
        for vitals, branch in self._branches.items():
            _add_outcome_probability(branches, vitals, branch.chance * odds, branch.worst_damage)
        for amount in damage:
            branches = self._apply_damage(branches, amount, is_area=is_area)
        for vitals, branch in self._branches.items():
            _add_outcome_probability(branches, vitals, branch.chance * (1 - odds), branch.worst_damage)
        self._branches = branches

    def _apply_damage(
        self, branches: dict[Vitals, Branch], amount: Amount, *, is_area: bool
    ) -> dict[Vitals, Branch]:
        totals = compute_dice_total_distribution(amount).items()
        results: dict[Vitals, Branch] = {}
        for vitals, branch in branches.items():
            if not vitals.is_active:
                _add_outcome_probability(results, vitals, *branch)
                continue
            for total, total_chance in totals:
                next_vitals, damage = self._rules.get_vitals_after_hit(
                    self._fight, self._hero, vitals, total, is_area=is_area
                )
                self.mean_damage += branch.chance * total_chance * damage
                _add_outcome_probability(
                    results, next_vitals, branch.chance * total_chance, branch.worst_damage + damage
                )
        return results

    def apply_median_vitals(self, fight: FightState) -> None:
        """Give the hero in `fight` the median of the vitals in which the hero is still active, if any."""
        active_vitals = sorted((vitals for vitals in self._branches if vitals.is_active), reverse=True)
        cumulative_chance = 0.0
        for vitals in active_vitals:
            cumulative_chance += self._branches[vitals].chance
            if cumulative_chance >= 0.5 or vitals is active_vitals[-1]:
                _set_vitals(fight, self._hero, vitals)
                return

    def _sum_outcome_chances(self, outcomes: Sequence[Vitals]) -> float:
        """Return exactly 1 if `outcomes` are all the outcomes, whatever the rounding error."""
        if len(outcomes) == len(self._branches):
            return 1.0
        return sum((self._branches[vitals].chance for vitals in outcomes), 0.0)

    @property
    def worst_damage(self) -> int:
        return max(branch.worst_damage for branch in self._branches.values())

    @property
    def aura_break_chance(self) -> float:
        """0 if the Aura is already broken."""
        if not self._fight.aura[self._hero]:
            return 0.0
        return self._sum_outcome_chances([vitals for vitals in self._branches if not vitals.aura])

    @property
    def fall_chance(self) -> float:
        return self._sum_outcome_chances([vitals for vitals in self._branches if not vitals.is_active])
