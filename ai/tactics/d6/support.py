"""Ideas for rescues, healing, Semblances, paid movement and scenery."""

from collections.abc import Iterator

from ai.ideas import Idea, Motive
from ai.tactics import motives, positioning, stall_prevention
from ai.tactics.effect_utility import estimate_ability_utility
from ai.tactics.evaluation import Evaluator
from ai.tactics.intent_disruption import endangers_ward, simulate_or_estimate_ability_utility
from engine.d6 import healing, interaction, movement
from engine.d6.attack import (
    BreakBarrierAction,
    forecast_hit_damage,
    get_attack_damage,
    list_adjacent_barriers,
)
from engine.d6.checks import build_attack_roll
from engine.d6.menus import plan_interaction
from engine.d6.movement import MoveAction
from engine.d6.semblance import (
    SemblanceAction,
    count_extra_attacks,
    get_semblance_ability,
    get_semblance_cost,
)
from engine.d6.state import D6FightState
from engine.grid.bitboard import BOARD_MASK, FEET_PER_SQUARE, Square, SquareMask, iterate_squares
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.places import find_square_toward, get_melee_squares
from engine.systems import scenery
from engine.systems.approach_moves import add_approach_to_target
from engine.systems.damage import get_healable_amount
from engine.systems.targeting import (
    get_target_eligibility_error,
    is_hostile_ability,
    list_affected_entities,
)

RESCUE_BASE_SCORE = 1000.0
RELIABLE_RESCUE_CHANCE = 0.8
# Factors from 1.7 to 3.6 win a similar share of hard fights. Above 2.4, 3 AP is refused for a good stun.
SEMBLANCE_COST_FACTOR = 2.4
BUY_MOVEMENT = Motive("a little Aura buys a turn of attacks")
BREAK_BARRIER = Motive("the ice is in the way")


def list_rescue_ideas(fight: D6FightState, evaluator: Evaluator, entity_id: EntityId) -> list[Idea]:
    """Propose stabilizing or approaching each dying ally, scored by roll chance and urgency.

    AP is spent on movement when free movement would arrive too late.
    """
    ideas, odds = [], healing.build_stabilize_roll(fight, entity_id).chance
    for dying_id, turns in fight.death_timers.items():
        if not odds or fight.get_faction(dying_id) != fight.get_faction(entity_id):
            continue
        score, can_act = RESCUE_BASE_SCORE * (1 + odds) / turns, fight.count_actions_left(entity_id) > 0
        action = add_approach_to_target(
            fight, healing.StabilizeAction(entity_id, dying_id), dying_id, reach=FEET_PER_SQUARE
        )
        if not action.get_precondition_error(fight, action.get_origin(fight)):
            if can_act:
                ideas.append(Idea(action, score, motives.RESCUE, target_id=dying_id))
            continue
        goal_squares = get_melee_squares(fight, fight.at[dying_id]) & fight.vacant
        destination = find_square_toward(
            fight, entity_id, movement.get_reachable_squares(fight, entity_id), goal=goal_squares
        )
        is_too_far = (
            fight.get_entity_distance(entity_id, dying_id) * FEET_PER_SQUARE
            > movement.get_speed(fight, entity_id) * turns
        )
        paid_move = None
        if can_act and (turns == 1 or destination is None or is_too_far):
            # The last AP is spent only in the last turn of the death timer.
            max_aura = fight.aura[entity_id] if turns == 1 else fight.aura[entity_id] - 1
            paid_move = _find_cheapest_aura_move(fight, entity_id, goal_squares, max_aura=max_aura)
        if paid_move:
            _, paid_square = paid_move
            ideas.append(
                Idea(MoveAction(entity_id, paid_square), score / 3, motives.RESCUE, target_id=dying_id)
            )
        elif destination is not None:
            ideas.append(
                Idea(MoveAction(entity_id, destination), score / 8, motives.RESCUE, target_id=dying_id)
            )
    return ideas


