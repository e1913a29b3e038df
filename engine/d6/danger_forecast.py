"""The plain attacks and routes that the danger report shows under Test Chamber."""

from engine.d6 import movement
from engine.d6.attack import get_attack_damage, get_weapon_attack_error
from engine.d6.checks import build_attack_roll
from engine.d6.state import D6FightState
from engine.grid.bitboard import Square, SquareMask
from engine.model.entities import EntityId
from engine.presentation.presenter import PlainAttack


def forecast_plain_attack(fight: D6FightState, entity_id: EntityId, target: EntityId) -> PlainAttack | None:
    if not fight.is_character(entity_id) or get_weapon_attack_error(
        fight, entity_id, fight.at[entity_id], target=target
    ):
        return None
    odds = build_attack_roll(fight, entity_id, target).chance
    return PlainAttack(odds, get_attack_damage(fight, entity_id, target).amount)


def get_plain_attack_reach(fight: D6FightState, entity_id: EntityId) -> int:
    return fight.get_active_weapon(entity_id).reach


def get_move_flood_fill_layers(
    fight: D6FightState, entity_id: EntityId, destination: Square
) -> tuple[tuple[SquareMask, ...], int]:
    route, leap = (
        movement.find_cheapest_move_route(fight, entity_id, destination),
        movement.get_leap_clearance(fight, entity_id),
    )
    if route is None or not route.cost:
        return movement.get_free_move_flood_fill_layers(fight, entity_id), leap
    return dict(movement.list_aura_paid_flood_fills(fight, entity_id, fight.aura[entity_id]))[
        route.leap_cost
    ], leap
