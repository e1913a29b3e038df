"""Adds a safe move to a menu's attack, if that removes the range penalty of the weapon's family."""

from engine.grid.bitboard import SquareMask, contains_square
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.weapons import WeaponFamily
from engine.places import get_ground_targeted_intent_squares
from engine.presentation.danger.threats import compute_threat_mask
from engine.presentation.entity_text import get_hazard_squares
from engine.systems.approach_moves import ApproachAction, add_move_into_reach
from engine.systems.map_events import get_due_map_event_squares
from engine.systems.objectives import get_objective_goal_squares
from engine.systems.terrain_changes import get_fire_and_acid_squares
from engine.systems.weapon_properties import get_out_of_range_penalty, list_weapon_favoured_squares


def _get_safe_squares(fight: FightState, action: ApproachAction) -> SquareMask:
    """Return the approach squares that are unmarked, and threatened by no more foes than the origin."""
    origin, squares = action.get_origin(fight), action.get_monster_approach_mask(fight)
    squares &= ~get_ground_targeted_intent_squares(fight, action.actor) & ~get_due_map_event_squares(fight)
    squares &= ~get_hazard_squares(fight) & ~get_fire_and_acid_squares(fight)
    if contains_square(goal_squares := get_objective_goal_squares(fight), origin):
        squares &= goal_squares
    for foe in fight.get_enemies(action.actor):
        if squares and not contains_square(threat_mask := compute_threat_mask(fight, foe), origin):
            squares &= ~threat_mask
    return squares


def add_move_into_weapon_range[ActionT: ApproachAction](
    fight: FightState, attack: ActionT, family: WeaponFamily | None, target: EntityId, *, reach: int
) -> ActionT:
    """Return `attack` from the nearest safe square without a range penalty, or else unchanged."""
    user = attack.actor
    if (
        family is None
        or get_out_of_range_penalty(fight, family, user, target, attack.approach_square) is None
        or contains_square(fight.terrain.raised_props, attack.get_origin(fight))
        or attack.get_validation_error(fight)
    ):
        return attack
    squares = list_weapon_favoured_squares(fight, family, user, target)[-1] & _get_safe_squares(fight, attack)
    moved_attack = add_move_into_reach(fight, attack, target, reach=reach, squares=squares)
    return attack if moved_attack is None or moved_attack.get_validation_error(fight) else moved_attack
