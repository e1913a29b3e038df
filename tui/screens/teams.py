"""The list of teams."""

from tui.menus.teams import build_teams_menu
from tui.screens.base import ScreenContext
from tui.screens.menu import MenuScreen


class TeamsScreen(MenuScreen):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(
            context, lambda: build_teams_menu(context.services, self.open_game, self.show_notice)
        )
