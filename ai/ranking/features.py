"""The features of a candidate action. They describe rules and numbers, never content ids."""

from math import asinh, log

from ai.ideas import Idea
from ai.ranking.decision_context import MAX_RISK, Situation
from ai.ranking.threats import Threat, estimate_danger_on_square
from ai.tactics.action_traits import ActionTraits
from ai.tactics.evaluation import get_effective_health
from ai.tactics.objectives import is_protected_by_objective
from engine.grid.bitboard import Square, get_radius_mask
from engine.model.actions import TURN_QUESTION
from engine.model.entities import EntityId
from engine.model.state import FightState

type Features = list[tuple[str, float]]  # a name may repeat, and its values then add up

UTILITY_FEATURE = "utility"
WARD_CONCERN = 2.0
MAX_RELEVANT_DISTANCE, MAX_DAMAGE_UNITS = 12, 2.0


def _normalize_damage_feature(situation: Situation, damage: float) -> float:
    return max(-MAX_DAMAGE_UNITS, min(MAX_DAMAGE_UNITS, damage / situation.health_unit))


def _add_destination_features(
    situation: Situation, mover: EntityId, square: Square, prefix: str, features: Features
) -> None:
    """Add the changes that result if `mover` ends on `square` instead of its present one."""
    fight = situation.fight
    origin = fight.at[mover]
    concern = (
        WARD_CONCERN if is_protected_by_objective(fight, mover) else fight.profiles[mover].temperament.caution
    )
    before, after = situation.get_danger_on_square(mover), situation.get_danger_on_square(mover, square)
    for name, change in (
        ("intent_damage", after.intent - before.intent),
        ("area_damage", after.area - before.area),
        ("shared_damage", after.shared - before.shared),
        ("sole_damage", after.sole - before.sole),
    ):
        if change:
            features.append((prefix + name, concern * _normalize_damage_feature(situation, change)))
    if risk_change := situation.get_danger_fraction_of_health(
        mover, square
    ) - situation.get_danger_fraction_of_health(mover):
        features.append((prefix + "risk", concern * risk_change))
    if prefix != "move.":
        return
    distance, previous_distance = situation.get_enemy_distance(square), situation.get_enemy_distance(origin)
    distance_change = (
        min(distance, MAX_RELEVANT_DISTANCE) - min(previous_distance, MAX_RELEVANT_DISTANCE)
    ) / 6
    is_ranged = situation.tactics.is_usual_attack_ranged(fight, mover)
    features.append(("move.ranged_distance" if is_ranged else "move.melee_distance", distance_change))
    other_squares = situation.ally_squares & ~(1 << origin)
    neighbour_count = (get_radius_mask(square, 2) & other_squares).bit_count()
    if crowding := neighbour_count - (get_radius_mask(origin, 2) & other_squares).bit_count():
        features.append(("move.crowding", crowding / 2))
    for threat in situation.threats:
        area = threat.intent_squares
        if (
            threat.gains_if_empty
            and area & situation.ally_squares
            and not area & (other_squares | 1 << square)
        ):
            features.append(("move.empties_windup", 1.0))


def _add_enemy_features(
    situation: Situation, idea: Idea, target: EntityId, prefix: str, features: Features
) -> None:
    fight, estimates = situation.fight, situation.evaluator.estimates
    body = fight.get_body_entity_id(target)
    health = max(1.0, situation.health[body])
    features.append((prefix + "threat_share", estimates.damage_per_round[body] / situation.enemy_damage))
    features.append(
        (prefix + "rounds_to_defeat", max(-2.0, min(1.5, log(health / situation.ally_damage))) / 2)
    )
    features.append((prefix + "finishable", min(1.5, situation.get_remaining_turn_damage() / health) - 0.75))
    if body != target:
        features.append((prefix + "part", 1.0))
    if body in fight.objective.targets:
        features.append((prefix + "objective", 1.0))
    if idea.defeat_chance:
        features.append(("damage.defeat_chance", idea.defeat_chance))
    for threat in situation.threats:
        if threat.foe != body:
            continue
        if not threat.basic_squares & situation.ally_squares:
            features.append((prefix + "harmless", 1.0))
        victim = threat.target
        if (
            victim is not None
            and victim in situation.health
            and threat.intent_squares >> fight.at[victim] & 1
        ):
            features.append(
                (prefix + "intent_damage", min(1.5, threat.intent_damage / situation.health_unit))
            )
            victim_risk = situation.get_danger_fraction_of_health(victim)
            features.append((prefix + "victim_risk", victim_risk))
            if idea.defeat_chance:
                features.append(("damage.saves_victim", idea.defeat_chance * victim_risk))
            if is_protected_by_objective(fight, victim):
                features.append((prefix + "threatens_ward", 1.0))
        elif victim is None and threat.intent_damage:
            features.append((prefix + "area_intent", 1.0))


