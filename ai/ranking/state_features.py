"""The inputs of the value function, and the costs that training and search subtract from a win."""

from math import log

from ai.ranking.decision_context import Situation
from ai.ranking.threats import ThreatCache
from ai.tactics.base import Tactics
from ai.tactics.evaluation import Evaluator
from ai.tactics.objectives import get_destination_and_deadline, is_protected_by_objective
from engine.grid.pathfinding import count_steps_to, flood_fill_from_goal
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState
from engine.model.statuses import BUFFS, TRAITS

# Costs are in units of one win.
FALLEN_COST, DEATH_COST = 0.04, 0.12
ROUND_COST, LATE_ROUND_COST, LAST_TIMELY_ROUND = 0.012, 0.025, 6
WOUND_COST = 0.005  # for all of one character's Aura and health
CONSERVING_FACTOR = 3  # on the costs of Dust and wounds, if another fight follows before a rest
MAX_GOAL_STEPS = 30


def compute_fight_cost_so_far(tactics: Tactics, fight: FightState, faction: int) -> float:
    """Return the cost of the fight so far to `faction`, plus a constant. Only differences are meaningful."""
    rounds = max(0, fight.turn) / len(fight.sides)
    cost = ROUND_COST * rounds + LATE_ROUND_COST * max(0.0, rounds - LAST_TIMELY_ROUND)
    resource_factor = CONSERVING_FACTOR if fight.fights_ahead else 1
    for entity_id in fight.loadouts:
        if fight.get_faction(entity_id) == faction:
            limits, defeat_state = fight.limits[entity_id], fight.defeat_states.get(entity_id)
            vitality = (fight.aura[entity_id] + 3 * fight.health[entity_id]) / max(
                1, limits.aura + 3 * limits.health
            )
            cost -= resource_factor * (
                tactics.dust_unit_cost * tactics.count_dust_left(fight, entity_id) + WOUND_COST * vitality
            )
            if defeat_state and defeat_state != "withdrawn":
                cost += DEATH_COST if defeat_state == "dead" else FALLEN_COST
    return cost


def _add_ally_features(situation: Situation, characters: list[EntityId], features: dict[str, float]) -> None:
    fight, tactics, count = situation.fight, situation.tactics, len(characters)
    fractions = [situation.evaluator.get_health_fraction(ally) for ally in characters]
    risks = [situation.get_danger_fraction_of_health(ally) for ally in characters]
    features["ally_count"] = log(count / 3)
    features["mean_health"], features["min_health"] = 2 * sum(fractions) / count - 1, 2 * min(fractions) - 1
    features["mean_risk"], features["max_risk"] = 2 * sum(risks) / count - 1, max(risks) - 0.7
    features["health_unit"] = log(situation.health_unit / 18)
    for name in ("aura", "broken", "dust", "buffs", "debuffs", "intent_danger", "melee_gap", "ranged_share"):
        features[name] = 0.0
    for ally in characters:
        danger = situation.get_danger_on_square(ally)
        features["aura"] += log(1 + fight.aura[ally]) / 2 / count
        features["broken"] += 0.0 if fight.aura[ally] else 2 / count
        features["dust"] += min(8, tactics.count_dust_left(fight, ally)) / 4 / count
        features["intent_danger"] += min(2.0, (danger.intent + danger.area) / situation.health_unit) / count
        for status in fight.statuses[ally]:
            features["buffs" if status in BUFFS else "debuffs"] += 1 / count
        if tactics.is_usual_attack_ranged(fight, ally):
            features["ranged_share"] += 1 / count
        else:
            features["melee_gap"] += min(16, situation.get_enemy_distance(fight.at[ally])) / 6 / count
    faction = fight.get_faction(characters[0])
    features["fallen"] = sum(
        [0.5 for entity_id in fight.defeat_states if fight.get_faction(entity_id) == faction]
    )


def _add_enemy_features(situation: Situation, characters: list[EntityId], features: dict[str, float]) -> None:
    """Add the length of the race: the rounds that each side needs, allowing for its chance to hit."""
    fight, tactics, evaluator = situation.fight, situation.tactics, situation.evaluator
    damage_per_round = evaluator.estimates.damage_per_round
    for name in (
        "disabled",
        "unreaching",
        "hindered",
        "traits",
        "armour",
        "boss",
        "rivals",
        "own_hit",
        "foe_hit",
    ):
        features[name] = 0.0
    members = []
    for threat in situation.threats:
        enemy = threat.foe
        share, statuses = damage_per_round[enemy] / situation.enemy_damage, fight.statuses[enemy]
        character, monster = characters[enemy % len(characters)], fight.monsters.get(enemy)
        own_hit, foe_hit = tactics.estimate_hit_chance(fight, character, enemy), 0.6
        if monster:
            foe_hit = fight.rules.forecast_monster_attack(fight, enemy, monster.abilities[0], character)[0]
            features["boss"] += share if monster.phases or monster.parts else 0.0
        else:
            features["rivals"] += share
        features["own_hit"] += share * (2 * own_hit - 1)
        features["foe_hit"] += share * (2 * foe_hit - 1)
        features["armour"] += share * min(6, fight.get_status_amount(enemy, "armoured")) / 3
        if "stunned" in statuses:
            features["disabled"] += share
        elif not threat.basic_squares & situation.ally_squares:
            features["unreaching"] += share
        for status in statuses:
            features["traits" if status in TRAITS or status in BUFFS else "hindered"] += share / 2
        members.append(
            (situation.health[enemy] / (0.35 + own_hit), damage_per_round[enemy] * (0.15 + foe_hit))
        )
    enemy_health = enemy_damage = damage_taken = 0.0
    for health, damage in sorted(members, key=lambda member: member[0] / member[1]):
        enemy_health += health
        enemy_damage += damage
        damage_taken += enemy_health * damage / situation.ally_damage
    ally_health = sum([situation.health[ally] for ally in characters])
    features["enemy_count"] = log((1 + len(members)) / 4)
    features["rounds_to_win"] = log(0.3 + enemy_health / situation.ally_damage) - 1
    features["rounds_to_lose"] = log(0.3 + ally_health / (1 + enemy_damage)) - 0.5
    features["race"] = log(0.1 + damage_taken / max(1.0, ally_health))
    features["pending_damage"] = min(1.5, situation.get_remaining_turn_damage() / (1 + enemy_health))
    arriving_damage = sum([damage_per_round[entity_id] for entity_id in fight.arrivals])
    features["arrivals"] = log(1 + arriving_damage / situation.ally_damage)
    features["broken_parts"] = sum([0.5 for part in fight.parts if not fight.health[part]])


