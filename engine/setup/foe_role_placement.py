"""Moves foes from their random starting squares to squares that suit their roles."""

from collections.abc import Sequence

from attrs import evolve

from engine.grid.bitboard import (
    Square,
    SquareMask,
    dilate_mask,
    find_nearest_square,
    get_distance,
    get_radius_mask,
    iterate_squares,
)
from engine.grid.board import FOE_START, Board, Prop
from engine.grid.footprint import get_footprint_mask
from engine.grid.pathfinding import flood_fill_from_goal
from engine.grid.terrain import Terrain, build_terrain
from engine.model.components import FoeRole
from engine.model.scenario import Participant

MAX_SHIFT_SQUARES = 3
MAX_LEDGE_SHIFT_SQUARES = 7
MIN_PARTY_DISTANCE_SQUARES = 6


def _choose_start_square_for_foe_role(
    terrain: Terrain, roles: Sequence[FoeRole], start: Square, party_square: Square, free: SquareMask
) -> Square | None:
    """Return the one of `free` that suits `roles`, or None to stay on `start`."""
    ground = terrain.masks_by_height.get(0, 0)
    nearby = free & ground & get_radius_mask(start, MAX_SHIFT_SQUARES)
    if "sniper" in roles:
        ledges = free & ~ground & ~terrain.stairs & get_radius_mask(start, MAX_LEDGE_SHIFT_SQUARES)
        visible_ledges = [
            square
            for square in iterate_squares(ledges)
            if terrain.has_line_of_sight(square, party_square, terrain.heights[square])
        ]
        if visible_ledges:
            return max(
                visible_ledges, key=lambda square: (terrain.heights[square], -get_distance(square, start))
            )
    if not {"sniper", "artillery", "ritualist"}.isdisjoint(roles):
        return max(
            iterate_squares(nearby), key=lambda square: get_distance(square, party_square), default=None
        )
    if "pusher" in roles:
        return find_nearest_square(nearby & dilate_mask(terrain.gap_edges), party_square)
    if "screen" in roles:
        return find_nearest_square(nearby & get_radius_mask(start, 1), party_square)
    return None


def _get_foe_placement_roles(participant: Participant) -> tuple[FoeRole, ...]:
    monster = participant.combatant.monster
    return (
        monster.roles
        if monster and monster.size == 1 and not participant.round and participant.summoner is None
        else ()
    )


def position_foes_by_role(
    board: Board, props: tuple[Prop, ...], participants: Sequence[Participant]
) -> tuple[Participant, ...]:
    """Return `participants` with snipers on ledges, artillery behind, pushers by drops and guards by wards.

    The first participant represents the party. Only one-square foes that start on the map move.
    """
    placed = list(participants)
    indexes = [index for index, participant in enumerate(placed) if _get_foe_placement_roles(participant)]
    if not indexes or not board.get_map_symbol_mask(FOE_START):
        return tuple(placed)
    terrain, party_square = build_terrain(board, props), placed[0].square
    free = flood_fill_from_goal(terrain, 1 << party_square, 0)[-1] & terrain.floor
    for participant in placed:
        radius = MIN_PARTY_DISTANCE_SQUARES if participant.side == placed[0].side else 0
        monster = participant.combatant.monster
        free &= ~get_footprint_mask(participant.square, monster.size if monster else 1, radius)
    wards = [
        index
        for index in indexes
        if not {"artillery", "ritualist"}.isdisjoint(_get_foe_placement_roles(placed[index]))
    ]
    for index in sorted(indexes, key=lambda index: "guard" in _get_foe_placement_roles(placed[index])):
        roles = _get_foe_placement_roles(placed[index])
        if "guard" in roles and wards:
            beside_ward = get_radius_mask(placed[wards[0]].square, 1) & terrain.masks_by_height.get(0, 0)
            square = find_nearest_square(free & beside_ward, party_square)
        else:
            square = _choose_start_square_for_foe_role(
                terrain, roles, placed[index].square, party_square, free
            )
        if square is not None:
            free &= ~(1 << square)
            placed[index] = evolve(placed[index], square=square)
    return tuple(placed)
