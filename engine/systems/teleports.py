"""Teleportation, and the pull that gathers a group around one of its members."""

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    find_nearest_square,
    get_distance,
    get_radius_mask,
    iterate_squares,
)
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.movement import get_push_direction, move_entity, push_entity
from engine.systems.semblance_constructs import get_construct_squares
from engine.systems.targeting import is_untouchable
from engine.systems.terrain_changes import get_fire_and_acid_squares

TELEPORT_VERB = "teleports"


def _get_teleport_landing_squares(fight: FightState, entity_id: EntityId) -> SquareMask:
    """Return the vacant, harmless squares, or 0 if `entity_id` is a giant or steady."""
    if entity_id in fight.sizes or "steady" in fight.statuses[entity_id]:
        return 0
    return fight.vacant & ~get_fire_and_acid_squares(fight) & ~get_construct_squares(fight)


def find_teleport_escape_square(fight: FightState, entity_id: EntityId, feet: int) -> Square | None:
    """Return the square within `feet` that is furthest from the enemies of `entity_id`, or None.

    It is in sight and at the same height, so that the entity is not stranded.
    """
    origin, terrain = fight.at[entity_id], fight.terrain
    height = terrain.heights.get(origin, 0)
    squares = _get_teleport_landing_squares(fight, entity_id) & get_radius_mask(
        origin, feet // FEET_PER_SQUARE
    )
    enemy_squares = [
        fight.get_nearest_footprint_square(enemy, origin) for enemy in fight.get_enemies(entity_id)
    ]
    ranked_squares = sorted(
        [
            (
                -min([get_distance(square, enemy_square) for enemy_square in enemy_squares], default=0),
                get_distance(square, origin),
                square,
            )
            for square in iterate_squares(squares & terrain.masks_by_height.get(height, 0))
        ]
    )
    for _, _, square in ranked_squares:
        if terrain.is_line_on_level_ground(origin, square) and terrain.has_line_of_sight(
            origin, square, height
        ):
            return square
    return None


def find_teleport_square_beside(fight: FightState, entity_id: EntityId, anchor_id: EntityId) -> Square | None:
    """Return the square beside `anchor_id` to which `entity_id` teleports, or None if it need or can not."""
    if entity_id == anchor_id or fight.get_entity_distance(entity_id, anchor_id) <= 1:
        return None
    squares = _get_teleport_landing_squares(fight, entity_id) & fight.get_squares_within_radius(anchor_id, 1)
    level_squares = fight.terrain.masks_by_height.get(fight.terrain.heights.get(fight.at[anchor_id], 0), 0)
    return find_nearest_square(squares & level_squares or squares, fight.at[entity_id])


def teleport_entity(
    fight: FightState, context: ActionContext, rule_id: str, entity_id: EntityId, destination: Square | None
) -> None:
    """Move `entity_id` to `destination`, unless that is None."""
    if destination is not None:
        move_entity(fight, context, rule_id, entity_id=entity_id, destination=destination, verb=TELEPORT_VERB)


def list_entities_pulled_by_gather(fight: FightState, centre_id: EntityId, feet: int) -> list[EntityId]:
    """Return the allies of `centre_id` that are within `feet` of it and not beside it, nearest first."""
    distances = [(fight.get_entity_distance(centre_id, ally), ally) for ally in fight.get_allies(centre_id)]
    return [
        ally
        for distance, ally in sorted(distances)
        if 1 < distance <= feet // FEET_PER_SQUARE and not is_untouchable(fight, ally)
    ]


def pull_entity(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    *,
    source: EntityId,
    entity_id: EntityId,
    anchor_id: EntityId,
    feet: int,
) -> None:
    """Pull `entity_id` by up to `feet` toward `anchor_id`, stopping beside it."""
    push_entity(
        fight,
        context,
        rule_id,
        source=source,
        entity_id=entity_id,
        direction=-get_push_direction(fight, anchor_id, entity_id),
        feet=min(feet, (fight.get_entity_distance(entity_id, anchor_id) - 1) * FEET_PER_SQUARE),
        verb="is pulled",
    )
