"""The list of saved games."""

from tui.menus.saves import build_saved_games_menu
from tui.screens.base import ScreenContext
from tui.screens.menu import MenuScreen


class SavesScreen(MenuScreen):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(
            context, lambda: build_saved_games_menu(context.services, self.open_game, self.show_notice)
        )
        self.menu_panel.min_detail_lines = 3
