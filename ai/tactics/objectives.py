"""Objective play: target weights, the squares to reach, and the squares that miss a deadline."""

from ai.ideas import Idea
from ai.tactics import motives
from engine.grid.bitboard import SquareMask, contains_square, dilate_mask, get_distance, get_radius_mask
from engine.grid.pathfinding import flood_fill_from_goal
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState
from engine.places import get_melee_squares
from engine.systems.map_events import get_squares_hit_by_map_event
from engine.systems.objectives import find_captive, get_objective_goal_squares
from engine.systems.reinforcements import get_reinforcement_arrival_squares

SAFE_PACE_SQUARES = 4  # the progress per round that is assumed to be possible while fighting
RESCUER_COUNT = 2  # one failed check or lost turn must not miss the deadline
NEST_RADIUS_SQUARES = 2
NEST_WEIGHT, WARD_ATTACKER_WEIGHT, BONUS_WEIGHT, WARD_PREFERENCE = 2.2, 1.6, 1.2, 1.4


def is_protected_by_objective(fight: FightState, entity_id: EntityId) -> bool:
    objective = fight.objective
    return entity_id == objective.protected_entity or (
        objective.kind != "nest" and entity_id in objective.targets
    )


def get_objective_target_weight(fight: FightState, enemy: EntityId) -> float:
    """Return the factor by which the objective and the bonus goal raise the priority of `enemy`."""
    objective, intent = fight.objective, fight.intents.get(enemy)
    if is_protected_by_objective(fight, enemy):
        return WARD_PREFERENCE
    if enemy in objective.targets:
        return NEST_WEIGHT / 0.6  # cancels the minimum priority, which a harmless target has
    if intent and intent.ability is not None and is_protected_by_objective(fight, intent.target):
        return WARD_ATTACKER_WEIGHT
    return BONUS_WEIGHT if objective.bonus and objective.bonus.target == enemy else 1


def get_destination_and_deadline(fight: FightState, entity_id: EntityId) -> tuple[SquareMask, int]:
    """Return the squares that `entity_id` should reach and the last round to do so. Either may be 0."""
    objective = fight.objective
    # Leave a section a round early, so that one lost turn is not fatal.
    for event in reversed(objective.events):
        if event.kind == "collapse" and fight.round <= event.round <= fight.round + 1:
            collapsing_squares = get_squares_hit_by_map_event(fight, event)
            if contains_square(collapsing_squares, fight.at[entity_id]):
                return fight.terrain.floor & ~collapsing_squares, fight.round
    if objective.kind == "defeat" or fight.get_faction(entity_id) != PLAYER_FACTION:
        return 0, 0
    if (captive_id := find_captive(fight)) is not None:
        allies = sorted(
            (ally for ally in fight.get_allies(entity_id) if ally != captive_id),
            key=lambda ally: get_distance(fight.at[ally], fight.at[captive_id]),
        )
        if entity_id not in allies[:RESCUER_COUNT]:
            return 0, 0
        return get_melee_squares(fight, fight.at[captive_id]), objective.rounds - 1
    if objective.kind == "nest" and (nests := [nest for nest in objective.targets if fight.is_active(nest)]):
        return get_radius_mask(fight.at[nests[0]], NEST_RADIUS_SQUARES) & fight.terrain.floor, 0
    goal_squares = get_objective_goal_squares(fight)
    if objective.protected_entity in (None, entity_id):
        return goal_squares, objective.deadline
    if objective.kind == "escort":
        return dilate_mask(dilate_mask(goal_squares)) & ~goal_squares & fight.terrain.floor, 0
    return 0, 0


def get_squares_missing_deadline(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the squares from which `entity_id` would miss its deadline if it ended this round there."""
    goal_squares, last_round = get_destination_and_deadline(fight, entity_id)
    if not goal_squares or not last_round:
        return 0
    fills = flood_fill_from_goal(
        fight.terrain, goal_squares, fight.rules.get_leap_clearance(fight, entity_id)
    )
    step_count = max(0, last_round - fight.round) * SAFE_PACE_SQUARES
    return fight.terrain.floor & ~fills[min(step_count, len(fills) - 1)]


def get_objective_hazard_squares(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the squares that the objective makes unsafe for `entity_id` to end its turn on."""
    mask = 0
    for event in fight.objective.events:
        if 0 <= event.round - fight.round <= (1 if event.kind == "collapse" else 0):
            mask |= get_squares_hit_by_map_event(fight, event)
    if fight.arrivals and (
        is_protected_by_objective(fight, entity_id)
        or 2 * fight.aura[entity_id] < fight.limits[entity_id].aura
    ):
        mask |= get_reinforcement_arrival_squares(fight, fight.round + 1)
    if fight.objective.kind == "escape" and fight.round >= fight.objective.rounds:
        mask |= get_squares_missing_deadline(fight, entity_id)
    return mask


def propose_blocking_reinforcement(
    fight: FightState, entity_id: EntityId, squares: SquareMask
) -> Idea | None:
    """Return a move onto the square of next round's arrival, if `entity_id` can afford the damage."""
    bonus = fight.objective.bonus
    is_useful = fight.objective.kind == "protect" or (
        bonus is not None and bonus.kind == "block" and fight.bonus_status == "open"
    )
    if (
        not is_useful
        or is_protected_by_objective(fight, entity_id)
        or 4 * fight.aura[entity_id] < 3 * fight.limits[entity_id].aura
    ):
        return None
    arrival_squares = get_reinforcement_arrival_squares(fight, fight.round + 1)
    if contains_square(arrival_squares, fight.at[entity_id]) or not arrival_squares & squares:
        return None
    return Idea(fight.rules.move(entity_id, (arrival_squares & squares).bit_length() - 1), 2, motives.BLOCK)
