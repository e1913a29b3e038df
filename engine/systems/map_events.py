"""Announced events that happen when a round ends: sections that fall away, low bridges and onslaughts."""

from attrs import evolve

from engine.dice.amount import Amount
from engine.grid.bitboard import Square, SquareMask, contains_square, encode_square, find_nearest_square
from engine.grid.board import GAP
from engine.grid.footprint import get_anchors_overlapping_squares
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent, MoveEvent
from engine.model.goals import MapEvent
from engine.model.state import FightState
from engine.systems.damage import apply_hit, remove_entity, roll_damage_for_hit
from engine.systems.status_effects import apply_status

RULE_ID = "house.moving-ground"
ONSLAUGHT_RULE_ID = "house.onslaught"
SWEEP_FALL_FEET = 20


def list_due_map_events(fight: FightState) -> list[MapEvent]:
    """Return the events that happen when the current round ends."""
    return [event for event in fight.objective.events if event.round == fight.round]


def get_squares_hit_by_map_event(fight: FightState, event: MapEvent) -> SquareMask:
    """Return the squares to leave before `event`. No square is safe from an onslaught, so it has none."""
    if event.kind == "onslaught":
        return 0
    if event.kind == "sweep":
        return fight.terrain.floor & ~fight.terrain.masks_by_height.get(0, 0)
    return fight.terrain.floor & _get_collapse_mask(fight, event)


def _get_collapse_mask(fight: FightState, event: MapEvent) -> SquareMask:
    """Return every square in the columns of the collapse `event`, including obstacles and gaps."""
    row_mask = (1 << event.columns) - 1
    return sum(row_mask << encode_square(0, y) for y in range(fight.board.height))


def get_due_map_event_squares(fight: FightState) -> SquareMask:
    """Return the squares that the events of the current round affect."""
    mask = 0
    for event in list_due_map_events(fight):
        mask |= get_squares_hit_by_map_event(fight, event)
    return mask


def format_map_event(event: MapEvent) -> str:
    if event.kind == "onslaught":
        return f"The {event.name} hits the whole team for {event.damage} as round {event.round} ends"
    if event.kind == "sweep":
        return f"A low bridge hits everyone on high ground or in the air as round {event.round} ends"
    return f"Everything up to column {event.columns} falls away as round {event.round} ends"


def announce_map_events(fight: FightState, context: ActionContext) -> None:
    for event in list_due_map_events(fight):
        rule_id = ONSLAUGHT_RULE_ID if event.kind == "onslaught" else RULE_ID
        context.emit_event(MessageEvent(rule_id, "{detail}!", detail=format_map_event(event), tone="loud"))


def apply_map_events(fight: FightState, context: ActionContext) -> None:
    for event in list_due_map_events(fight):
        if event.kind == "sweep":
            _apply_sweep_map_event(fight, context)
        elif event.kind == "onslaught":
            _apply_onslaught_damage(fight, context, event)
        else:
            _apply_map_collapse(fight, context, event)


def _apply_onslaught_damage(fight: FightState, context: ActionContext, event: MapEvent) -> None:
    """Damage the player's characters, unless no enemy is on the board."""
    if not fight.get_enemies(0):
        return
    context.emit_event(
        MessageEvent(ONSLAUGHT_RULE_ID, "The {detail} strikes!", detail=event.name, tone="loud")
    )
    for entity_id in fight.get_allies(0):
        if fight.is_character(entity_id):
            hit = roll_damage_for_hit(context, ONSLAUGHT_RULE_ID, None, Amount(0, event.damage), is_area=True)
            apply_hit(fight, context, entity_id, hit=hit)


def _apply_sweep_map_event(fight: FightState, context: ActionContext) -> None:
    context.emit_event(MessageEvent(RULE_ID, "The low bridge passes overhead.", tone="loud"))
    for entity_id in [entity_id for entity_id in fight.at if entity_id not in fight.parts]:
        if fight.is_active(entity_id) and fight.get_elevation(entity_id, fight.at[entity_id]):
            context.emit_event(MessageEvent(RULE_ID, "It hits {actor}.", entity_id))
            fight.rules.apply_fall_damage(fight, context, entity_id, SWEEP_FALL_FEET, None)
            apply_status(fight, context, RULE_ID, entity_id=entity_id, status="staggered")


def _apply_map_collapse(fight: FightState, context: ActionContext, event: MapEvent) -> None:
    """Remove the section and its occupants. Flyers, captives, the fallen and overhanging giants move on."""
    context.emit_event(MessageEvent(RULE_ID, "The rear section falls away.", tone="loud"))
    section = _get_collapse_mask(fight, event)
    origins = _clear_collapsing_section(fight, context, section)
    rows = tuple(GAP * len(row[: event.columns]) + row[event.columns :] for row in fight.board.rows)
    fight.board = evolve(fight.board, rows=rows)
    fight.props = {
        prop_id: prop for prop_id, prop in fight.props.items() if not contains_square(section, prop.square)
    }
    fight.rebuild_terrain()
    fight.rebuild_entity_indexes()
    _relocate_pending_reinforcements(fight, section)
    # A move handler can move a rider, so it must see the new terrain.
    for entity_id, origin in origins.items():
        if entity_id in fight.at:
            fight.rules.handle_entity_moved(fight, context, entity_id, origin=origin)


def _clear_collapsing_section(
    fight: FightState, context: ActionContext, section: SquareMask
) -> dict[EntityId, Square]:
    """Move or remove each entity that overlaps `section`, and return the origins of those that moved."""
    origins = {}
    for entity_id, square in list(fight.at.items()):
        if entity_id in fight.parts or not section & fight.get_footprint(entity_id):
            continue
        is_carried = not fight.is_active(entity_id) or "bound" in fight.statuses[entity_id]
        landing_square = find_nearest_square(
            fight.get_vacant_squares(entity_id)
            & ~get_anchors_overlapping_squares(section, fight.get_size(entity_id)),
            square,
        )
        is_partly_clear = bool(fight.get_footprint(entity_id) & ~section)
        if (is_carried or is_partly_clear or fight.is_flying(entity_id)) and landing_square is not None:
            origins[entity_id] = square
            fight.set_position(entity_id, landing_square)
            verb = "is carried" if is_carried else "moves"
            context.emit_event(MoveEvent(RULE_ID, entity_id, square, to=landing_square, verb=verb))
        else:
            defeat_state = fight.defeat_states.get(entity_id, "out")
            remove_entity(fight, context, RULE_ID, entity_id=entity_id, defeat_state=defeat_state)
    return origins


def _relocate_pending_reinforcements(fight: FightState, section: SquareMask) -> None:
    """Move each pending arrival in `section` to the nearest ground, where it is shown and can be blocked."""
    ground = fight.terrain.masks_by_height.get(0, 0)
    for entity_id, arrival in fight.arrivals.items():
        if contains_square(section, arrival.square) and (
            square := find_nearest_square(ground, arrival.square)
        ):
            fight.arrivals[entity_id] = evolve(arrival, square=square)
