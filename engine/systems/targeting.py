"""Reach, line of sight, target validation and areas of effect."""

from collections.abc import Sequence

from engine.grid.area_shapes import compute_line_or_cone_mask
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    get_distance,
    get_radius_mask,
    iterate_squares,
    iterate_squares_by_distance,
)
from engine.grid.footprint import clamp_to_footprint, get_anchors_overlapping_squares, get_footprint_mask
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.body_parts import get_part_target_error

OUT_OF_REACH_ERROR = "out of reach"
NO_LINE_OF_SIGHT_ERROR = "no line of sight"


def find_closest_entity(fight: FightState, square: Square, candidates: Sequence[EntityId]) -> EntityId:
    """Return the first of `candidates` with the minimum distance to `square`."""
    distances = [
        get_distance(square, fight.get_nearest_footprint_square(entity_id, square))
        for entity_id in candidates
    ]
    return candidates[distances.index(min(distances))]


def get_reach_error(
    fight: FightState, entity_id: EntityId, origin: Square, target_square: Square, height: int, reach: int
) -> str | None:
    """Return an error unless the point `height` feet above `target_square` is in `reach` and in sight."""
    if entity_id in fight.sizes:
        return _get_footprint_reach_error(
            fight, entity_id, origin, target_squares=1 << target_square, heights=(height, height), reach=reach
        )
    distance = get_distance(origin, target_square)
    if distance * FEET_PER_SQUARE > reach:
        return OUT_OF_REACH_ERROR
    eye_height = fight.get_elevation(entity_id, origin)
    if abs(eye_height - height) > reach and not fight.is_flying(entity_id):  # flyers ignore height
        return "too high to reach" if height > eye_height else "too far below"
    if distance > 1 and not fight.terrain.has_line_of_sight(
        origin, target_square, eye_height if eye_height > height else height
    ):
        return NO_LINE_OF_SIGHT_ERROR
    return None


def _get_entity_elevation_range(fight: FightState, entity_id: EntityId, anchor: Square) -> tuple[int, int]:
    """Return the lowest and highest elevation of `entity_id` at `anchor`. It is as tall as it is wide."""
    elevation = fight.get_elevation(entity_id, anchor)
    return elevation, elevation + (fight.get_size(entity_id) - 1) * FEET_PER_SQUARE


def _get_footprint_reach_error(
    fight: FightState,
    entity_id: EntityId,
    origin: Square,
    *,
    target_squares: SquareMask,
    heights: tuple[int, int],
    reach: int,
) -> str | None:
    """Return an error unless a square of `entity_id` at `origin` reaches and sees one of `target_squares`.

    `heights` is the target's lowest and highest elevation.
    """
    radius = reach // FEET_PER_SQUARE
    target_squares &= get_footprint_mask(origin, fight.get_size(entity_id), radius)
    if not target_squares:
        return OUT_OF_REACH_ERROR
    (bottom, top), (target_bottom, target_top) = (
        _get_entity_elevation_range(fight, entity_id, origin),
        heights,
    )
    if max(target_bottom - top, bottom - target_top) > reach and not fight.is_flying(entity_id):
        return "too high to reach" if target_bottom > top else "too far below"
    is_visible = any(
        fight.terrain.has_line_of_sight(start, end, max(top, target_top))
        for start in iterate_squares(fight.get_footprint(entity_id, origin))
        for end in iterate_squares(target_squares & get_radius_mask(start, radius))
    )
    return None if is_visible else NO_LINE_OF_SIGHT_ERROR


def get_entity_reach_error(
    fight: FightState, entity_id: EntityId, origin: Square, target: EntityId, reach: int
) -> str | None:
    """Return an error unless any square of `target` is in `reach` and in sight of `entity_id` at `origin`."""
    if fight.parts:
        target = fight.get_body_entity_id(target)
    target_square = fight.at[target]
    if target in fight.sizes:
        return _get_footprint_reach_error(
            fight,
            entity_id,
            origin,
            target_squares=fight.get_footprint(target),
            heights=_get_entity_elevation_range(fight, target, target_square),
            reach=reach,
        )
    height = fight.get_elevation(target, target_square)
    return get_reach_error(fight, entity_id, origin, target_square=target_square, height=height, reach=reach)


