"""What pointing at a square does to the open menus of a fight."""

from typing import Literal

from engine.grid.bitboard import Square
from engine.presentation.presenter import get_presenter
from engine.systems.body_parts import find_entity_shown_on_square
from tui.menus.fight import FightMenuController

type SquareSelection = Literal["highlighted", "confirmed", "unused"]


def handle_map_square_click(controller: FightMenuController, square: Square) -> SquareSelection:
    """Move the cursor to `square`, aim at its occupant, or start a move to it.

    The result is "confirmed" if that was already highlighted, and "unused" if no option refers to `square`.
    """
    fight, navigator = controller.fight, controller.navigator
    level, item, entity_id = (
        navigator.current_menu_level,
        navigator.highlighted_item,
        find_entity_shown_on_square(fight, square),
    )
    is_root_turn_menu = controller.is_turn_question and len(navigator.levels) == 1
    is_enemy = entity_id in fight.get_enemies_and_their_parts(controller.actor)
    if navigator.menu.square_picker:
        previous_cursor, level.cursor = level.cursor, square
        return "confirmed" if previous_cursor == square else "highlighted"
    if entity_id is None:
        if not is_root_turn_menu or not fight.is_character(controller.actor):
            return "unused"
        navigator.open_menu_above_root(get_presenter(fight).build_move_menu(fight, controller.actor))
        if navigator.menu.square_picker:
            navigator.current_menu_level.cursor = square
        return "highlighted"
    if not controller.is_turn_question:
        return "unused"
    if item and item.action and item.target == entity_id:
        return "confirmed"
    if is_root_turn_menu and is_enemy:
        controller.select_target(entity_id)
        return "highlighted"
    for index, option in enumerate(navigator.menu.options):
        if option.target == entity_id and not is_root_turn_menu:
            level.selected_index = index
            return "highlighted"
    return "unused"