def _add_objective_features(
    situation: Situation, characters: list[EntityId], features: dict[str, float]
) -> None:
    fight = situation.fight
    objective, evaluator = fight.objective, situation.evaluator
    features[f"objective.{objective.kind}"] = 1.0
    rounds_left = max(0, (objective.deadline or objective.rounds) - max(0, fight.turn) / len(fight.sides))
    features[f"rounds_left.{objective.kind}"] = min(6, rounds_left) / 3
    wards = [ally for ally in evaluator.allies if is_protected_by_objective(fight, ally)]
    if wards:
        features["ward_health"] = (
            2 * sum([evaluator.get_health_fraction(ward) for ward in wards]) / len(wards) - 1
        )
        features["ward_risk"] = max([situation.get_danger_fraction_of_health(ward) for ward in wards])
        features["ward_bound"] = float("bound" in fight.statuses[wards[0]])
    if objective.targets:
        lost_count = sum([1 for target in objective.targets if target in fight.defeat_states])
        nest_health = sum([situation.health.get(target, 0.0) for target in objective.targets])
        if objective.kind == "nest":
            features["nest_health"] = log(1 + nest_health / situation.ally_damage)
        else:
            features["spare_structures"] = objective.allowed_losses - lost_count
    step_counts = []
    for ally in [ward for ward in wards if ward in characters] or characters:
        if goal_squares := get_destination_and_deadline(fight, ally)[0]:
            layers = flood_fill_from_goal(
                fight.terrain, goal_squares, fight.rules.get_leap_clearance(fight, ally)
            )
            step_count = count_steps_to(layers, fight.at[ally])
            step_counts.append(MAX_GOAL_STEPS if step_count is None else min(MAX_GOAL_STEPS, step_count))
    if step_counts:
        features["goal_distance"] = sum(step_counts) / len(step_counts) / 10
        features["goal_pace"] = min(3.0, max(step_counts) / (1 + rounds_left) / 4)


def extract_state_features(
    tactics: Tactics, threat_cache: ThreatCache, fight: FightState, entity_id: EntityId
) -> dict[str, float]:
    """Return the features of the unfinished `fight` for the faction of the character `entity_id`."""
    evaluator = Evaluator(fight, entity_id, tactics.estimates)
    characters = [ally for ally in evaluator.allies if fight.is_character(ally)]
    if not characters:
        return {"bias": 1.0, "outlook": -3.0, "race": 3.0}
    situation = Situation(tactics, evaluator, threat_cache.list_enemy_threats(fight, entity_id))
    faction = fight.get_faction(entity_id)
    is_own_turn = fight.sides[fight.active_side].faction == faction
    action_count = sum([fight.count_actions_left(ready) for ready in fight.ready_entities])
    side_size = len(characters) if is_own_turn else max(1, len(evaluator.enemies))
    action_share = min(1.0, action_count / fight.actions_per_turn / side_size)
    features = {
        "bias": 1.0,
        "outlook": tactics.outlook(fight, entity_id),
        "own_turn": float(is_own_turn),
        "own_actions": action_share if is_own_turn else 0.0,
        "enemy_actions": 0.0 if is_own_turn else action_share,
        "undeclared": float(is_own_turn and not fight.intents),
        "round": min(12, fight.round) / 4 - 1,
        "lateness": situation.lateness,
        "conserving": float(fight.fights_ahead > 0),
        "momentum": tactics.get_team_momentum_level(fight, entity_id),
    }
    features |= tactics.extract_ruleset_features(fight, entity_id)
    for event in fight.objective.events if faction == PLAYER_FACTION else ():
        if event.damage and event.round >= fight.round:
            nearness = 0.5 ** (event.round - fight.round)
            features["event_damage"] = (
                features.get("event_damage", 0) + nearness * event.damage / situation.health_unit
            )
    _add_ally_features(situation, characters, features)
    _add_enemy_features(situation, characters, features)
    if fight.objective.kind not in ("defeat", "bout") and faction == PLAYER_FACTION:
        _add_objective_features(situation, characters, features)
    return features
