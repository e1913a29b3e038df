"""Utility estimates for Cool, Capacity, statuses and Dust effects, in points of damage."""

from ai.tactics.effect_utility import estimate_damage_utility, estimate_push_utility, estimate_status_utility
from ai.tactics.evaluation import Evaluator, get_effective_health
from engine.dice.amount import Amount
from engine.grid.bitboard import Square, get_distance
from engine.model.entities import EntityId
from engine.roc import cool, dust
from engine.roc.config import DustEffect
from engine.roc.monster_actions import is_special_attack
from engine.roc.range_and_cover import CLOSE, get_knockback_feet, get_range_band
from engine.roc.state import RocFightState
from engine.systems.movement import compute_push_result, get_push_direction

COOL_UTILITY_PER_ALLY = 12.0


def estimate_remaining_rounds(fight: RocFightState, evaluator: Evaluator) -> float:
    damage_per_round = sum([evaluator.estimates.damage_per_round[ally] for ally in evaluator.allies]) * (
        1 + 0.4 * fight.cool
    )
    return min(
        3.0, sum([get_effective_health(fight, enemy) for enemy in evaluator.enemies]) / damage_per_round
    )


def estimate_cool_utility(fight: RocFightState, evaluator: Evaluator) -> float:
    return COOL_UTILITY_PER_ALLY * len(evaluator.allies) * estimate_remaining_rounds(fight, evaluator) / 2


def estimate_tandem_setup_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, foe: EntityId
) -> float:
    """Return the utility of setting up `foe` for a teammate's tandem hit."""
    if not cool.can_earn_cool(fight, entity_id, "tandem") or foe in fight.tandem_setups:
        return 0
    has_follower = any(
        ally != entity_id and fight.count_major_actions_left(ally) for ally in fight.ready_entities
    )
    return 0.4 * estimate_cool_utility(fight, evaluator) if has_follower else 0


def prefers_ranged_attacks(fight: RocFightState, entity_id: EntityId) -> bool:
    """Return whether the ranged attack of `entity_id` is stronger than its melee attack."""
    sheet, styles = fight.sheets[entity_id], fight.config.styles
    return (
        sheet.sum_attributes(styles[sheet.ranged])
        > sheet.sum_attributes(styles[sheet.melee]) + sheet.strength / 2
    )


def estimate_capacity_cost(fight: RocFightState, evaluator: Evaluator, entity_id: EntityId) -> float:
    """Return the cost of one Capacity point, which is highest for a ranged attacker with few left."""
    reload_cost = (
        evaluator.estimates.damage_per_round[entity_id]
        / 2
        * (1 + 0.4 * fight.cool)
        / fight.sheets[entity_id].capacity
    )
    return 0.2 + reload_cost * (0.6 if prefers_ranged_attacks(fight, entity_id) else 0.2) * (
        1 if fight.capacity[entity_id] > 2 else 1.4
    )


def _does_status_hinder_intent(fight: RocFightState, foe: EntityId, status: str) -> bool:
    """Nullified blocks any special attack; Confused affects only one that uses the Special threshold."""
    intent = fight.intents.get(foe)
    if intent is None or intent.ability is None:
        return False
    ability = fight.monsters[foe].abilities[intent.ability]
    return is_special_attack(fight, foe, intent.ability) and (status == "nullified" or bool(ability.roll))


def estimate_debuff_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, foe: EntityId, status: str
) -> float:
    """Return the utility of `status` on `foe`, or 0 if it is present or redundant with a stun."""
    statuses = fight.statuses[foe]
    if status in statuses or ("stunned" in statuses and status not in ("cleaved", "crippled", "weakened")):
        return 0
    guile, turn_value = fight.profiles[entity_id].temperament.guile, evaluator.estimate_enemy_turn_value(foe)
    match status:
        case "staggered":  # a foe with a target in reach keeps both attacks
            return guile * turn_value * (0.05 if evaluator.has_ally_in_enemy_reach(foe) else 0.4)
        case "confused" | "nullified":
            if not _does_status_hinder_intent(fight, foe, status):
                return 0
            return guile * turn_value * (0.2 if status == "confused" else 0.45)
        case "crippled":
            return guile * turn_value * 0.4
        case "cleaved":
            return guile * get_effective_health(fight, foe) * 0.2
        case "weakened":
            return guile * (3.5 + fight.get_status_amount(foe, "armoured"))
        case "chilled":
            return guile * evaluator.exchange_rate * 1.4
        case "misled":
            intent, is_distant = fight.intents.get(foe), fight.get_entity_distance(entity_id, foe) > 1
            return guile * turn_value * 0.3 if is_distant and intent and intent.target == entity_id else 0
    return estimate_status_utility(evaluator, entity_id, foe, status=status)


def _get_nearest_ally_distance(fight: RocFightState, evaluator: Evaluator, square: Square) -> int:
    return min([get_distance(square, fight.at[ally]) for ally in evaluator.allies])


