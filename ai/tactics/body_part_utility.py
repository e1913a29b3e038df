"""The utility of breaking a part, in points of damage to its body."""

from engine.model.abilities import Ability, Effect
from engine.model.body_parts import Part
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.body_parts import (
    get_body_part,
    get_broken_part_error,
    get_part_break_damage,
    list_body_parts,
)
from engine.systems.triggered_abilities import get_trigger_round

MIN_PRIORITY_RATIO, MAX_PRIORITY_RATIO = 0.05, 3.0
# Prevented harm is uncertain: the team can often spoil or evade an ability in another way.
PREVENTION_DISCOUNT = 0.8
# The fraction of the body's remaining health that losing a trait is worth, per point of the trait.
_TRAIT_VALUES = frozendict(
    {"armoured": 0.1, "flying": 0.25, "frenzied": 0.04, "spined": 0.03, "quick": 0.2, "vengeful": 0.15}
)
_DEFAULT_TRAIT_VALUE = 0.05
_GUARD_STEP_VALUE = 0.1
_SUMMON_VALUE = -0.1
# The rounds of the attackers' damage that a status on the body is worth.
_STATUS_ROUNDS = frozendict({"stunned": 1.0, "staggered": 0.3})
_DEFAULT_STATUS_ROUNDS = 0.2
# The damage that one point of an ability effect's amount counts as, by verb or status.
_EFFECT_AMOUNT_VALUES = frozendict({"deal": 1.0, "puppet": 1.0, "heal": 0.4, "shielded": 0.4, "summon": 12.0})
_AREA_VICTIM_COUNT, _TRIGGER_VICTIM_COUNT = 2, 4


def _estimate_damage_per_ability_use(ability: Ability) -> float:
    """Return the damage that one use of `ability` counts as, over all its expected victims."""
    damage = ability.damage.mean + sum(
        effect.amount.mean * _EFFECT_AMOUNT_VALUES[name] if name in _EFFECT_AMOUNT_VALUES else 1
        for effect in ability.effects
        for name in (effect.status or effect.verb,)
    )
    if not ability.radius or ability.target != "foe":
        return damage
    return damage * (_TRIGGER_VICTIM_COUNT if ability.trigger else _AREA_VICTIM_COUNT)


def _estimate_break_effect_value(
    fight: FightState, body_id: EntityId, effect: Effect, team_damage: float
) -> float:
    body_health, status = fight.health[body_id], effect.status or ""
    match effect.verb:
        case "deal":
            return effect.amount.mean
        case "summon":
            return _SUMMON_VALUE * body_health
        case "shed" if status == "shielded":
            return fight.get_status_amount(body_id, "shielded")
        case "shed" if status in fight.statuses[body_id]:
            amount = max(1, fight.statuses[body_id][status].amount)
            return _TRAIT_VALUES.get(status, _DEFAULT_TRAIT_VALUE) * amount * body_health
        case "status" if status in _TRAIT_VALUES:
            return -_TRAIT_VALUES[status] * max(1, effect.amount.mean) * body_health
        case "status":
            return _STATUS_ROUNDS.get(status, _DEFAULT_STATUS_ROUNDS) * team_damage
    return 0


def _estimate_ability_damage_per_round(
    fight: FightState, body_id: EntityId, index: int, rounds_left: float
) -> float:
    """Return the damage per round of ability `index` of `body_id` over its last `rounds_left` rounds."""
    ability = fight.monsters[body_id].abilities[index]
    if get_broken_part_error(fight, body_id, index):
        return 0
    if ability.trigger == "round":
        rounds_until_due = get_trigger_round(fight, body_id, ability) - fight.round
        if not 0 < rounds_until_due <= rounds_left + 1:
            return 0
    return _estimate_damage_per_ability_use(ability) / (
        rounds_left if ability.trigger else max(1, ability.every)
    )


def _estimate_part_abilities_value(fight: FightState, part_id: EntityId, team_damage: float) -> float:
    """Return the body damage that would prevent as much harm as the loss of the part's abilities."""
    body_id, indexes = fight.get_body_entity_id(part_id), get_body_part(fight, part_id).ability_indexes
    abilities, intent = fight.monsters[body_id].abilities, fight.intents.get(body_id)
    rounds_left = max(1, fight.health[body_id] / team_damage)
    damage_rates = [
        _estimate_ability_damage_per_round(fight, body_id, index, rounds_left)
        for index in range(len(abilities))
    ]
    total_rate = max(1, sum(damage_rates))
    value = sum(damage_rates[index] for index in indexes) / total_rate * fight.health[body_id]
    if intent and intent.ability is not None and intent.ability in indexes:
        value += _estimate_damage_per_ability_use(abilities[intent.ability]) / total_rate * team_damage / 2
    return value


def _estimate_part_break_value(fight: FightState, part_id: EntityId, team_damage: float) -> float:
    """Return the body damage that breaking `part_id` is worth."""
    part, body_id = get_body_part(fight, part_id), fight.get_body_entity_id(part_id)
    value = _estimate_part_abilities_value(fight, part_id, team_damage)
    value += sum(_estimate_break_effect_value(fight, body_id, effect, team_damage) for effect in part.effects)
    value += _GUARD_STEP_VALUE * part.guard_loss * fight.health[body_id]
    return min(fight.health[body_id], get_part_break_damage(fight, part_id) + value * PREVENTION_DISCOUNT)


def estimate_part_break_bonus(fight: FightState, part_id: EntityId, team_damage: float) -> float:
    """Return the worth of breaking `part_id` that `MAX_PRIORITY_RATIO` leaves out of its priority."""
    break_value = _estimate_part_break_value(fight, part_id, team_damage)
    return max(0, break_value - MAX_PRIORITY_RATIO * fight.health[part_id])


def _is_exposed_by_part_break(part: Part, other: Part) -> bool:
    """Return whether breaking `part` makes `other` targetable."""
    return other.behind == part.name or any(
        effect.status in other.exposed_by
        if effect.verb == "status"
        else (effect.verb, effect.status) == ("shed", "flying") and "grounded" in other.exposed_by
        for effect in part.effects
    )


def estimate_part_priority(fight: FightState, part_id: EntityId, team_damage: float) -> float:
    """Return the worth of one point of damage to `part_id`, relative to one to its body.

    `team_damage` is the attackers' damage per round. A part that exposes another is worth at least the mean
    ratio of both.
    """
    part = get_body_part(fight, part_id)
    value, health = _estimate_part_break_value(fight, part_id, team_damage), max(1, fight.health[part_id])
    ratios = [value / health, 1.0 if part.shields else MIN_PRIORITY_RATIO]
    ratios += [
        (value + _estimate_part_break_value(fight, other, team_damage)) / (health + fight.health[other])
        for other in list_body_parts(fight, fight.get_body_entity_id(part_id))
        if other != part_id
        and fight.health[other]
        and _is_exposed_by_part_break(part, get_body_part(fight, other))
    ]
    return min(MAX_PRIORITY_RATIO, max(ratios))
