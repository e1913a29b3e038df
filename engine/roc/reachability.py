"""Computes and validates the destinations of a move."""

from functools import lru_cache

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    ROW_STRIDE,
    Square,
    SquareMask,
    contains_square,
    find_nearest_square,
    get_distance,
    iterate_squares,
)
from engine.grid.footprint import get_anchors_overlapping_squares, get_footprint_mask
from engine.grid.pathfinding import flood_fill
from engine.grid.terrain import FLIGHT_CLEARANCE
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.roc.grapple_state import is_immobilized
from engine.roc.range_and_cover import ADJACENT, CLOSE, get_range_band, get_range_band_squares
from engine.roc.range_bands import RangeBands
from engine.roc.state import RocFightState
from engine.systems.movement import format_blocked_square_error, get_flight_clearance, move_entity

_MOVE_RULE_IDS = ("roc.range", "roc.actions")


def get_leap_clearance(fight: RocFightState, entity_id: EntityId) -> int:
    """Return the rise or gap in feet that `entity_id` crosses without a check: 0 for a walking character."""
    if fight.statuses[entity_id] and get_flight_clearance(fight, entity_id):
        return FLIGHT_CLEARANCE
    return fight.config.block_leap if fight.is_monster(entity_id) else 0


@lru_cache(maxsize=8192)
def _get_range_band_move_masks(
    range_bands: RangeBands, enemy_anchor: Square, enemy_size: int, size: int, band: int, increments: int
) -> tuple[SquareMask, SquareMask]:
    """Return two masks of anchors for a footprint of `size` that is in `band` of an enemy.

    In the first, the band changes by at most `increments`. The second has the landing squares of the written
    move into Adjacent or out of Close. Any other written move is no longer than one band's width.
    """

    def get_anchors_within(outer_band: int, extra_squares: int = 0) -> SquareMask:
        radius = min(
            ROW_STRIDE, range_bands.get_band_outer_edge_feet(outer_band) // FEET_PER_SQUARE + extra_squares
        )
        return get_anchors_overlapping_squares(get_footprint_mask(enemy_anchor, enemy_size, radius), size)

    band_limited = get_anchors_within(band + increments)
    if band > increments:
        band_limited &= ~get_anchors_within(band - increments - 1)
    written = get_anchors_within(ADJACENT) if ADJACENT < band <= increments else 0
    if band == CLOSE and increments:
        written |= get_anchors_within(CLOSE, 1) & ~get_anchors_within(CLOSE)
    return band_limited, written


def _get_anchors_allowed_by_move(fight: RocFightState, entity_id: EntityId, increments: int) -> SquareMask:
    """Return the anchors that a move of `increments` bands allows, relative to the enemies of `entity_id`."""
    range_bands, at, sizes = fight.range_bands, fight.at, fight.sizes
    origin, size, enemy_size = at[entity_id], sizes.get(entity_id, 1), 1
    anchors, written_anchors = -1, 0
    for enemy in fight.get_enemies(entity_id):
        if sizes:
            distance, enemy_size = fight.get_entity_distance(entity_id, enemy), sizes.get(enemy, 1)
        else:
            distance = get_distance(origin, at[enemy])
        band = range_bands.bands_by_distance[distance]
        band_limited, written = _get_range_band_move_masks(
            range_bands, at[enemy], enemy_size, size, band, increments
        )
        anchors &= band_limited
        if written:
            written_anchors |= written
    return (
        anchors | written_anchors if fight.config.block_written_move or entity_id in fight.sheets else anchors
    )


def get_move_destination_squares(
    fight: RocFightState, entity_id: EntityId, move_count: int = 1, rush: int = 0, clearance: int = 0
) -> SquareMask:
    """Return the vacant squares that `entity_id` reaches with `move_count` moves plus `rush` feet."""
    statuses, config, origin = fight.statuses[entity_id], fight.config, fight.at[entity_id]
    feet, squares = move_count * config.path + rush, fight.get_vacant_squares(entity_id)
    if statuses and is_immobilized(fight, entity_id):
        return 0
    if "swift" in statuses:
        feet += fight.get_status_amount(entity_id, "swift") if move_count else 0
    else:
        increments = move_count - rush // -config.increment  # adds rush / increment, rounded up
        squares &= _get_anchors_allowed_by_move(fight, entity_id, increments)
    clearance = max(clearance, get_leap_clearance(fight, entity_id))
    return (
        squares
        & flood_fill(
            fight.get_terrain(entity_id),
            origin,
            fight.get_blocked_squares(entity_id),
            feet // FEET_PER_SQUARE,
            clearance,
        )[-1]
    )


def get_reachable_squares(fight: RocFightState, entity_id: EntityId) -> SquareMask:
    return get_move_destination_squares(fight, entity_id) if fight.count_actions_left(entity_id) > 0 else 0


def get_move_error(fight: RocFightState, entity_id: EntityId, destination: Square) -> str | None:
    if contains_square(get_move_destination_squares(fight, entity_id), destination):
        return None
    if is_immobilized(fight, entity_id):
        return "held in place"
    return (
        "more than one move away"
        if contains_square(fight.get_vacant_squares(entity_id), destination)
        else format_blocked_square_error(fight, entity_id, destination)
    )


def apply_voluntary_move(
    fight: RocFightState, context: ActionContext, entity_id: EntityId, destination: Square
) -> None:
    move_entity(
        fight, context, "roc.move", entity_id=entity_id, destination=destination, related_rules=_MOVE_RULE_IDS
    )


def find_retreat_square(
    fight: RocFightState, entity_id: EntityId, squares: SquareMask, source_square: Square
) -> Square | None:
    """Return the best of `squares` for retreating one increment from `source_square`, or None.

    If no square is in the next band, use the furthest one that increases the distance.
    """
    origin = fight.at[entity_id]
    target_band = get_range_band(fight, origin, source_square) + 1
    squares &= get_range_band_squares(fight, source_square, 0, max_band=target_band)
    in_target_band = squares & get_range_band_squares(fight, source_square, target_band, max_band=target_band)
    distances = {
        square: get_distance(square, source_square) for square in iterate_squares(in_target_band or squares)
    }
    max_distance = max(distances.values(), default=0)
    if max_distance <= get_distance(origin, source_square):
        return None
    return find_nearest_square(
        sum(1 << square for square, distance in distances.items() if distance == max_distance), origin
    )
