"""The plain attacks and routes that the danger report shows under Rule of Cool."""

from engine.dice.amount import Amount
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask, contains_square
from engine.grid.pathfinding import flood_fill
from engine.model.entities import EntityId
from engine.presentation.presenter import PlainAttack
from engine.roc.attack import BASIC_ATTACK_TYPES, AttackAction, select_strongest_attack
from engine.roc.reachability import get_leap_clearance, get_move_destination_squares
from engine.roc.state import RocFightState


def _list_affordable_attacks(
    fight: RocFightState, entity_id: EntityId, target: EntityId
) -> list[AttackAction]:
    if not fight.is_character(entity_id):
        return []
    attacks = [AttackAction(entity_id, target, attack_type) for attack_type in BASIC_ATTACK_TYPES]
    return [
        attack
        for attack in attacks
        if not attack.get_attack_type_error(fight)
        and attack.get_capacity_cost(fight) <= fight.capacity[entity_id]
    ]


def forecast_plain_attack(fight: RocFightState, entity_id: EntityId, target: EntityId) -> PlainAttack | None:
    attacks = [
        attack
        for attack in _list_affordable_attacks(fight, entity_id, target)
        if not attack.get_precondition_error(fight, fight.at[entity_id])
    ]
    if not attacks:
        return None
    attack = select_strongest_attack(fight, attacks)
    dice, flat, _ = attack.get_damage_dice_and_bonuses(fight)
    return PlainAttack(attack.build_roll(fight).chance, Amount(dice, flat))


def get_plain_attack_reach(fight: RocFightState, entity_id: EntityId) -> int:
    attacks = _list_affordable_attacks(fight, entity_id, target=entity_id)  # reach ignores the target
    return max((attack.get_reach(fight) for attack in attacks), default=0)


def get_move_flood_fill_layers(
    fight: RocFightState, entity_id: EntityId, destination: Square
) -> tuple[tuple[SquareMask, ...], int]:
    """Use the lowest clearance that reaches `destination`, as `VaultAction` does."""
    for vault_squares in range(len(fight.config.vaults) + 1):
        leap = max(vault_squares * FEET_PER_SQUARE, get_leap_clearance(fight, entity_id))
        if contains_square(get_move_destination_squares(fight, entity_id, clearance=leap), destination):
            break
    steps = (fight.config.path + fight.get_status_amount(entity_id, "swift")) // FEET_PER_SQUARE
    blocked = fight.get_blocked_squares(entity_id)
    return flood_fill(fight.get_terrain(entity_id), fight.at[entity_id], blocked, steps, leap), leap
