"""Terrain changes by monster abilities: hazards, rubble, walls, pits and destroyed cover."""

from attrs import evolve

from engine.dice.amount import Amount
from engine.grid.bitboard import (
    Square,
    SquareMask,
    contains_square,
    dilate_mask,
    encode_square,
    iterate_squares,
)
from engine.grid.board import COVER, GAP, Prop
from engine.model.abilities import TERRAIN_DESCRIPTIONS, Ability
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.systems.damage import apply_hit, roll_damage_for_hit
from engine.systems.movement import add_props_to_board, remove_prop
from engine.systems.objectives import get_objective_goal_squares

RULE_ID = "house.terrain"
OPEN_GROUND = "."
BARRIER_HEIGHTS = frozendict({"rubble": 5, "wall": 10})


def apply_terrain_change(
    fight: FightState, context: ActionContext, user: EntityId, ability: Ability, area: SquareMask
) -> None:
    """Apply `ability.terrain` to `area`. Barriers and pits skip occupied squares and the objective's goal."""
    kind = ability.terrain
    assert kind
    context.emit_event(
        MessageEvent(
            RULE_ID,
            "{actor} {detail}.",
            user,
            detail=TERRAIN_DESCRIPTIONS[kind],
            tone="loud",
            is_consequence=True,
        )
    )
    until = fight.turn + ability.terrain_rounds * len(fight.turn_order)
    prop_squares = sum({1 << prop.square for prop in fight.props.values()})
    free_squares = area & fight.vacant & ~prop_squares & ~get_objective_goal_squares(fight)
    if ability.hazard_damage:
        squares = iterate_squares(area & fight.terrain.floor)
        add_props_to_board(
            fight,
            *(Prop("hazard", kind, square, until=until, damage=ability.hazard_damage) for square in squares),
        )
    elif kind in BARRIER_HEIGHTS:
        heights, rise = fight.terrain.heights, BARRIER_HEIGHTS[kind]
        barriers = [
            Prop("barrier", kind, square, top_height=heights.get(square, 0) + rise, until=until)
            for square in iterate_squares(free_squares)
        ]
        add_props_to_board(fight, *barriers)
    elif kind == "pit":
        arrival_squares = sum({1 << arrival.square for arrival in fight.arrivals.values()})
        _set_board_symbols(fight, _select_collapsing_squares(fight, free_squares & ~arrival_squares), GAP)
    else:
        _destroy_cover(fight, context, user, area)


def _destroy_cover(fight: FightState, context: ActionContext, user: EntityId, area: SquareMask) -> None:
    for prop_id, prop in list(fight.props.items()):
        if prop.kind in ("barrier", "scenery") and contains_square(area, prop.square):
            remove_prop(fight, context, prop_id, source=user)
    _set_board_symbols(fight, area & fight.board.get_map_symbol_mask(COVER), OPEN_GROUND)


def _set_board_symbols(fight: FightState, squares: SquareMask, symbol: str) -> None:
    rows = tuple(
        "".join(symbol if contains_square(squares, encode_square(x, y)) else old for x, old in enumerate(row))
        for y, row in enumerate(fight.board.rows)
    )
    fight.board = evolve(fight.board, rows=rows)
    fight.rebuild_terrain()


def _select_collapsing_squares(fight: FightState, candidates: SquareMask) -> SquareMask:
    """Return the open ground in `candidates` that can be removed without disconnecting any walkable route."""
    ground, collapsed = fight.terrain.masks_by_height.get(0, 0), 0
    raised_squares = fight.terrain.floor & ~ground
    candidates &= fight.board.get_map_symbol_mask(OPEN_GROUND) & ~dilate_mask(raised_squares)
    for square in iterate_squares(candidates):
        remaining = ground & ~collapsed & ~(1 << square)
        neighbours = dilate_mask(1 << square) & remaining
        reached = neighbours & -neighbours
        while neighbours & ~reached and (grown := dilate_mask(reached) & remaining) != reached:
            reached = grown
        if not neighbours & ~reached:
            collapsed |= 1 << square
    return collapsed


def get_hazard_damage(fight: FightState, entity_id: EntityId) -> int:
    """Return the highest damage of the fire and acid under `entity_id` that it is not immune to, or 0."""
    squares, monster = fight.get_footprint(entity_id), fight.monsters.get(entity_id)
    immunities = monster.immunities if monster else ()
    hazards = [prop for prop in fight.props.values() if prop.name not in immunities]
    return max((prop.damage for prop in hazards if contains_square(squares, prop.square)), default=0)


def get_fire_and_acid_squares(fight: FightState) -> SquareMask:
    """Return the squares with fire or acid."""
    return sum({1 << prop.square for prop in fight.props.values() if prop.damage})


def format_hazard_warning(fight: FightState, entity_id: EntityId, square: Square) -> str:
    """Return the warning for ending a turn in the fire or acid on `square`, or "" if it has neither."""
    hazards = [prop for prop in fight.props.values() if prop.square == square and prop.damage]
    if not hazards or fight.is_flying(entity_id):
        return ""
    hazard = max(hazards, key=lambda prop: prop.damage)
    return f"Ending the turn in the {hazard.name} deals {hazard.damage} damage."


def apply_hazard_damage(fight: FightState, context: ActionContext) -> None:
    """Damage each entity of the active side that ends its turn in fire or acid, unless it is flying."""
    if not get_fire_and_acid_squares(fight):
        return
    for entity_id in list(fight.at):
        if (
            fight.entity_sides[entity_id] == fight.active_side
            and fight.is_active(entity_id)
            and entity_id not in fight.parts
            and not fight.is_flying(entity_id)
            and (damage := get_hazard_damage(fight, entity_id))
        ):
            context.emit_event(MessageEvent(RULE_ID, "The ground burns {actor}.", entity_id))
            hit = roll_damage_for_hit(context, RULE_ID, None, amount=Amount(0, damage), is_area=True)
            apply_hit(fight, context, entity_id, hit=hit)
