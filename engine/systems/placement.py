"""The search for squares on which footprints fit: initial placement, arrivals and swaps."""

from attrs import evolve

from engine.grid.bitboard import ROW_STRIDE, Square, find_nearest_square
from engine.grid.footprint import get_anchors_enclosed_by_squares, get_anchors_overlapping_squares
from engine.model.entities import EntityId
from engine.model.state import FightState


def find_spawn_square(fight: FightState, entity_id: EntityId, preferred_square: Square) -> Square | None:
    """Return the ground-level anchor that centres `entity_id` nearest to `preferred_square`, or None.

    A giant overlaps an obstacle or a gap only if the map has no open ground for it.
    """
    size = fight.get_size(entity_id)
    open_ground = fight.vacant & fight.terrain.masks_by_height.get(0, 0)
    anchors = get_anchors_enclosed_by_squares(open_ground, size)
    if size > 1:
        vacant_anchors = fight.get_vacant_squares(entity_id)
        anchors = anchors & vacant_anchors or vacant_anchors
    offset = (size - 1) // 2
    row, column = divmod(preferred_square, ROW_STRIDE)
    return find_nearest_square(anchors, max(0, row - offset) * ROW_STRIDE + max(0, column - offset))


def fit_giants_on_board(fight: FightState) -> None:
    """Move each giant from its start square to where it fits. If it fits nowhere, reduce its size."""
    giants = [entity_id for entity_id, monster in fight.monsters.items() if monster.size > 1]
    start_squares = {entity_id: fight.at.pop(entity_id) for entity_id in giants if entity_id in fight.at}
    fight.rebuild_entity_indexes()
    for entity_id in giants:
        preferred_square = start_squares.get(entity_id, 0)
        while (anchor := find_spawn_square(fight, entity_id, preferred_square)) is None:
            monster = fight.monsters[entity_id]
            if monster.size == 1:
                break
            fight.monsters[entity_id] = evolve(monster, size=monster.size - 1)
            fight.rebuild_entity_indexes()
        if entity_id in start_squares:
            fight.at[entity_id] = preferred_square if anchor is None else anchor
            fight.rebuild_entity_indexes()
    fight.at = dict(sorted(fight.at.items()))
    fight.rebuild_entity_indexes()  # they follow the order of `at`, as they do after loading a save


def find_swap_squares(fight: FightState, first_id: EntityId, second_id: EntityId) -> tuple[Square, Square]:
    """Return the new anchors of `first_id` and `second_id`. The larger one chooses first."""
    first_square, second_square = fight.at[first_id], fight.at[second_id]
    if fight.get_size(first_id) == fight.get_size(second_id):
        return second_square, first_square
    occupied = fight.occupied ^ fight.get_footprint(first_id) ^ fight.get_footprint(second_id)
    preferred_squares = {first_id: second_square, second_id: first_square}
    anchors = {}
    for entity_id in sorted(preferred_squares, key=fight.get_size, reverse=True):
        blocked = get_anchors_overlapping_squares(occupied, fight.get_size(entity_id))
        anchor = find_nearest_square(
            fight.get_terrain(entity_id).standing & ~blocked, preferred_squares[entity_id]
        )
        if anchor is None:
            return first_square, second_square
        anchors[entity_id] = anchor
        occupied |= fight.get_footprint(entity_id, anchor)
    return anchors[first_id], anchors[second_id]