def is_untouchable(fight: FightState, entity_id: EntityId) -> bool:
    statuses = fight.statuses[entity_id]
    return "untouchable" in statuses or "bound" in statuses


def get_enemy_target_error(fight: FightState, entity_id: EntityId, target: EntityId) -> str | None:
    """Return the position-independent error that prevents `entity_id` from targeting the enemy `target`."""
    if fight.parts:
        if error_message := get_part_target_error(fight, entity_id, target):
            return error_message
        target = fight.get_body_entity_id(target)
    if target not in fight.get_enemies(entity_id):
        return "not a standing enemy"
    if fight.statuses[target] and is_untouchable(fight, target):
        return "nothing can affect it now"
    if "charmed" in fight.statuses[entity_id] and find_charmer(fight, entity_id) not in (None, target):
        return "charmed by another"
    return None


def find_charmer(fight: FightState, entity_id: EntityId) -> EntityId | None:
    """Return the only entity that the charmed `entity_id` may attack, or None if it may attack any."""
    charm = fight.statuses[entity_id].get("charmed")
    if (
        charm
        and charm.source in fight.get_enemies(entity_id)
        and fight.is_restricted_by_status(entity_id, "charmed")
    ):
        return charm.source
    return None


def _is_target_concealed(fight: FightState, entity_id: EntityId, target: EntityId) -> bool:
    misled = fight.statuses[entity_id].get("misled")
    return "hidden" in fight.statuses[target] or (misled is not None and misled.source == target)


def get_attack_target_error(
    fight: FightState, entity_id: EntityId, origin: Square, target: EntityId, reach: int
) -> str | None:
    if error_message := get_enemy_target_error(fight, entity_id, target):
        return error_message
    if fight.parts:
        target = fight.get_body_entity_id(target)
    if (
        _is_target_concealed(fight, entity_id, target)
        and fight.get_entity_distance(entity_id, target, origin) > 1
    ):
        return "can be found only from beside it"
    return get_entity_reach_error(fight, entity_id, origin, target=target, reach=reach)


def list_ability_targets(fight: FightState, entity_id: EntityId, ability: Ability) -> tuple[EntityId, ...]:
    """Return the candidate targets of `ability`, ignoring reach."""
    if ability.target == "foe":
        return (
            fight.get_enemies(entity_id)
            if fight.is_monster(entity_id)
            else fight.get_enemies_and_their_parts(entity_id)
        )
    return fight.get_allies(entity_id) if ability.target == "ally" else (entity_id,)


def get_target_eligibility_error(
    fight: FightState, entity_id: EntityId, ability: Ability, target: EntityId
) -> str | None:
    """Return the position-independent error that prevents the use of `ability` on `target`."""
    if ability.target == "foe":
        return get_enemy_target_error(fight, entity_id, target)
    is_valid_ally = (
        ability.target == "ally"
        and target in fight.get_allies(entity_id)
        and not is_untouchable(fight, target)
    )
    return None if is_valid_ally or target == entity_id else "not for that target"


def get_ability_target_error(
    fight: FightState, entity_id: EntityId, origin: Square, ability: Ability, target: EntityId
) -> str | None:
    if ability.target == "foe":
        return get_attack_target_error(fight, entity_id, origin, target=target, reach=ability.reach)
    if target == entity_id:
        return None
    if error_message := get_target_eligibility_error(fight, entity_id, ability, target=target):
        return error_message
    return get_entity_reach_error(fight, entity_id, origin, target=target, reach=ability.reach)


def find_square_in_reach(
    fight: FightState,
    entity_id: EntityId,
    squares: SquareMask,
    target_square: Square,
    height: int,
    reach: int,
) -> Square | None:
    """Return the nearest of `squares` from which `get_reach_error` reports no error."""
    start_square, radius = fight.at[entity_id], reach // FEET_PER_SQUARE
    size = fight.sizes.get(entity_id, 1)
    squares_in_reach = get_radius_mask(target_square, radius)
    squares &= get_anchors_overlapping_squares(squares_in_reach, size) if size > 1 else squares_in_reach
    if not squares:
        return None
    min_distance = max(0, get_distance(start_square, target_square) - radius - (size - 1))
    for origin in iterate_squares_by_distance(squares, start_square, min_distance):
        if not get_reach_error(
            fight, entity_id, origin, target_square=target_square, height=height, reach=reach
        ):
            return origin
    return None