def _estimate_bramble_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, foe: EntityId
) -> float:
    """Return the utility of brambles around `foe`, or 0 if an ally is close enough to be damaged."""
    centre = fight.at[foe]
    if "seeded" in fight.statuses[foe] or any(
        get_range_band(fight, centre, fight.at[ally]) <= CLOSE for ally in evaluator.allies
    ):
        return 0
    moving_enemies = [
        enemy
        for enemy in evaluator.enemies
        if get_range_band(fight, centre, fight.at[enemy]) <= CLOSE
        and not evaluator.has_ally_in_enemy_reach(enemy)
    ]
    return sum(
        [
            estimate_damage_utility(evaluator, entity_id, enemy, amount=Amount(1), is_area=True)
            for enemy in moving_enemies
        ]
    )


def _estimate_displacement_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, foe: EntityId, effect_name: str
) -> float:
    own_square, target_square = fight.get_closest_footprint_square_pair(entity_id, foe)
    is_melee_foe = evaluator.get_basic_attack_reach(foe) <= 2
    if effect_name == "rewind":
        if not is_melee_foe:
            return 0
        distance = _get_nearest_ally_distance(fight, evaluator, target_square)
        rewound_distance = _get_nearest_ally_distance(fight, evaluator, dust.find_rewind_square(fight, foe))
        return evaluator.estimate_enemy_turn_value(foe) * 0.4 if rewound_distance > distance + 2 else 0
    if effect_name == "warp":
        is_ranged = prefers_ranged_attacks(fight, entity_id)
        if get_distance(own_square, target_square) <= 3 or (is_ranged and is_melee_foe):
            return 0
        return evaluator.estimates.damage_per_round[entity_id] * (0.25 if is_ranged else 0.5)
    step = get_push_direction(fight, entity_id, foe)
    feet = get_knockback_feet(fight, own_square, target_square)
    push = compute_push_result(fight, foe, step, feet=feet)
    value = estimate_push_utility(evaluator, entity_id, foe, step=step, feet=feet)
    if push.destination != target_square:
        value += evaluator.estimate_enemy_turn_value(foe) * 0.15
    if push.collided_entity is not None and push.collided_entity in evaluator.enemies:
        earns_cool = cool.can_earn_cool(fight, entity_id, "crossfire")
        value += 3.5 + (estimate_cool_utility(fight, evaluator) if earns_cool else 0)
    return value


def get_dust_effect_status(effect: DustEffect) -> str | None:
    return effect.effects[0].status if effect.effects else dust.STATUS_BY_EFFECT.get(effect.name)


def estimate_dust_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, effect: DustEffect, foe: EntityId
) -> tuple[float, float]:
    """Return the utility of a hit with `effect` as (unconditional, only if `foe` survives)."""
    name = effect.name
    if effect.splash or name in ("explosive", "neutron"):
        secondary_targets = dust.list_secondary_targets(fight, entity_id, effect, target=foe)
        if effect.splash:
            return sum(
                [
                    estimate_damage_utility(evaluator, entity_id, target, amount=Amount(effect.splash))
                    for target in secondary_targets
                ]
            ), 0
        return sum(
            [2.5 + evaluator.estimate_enemy_turn_value(target) * 0.1 for target in secondary_targets]
        ), 0
    if name in dust.USER_TARGETED_EFFECTS:
        attackers = [
            enemy
            for enemy, intent in fight.intents.items()
            if intent.target == entity_id and enemy in evaluator.enemies
        ]
        has_ranged_attacker = any(evaluator.get_basic_attack_reach(attacker) > 2 for attacker in attackers)
        is_protective = (
            has_ranged_attacker and "cover" not in fight.statuses[entity_id]
            if name == "barrier"
            else attackers and not has_ranged_attacker
        )
        if not is_protective:
            return 0, 0
        ally_value = evaluator.get_ally_aura_point_value(entity_id, entity_id)
        return evaluator.estimate_incoming_damage(entity_id) * ally_value * 0.35, 0
    if name == "lash":  # avoids both the approach and damage from the `spined` status
        approach_cost = 0.8 if fight.get_entity_distance(entity_id, foe) > 1 else 0
        avoided_cost = approach_cost + fight.get_status_amount(foe, "spined")
        return evaluator.get_ally_aura_point_value(entity_id, entity_id) * avoided_cost, 0
    if name == "bramble":
        return 0, _estimate_bramble_utility(fight, evaluator, entity_id, foe=foe)
    if name in ("kinetic", "rewind", "warp"):
        return 0, _estimate_displacement_utility(fight, evaluator, entity_id, foe=foe, effect_name=name)
    status = get_dust_effect_status(effect)
    value = estimate_debuff_utility(fight, evaluator, entity_id, foe=foe, status=status) if status else 0
    if name == "pause":  # also protects `foe`, so it is useful only if other targets exist
        is_useful = len(evaluator.enemies) > 2 and evaluator.get_health_fraction(foe) > 0.6
        return 0, value * 0.8 if is_useful else 0
    if not value or foe in fight.dust_statuses:  # a new Dust status would replace the existing one
        return 0, 0
    return 0, value + estimate_tandem_setup_utility(fight, evaluator, entity_id, foe=foe)
