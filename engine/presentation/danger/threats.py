"""The squares and entities that an enemy can hit in its coming turn."""

from collections.abc import Iterator

from engine.grid.bitboard import BOARD_MASK, FEET_PER_SQUARE, SquareMask, dilate_mask, iterate_squares
from engine.grid.footprint import get_footprint_covered_squares
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.entity_text import build_intent_preview
from engine.presentation.presenter import get_presenter
from engine.systems.monster_abilities import get_ability_readiness_error, plan_ability_action
from engine.systems.targeting import (
    find_square_in_reach,
    find_square_reaching_entity,
    get_enemy_target_error,
    is_hostile_ability,
)


def _iter_usable_attacks(fight: FightState, foe: EntityId) -> Iterator[tuple[int, Ability]]:
    """Yield (index, ability) for each ready hostile ability, except undeclared windups and fixed areas."""
    intent = fight.intents.get(foe)
    mobile_intent_index = intent.ability if intent and intent.aim_square is None else None
    for index, ability in enumerate(fight.monsters[foe].abilities):
        if (
            is_hostile_ability(ability)
            and (not ability.windup or index == mobile_intent_index)
            and not get_ability_readiness_error(fight, foe, index)
        ):
            yield index, ability


def _get_squares_within_feet(squares: SquareMask, feet: int, limit: SquareMask) -> SquareMask:
    """Return the squares of `limit` within `feet` of `squares`."""
    for _ in range(feet // FEET_PER_SQUARE):
        squares = dilate_mask(squares) & BOARD_MASK
    return squares & limit


def _get_squares_in_reach(
    fight: FightState, foe: EntityId, origins: SquareMask, reach: int, candidates: SquareMask
) -> SquareMask:
    heights = fight.terrain.heights
    return sum(
        1 << square
        for square in iterate_squares(
            _get_squares_within_feet(
                get_footprint_covered_squares(origins, fight.get_size(foe)), reach, candidates
            )
        )
        if find_square_in_reach(
            fight, foe, origins, target_square=square, height=heights.get(square, 0), reach=reach
        )
        is not None
    )


def _get_character_attack_origins(fight: FightState, foe: EntityId) -> SquareMask:
    return fight.rules.reachable(fight, foe) | 1 << fight.at[foe] if fight.count_actions_left(foe) else 0


def compute_threat_mask(fight: FightState, foe: EntityId) -> SquareMask:
    """Return the floor squares that `foe` can attack after any legal approach, plus its intent's area.

    The approaches are those of the present state: a hero's move can open or close some.
    """
    floor, own_square = fight.terrain.floor & ~fight.get_footprint(foe), 1 << fight.at[foe]
    if not fight.is_monster(foe):
        reach = get_presenter(fight).get_plain_attack_reach(fight, foe)
        return _get_squares_in_reach(fight, foe, _get_character_attack_origins(fight, foe), reach, floor)
    intent = build_intent_preview(fight, foe)
    mask = intent.squares & floor if intent else 0
    for _, ability in _iter_usable_attacks(fight, foe):
        if ability.target == "foe":
            origins = fight.rules.get_monster_approach_mask(fight, foe, ability.rush) | own_square
            mask |= _get_squares_in_reach(fight, foe, origins, ability.reach, floor & ~mask)
        else:
            origins = fight.rules.get_monster_approach_mask(fight, foe, 0) | own_square
            mask |= _get_squares_within_feet(
                get_footprint_covered_squares(origins, fight.get_size(foe)), ability.radius, floor
            )
    return mask


def can_attack_next_turn(fight: FightState, foe: EntityId, hero: EntityId) -> bool:
    """Like `compute_threat_mask` for one square, but also applies the statuses of `hero`."""
    hero_square = 1 << fight.at[hero]
    if not fight.is_monster(foe):
        reach = get_presenter(fight).get_plain_attack_reach(fight, foe)
        origins = _get_character_attack_origins(fight, foe)
        return (
            not get_enemy_target_error(fight, foe, hero)
            and find_square_reaching_entity(fight, foe, origins, target=hero, reach=reach) is not None
        )
    if (intent := build_intent_preview(fight, foe)) and intent.squares & hero_square:
        return not intent.spoiled_reason
    origins = fight.rules.get_monster_approach_mask(fight, foe, 0) | 1 << fight.at[foe]
    return any(
        plan_ability_action(fight, foe, index, target=hero)
        if ability.target == "foe"
        else _get_squares_within_feet(
            get_footprint_covered_squares(origins, fight.get_size(foe)), ability.radius, hero_square
        )
        for index, ability in _iter_usable_attacks(fight, foe)
    )
