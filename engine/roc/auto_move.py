"""Adds the required approach move to an action, for menus and policies."""

from engine.grid.bitboard import FEET_PER_SQUARE, SquareMask, find_nearest_square, get_radius_mask
from engine.model.entities import EntityId
from engine.roc.attack import AttackAction
from engine.roc.equipment import InteractAction, RecoverWeaponAction
from engine.roc.grapple import GrappleAction
from engine.roc.semblance import SemblanceAction
from engine.roc.state import RocFightState
from engine.systems.approach_moves import add_approach_move, add_approach_to_scenery, add_approach_to_target


def plan_attack(fight: RocFightState, attack: AttackAction, excluded_squares: SquareMask = 0) -> AttackAction:
    return (
        attack
        if attack.get_attack_type_error(fight)
        else add_approach_to_target(
            fight, attack, attack.target, reach=attack.get_reach(fight), excluded_squares=excluded_squares
        )
    )


def plan_grapple(
    fight: RocFightState, entity_id: EntityId, target: EntityId, excluded_squares: SquareMask = 0
) -> GrappleAction:
    return add_approach_to_target(
        fight,
        GrappleAction(entity_id, target),
        target,
        reach=FEET_PER_SQUARE,
        excluded_squares=excluded_squares,
    )


def add_approach_move_to_semblance(
    fight: RocFightState, action: SemblanceAction, excluded_squares: SquareMask = 0
) -> SemblanceAction:
    return (
        action
        if action.target == action.actor
        else add_approach_to_target(
            fight,
            action,
            action.target,
            reach=action.get_ability(fight).reach,
            excluded_squares=excluded_squares,
        )
    )


def plan_interaction(
    fight: RocFightState, entity_id: EntityId, interactable: EntityId, excluded_squares: SquareMask = 0
) -> InteractAction:
    return add_approach_to_scenery(
        fight, InteractAction(entity_id, interactable), interactable, excluded_squares=excluded_squares
    )


def plan_weapon_recovery(fight: RocFightState, entity_id: EntityId) -> RecoverWeaponAction:
    actor_square = fight.at[entity_id]
    pickup_squares = get_radius_mask(fight.dropped_weapon_squares.get(entity_id, actor_square), 1)
    return add_approach_move(
        fight,
        RecoverWeaponAction(entity_id),
        lambda squares: find_nearest_square(squares & pickup_squares, actor_square),
    )
