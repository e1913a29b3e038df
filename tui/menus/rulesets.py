"""The menu that selects the ruleset of a new campaign or of the team builder."""

from collections.abc import Callable
from functools import partial

from engine.presentation.menus import Menu
from tui.menus.callbacks import OpenGameCallback
from tui.menus.navigator import CommandItem
from tui.session.campaign import GameSession
from tui.session.services import GameServices


def build_ruleset_menu(
    services: GameServices,
    open_game: OpenGameCallback,
    create_session: Callable[[str], GameSession],
    *,
    detail: str,
) -> Menu:
    """`create_session` receives the ruleset id. `detail` follows each ruleset's description."""
    items = tuple(
        CommandItem(
            rules.name,
            key=str(digit),
            outcome=f"by {rules.author}",
            detail=f"{rules.description} {detail}",
            on_select=partial(open_game, partial(create_session, rules.id)),
        )
        for digit, rules in enumerate(services.options.library.rules.values(), 1)
    )
    return Menu("Under which rules?", items)