def find_square_reaching_entity(
    fight: FightState, entity_id: EntityId, squares: SquareMask, target: EntityId, reach: int
) -> Square | None:
    """Return the nearest of `squares` from which `entity_id` can reach `target`."""
    if fight.parts:
        target = fight.get_body_entity_id(target)
    target_square = fight.at[target]
    if _is_target_concealed(fight, entity_id, target) and target in fight.get_enemies(entity_id):
        squares &= fight.get_squares_within_radius(target, 1, entity_id)
    if target in fight.sizes:
        squares &= fight.get_squares_within_radius(target, reach // FEET_PER_SQUARE, entity_id)
        for origin in iterate_squares_by_distance(squares, fight.at[entity_id]):
            if not get_entity_reach_error(fight, entity_id, origin, target=target, reach=reach):
                return origin
        return None
    return find_square_in_reach(
        fight,
        entity_id,
        squares,
        target_square=target_square,
        height=fight.get_elevation(target, target_square),
        reach=reach,
    )


def get_area_mask(
    fight: FightState,
    ability: Ability,
    centre: Square,
    *,
    size: int = 1,
    user: EntityId | None = None,
    origin: Square | None = None,
) -> SquareMask:
    """Return the area of `ability` around the footprint of `size` that is anchored at `centre`.

    A cone or line instead runs through `centre` from `user`, which stands at `origin` if that is given.
    """
    if ability.shape != "burst":
        assert user is not None
        start = clamp_to_footprint(centre, fight.at[user] if origin is None else origin, fight.get_size(user))
        length, width = ability.reach // FEET_PER_SQUARE, ability.radius // FEET_PER_SQUARE
        return compute_line_or_cone_mask(
            fight.terrain, start, centre, length, width, is_cone=ability.shape == "cone"
        )
    return get_footprint_mask(centre, size, ability.radius // FEET_PER_SQUARE) & fight.terrain.non_walls


def get_aimed_area_mask(
    fight: FightState, ability: Ability, user: EntityId, *, target: EntityId, origin: Square | None
) -> SquareMask:
    """Return the area of `ability` around `target`, or 0. `user` first moves to `origin`, if given."""
    if not ability.radius:
        return 0
    centre = origin if target == user and origin is not None else fight.at.get(target, 0)
    return get_area_mask(fight, ability, centre, size=fight.get_size(target), user=user, origin=origin)


def list_entities_in_area(
    fight: FightState,
    entity_id: EntityId,
    ability: Ability,
    centre: Square,
    *,
    size: int = 1,
    origin: Square | None = None,
) -> list[EntityId]:
    """Return the entities affected by `ability` aimed at `centre` from `origin` or the user's square.

    A self-targeted area affects enemies if it deals damage, and otherwise allies.
    """
    if ability.wild:
        candidates = tuple(
            [
                other
                for other in fight.get_allies(entity_id) + fight.get_enemies(entity_id)
                if other != entity_id
            ]
        )
    else:
        candidates = (
            fight.get_enemies(entity_id) if is_hostile_ability(ability) else fight.get_allies(entity_id)
        )
    area = get_area_mask(fight, ability, centre, size=size, user=entity_id, origin=origin)
    return [
        other
        for other in candidates
        if area & fight.get_footprint(other) and not is_untouchable(fight, other)
    ]


def is_hostile_ability(ability: Ability) -> bool:
    return ability.target == "foe" or (ability.radius > 0 and bool(ability.damage))


def list_affected_entities(
    fight: FightState, entity_id: EntityId, origin: Square, ability: Ability, target: EntityId
) -> list[EntityId]:
    if not ability.radius:
        return [target]
    return list_entities_in_area(
        fight,
        entity_id,
        ability,
        centre=origin if target == entity_id else fight.at[target],
        size=fight.get_size(target),
        origin=origin,
    )
