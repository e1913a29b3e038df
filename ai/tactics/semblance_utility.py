"""Utility estimates for luck, stored damage, decoys, platforms, teleports and lent Aura."""

from ai.tactics.evaluation import Evaluator
from ai.tactics.positioning import must_leave_square
from engine.grid.bitboard import FEET_PER_SQUARE, Square
from engine.model.abilities import AURA_LENDING_FACTOR, Effect, ReactionTrigger
from engine.model.entities import EntityId
from engine.systems import aura_sharing, teleports
from engine.systems.construct_effects import can_create_platform_under
from engine.systems.damage import get_healable_amount
from engine.systems.semblance_constructs import MAX_CONSTRUCT_COUNTS, list_constructs
from engine.systems.targeting import find_closest_entity

MAX_HORIZON_ROUNDS = 3.0
HITS_PER_ROUND = 1.3
MEAN_HIT_DAMAGE = 5
LOW_AURA_COST_FACTOR = 3  # applies to a loan that leaves the lender under half of its Aura
LUCK_FRACTION = 0.25  # of the damage dealt and taken, which one spare die shifts
MELEE_THREAT_SQUARES = 7  # a melee enemy at most this far away attacks in its next turn
TIMED_BUFFS = frozenset({"lucky", "storing", "charged", "mighty", "quick", "guardian", "armoured"})


def estimate_rounds_left(evaluator: Evaluator) -> float:
    """Return the rounds that the allies need to defeat the enemies, from 1 to `MAX_HORIZON_ROUNDS`."""
    fight, damage_per_round = evaluator.fight, evaluator.estimates.damage_per_round
    enemy_health = sum([fight.health[enemy] + fight.aura[enemy] for enemy in evaluator.enemies])
    team_damage = sum([damage_per_round[ally] for ally in evaluator.allies])
    return max(1.0, min(MAX_HORIZON_ROUNDS, enemy_health / team_damage))


def estimate_effect_duration_rounds(evaluator: Evaluator, effect: Effect) -> float:
    """Return the rounds of the rest of the fight for which `effect` lasts."""
    rounds = {"turn": 0.5, "round": 1.0, "next": 1.5, "fight": MAX_HORIZON_ROUNDS}[effect.lasts]
    return min(rounds + effect.extra_rounds, estimate_rounds_left(evaluator))


def _estimate_damage_taken(evaluator: Evaluator, ally: EntityId, rounds: float) -> float:
    """Return the damage to `ally` in `rounds`: what is aimed at it now, then an even share."""
    enemy_damage = sum([evaluator.estimates.damage_per_round[enemy] for enemy in evaluator.enemies])
    later_damage = 0.5 * enemy_damage / len(evaluator.allies) * max(0.0, rounds - 1)
    return evaluator.estimate_incoming_damage(ally) + later_damage


def estimate_timed_buff_utility(
    evaluator: Evaluator, user: EntityId, effect: Effect, ally: EntityId
) -> float:
    """Return the utility of giving `ally` the status of `effect`, which is one of `TIMED_BUFFS`."""
    fight, amount = evaluator.fight, effect.amount.mean
    if effect.status in fight.statuses[ally] or ally in fight.objective.targets:
        return 0
    rounds, damage = (
        estimate_effect_duration_rounds(evaluator, effect),
        evaluator.estimates.damage_per_round[ally],
    )
    damage_taken = _estimate_damage_taken(evaluator, ally, rounds)
    if effect.status == "lucky":
        return LUCK_FRACTION * (
            damage * rounds + damage_taken * evaluator.get_ally_aura_point_value(user, ally)
        )
    if effect.status == "quick":
        return amount * damage / 2 * (min(1.0, rounds * 2) if effect.lasts == "turn" else rounds + 0.5)
    if effect.status == "guardian":
        return (
            amount
            * rounds
            * evaluator.get_ally_aura_point_value(user, ally)
            * (len(evaluator.allies) - 1)
            / 2
        )
    if effect.status == "armoured":
        return (
            damage_taken
            * min(0.7, amount / MEAN_HIT_DAMAGE)
            * evaluator.get_ally_aura_point_value(user, ally)
        )
    if not fight.is_character(ally):
        return 0
    if effect.status == "storing":
        return amount * damage_taken
    return amount if effect.status == "charged" else amount * HITS_PER_ROUND * rounds


def estimate_jinx_utility(evaluator: Evaluator, effect: Effect, enemy: EntityId) -> float:
    fight = evaluator.fight
    if "jinxed" in fight.statuses[enemy]:
        return 0
    team_damage = sum([evaluator.estimates.damage_per_round[ally] for ally in evaluator.allies])
    health = fight.health[enemy] + fight.aura[enemy]
    rounds = min(estimate_effect_duration_rounds(evaluator, effect), 0.5 + 2 * health / team_damage)
    return LUCK_FRACTION * (
        evaluator.estimate_enemy_turn_value(enemy) * rounds + 0.6 * min(health, team_damage)
    )


def estimate_decoy_utility(evaluator: Evaluator, user: EntityId, effect: Effect, ally: EntityId) -> float:
    """Return the utility of the attacks that new decoys of `ally` take."""
    existing_count = len(list_constructs(evaluator.fight, ally, "decoy"))
    count = min(max(1, effect.amount.flat), MAX_CONSTRUCT_COUNTS["decoy"] - existing_count)
    if ally not in evaluator.allies or not evaluator.enemies:
        return 0
    attack_damage = 0.7 * max([evaluator.estimates.damage_per_round[enemy] for enemy in evaluator.enemies])
    damage_taken = _estimate_damage_taken(evaluator, ally, estimate_effect_duration_rounds(evaluator, effect))
    prevented_damage = min(damage_taken - existing_count * attack_damage, count * attack_damage)
    return max(0.0, prevented_damage) * evaluator.get_ally_aura_point_value(user, ally)


