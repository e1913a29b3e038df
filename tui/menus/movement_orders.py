"""The rows of the orders menu that tell teammates where to stand."""

from attrs import evolve

from ai.tactics.movement_orders import get_objective_serving_squares
from engine.grid.bitboard import Square
from engine.model.components import TeammateOrder
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.offers import assign_hotkeys, build_action_menu_item
from engine.places import list_safe_squares
from engine.presentation.menus import Menu, MenuItem, SquarePicker
from engine.systems.common_actions import GiveOrderAction
from tui.menus.order_text import ORDER_DETAILS


def list_movement_order_menu_items(
    fight: FightState, actor: EntityId, recipients: tuple[EntityId, ...]
) -> list[MenuItem]:
    def build_item(order: TeammateOrder, key: str = "") -> MenuItem:
        item = build_action_menu_item(
            fight, GiveOrderAction(actor, recipients, order), key, is_compact=bool(key)
        )
        return evolve(item, detail=ORDER_DETAILS[order.kind])

    def build_square_item(square: Square) -> MenuItem:
        return build_item(TeammateOrder("go to", square=square))

    def build_square_menu() -> Menu:
        reachable_squares = fight.rules.reachable(fight, recipients[0])
        suggestions = [
            ("To me", fight.at[actor]),
            *list_safe_squares(fight, recipients[0], reachable_squares),
        ]
        items = (evolve(build_square_item(square), label=label) for label, square in suggestions)
        picker = SquarePicker(fight.at[recipients[0]], reachable_squares, build_square_item)
        return Menu("Go where?", assign_hotkeys(items), picker)

    objective_item = evolve(build_item(TeammateOrder("objective"), "d"), label="Objective")
    if not any(get_objective_serving_squares(fight, recipient) for recipient in recipients):
        objective_item = evolve(objective_item, disabled_reason="the objective is only to fight")
    return [
        MenuItem(
            "Go there…",
            "house.orders",
            "g",
            cost="free",
            detail=ORDER_DETAILS["go to"],
            open_submenu=build_square_menu,
            is_compact=True,
        ),
        build_item(TeammateOrder("hold"), "h"),
        objective_item,
    ]
