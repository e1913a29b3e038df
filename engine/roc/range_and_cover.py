"""Range increments on the board, and cover."""

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    contains_square,
    get_compass_direction,
    get_distance,
    get_line_of_sight_masks,
    get_radius_mask,
)
from engine.model.entities import EntityId
from engine.roc.range_bands import get_range_band_mask
from engine.roc.state import RocFightState

ADJACENT, CLOSE, MEDIUM, LONG = range(4)
_BAND_NAMES = ("Adjacent", "Close", "Medium", "Long")


def get_range_band(fight: RocFightState, start: Square, end: Square) -> int:
    return fight.range_bands.bands_by_distance[get_distance(start, end)]


def get_range_band_name(index: int) -> str:
    return _BAND_NAMES[index] if index < len(_BAND_NAMES) else "Distant"


def extend_reach_by_range_bands(fight: RocFightState, reach: int, increments: int) -> int:
    """Return `reach`, in feet, extended by `increments` range bands."""
    return (
        fight.range_bands.get_band_outer_edge_feet(
            fight.range_bands.get_band_index_for_feet(reach) + increments
        )
        if increments
        else reach
    )


def get_range_band_squares(fight: RocFightState, centre: Square, min_band: int, max_band: int) -> SquareMask:
    return get_range_band_mask(fight.range_bands, centre, min_band, max_band)


def get_knockback_feet(fight: RocFightState, source: Square, square: Square) -> int:
    """Return the push in feet from `square` into the next band from `source`, at least one increment."""
    feet = get_distance(source, square) * FEET_PER_SQUARE
    return max(
        fight.config.increment,
        fight.range_bands.get_band_outer_edge_feet(get_range_band(fight, source, square))
        + FEET_PER_SQUARE
        - feet,
    )


def has_cover(fight: RocFightState, entity_id: EntityId, attacker_square: Square) -> bool:
    """Return whether `entity_id` has Cover against a ranged attack from `attacker_square`."""
    entity_id = fight.get_body_entity_id(entity_id)
    statuses, target_square = fight.statuses[entity_id], fight.at[entity_id]
    if "cover" in statuses:
        return True
    adjacent_obstacles = fight.terrain.obstacles & get_radius_mask(target_square, 1)
    if (
        not adjacent_obstacles
        or entity_id in fight.sizes
        or get_distance(target_square, attacker_square) <= 1
        or (statuses and fight.is_flying(entity_id))
    ):
        return False
    upper_line, lower_line = get_line_of_sight_masks(target_square, attacker_square)
    return bool(adjacent_obstacles & (upper_line | lower_line)) or contains_square(
        adjacent_obstacles, target_square + get_compass_direction(target_square, attacker_square)
    )
