"""Movement and leaps, including the extra distance that AP buys."""

from typing import ClassVar

from attrs import define, frozen

from engine.d6 import aura
from engine.d6.state import D6FightState
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask, contains_square
from engine.grid.pathfinding import count_steps_to, flood_fill, flood_fill_with_long_leap
from engine.grid.terrain import FLIGHT_CLEARANCE
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.entities import EntityId
from engine.systems.movement import format_blocked_square_error, get_flight_clearance, move_entity

# A cached flood fill of this many steps is reused for every shorter move from the same square.
SHARED_FLOOD_FILL_STEPS = 12


def get_speed(fight: D6FightState, entity_id: EntityId) -> int:
    config = fight.config
    return config.move + config.move_per_agility * fight.scores[entity_id].agility


def get_remaining_move_feet(fight: D6FightState, entity_id: EntityId, rush: int = 0) -> int:
    feet = get_speed(fight, entity_id) + rush - fight.feet_moved.get(entity_id, 0)
    if fight.statuses[entity_id]:
        if fight.is_restricted_by_status(entity_id, "held"):
            return 0
        feet += fight.get_status_amount(entity_id, "swift")
    return feet if feet > 0 else 0


def get_leap_feet(fight: D6FightState, entity_id: EntityId) -> int:
    feet = fight.config.leap + fight.scores[entity_id].power
    return feet if feet > 0 else 0


def get_leap_clearance(fight: D6FightState, entity_id: EntityId) -> int:
    """Return the leap distance in feet, rounded down to whole squares (the terrain's resolution)."""
    if fight.statuses[entity_id] and get_flight_clearance(fight, entity_id):
        return FLIGHT_CLEARANCE
    return get_leap_feet(fight, entity_id) // FEET_PER_SQUARE * FEET_PER_SQUARE


