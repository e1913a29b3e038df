"""The dialog that the quit command opens in a fight or a campaign."""

from collections.abc import Sequence
from functools import partial

from tui.menus.game import build_game_menu
from tui.menus.navigator import CommandItem
from tui.screens.base import BaseScreen
from tui.screens.help import HelpScreen, RulebookScreen
from tui.screens.menu import MenuDialog
from tui.screens.settings import SettingsScreen
from tui.session.campaign import GameSession


def open_game_menu(
    screen: BaseScreen,
    session: GameSession,
    *,
    title: str,
    ruleset_id: str,
    extra_items: Sequence[CommandItem],
) -> None:
    app, context = screen.app, screen.context
    screen_items = (
        CommandItem("How to play", key="h", on_select=lambda: app.push_screen(HelpScreen(context))),
        CommandItem(
            "Rulebook", key="r", on_select=lambda: app.push_screen(RulebookScreen(context, "", ruleset_id))
        ),
        CommandItem("Settings", key="s", on_select=lambda: app.push_screen(SettingsScreen(context))),
    )
    build_menu = partial(
        build_game_menu,
        context.services,
        session,
        title=title,
        quit_game=app.exit,
        show_title=screen.show_title_screen,
        session_items=extra_items,
        trailing_items=screen_items,
    )
    app.push_screen(MenuDialog(context, build_menu))
