"""Finds a move that protects a character from an area, a hazard, a declared attack or a rival."""

from collections.abc import Iterator

from attrs import frozen

from engine.grid.bitboard import (
    Square,
    SquareMask,
    contains_square,
    find_nearest_square,
    iterate_squares_by_distance,
)
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.places import get_ground_targeted_intent_squares
from engine.presentation.danger.threats import can_attack_next_turn
from engine.presentation.entity_text import get_hazard_squares
from engine.systems.intents import plan_intent_action
from engine.systems.targeting import is_hostile_ability, list_affected_entities

MIN_DAMAGE_AVOIDED = 0.5  # expected points


@frozen
class ProtectiveMove:
    """`is_urgent` is true if the mover stands in a targeted area or a hazard."""

    destination: Square
    damage_avoided: float
    is_urgent: bool


def _iter_intent_damage(fight: FightState, entity_id: EntityId) -> Iterator[tuple[EntityId, float]]:
    """Yield (foe, expected damage) for each executable intent that reaches `entity_id`."""
    enemies = fight.get_enemies(entity_id)
    for foe, intent in fight.intents.items():
        if foe not in enemies or intent.ability is None:
            continue
        ability = fight.monsters[foe].abilities[intent.ability]
        if not is_hostile_ability(ability) or not (ability.radius or intent.target == entity_id):
            continue
        if isinstance(plan := plan_intent_action(fight, foe, intent), str):
            continue
        if intent.aim_square is None:
            origin = fight.at[foe] if plan.approach_square is None else plan.approach_square
            is_hit = entity_id in list_affected_entities(fight, foe, origin, ability, intent.target)
        else:
            is_hit = contains_square(
                get_ground_targeted_intent_squares(fight, entity_id), fight.at[entity_id]
            )
        if is_hit:
            odds, damage = fight.rules.forecast_monster_attack(fight, foe, ability, entity_id)
            yield foe, odds * (damage.mean + len(ability.effects))


def estimate_intent_damage(fight: FightState, entity_id: EntityId) -> float:
    """Return the expected damage to `entity_id` from declared intents. Each effect counts as one point."""
    return sum(damage for _, damage in _iter_intent_damage(fight, entity_id))


def find_escape_move(fight: FightState, entity_id: EntityId, squares: SquareMask) -> ProtectiveMove | None:
    """Return the shortest move to one of `squares` that escapes an unsafe square, an intent or a rival."""
    origin = fight.at[entity_id]
    unsafe_squares = get_ground_targeted_intent_squares(fight, entity_id) | get_hazard_squares(fight)
    safe_squares = squares & ~unsafe_squares
    damage_by_foe = dict(_iter_intent_damage(fight, entity_id)) if safe_squares else {}
    current_damage = sum(damage_by_foe.values())
    rivals = [  # characters declare no intents
        foe
        for foe in fight.get_enemies(entity_id)
        if fight.is_character(foe) and can_attack_next_turn(fight, foe, entity_id)
    ]
    moved = fight.clone_state()
    moved.intents = {foe: fight.intents[foe] for foe in damage_by_foe}

    def estimate_damage_avoided(destination: Square) -> float:
        moved.set_position(entity_id, destination)
        return current_damage - estimate_intent_damage(moved, entity_id)

    if contains_square(unsafe_squares, origin):
        if (destination := find_nearest_square(safe_squares, origin)) is not None:
            return ProtectiveMove(destination, estimate_damage_avoided(destination), is_urgent=True)
    elif rivals or current_damage >= MIN_DAMAGE_AVOIDED:
        for destination in iterate_squares_by_distance(safe_squares, origin):
            damage_avoided = estimate_damage_avoided(destination)
            if damage_avoided >= MIN_DAMAGE_AVOIDED or not all(
                can_attack_next_turn(moved, rival, entity_id) for rival in rivals
            ):
                return ProtectiveMove(destination, damage_avoided, is_urgent=False)
    return None
