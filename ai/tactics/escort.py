"""Moves toward an objective's destination, which keep a ward with its escorts and out of danger."""

from ai.ideas import Idea
from ai.tactics import motives, objectives, threat_exposure
from ai.tactics.evaluation import Evaluator
from engine.grid.bitboard import SquareMask, contains_square, dilate_mask, get_radius_mask
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.places import find_square_toward, get_ground_targeted_intent_squares
from engine.systems.map_events import get_due_map_event_squares
from engine.systems.objectives import get_squares_near_enemies

ESCORT_RADIUS_SQUARES = 2
MAX_ESCORT_LEAD_SQUARES = 6  # how far from its ward an escort advances toward the exit


def _get_squares_near_escorts(fight: FightState, ward: EntityId) -> SquareMask:
    """Return the squares that are near an ally of `ward` and not adjacent to an enemy."""
    mask = 0
    for ally in fight.get_allies(ward):
        if ally != ward:
            mask |= get_radius_mask(fight.at[ally], ESCORT_RADIUS_SQUARES)
    return mask & ~dilate_mask(fight.get_enemy_squares(ward))


def _select_safest_squares_for_ward(evaluator: Evaluator, ward: EntityId, squares: SquareMask) -> SquareMask:
    """Return the safest of `squares` among those that keep `ward` on schedule, if any does."""
    fight = evaluator.fight
    timely_squares = squares & ~objectives.get_squares_missing_deadline(fight, ward)
    if not timely_squares:
        return squares
    squares = threat_exposure.select_least_exposed_squares(evaluator, timely_squares)
    return squares & _get_squares_near_escorts(fight, ward) or squares


def propose_urgent_objective_move(
    evaluator: Evaluator, entity_id: EntityId, *, may_wait: bool
) -> Idea | None:
    """Return a move toward the destination if `entity_id` is late, or is a ward that can win by moving.

    If `may_wait`, a late ward lets its escorts act first.
    """
    fight = evaluator.fight
    objective = fight.objective
    is_ward = entity_id == objective.protected_entity
    is_late = contains_square(objectives.get_squares_missing_deadline(fight, entity_id), fight.at[entity_id])
    can_finish = is_ward and (objective.kind == "rescue" or fight.round >= objective.rounds)
    if not can_finish and (not is_late or (is_ward and may_wait)):
        return None
    goal_squares = objectives.get_destination_and_deadline(fight, entity_id)[0] & fight.vacant
    squares = fight.rules.reachable(fight, entity_id)
    if not is_late:
        squares &= goal_squares & ~get_squares_near_enemies(fight)
    safe_squares = (
        squares & ~get_ground_targeted_intent_squares(fight, entity_id) & ~get_due_map_event_squares(fight)
    )
    options = [safe_squares & goal_squares, squares & goal_squares, safe_squares, squares]
    if is_ward and not can_finish:
        options.insert(0, _select_safest_squares_for_ward(evaluator, entity_id, safe_squares))
    for candidates in options:
        if (
            candidates
            and (square := find_square_toward(fight, entity_id, candidates, goal=goal_squares)) is not None
        ):
            action = fight.rules.move(entity_id, square)
            return None if action.get_validation_error(fight) else Idea(action, 50, motives.OBJECTIVE)
    return None


def propose_objective_move(
    evaluator: Evaluator, entity_id: EntityId, squares: SquareMask, goal_squares: SquareMask
) -> Idea | None:
    """Return a move to one of `squares` that approaches `goal_squares` or, without any, blocks an arrival."""
    fight = evaluator.fight
    if not goal_squares:
        return (
            objectives.propose_blocking_reinforcement(fight, entity_id, squares) if fight.arrivals else None
        )
    ward = fight.objective.protected_entity
    if entity_id == ward:
        squares = threat_exposure.exclude_newly_threatened_squares(
            evaluator, ward, squares & _get_squares_near_escorts(fight, ward)
        )
    elif ward is not None and fight.objective.kind == "escort" and ward in evaluator.allies:
        squares &= get_radius_mask(fight.at[ward], MAX_ESCORT_LEAD_SQUARES)
    goal = goal_squares & (fight.vacant | 1 << fight.at[entity_id])
    destination = find_square_toward(fight, entity_id, squares, goal=goal)
    return (
        None if destination is None else Idea(fight.rules.move(entity_id, destination), 2, motives.OBJECTIVE)
    )