def select_necessary_rescues(
    fight: D6FightState, rescues: list[Idea], actors: tuple[EntityId, ...]
) -> list[Idea]:
    """Return the `rescues` by `actors`, except those that another teammate's roll makes unnecessary.

    In the last turn a weaker rescuer also tries, if the better one is below `RELIABLE_RESCUE_CHANCE`.
    """

    def is_superseded(idea: Idea, other: Idea) -> bool:
        if not isinstance(other.action, healing.StabilizeAction) or other.target_id != idea.target_id:
            return False
        medic = other.action.actor
        chance = 1 - (1 - healing.build_stabilize_roll(fight, medic).chance) ** fight.count_actions_left(
            medic
        )
        has_time = fight.death_timers[other.action.target] > 1
        return other.score > idea.score and (has_time or chance >= RELIABLE_RESCUE_CHANCE)

    return [
        idea
        for idea in rescues
        if idea.action.actor in actors and not any(is_superseded(idea, other) for other in rescues)
    ]


def _get_forbidden_approach_squares(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId
) -> SquareMask:
    """Return the squares on which the approach to a heal or an ability must not end. A ward makes none."""
    if entity_id == fight.objective.protected_entity:
        return BOARD_MASK
    return positioning.get_unsafe_squares(evaluator, entity_id)


def _find_cheapest_aura_move(
    fight: D6FightState, entity_id: EntityId, goal_squares: SquareMask, *, max_aura: int
) -> tuple[int, Square] | None:
    """Return `(cost, square)` for the cheapest of `goal_squares` within `max_aura` AP, or None."""
    squares = movement.get_aura_reachable_squares(fight, entity_id, max_aura) & goal_squares
    moves = [
        (route.cost, square)
        for square in iterate_squares(squares)
        if (route := movement.find_cheapest_move_route(fight, entity_id, square))
    ]
    return min(moves, default=None)


