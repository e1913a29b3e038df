"""Voluntary and forced movement, falls, props and reinforcements."""

from attrs import frozen

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    contains_square,
    find_nearest_square,
    get_compass_direction,
)
from engine.grid.board import Prop
from engine.grid.footprint import get_anchors_overlapping_squares
from engine.grid.terrain import FLIGHT_CLEARANCE
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import ArrivalEvent, MessageEvent, MoveEvent
from engine.model.state import FightState
from engine.systems.placement import find_spawn_square, find_swap_squares
from engine.systems.semblance_constructs import apply_glyphs_after_move
from engine.systems.status_effects import apply_status


def format_blocked_square_error(fight: FightState, entity_id: EntityId, destination: Square) -> str:
    """Return the error for a move to `destination`, which is not vacant."""
    return "already there" if destination == fight.at[entity_id] else "no room to stand there"


def get_flight_clearance(fight: FightState, entity_id: EntityId) -> int:
    """Return `FLIGHT_CLEARANCE` if `entity_id` is flying, burrowing or swift, or else 0."""
    statuses = fight.statuses[entity_id]
    return FLIGHT_CLEARANCE if "flying" in statuses or "burrowing" in statuses or "swift" in statuses else 0


def move_entity(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    entity_id: EntityId,
    destination: Square,
    verb: str = "moves",
    related_rules: tuple[str, ...] = (),
) -> None:
    origin = fight.at[entity_id]
    if destination != origin:
        fight.set_position(entity_id, destination)
        context.emit_event(
            MoveEvent(rule_id, entity_id, origin, to=destination, verb=verb, also=related_rules)
        )
        fight.rules.handle_entity_moved(fight, context, entity_id, origin=origin)
        if fight.constructs:
            apply_glyphs_after_move(fight, context, entity_id)


def swap_positions(
    fight: FightState, context: ActionContext, rule_id: str, first_id: EntityId, second_id: EntityId
) -> None:
    first_square, second_square = fight.at[first_id], fight.at[second_id]
    first_destination, second_destination = find_swap_squares(fight, first_id, second_id)
    fight.set_position(first_id, first_destination)
    fight.set_position(second_id, second_destination)
    context.emit_event(MessageEvent(rule_id, "{actor} and {target} swap places.", first_id, target=second_id))
    for entity_id, origin in ((first_id, first_square), (second_id, second_square)):
        if entity_id in fight.at:
            fight.rules.handle_entity_moved(fight, context, entity_id, origin=origin)


@frozen
class PushResult:
    """The outcome of forced movement: its last square, any fall, and the entity that blocked it, if any."""

    destination: Square
    fall_feet: int = 0
    fell_into_gap: bool = False
    collided_entity: EntityId | None = None


