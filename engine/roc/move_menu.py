"""Builds the menu for choosing the destination of a move."""

from attrs import evolve

from engine.grid.bitboard import Square, contains_square, find_nearest_square
from engine.model.entities import EntityId
from engine.offers import assign_hotkeys, build_action_menu_item
from engine.places import list_suggested_squares
from engine.presentation.menus import Menu, MenuItem, SquarePicker
from engine.roc import reachability
from engine.roc.movement import MoveAction, VaultAction, get_vault_squares
from engine.roc.state import RocFightState


def build_move_menu(fight: RocFightState, entity_id: EntityId, *, boost: bool = False) -> Menu:
    actor_square, reachable_squares = (
        fight.at[entity_id],
        reachability.get_reachable_squares(fight, entity_id),
    )
    vault_squares = get_vault_squares(fight, entity_id) if fight.count_actions_left(entity_id) > 0 else 0

    def build_move_item(destination: Square) -> MenuItem:
        return build_action_menu_item(
            fight,
            VaultAction(entity_id, destination, boost=boost)
            if contains_square(vault_squares, destination)
            else MoveAction(entity_id, destination),
        )

    suggestions = list_suggested_squares(fight, entity_id, reachable_squares)
    for foe in fight.get_enemies(entity_id):
        if (
            destination := reachability.find_retreat_square(
                fight,
                entity_id,
                reachable_squares,
                source_square=fight.get_nearest_footprint_square(foe, actor_square),
            )
        ) is not None:
            suggestions.append((f"Back from {fight.get_name(foe)}", destination))
    items = [evolve(build_move_item(destination), label=label) for label, destination in suggestions]
    if (destination := find_nearest_square(vault_squares, actor_square)) is not None:
        items.insert(0 if boost else len(items), build_move_item(destination))
    return Menu(
        "Move one increment",
        assign_hotkeys(items),
        SquarePicker(actor_square, reachable_squares, build_move_item, costly_squares=vault_squares),
    )