def _add_target_features(situation: Situation, idea: Idea, traits: ActionTraits, features: Features) -> None:
    fight, target = situation.fight, idea.target_id
    if target is None or traits.is_plain_move or fight.get_body_entity_id(target) not in situation.health:
        return
    if target in situation.evaluator.allies:
        features.append(("support.wounds", 1 - situation.evaluator.get_health_fraction(target)))
        features.append(("support.risk", situation.get_danger_fraction_of_health(target)))
        if not fight.aura[target]:
            features.append(("support.aura_broken", 1.0))
        if target == idea.action.actor:
            features.append(("support.self", 1.0))
    else:
        is_damage = traits.deals_damage and idea.motive.occasion != "control"
        _add_enemy_features(situation, idea, target, "damage." if is_damage else "control.", features)


def _add_action_trait_features(
    situation: Situation, actor: EntityId, traits: ActionTraits, features: Features
) -> None:
    for label in traits.labels:
        features.append((label, 1.0))
    for name, value in (("partners", traits.partner_count / 2), ("momentum_chance", traits.momentum_chance)):
        if value:
            features.append((name, value))
    if traits.dust_cost:
        features.append(("cost.dust", min(2.0, traits.dust_cost / 2)))
    if traits.aura_cost:
        name = "move.aura_cost" if traits.is_plain_move else "cost.aura"
        features.append((name, 2 * traits.aura_cost / max(1, situation.fight.aura[actor])))
    if traits.moves and not traits.is_plain_move:
        features.append(("approach", 1.0))


def extract_outcome_features(situation: Situation, outcome: FightState, threats: list[Threat]) -> Features:
    """Return the changes in the side's danger between now and `outcome`, in which `threats` hold."""
    allies = [ally for ally in situation.evaluator.allies if outcome.is_active(ally)]
    ally_squares = sum([1 << outcome.at[ally] for ally in allies])
    intent_change = basic_change = risk_change = 0.0
    for ally in allies:
        before, square = situation.get_danger_on_square(ally), outcome.at[ally]
        after = estimate_danger_on_square(threats, ally, square, ally_squares & ~(1 << square))
        intent_change += after.intent + after.area - before.intent - before.area
        basic_change += after.shared + after.sole - before.shared - before.sole
        risk = min(MAX_RISK, after.total / max(1.0, get_effective_health(outcome, ally)))
        risk_change += risk**2 - situation.get_danger_fraction_of_health(ally) ** 2
    return [
        ("outcome.intent_damage", _normalize_damage_feature(situation, intent_change)),
        ("outcome.basic_damage", _normalize_damage_feature(situation, basic_change)),
        ("outcome.risk", max(-MAX_DAMAGE_UNITS, min(MAX_DAMAGE_UNITS, risk_change))),
    ]


def extract_action_features(situation: Situation, idea: Idea, traits: ActionTraits) -> Features:
    """Return the features of `idea`. The utility is nearly logarithmic, so other terms act as its factors."""
    action = idea.action
    utility = asinh(idea.score / situation.utility_unit)
    features = [(UTILITY_FEATURE, utility)]
    if action.question_kind == TURN_QUESTION:
        features.append((f"action.{action.tag}", 1.0))
        features.append((f"utility.{action.tag}", utility - 1.5 if idea.score else 0.0))
        if occasion := idea.motive.occasion:
            features.append((f"motive.{occasion}", 1.0))
        if not traits.deals_damage and not traits.is_plain_move and idea.score:
            features.append(("no_damage", 1.0))
    else:
        features.append((f"utility.{action.question_kind}", utility))
    _add_action_trait_features(situation, action.actor, traits, features)
    if situation.threats:
        for mover, square in traits.moves:
            prefix = "move." if traits.is_plain_move else "approach."
            _add_destination_features(situation, mover, square, prefix, features)
        _add_target_features(situation, idea, traits, features)
    elif idea.defeat_chance:
        features.append(("damage.defeat_chance", idea.defeat_chance))
    return features
