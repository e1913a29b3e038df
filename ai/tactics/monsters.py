"""Tactics for monsters, driven by temperament and shared by both rulesets."""

from collections.abc import Iterator

from ai.ideas import Idea, Motive
from ai.tactics import motives
from ai.tactics.effect_utility import estimate_ability_utility
from ai.tactics.evaluation import Evaluator
from ai.tactics.objectives import WARD_PREFERENCE, is_protected_by_objective
from ai.tactics.opening_turn_limits import is_attack_allowed_before_player_turn, is_before_first_player_turn
from ai.tactics.redundant_monster_abilities import only_repeats_status
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    SquareMask,
    contains_square,
    find_nearest_square,
    get_radius_mask,
)
from engine.model.abilities import Ability, Effect
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.statuses import GUARD_REACH_FEET
from engine.places import find_square_toward, furthest, get_anchors_in_melee_reach, get_melee_squares
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import (
    MonsterAbilityAction,
    get_ability_readiness_error,
    plan_ability_action,
)
from engine.systems.semblance_constructs import find_decoy_square
from engine.systems.targeting import (
    get_target_eligibility_error,
    is_hostile_ability,
    list_ability_targets,
    list_affected_entities,
)
from engine.systems.terrain_changes import get_fire_and_acid_squares

KEEP_DISTANCE_SQUARES = 3
STEAL_DAMAGE_EQUIVALENT = 6


def _score_target_preference(evaluator: Evaluator, foe: EntityId, target: EntityId) -> tuple[float, Motive]:
    """Return a weight near 1 for `target`, which is higher if it is wounded or falling back."""
    fight = evaluator.fight
    temperament, order = fight.profiles[foe].temperament, fight.orders.get(target)
    retreat_bonus = 0.3 if order is not None and order.kind == "fall back" else 0
    wounded_bonus = temperament.cruelty * (0.8 * (1 - evaluator.get_health_fraction(target)) + retreat_bonus)
    flanking_bonus = 0.0
    if temperament.flanking and any(intent.target == target for intent in fight.intents.values()):
        flanking_bonus = 0.4 * temperament.flanking
    # Low `caution` favours the nearest target.
    distance_penalty = 0.02 * fight.get_entity_distance(foe, target) / max(0.25, temperament.caution)
    if flanking_bonus > wounded_bonus:
        motive = motives.FLANK
    else:
        motive = motives.WOUNDED_TARGET if wounded_bonus > 0.3 else motives.EASIEST_TARGET
    preference = (1 + wounded_bonus + flanking_bonus) / (1 + distance_penalty)
    return (
        (preference * WARD_PREFERENCE, motives.OBJECTIVE)
        if is_protected_by_objective(fight, target)
        else (preference, motive)
    )


def estimate_effect_damage_equivalent(effect: Effect) -> float:
    """Return the points of damage that `effect` counts as."""
    if effect.verb == "steal":
        return STEAL_DAMAGE_EQUIVALENT
    return effect.amount.mean if effect.verb in ("deal", "puppet") else 2


def _score_ability_use(
    evaluator: Evaluator, foe: EntityId, ability: Ability, target: EntityId
) -> tuple[float, Motive]:
    fight = evaluator.fight
    victims = list_affected_entities(fight, foe, fight.at[foe], ability=ability, target=target)
    if not ability.damage:
        victims = [victim for victim in victims if not only_repeats_status(fight, foe, ability, victim)]
    if not is_hostile_ability(ability):
        return estimate_ability_utility(evaluator, foe, ability, victims=victims), motives.BUFF_ALLIES
    value = expected_hits = 0.0
    motive = motives.EASIEST_TARGET
    for victim in victims:
        if victim in evaluator.allies:
            value -= ability.damage.mean
            continue
        odds, damage = fight.rules.forecast_monster_attack(fight, foe, ability, victim)
        preference, motive = _score_target_preference(evaluator, foe, victim)
        expected_hits += odds
        value += (
            odds
            * preference
            * (damage.mean + sum([estimate_effect_damage_equivalent(effect) for effect in ability.effects]))
        )
    if ability.every > 1:
        value *= 1.2 * min(1.0, expected_hits / 0.7) ** fight.profiles[foe].temperament.patience
    return value, motives.AREA_ATTACK if len(victims) > 1 else motive


def iter_ranked_ability_actions(
    evaluator: Evaluator, foe: EntityId, *, include_windups: bool
) -> Iterator[tuple[MonsterAbilityAction, float, Motive]]:
    """Yield legal ability actions by descending score. Pathfinding is expensive, so it runs on demand."""
    fight, candidates = evaluator.fight, []
    abilities = fight.monsters[foe].abilities
    for index, ability in enumerate(abilities):
        if (include_windups or not ability.windup) and not get_ability_readiness_error(fight, foe, index):
            for target in list_ability_targets(fight, foe, ability):
                if not get_target_eligibility_error(fight, foe, ability, target=target):
                    score, motive = _score_ability_use(evaluator, foe, ability, target=target)
                    if score > 0:
                        candidates.append((-score, index, target, motive))
    candidates.sort(key=lambda candidate: candidate[0])
    is_opening = is_before_first_player_turn(fight)
    for score, index, target, motive in candidates:
        if is_opening and not is_attack_allowed_before_player_turn(fight, foe, abilities[index], target):
            continue
        if plan := plan_ability_action(
            fight,
            foe,
            index,
            target=target,
            aim_square=fight.at[target] if abilities[index].is_ground_targeted else None,
        ):
            yield plan, -score, motive


