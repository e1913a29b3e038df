"""Damage mitigation by traits, and damage distributions."""

from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from engine.dice.amount import Amount
from engine.dice.rolls import count_dice_outcomes_by_total
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.statuses import GUARD_REACH_FEET, Trait
from engine.model.weapons import WeaponForm
from engine.systems.semblance_constructs import find_decoy_square

RESISTING_TRAITS: frozendict[WeaponForm, Trait] = frozendict({"melee": "bladeproof", "ranged": "bulletproof"})


class WeaponDamage(NamedTuple):
    """The damage of one hit by a weapon in `form`."""

    dice: int
    flat: int = 0
    form: WeaponForm | None = None

    @property
    def amount(self) -> Amount:
        return Amount(self.dice, self.flat)


class Mitigation(NamedTuple):
    """A target's damage reduction: `armour` is subtracted, then `cap` is the maximum, unless it is 0.

    If `has_decoy`, the hit deals no damage.
    """

    armour: int = 0
    cap: int = 0
    has_decoy: bool = False

    def mitigate_hit_damage(self, amount: int) -> int:
        if amount <= 0 or self.has_decoy:
            return 0
        amount = max(1, amount - self.armour)
        return min(amount, self.cap) if self.cap else amount


NO_MITIGATION = Mitigation()
_DECOY_MITIGATION = Mitigation(has_decoy=True)
_get_cached_mitigation = lru_cache(maxsize=256)(Mitigation)


def get_weapon_form_resistance(fight: FightState, entity_id: EntityId, form: WeaponForm | None) -> int:
    """Return the damage that `entity_id` subtracts from each hit by a weapon in `form`."""
    if form is None or "weakened" in fight.statuses[entity_id]:
        return 0
    return fight.get_status_amount(entity_id, RESISTING_TRAITS[form])


def get_guardian_damage_reduction(fight: FightState, entity_id: EntityId) -> int:
    """Return the damage that nearby guardians subtract from each hit, except on a guardian or its parts."""
    statuses, reduction = fight.statuses, 0
    for ally in fight.get_allies(entity_id):
        if (
            "guardian" in statuses[ally]
            and "stunned" not in statuses[ally]
            and "guardian" not in statuses[fight.get_body_entity_id(entity_id)]
            and entity_id in fight.at
            and fight.get_entity_distance(ally, entity_id) * FEET_PER_SQUARE <= GUARD_REACH_FEET
        ):
            reduction = max(reduction, statuses[ally]["guardian"].amount)
    return reduction


def get_damage_mitigation(
    fight: FightState, entity_id: EntityId, *, is_area: bool = False, form: WeaponForm | None = None
) -> Mitigation:
    """Return the reduction of one hit on `entity_id`. `form` is None unless a weapon deals the hit."""
    if form and fight.constructs and find_decoy_square(fight, entity_id) is not None:
        return _DECOY_MITIGATION
    statuses = fight.statuses[entity_id]
    armour = get_weapon_form_resistance(fight, entity_id, form) if statuses else 0
    armour += get_guardian_damage_reduction(fight, entity_id)
    if not armour and "armoured" not in statuses and "swarm" not in statuses:
        return NO_MITIGATION
    armour += 0 if "weakened" in statuses else fight.get_status_amount(entity_id, "armoured")
    return _get_cached_mitigation(armour, 0 if is_area else fight.get_status_amount(entity_id, "swarm"))


def get_damage_to_defeat(fight: FightState, entity_id: EntityId) -> int:
    """Return the sum of the remaining Aura, health and shield of `entity_id`."""
    return fight.aura[entity_id] + fight.health[entity_id] + fight.get_status_amount(entity_id, "shielded")


@lru_cache(maxsize=4096)
def _compute_damage_distribution(
    hits: tuple[Amount, ...], mitigations: tuple[Mitigation, ...]
) -> dict[int, float]:
    if set(mitigations) == {NO_MITIGATION} and len(hits) > 1 and all(hit.flat >= 0 for hit in hits):
        hits = (Amount(sum(hit.dice for hit in hits), sum(hit.flat for hit in hits)),)
    last_hit, outcome_count = hits[-1], 6 ** hits[-1].dice
    last_hit_distribution: dict[int, float] = {}
    for dice_total, way_count in enumerate(count_dice_outcomes_by_total(last_hit.dice, 6)):
        if way_count:
            damage = mitigations[-1].mitigate_hit_damage(dice_total + last_hit.flat)
            last_hit_distribution[damage] = last_hit_distribution.get(damage, 0) + way_count / outcome_count
    if len(hits) == 1:
        return last_hit_distribution
    totals: dict[int, float] = {}
    for previous_damage, previous_chance in _compute_damage_distribution(hits[:-1], mitigations[:-1]).items():
        for damage, chance in last_hit_distribution.items():
            totals[previous_damage + damage] = (
                totals.get(previous_damage + damage, 0) + previous_chance * chance
            )
    return totals


@frozen
class DamageForecast:
    """Statistics given that all hits land. `effective_mean` excludes overkill."""

    mean: float
    effective_mean: float
    defeat_chance: float


@lru_cache(maxsize=32768)
def forecast_damage(
    hits: tuple[Amount, ...], mitigation: Mitigation, damage_to_defeat: int
) -> DamageForecast:
    return forecast_damage_with_per_hit_mitigation(hits, (mitigation,) * len(hits), damage_to_defeat)


@lru_cache(maxsize=32768)
def forecast_damage_with_per_hit_mitigation(
    hits: tuple[Amount, ...], mitigations: tuple[Mitigation, ...], damage_to_defeat: int
) -> DamageForecast:
    """Forecast `hits`, each reduced by the item of `mitigations` at the same index."""
    totals = _compute_damage_distribution(hits, mitigations)
    return DamageForecast(
        sum([damage * chance for damage, chance in totals.items()]),
        sum([min(damage, damage_to_defeat) * chance for damage, chance in totals.items()]),
        1.0
        if min(totals) >= damage_to_defeat
        else sum([chance for damage, chance in totals.items() if damage >= damage_to_defeat]),
    )