def get_free_move_flood_fill_layers(
    fight: D6FightState, entity_id: EntityId, rush: int = 0
) -> tuple[SquareMask, ...]:
    """Return the cumulative flood fill layers of a free move, with `rush` extra feet."""
    if not (steps := get_remaining_move_feet(fight, entity_id, rush) // FEET_PER_SQUARE):
        return (1 << fight.at[entity_id],)
    return flood_fill(
        fight.get_terrain(entity_id),
        fight.at[entity_id],
        fight.get_blocked_squares(entity_id),
        steps,
        get_leap_clearance(fight, entity_id),
    )


def get_reachable_squares(fight: D6FightState, entity_id: EntityId, rush: int = 0) -> SquareMask:
    return get_free_move_flood_fill_layers(fight, entity_id, rush)[-1] & fight.get_vacant_squares(entity_id)


@define
class Route:
    """A move's length in squares, and its AP costs for extra distance and for one extended leap."""

    steps: int
    distance_cost: int = 0
    leap_cost: int = 0

    @property
    def cost(self) -> int:
        return self.distance_cost + self.leap_cost


def list_aura_paid_flood_fills(
    fight: D6FightState, entity_id: EntityId, max_aura: int
) -> list[tuple[int, tuple[SquareMask, ...]]]:
    """Return `(leap_cost, layers)` for the free leap and for each affordable longer one.

    `layers` is the flood fill with the rest of `max_aura` spent on distance.
    """
    if not max_aura or fight.is_restricted_by_status(entity_id, "held"):
        return []
    terrain, start = fight.terrain, fight.at[entity_id]
    blocked = fight.get_blocked_squares(entity_id)
    free_leap = get_leap_clearance(fight, entity_id)

    def count_steps(aura_points: int) -> int:
        return (
            get_remaining_move_feet(fight, entity_id) + aura_points * fight.config.move_per_aura
        ) // FEET_PER_SQUARE

    flood_fills = [(0, flood_fill(terrain, start, blocked, count_steps(max_aura), free_leap))]
    for long_leap in range(
        free_leap + FEET_PER_SQUARE, terrain.max_useful_leap + FEET_PER_SQUARE, FEET_PER_SQUARE
    ):
        if (leap_cost := long_leap - get_leap_feet(fight, entity_id)) <= max_aura:
            layers = flood_fill_with_long_leap(
                terrain, start, blocked, count_steps(max_aura - leap_cost), free_leap, long_leap
            )
            flood_fills.append((leap_cost, layers))
    return flood_fills


def get_aura_reachable_squares(fight: D6FightState, entity_id: EntityId, max_aura: int) -> SquareMask:
    """Return the vacant squares that `entity_id` can reach by spending at most `max_aura` AP."""
    mask = 0
    for _, layers in list_aura_paid_flood_fills(fight, entity_id, max_aura):
        mask |= layers[-1]
    return mask & fight.vacant


def find_cheapest_move_route(fight: D6FightState, entity_id: EntityId, destination: Square) -> Route | None:
    """Return the cheapest route to the vacant `destination`, or None. A move can extend at most one leap."""
    if (steps := count_steps_to(get_free_move_flood_fill_layers(fight, entity_id), destination)) is not None:
        return Route(steps)
    remaining_feet, feet_per_aura = get_remaining_move_feet(fight, entity_id), fight.config.move_per_aura
    routes = [
        Route(steps, max(0, -((remaining_feet - steps * FEET_PER_SQUARE) // feet_per_aura)), leap_cost)
        for leap_cost, layers in list_aura_paid_flood_fills(fight, entity_id, fight.aura[entity_id])
        if (steps := count_steps_to(layers, destination)) is not None
    ]
    return min(routes, key=lambda route: (route.cost, route.steps), default=None)


def get_error_for_move_without_aura(
    fight: D6FightState, entity_id: EntityId, destination: Square | None
) -> str | None:
    """Return an error message if `destination` is not None and cannot be reached without AP."""
    return (
        None
        if destination is None or contains_square(get_reachable_squares(fight, entity_id), destination)
        else "cannot get there without spending AP"
    )


def apply_move_without_aura_cost(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, destination: Square, rush: int = 0
) -> None:
    _move_along_route(
        fight,
        context,
        entity_id,
        destination=destination,
        route=Route(
            count_steps_to(get_free_move_flood_fill_layers(fight, entity_id, rush), destination) or 0
        ),
    )


def _move_along_route(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, destination: Square, route: Route
) -> None:
    is_leap = route.leap_cost > 0 or _requires_leap(fight, entity_id, destination, steps=route.steps)
    fight.feet_moved[entity_id] = (
        fight.feet_moved.get(entity_id, 0)
        + route.steps * FEET_PER_SQUARE
        - route.distance_cost * fight.config.move_per_aura
    )
    move_entity(
        fight,
        context,
        "d6.move",
        entity_id=entity_id,
        destination=destination,
        verb="leaps" if is_leap else "moves",
        related_rules=("d6.leap",) if is_leap else (),
    )
    if route.distance_cost:
        aura.pay_aura_cost(fight, context, "d6.move.aura", entity_id=entity_id, cost=route.distance_cost)
    if route.leap_cost and fight.is_active(entity_id):
        aura.pay_aura_cost(fight, context, "d6.leap.aura", entity_id=entity_id, cost=route.leap_cost)


def _requires_leap(fight: D6FightState, entity_id: EntityId, destination: Square, steps: int) -> bool:
    """Return whether walking to `destination` takes more than `steps` steps, ignoring other entities."""
    if not 0 < get_leap_clearance(fight, entity_id) < FLIGHT_CLEARANCE:
        return False
    terrain, origin = fight.get_terrain(entity_id), fight.at[entity_id]
    if terrain.is_line_on_level_ground(origin, destination):
        return False
    walking_layers = flood_fill(terrain, origin, 0, max(steps, SHARED_FLOOD_FILL_STEPS), 0)
    return not walking_layers[min(steps, len(walking_layers) - 1)] >> destination & 1


@frozen
class MoveAction(Action[D6FightState]):
    tag: ClassVar[str] = "d6.move"
    to: Square

    def get_validation_error(self, fight: D6FightState) -> str | None:
        if not contains_square(fight.get_vacant_squares(self.actor), self.to):
            return format_blocked_square_error(fight, self.actor, self.to)
        if find_cheapest_move_route(fight, self.actor, self.to) is None:
            return (
                "held in place"
                if fight.is_restricted_by_status(self.actor, "held")
                else "too far, too high or cut off"
            )
        return None

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        _move_along_route(
            fight,
            context,
            self.actor,
            destination=self.to,
            route=find_cheapest_move_route(fight, self.actor, self.to) or Route(0),
        )

    def build_preview(self, fight: D6FightState) -> ActionPreview:
        route = find_cheapest_move_route(fight, self.actor, self.to) if self.to >= 0 else None
        if route is None:
            return ActionPreview("Move", "d6.move")
        remaining_feet = get_remaining_move_feet(fight, self.actor)
        cost_details = []
        if route.distance_cost:
            cost_details.append(f"{route.distance_cost} AP for distance")
        if route.leap_cost:
            cost_details.append(f"{route.leap_cost} AP to leap")
        return ActionPreview(
            f"Move {route.steps * FEET_PER_SQUARE} ft",
            "d6.leap.aura" if route.leap_cost else "d6.move.aura" if route.distance_cost else "d6.move",
            cost=f"{route.cost} AP" if route.cost else "free",
            outcome=f"{route.cost} AP"
            if route.cost
            else f"{remaining_feet - route.steps * FEET_PER_SQUARE} ft left",
            detail=" and ".join(cost_details),
            warning=aura.format_aura_break_warning(fight, self.actor, route.cost),
            approach_square=self.to,
        )
