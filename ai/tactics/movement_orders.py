"""The orders that decide where a character stands: `go to`, `hold` and `objective`."""

from ai.ideas import Idea, Motive
from ai.tactics import objectives
from engine.grid.bitboard import ROW_STRIDE, SquareMask, contains_square, get_radius_mask
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.places import find_square_toward, get_melee_squares
from engine.systems.objectives import find_captive, get_objective_goal_squares

ORDERED_MOVE_SCORE = 100
GUARD_RADIUS_SQUARES = 2
MOTIVES = frozendict(
    {"go to": Motive("ordered to go there"), "objective": Motive("ordered to see to the objective")}
)


def has_movement_order(fight: FightState, entity_id: EntityId) -> bool:
    """Whether an order rules out every move of `entity_id` but those toward its ordered squares."""
    order = fight.orders.get(entity_id)
    if order is None:
        return False
    return order.kind in ("go to", "hold") or (
        order.kind == "objective" and bool(get_objective_serving_squares(fight, entity_id))
    )


def get_objective_serving_squares(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the squares from which `entity_id` serves the objective, or 0 if it only needs fighting."""
    if (captive_id := find_captive(fight)) is not None:
        return get_melee_squares(fight, fight.at[captive_id])
    wards = [
        ally for ally in fight.get_allies(entity_id) if objectives.is_protected_by_objective(fight, ally)
    ]
    if entity_id in wards:
        return get_objective_goal_squares(fight)
    if wards:
        return fight.get_squares_within_radius(wards[0], GUARD_RADIUS_SQUARES)
    return objectives.get_destination_and_deadline(fight, entity_id)[0]


def get_move_order_squares(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the squares that `entity_id` is ordered to reach, or 0. An occupied square gives its nearest."""
    order = fight.orders[entity_id]
    available_squares = fight.vacant | 1 << fight.at[entity_id]
    if order.kind == "objective":
        return get_objective_serving_squares(fight, entity_id) & available_squares
    if order.square is not None:
        for radius in range(ROW_STRIDE):
            if squares := get_radius_mask(order.square, radius) & available_squares:
                return squares
    return 0


def propose_ordered_move(
    fight: FightState, entity_id: EntityId, goal_squares: SquareMask, unsafe_squares: SquareMask
) -> Action | None:
    """Return a move that approaches `goal_squares`. It ends on `unsafe_squares` only if it must."""
    squares = fight.rules.reachable(fight, entity_id)
    safe_squares = squares & ~unsafe_squares
    for candidates in (safe_squares & goal_squares, squares & goal_squares, safe_squares, squares):
        if (
            candidates
            and (square := find_square_toward(fight, entity_id, candidates, goal_squares)) is not None
        ):
            return fight.rules.move(entity_id, square)
    return None


def get_unreached_move_order_squares(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the ordered squares of `entity_id`, or 0 if it has none or stands on one."""
    goal_squares = get_move_order_squares(fight, entity_id) if entity_id in fight.orders else 0
    return 0 if contains_square(goal_squares, fight.at[entity_id]) else goal_squares


def drop_disobedient_ideas(fight: FightState, ideas: list[Idea]) -> list[Idea]:
    """Return `ideas` without those that move an actor who has a movement order."""
    return [
        idea
        for idea in ideas
        if not has_movement_order(fight, idea.action.actor)
        or idea.action.build_preview(fight).approach_square is None
    ]