def _find_nearest_target(evaluator: Evaluator, foe: EntityId) -> EntityId:
    fight = evaluator.fight
    return min(
        evaluator.enemies,
        key=lambda enemy: ("bound" in fight.statuses[enemy], fight.get_entity_distance(foe, enemy)),
    )


def list_intent_ideas(evaluator: Evaluator, foe: EntityId) -> list[Idea]:
    for plan, score, motive in iter_ranked_ability_actions(evaluator, foe, include_windups=True):
        return [
            Idea(DeclareIntentAction(foe, plan.ability, plan.target), score, motive, target_id=plan.target)
        ]
    nearest_target = _find_nearest_target(evaluator, foe)
    return [
        Idea(DeclareIntentAction(foe, None, nearest_target), 0, motives.CLOSE_IN, target_id=nearest_target)
    ]


def _propose_thief_or_hazard_retreat(evaluator: Evaluator, foe: EntityId) -> Idea | None:
    """Return a move that takes a thief away from its enemies or a monster out of a hazard, or None."""
    fight = evaluator.fight
    own_square, hazards = fight.at[foe], get_fire_and_acid_squares(fight)
    if foe in fight.stolen_dust and fight.turn >= fight.stolen_dust[foe].escape_turn:
        destination = furthest(fight, foe, fight.rules.reachable(fight, foe) & ~hazards | 1 << own_square)
    elif contains_square(hazards, own_square) and not fight.is_flying(foe):
        destination = find_nearest_square(fight.rules.reachable(fight, foe) & ~hazards, own_square)
    else:
        return None
    if destination is None or destination == own_square:
        return None
    return Idea(fight.rules.move(foe, destination), 1, motives.KEEP_DISTANCE)


def get_pursuit_squares(evaluator: Evaluator, foe: EntityId) -> SquareMask:
    """Return the reachable squares without a hazard. A guardian stays in reach of an ally if it can."""
    fight = evaluator.fight
    squares = fight.rules.reachable(fight, foe) & ~get_fire_and_acid_squares(fight)
    if "guardian" in fight.statuses[foe]:
        guarding_squares = 0
        for ally in evaluator.allies:
            if "guardian" not in fight.statuses[ally]:
                guarding_squares |= get_radius_mask(fight.at[ally], GUARD_REACH_FEET // FEET_PER_SQUARE)
        if contains_square(guarding_squares, fight.at[foe]):
            return squares & guarding_squares
    return squares


def list_monster_turn_ideas(evaluator: Evaluator, foe: EntityId) -> list[Idea]:
    fight = evaluator.fight
    for plan, score, motive in iter_ranked_ability_actions(evaluator, foe, include_windups=False):
        return [Idea(plan, score, motive, target_id=plan.target)]
    if (foe in fight.stolen_dust or fight.props) and (
        idea := _propose_thief_or_hazard_retreat(evaluator, foe)
    ):
        return [idea]
    if (
        foe not in fight.stolen_dust
        and evaluator.enemies
        and (squares := get_pursuit_squares(evaluator, foe))
    ):
        nearest_target, own_square = _find_nearest_target(evaluator, foe), fight.at[foe]
        distance = fight.get_entity_distance(foe, nearest_target)
        if fight.profiles[foe].temperament.aloofness and distance <= max(
            KEEP_DISTANCE_SQUARES, evaluator.get_basic_attack_reach(foe) // 2
        ):
            for enemy in evaluator.enemies:
                squares &= ~fight.get_squares_within_radius(enemy, KEEP_DISTANCE_SQUARES, foe)
            if (
                distance <= KEEP_DISTANCE_SQUARES
                and (destination := find_nearest_square(squares, own_square)) is not None
            ):
                return [Idea(fight.rules.move(foe, destination), 1, motives.KEEP_DISTANCE)]
            if not get_ability_readiness_error(fight, foe, 0):
                return _list_pursuit_ideas(evaluator, foe, squares, target=nearest_target)
        elif distance > evaluator.get_basic_attack_reach(foe) or not get_ability_readiness_error(
            fight, foe, 0
        ):
            return _list_pursuit_ideas(evaluator, foe, squares, target=nearest_target)
    return [Idea(EndTurnAction(foe), 0, motives.END_TURN)]


def _get_standable_squares_nearest_target(fight: FightState, foe: EntityId, target: EntityId) -> SquareMask:
    """Return the goal of `foe` if no square is adjacent to `target`, as in a pass too narrow for a giant."""
    if foe not in fight.sizes:
        return fight.get_squares_within_radius(target, 2)
    standing = fight.get_terrain(foe).standing
    rings = (fight.get_squares_within_radius(target, radius, foe) & standing for radius in range(2, 8))
    return next(filter(None, rings), 0)


def _list_pursuit_ideas(
    evaluator: Evaluator, foe: EntityId, squares: SquareMask, target: EntityId
) -> list[Idea]:
    fight = evaluator.fight
    decoy_square = find_decoy_square(fight, target)
    goal = 0 if decoy_square is None or foe in fight.sizes else get_melee_squares(fight, decoy_square)
    destination = find_square_toward(
        fight,
        foe,
        squares,
        goal=goal
        or get_anchors_in_melee_reach(fight, foe, target)
        or _get_standable_squares_nearest_target(fight, foe, target),
    )
    if destination is None:
        return [Idea(EndTurnAction(foe), 0, motives.END_TURN)]
    return [Idea(fight.rules.move(foe, destination), 1, motives.CLOSE_IN, target_id=target)]