def compute_push_result(fight: FightState, entity_id: EntityId, direction: int, feet: int) -> PushResult:
    """Compute a push of `entity_id` by up to `feet` along `direction`, without changing the state."""
    entity_id = fight.get_body_entity_id(entity_id)
    square = landing_square = fight.at[entity_id]
    if "steady" in fight.statuses[entity_id] or not direction:
        return PushResult(square)
    terrain, is_flying = fight.get_terrain(entity_id), fight.is_flying(entity_id)
    occupied = fight.occupied & ~fight.get_footprint(entity_id)
    blocked = get_anchors_overlapping_squares(occupied, fight.get_size(entity_id))
    for _ in range(feet // FEET_PER_SQUARE):
        next_square = square + direction
        if contains_square(blocked, next_square):
            overlap = occupied & fight.get_footprint(entity_id, next_square)
            return PushResult(landing_square, collided_entity=fight.find_occupant(overlap.bit_length() - 1))
        if contains_square(terrain.unsupported, next_square):
            if not is_flying:
                return PushResult(
                    landing_square, fight.board.depth + terrain.heights.get(square, 0), fell_into_gap=True
                )
            square = next_square
            continue
        drop = terrain.heights.get(square, 0) - terrain.heights.get(next_square, 0)
        if not contains_square(terrain.standing, next_square) or (drop < 0 and not is_flying):
            break
        square = landing_square = next_square
        if drop > FEET_PER_SQUARE and not is_flying:
            return PushResult(square, drop)
    return PushResult(landing_square)


def push_entity(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    source: EntityId,
    entity_id: EntityId,
    direction: int,
    feet: int,
    verb: str = "is pushed",
) -> PushResult:
    entity_id = fight.get_body_entity_id(entity_id)
    if "steady" in fight.statuses[entity_id]:
        context.emit_event(MessageEvent("house.traits", "{actor} is too steady to shift.", entity_id))
    result = compute_push_result(fight, entity_id, direction, feet=feet)
    move_entity(fight, context, rule_id, entity_id=entity_id, destination=result.destination, verb=verb)
    if result.fall_feet and fight.is_active(entity_id):
        _apply_fall_consequences(
            fight,
            context,
            entity_id,
            feet=result.fall_feet,
            fell_into_gap=result.fell_into_gap,
            source=source,
        )
    return result


def get_push_direction(fight: FightState, source: EntityId, entity_id: EntityId) -> int:
    """Return the direction that moves `entity_id` away from `source`. Its negative moves it closer."""
    return get_compass_direction(*fight.get_closest_footprint_square_pair(source, entity_id))


def _apply_fall_consequences(
    fight: FightState,
    context: ActionContext,
    entity_id: EntityId,
    feet: int,
    *,
    fell_into_gap: bool,
    source: EntityId | None,
) -> None:
    text = "{actor} falls {detail} ft" + (" and must climb back out." if fell_into_gap else ".")
    context.emit_event(MessageEvent("house.falls", text, entity_id, detail=str(feet)))
    fight.rules.apply_fall_damage(fight, context, entity_id, feet, source)
    if fell_into_gap:
        apply_status(fight, context, "house.falls", entity_id=entity_id, status="held")


def add_props_to_board(fight: FightState, *props: Prop) -> None:
    for prop in props:
        fight.props[fight.next_entity] = prop
        fight.next_entity += 1
    fight.rebuild_terrain()


def remove_prop(
    fight: FightState, context: ActionContext, prop_id: EntityId, source: EntityId | None = None
) -> None:
    """Remove `prop_id`, and lower any entity that stood on it."""
    prop = fight.props.pop(prop_id)
    fight.rebuild_terrain()
    occupant = fight.find_occupant(prop.square)
    if occupant is None or prop.kind == "hazard" or occupant in fight.sizes:
        return
    is_over_gap = contains_square(fight.terrain.gaps, prop.square)
    feet = prop.top_height - (
        -fight.board.depth if is_over_gap else fight.terrain.heights.get(prop.square, 0)
    )
    if is_over_gap and (landing_square := find_nearest_square(fight.vacant, prop.square)) is not None:
        fight.set_position(occupant, landing_square)
    # A platform that expires (`source` is None) causes a fall only over a gap.
    if fight.is_active(occupant) and not fight.is_flying(occupant) and (is_over_gap or source is not None):
        _apply_fall_consequences(
            fight, context, occupant, feet=feet, fell_into_gap=is_over_gap, source=source
        )


def expire_props(fight: FightState, context: ActionContext) -> None:
    for prop_id in [prop_id for prop_id, prop in fight.props.items() if prop.until <= fight.turn]:
        remove_prop(fight, context, prop_id)


def spawn_reinforcement(
    fight: FightState, context: ActionContext, entity_id: EntityId, preferred_square: Square
) -> None:
    square = find_spawn_square(fight, entity_id, preferred_square)
    if square is not None:
        del fight.arrivals[entity_id]
        fight.at[entity_id] = square
        fight.rebuild_entity_indexes()
        context.emit_event(ArrivalEvent("house.reinforcements", entity_id))