def _estimate_melee_enemy_fraction(evaluator: Evaluator, ally: EntityId) -> float:
    """Return the fraction of the enemies near `ally` whose basic attack has only melee reach."""
    fight = evaluator.fight
    nearby = [
        enemy for enemy in evaluator.enemies if fight.get_entity_distance(enemy, ally) <= MELEE_THREAT_SQUARES
    ]
    melee_enemies = [
        enemy
        for enemy in nearby
        if evaluator.get_basic_attack_reach(enemy) == 1 and not fight.is_flying(enemy)
    ]
    return len(melee_enemies) / max(1, len(nearby))


def estimate_platform_utility(evaluator: Evaluator, user: EntityId, target: EntityId) -> float:
    """Return the melee damage that a platform prevents by lifting the ally `target`."""
    fight = evaluator.fight
    if (
        target not in evaluator.allies
        or not can_create_platform_under(fight, target)
        or must_leave_square(evaluator, target)
    ):
        return 0
    prevented_damage = evaluator.estimate_incoming_damage(target) * _estimate_melee_enemy_fraction(
        evaluator, target
    )
    is_staying = target == user or target not in fight.ready_entities
    return prevented_damage * evaluator.get_ally_aura_point_value(user, target) * (0.9 if is_staying else 0.4)


def _get_enemy_distance(evaluator: Evaluator, entity_id: EntityId, square: Square) -> int:
    fight = evaluator.fight
    distances = [
        fight.get_entity_distance(entity_id, other, square) for other in fight.get_enemies(entity_id)
    ]
    return min(distances, default=0)


def estimate_teleport_utility(
    evaluator: Evaluator, user: EntityId, effect: Effect, target: EntityId
) -> float:
    """Return the utility of a `teleport`, `blink` or `fetch`, from where it leaves the entity that moves."""
    fight, mover = evaluator.fight, user if effect.verb == "blink" else target
    if effect.verb == "teleport":
        square = teleports.find_teleport_escape_square(fight, mover, effect.amount.flat)
    else:
        square = teleports.find_teleport_square_beside(fight, mover, target if mover == user else user)
    if square is None:
        return 0
    distance_before = _get_enemy_distance(evaluator, mover, fight.at[mover])
    distance_after = _get_enemy_distance(evaluator, mover, square)
    is_out_of_reach = distance_before <= MELEE_THREAT_SQUARES < distance_after
    if mover not in evaluator.allies:
        is_stranded = is_out_of_reach and evaluator.get_basic_attack_reach(mover) == 1
        return evaluator.estimate_enemy_turn_value(mover) * 0.7 if is_stranded else 0
    if distance_after <= 1 < distance_before:
        return evaluator.estimates.damage_per_round[mover] * 0.2
    fraction = 0.6 if is_out_of_reach else 0.15 if distance_after > distance_before else 0
    return (
        fraction
        * evaluator.estimate_incoming_damage(mover)
        * evaluator.get_ally_aura_point_value(user, mover)
    )


def estimate_aura_lending_utility(
    evaluator: Evaluator, user: EntityId, effect: Effect, ally: EntityId
) -> float:
    if ally == user or ally not in evaluator.allies:
        return 0
    loss = aura_sharing.get_aura_spendable_without_break(evaluator.fight, user, effect.amount.flat)
    usable_gain = get_healable_amount(evaluator.fight, ally) + 1.3 * evaluator.estimate_incoming_damage(ally)
    gain = min(loss * AURA_LENDING_FACTOR, usable_gain) * evaluator.get_ally_aura_point_value(user, ally)
    is_left_weak = 2 * (evaluator.fight.aura[user] - loss) < evaluator.fight.limits[user].aura
    return gain - loss * evaluator.get_ally_aura_point_value(user, user) * (
        LOW_AURA_COST_FACTOR if is_left_weak else 1
    )


def estimate_trigger_chance(evaluator: Evaluator, bearer: EntityId, trigger: ReactionTrigger) -> float:
    """Return the chance that `trigger` occurs for `bearer` within about a round."""
    fight = evaluator.fight
    if trigger in ("hurt", "evade", "aura-break"):
        return min(0.9, 0.15 + evaluator.estimate_incoming_damage(bearer) / 5)
    if trigger in ("ally-hurt", "ally-falls"):
        risks = [
            evaluator.estimate_incoming_damage(ally)
            / (1 + fight.aura[ally] if trigger == "ally-falls" else 4)
            for ally in evaluator.allies
            if ally != bearer
        ]
        return min(0.9, 0.1 * len(risks) + sum(risks))
    return 0.55 if trigger == "miss" else 0.8


def find_likely_reaction_target(evaluator: Evaluator, bearer: EntityId, reach: int) -> EntityId | None:
    """Return the enemy that a reaction of `bearer` with `reach` feet will probably affect, or None."""
    fight = evaluator.fight
    attackers = [
        enemy
        for enemy in evaluator.enemies
        if enemy in fight.intents and fight.intents[enemy].target == bearer
    ]
    if not evaluator.enemies:
        return None
    enemy = find_closest_entity(fight, fight.at[bearer], attackers or evaluator.enemies)
    distance = min(fight.get_entity_distance(bearer, enemy), evaluator.get_basic_attack_reach(enemy))
    return None if 0 < reach < distance * FEET_PER_SQUARE else enemy
