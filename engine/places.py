"""Notable destination squares, for move menus and policies."""

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    contains_square,
    find_nearest_square,
    get_radius_mask,
    iterate_squares,
)
from engine.grid.footprint import get_anchors_overlapping_squares, get_footprint_mask
from engine.grid.pathfinding import flood_fill_from_goal
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.map_events import get_due_map_event_squares
from engine.systems.objectives import get_objective_goal_squares
from engine.systems.reinforcements import get_reinforcement_arrival_squares
from engine.systems.targeting import get_area_mask


def find_square_toward(
    fight: FightState, entity_id: EntityId, squares: SquareMask, goal: SquareMask
) -> Square | None:
    """Return the one of `squares` with the shortest path to `goal`, or None if no move gets closer."""
    origin = fight.at[entity_id]
    leap = fight.rules.get_leap_clearance(fight, entity_id)
    for ring in flood_fill_from_goal(fight.get_terrain(entity_id), goal, leap):
        if ring >> origin & 1:
            return None
        if ring & squares:
            return find_nearest_square(ring & squares, origin)
    return None


def get_melee_squares(fight: FightState, square: Square) -> SquareMask:
    """Return the squares within melee reach of `square`."""
    terrain = fight.terrain
    target_height = terrain.heights.get(square, 0)
    level_squares = sum(
        mask for height, mask in terrain.masks_by_height.items() if abs(height - target_height) <= 5
    )
    return get_radius_mask(square, 1) & level_squares & ~(1 << square)


def get_anchors_in_melee_reach(
    fight: FightState, mover: EntityId, target: EntityId, anchor: Square | None = None
) -> SquareMask:
    """Return the anchors at which `mover` is within melee reach of `target` (at `anchor`, if given)."""
    if anchor is None:
        anchor = fight.at[target]
    if mover not in fight.sizes and target not in fight.sizes:
        return get_melee_squares(fight, anchor)
    terrain, size, target_size = fight.get_terrain(mover), fight.get_size(mover), fight.get_size(target)
    target_height = fight.get_terrain(target).heights.get(anchor, 0)
    level_anchors = sum(
        mask
        for height, mask in terrain.masks_by_height.items()
        if -size * FEET_PER_SQUARE <= height - target_height <= target_size * FEET_PER_SQUARE
    )
    adjacent, overlapping = (
        get_anchors_overlapping_squares(get_footprint_mask(anchor, target_size, radius), size)
        for radius in (1, 0)
    )
    return adjacent & ~overlapping & level_anchors & terrain.standing


def find_square_beside_target(
    fight: FightState, mover: EntityId, target: EntityId, *, may_stay: bool = False
) -> Square | None:
    """Return the nearest vacant anchor at which `mover` is adjacent to `target`, or None."""
    origin = fight.at[mover]
    anchors = fight.get_vacant_squares(mover) | (1 << origin if may_stay else 0)
    return find_nearest_square(get_anchors_in_melee_reach(fight, mover, target) & anchors, origin)


def get_ground_targeted_intent_squares(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the squares covered by the ground-targeted intents of the enemies of `entity_id`."""
    mask = 0
    for foe, intent in fight.intents.items():
        if (
            intent.aim_square is not None
            and intent.ability is not None
            and foe in fight.get_enemies(entity_id)
        ):
            mask |= get_area_mask(
                fight, fight.monsters[foe].abilities[intent.ability], intent.aim_square, user=foe
            )
    return mask


def furthest(fight: FightState, entity_id: EntityId, squares: SquareMask) -> Square | None:
    """Return one of `squares` that maximises the distance to the nearest enemy, or None if there is none."""
    enemies = fight.get_enemies(entity_id)
    for radius in range(1, 64) if enemies else ():
        nearby_squares = 0
        for enemy in enemies:
            nearby_squares |= fight.get_squares_within_radius(enemy, radius, entity_id)
        if not squares & ~nearby_squares:
            break
        squares &= ~nearby_squares
    return find_nearest_square(squares, fight.at[entity_id]) if enemies else None


def _drop_labels_without_square(
    labelled_squares: list[tuple[str, Square | None]],
) -> list[tuple[str, Square]]:
    return [(label, square) for label, square in labelled_squares if square is not None]


def list_safe_squares(
    fight: FightState, entity_id: EntityId, squares: SquareMask
) -> list[tuple[str, Square]]:
    """Return (label, square) pairs for those of `squares` that are safer, higher or nearer the objective."""
    origin, threatened_squares, heights = (
        fight.at[entity_id],
        get_ground_targeted_intent_squares(fight, entity_id),
        fight.terrain.heights,
    )
    threatened_squares |= get_due_map_event_squares(fight)
    safe_squares, goal_squares = squares & ~threatened_squares or squares, get_objective_goal_squares(fight)
    higher_squares = sum(
        1 << square
        for square in iterate_squares(safe_squares)
        if heights.get(square, 0) > heights.get(origin, 0)
    )
    return _drop_labels_without_square(
        [
            (
                "Out of the blast",
                find_nearest_square(squares & ~threatened_squares, origin)
                if contains_square(threatened_squares, origin)
                else None,
            ),
            (
                "To the objective",
                find_square_toward(fight, entity_id, safe_squares, goal=goal_squares)
                if goal_squares
                else None,
            ),
            (
                "Block an arrival",
                find_nearest_square(
                    safe_squares & get_reinforcement_arrival_squares(fight, fight.round + 1), origin
                ),
            ),
            ("Away from the foes", furthest(fight, entity_id, safe_squares)),
            ("Higher ground", find_nearest_square(higher_squares, origin)),
        ]
    )


def list_suggested_squares(
    fight: FightState, entity_id: EntityId, squares: SquareMask
) -> list[tuple[str, Square]]:
    """Return `list_safe_squares`, plus a square toward each enemy and each incapacitated combatant."""
    safe_squares = squares & ~get_ground_targeted_intent_squares(fight, entity_id) or squares
    others = sorted(
        (*fight.get_enemies(entity_id), *fight.defeat_states.keys() & fight.at.keys()),
        key=lambda other: fight.get_entity_distance(entity_id, other),
    )
    labels_by_square: dict[Square | None, str] = {}  # the nearest entity labels a shared square
    for other in others:
        labels_by_square.setdefault(
            find_square_toward(
                fight, entity_id, safe_squares, goal=get_anchors_in_melee_reach(fight, entity_id, other)
            ),
            f"Toward {fight.get_name(other)}",
        )
    return list_safe_squares(fight, entity_id, squares) + _drop_labels_without_square(
        [(label, square) for square, label in labels_by_square.items()]
    )