def propose_aura_move(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, goal_squares: SquareMask
) -> Idea | None:
    """Propose spending up to 3 AP to reach `goal_squares`, keeping at least half of the maximum Aura."""
    spare_aura = (
        min(3, fight.aura[entity_id] - fight.limits[entity_id].aura // 2)
        if evaluator.get_resource_cost_multiplier(entity_id) < 2
        else 0
    )
    if spare_aura <= 0:
        return None
    paid_move = _find_cheapest_aura_move(fight, entity_id, goal_squares, max_aura=spare_aura)
    if paid_move is None:
        return None
    cost, destination = paid_move
    gain = (
        evaluator.estimates.damage_per_round[entity_id] * fight.count_actions_left(entity_id) / 2
        - cost * evaluator.get_ally_aura_point_value(entity_id, entity_id) * 1.5
    )
    return Idea(MoveAction(entity_id, destination), gain, BUY_MOVEMENT) if gain > 3 else None


def propose_heal(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, min_score: float
) -> Idea | None:
    if not stall_prevention.may_use_non_damaging_action(fight, entity_id):
        return None
    best_idea = None
    for ally in evaluator.allies if fight.scores[entity_id].leadership >= 0 else ():
        if get_healable_amount(fight, ally) * 3 >= fight.limits[ally].aura > 0:
            score = (
                healing.get_mean_healing(fight, entity_id, ally)
                * evaluator.get_ally_aura_point_value(entity_id, ally)
                * 0.5
            )
            if score > (best_idea.score if best_idea else min_score):
                action = add_approach_to_target(
                    fight,
                    healing.HealAction(entity_id, ally),
                    ally,
                    reach=fight.config.heal_reach,
                    excluded_squares=_get_forbidden_approach_squares(fight, evaluator, entity_id),
                )
                if not action.get_validation_error(fight):
                    best_idea = Idea(action, score, motives.HEAL, target_id=ally)
    return best_idea


def _estimate_multi_attack_utility(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, target: EntityId, attack_count: int
) -> float:
    """Estimate the utility of `attack_count` attacks from the rounded expected number of hits."""
    odds = build_attack_roll(fight, entity_id, target).chance
    hit_count = max(1, round(attack_count * odds))
    forecast = forecast_hit_damage(fight, (get_attack_damage(fight, entity_id, target),) * hit_count, target)
    return evaluator.estimate_damage_forecast_utility(entity_id, target, forecast) * min(
        1.0, attack_count * odds / hit_count
    )


def _iter_target_utilities(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, ability: Ability
) -> Iterator[tuple[EntityId, float]]:
    """Yield `(target, utility)` for `ability`, once per distinct group of affected entities."""
    strike_count, seen_victim_groups = count_extra_attacks(ability), []
    for target in evaluator.list_ability_targets(entity_id, ability):
        if get_target_eligibility_error(fight, entity_id, ability, target=target):
            continue
        if strike_count:
            if build_attack_roll(fight, entity_id, target).chance:
                yield (
                    target,
                    _estimate_multi_attack_utility(
                        fight, evaluator, entity_id, target=target, attack_count=strike_count
                    ),
                )
        elif (
            victims := list_affected_entities(
                fight, entity_id, fight.at[entity_id], ability=ability, target=target
            )
        ) not in seen_victim_groups:
            seen_victim_groups.append(victims)
            yield target, estimate_ability_utility(evaluator, entity_id, ability, victims=victims)


def list_semblance_ideas(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, min_score: float
) -> list[Idea]:
    """Propose abilities whose estimate exceeds `min_score` plus their Aura cost, keeping at least 1 AP."""
    ideas = []
    for strong in (False, True):
        cost = get_semblance_cost(fight, strong=strong)
        ability = (
            get_semblance_ability(fight, entity_id, strong=strong) if cost < fight.aura[entity_id] else None
        )
        if ability is None or not stall_prevention.may_use_ability_without_stalling(
            fight, entity_id, ability
        ):
            continue
        cost_utility = cost * evaluator.estimate_aura_cost(entity_id) * SEMBLANCE_COST_FACTOR
        best_utility, best_target = min_score + cost_utility, None
        for target, utility in _iter_target_utilities(fight, evaluator, entity_id, ability=ability):
            if utility > best_utility:
                best_utility, best_target = utility, target
        if best_target is None:
            continue
        action = add_approach_to_target(
            fight,
            SemblanceAction(entity_id, strong=strong, target=best_target),
            best_target,
            reach=ability.reach,
            excluded_squares=_get_forbidden_approach_squares(fight, evaluator, entity_id),
        )
        if not action.get_validation_error(fight) and not endangers_ward(fight, action, ability):
            best_utility = simulate_or_estimate_ability_utility(
                evaluator,
                action,
                ability,
                victims=list_affected_entities(
                    fight, entity_id, action.get_origin(fight), ability=ability, target=best_target
                ),
                estimate=best_utility,
            )
            ideas.append(
                Idea(
                    action,
                    best_utility - cost_utility,
                    motives.HINDER if is_hostile_ability(ability) else motives.SUPPORT,
                    target_id=best_target,
                )
            )
    return ideas


def list_interaction_ideas(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, min_score: float
) -> list[Idea]:
    ideas = []
    for interactable in scenery.list_interactables(fight, entity_id):
        ability = scenery.get_scenery_ability(fight, interactable)
        victims = scenery.list_interaction_targets(fight, entity_id, interactable)
        if ability and (not victims or any(victim in evaluator.allies for victim in victims)):
            continue
        score = (
            estimate_ability_utility(evaluator, entity_id, ability, victims=victims) if ability else 60
        ) * interaction.build_interaction_roll(fight, entity_id, interactable).chance
        if score > min_score and not (
            action := plan_interaction(fight, entity_id, interactable)
        ).get_validation_error(fight):
            ideas.append(Idea(action, score, motives.SCENERY if ability else motives.OBJECTIVE))
    return ideas


def propose_barrier_attack(fight: D6FightState, entity_id: EntityId) -> Idea | None:
    barriers = list_adjacent_barriers(fight, entity_id)
    if not barriers:
        return None
    action = BreakBarrierAction(entity_id, barriers[0])
    return None if action.get_validation_error(fight) else Idea(action, 0.5, BREAK_BARRIER)
