"""The menu that leaves a fight or a campaign."""

from collections.abc import Sequence

from engine.presentation.menus import Menu
from tui.menus.callbacks import Command
from tui.menus.navigator import CommandItem
from tui.session.campaign import GameSession
from tui.session.services import GameServices


def build_game_menu(
    services: GameServices,
    session: GameSession,
    *,
    title: str,
    quit_game: Command,
    show_title: Command,
    session_items: Sequence[CommandItem] = (),
    trailing_items: Sequence[CommandItem] = (),
) -> Menu:
    """Retry a failed save of `session`, and build the menu. `session_items` follow the Quit row."""
    if session.save_error:
        session.save_game()
    warning = detail = ""
    if session.save_error:
        warning = f"Your latest moves will be lost: {session.save_error}."
    else:
        detail = (
            services.options.quit_message if session.autosave.is_on_disk else "There is nothing to save yet."
        )
    items = (
        CommandItem("Quit", key="q", detail=detail, warning=warning, on_select=quit_game),
        *session_items,
        CommandItem("Title screen", key="t", warning=warning, on_select=show_title),
        *trailing_items,
    )
    return Menu(title, items)
