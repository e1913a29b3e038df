"""The menu that follows a finished fight, in both front ends."""

from collections.abc import Callable
from functools import partial

from engine.presentation.menus import Menu, MenuItem
from tui.menus.callbacks import Command, OpenGameCallback, OpenReplayCallback
from tui.menus.navigator import CommandItem
from tui.session.fight import FightSession
from tui.session.fight_result import get_viewer_outcome
from tui.session.pack_reload import reload_packs
from tui.session.replay import build_replay_cursor
from tui.session.services import GameServices
from tui.session.skirmish_launcher import start_rematch, start_similar_skirmish, start_skirmish


def build_result_menu(
    services: GameServices,
    session: FightSession,
    *,
    open_game: OpenGameCallback,
    open_replay: OpenReplayCallback,
    quit_game: Command,
    show_title: Command | None = None,
    on_continue: Command | None = None,
    build_next_items: Callable[[], list[MenuItem]] | None = None,
    title: str = "",
    is_quit_first: bool = False,
) -> Menu:
    """Build the menu for the finished `session`.

    A campaign passes `on_continue`, whose row replaces the rows that start another skirmish. A table
    replaces them with `build_next_items`.
    `is_quit_first` makes Quit the default, so that piped empty lines do not start fights endlessly.
    """
    items: list[MenuItem] = (
        [CommandItem("Continue", key="c", on_select=on_continue)]
        if on_continue
        else (build_next_items or partial(_build_next_fight_menu_items, services, open_game, session))()
    )
    items += _build_reload_packs_menu_items(services, open_game, session)
    show_replay = partial(open_replay, partial(build_replay_cursor, services, session))
    items.append(
        CommandItem("Replay", key="w", detail="Step through it, take over or save it.", on_select=show_replay)
    )
    if show_title:
        items.append(CommandItem("Title screen", key="t", on_select=show_title))
    items.insert(0 if is_quit_first else len(items), CommandItem("Quit", key="q", on_select=quit_game))
    return Menu(title, (*items, *services.build_playtest_comment_menu_items(session)))


def _build_reload_packs_menu_items(
    services: GameServices, open_game: OpenGameCallback, session: FightSession
) -> list[MenuItem]:
    """Return the row that reloads the packs and restarts the skirmish, if a local player has any packs."""
    library, config = services.options.library, session.state.skirmish_config
    if services.options.guest or config is None or not (library.packs or library.skipped_pack_messages):
        return []

    def reload_and_restart() -> FightSession:
        reload_packs(services)
        return start_skirmish(services, config, (session.state.scenario, session.initial_controllers))

    detail = "Read the files again and play the same seed."
    on_select = partial(open_game, reload_and_restart)
    return [CommandItem("Reload the packs", key="p", detail=detail, on_select=on_select)]


def _build_next_fight_menu_items(
    services: GameServices, open_game: OpenGameCallback, session: FightSession
) -> list[MenuItem]:
    """New fight is first after a victory, and Rematch otherwise."""
    new_fight_item = CommandItem(
        "New fight",
        key="n",
        detail="New foes on new ground.",
        on_select=partial(open_game, partial(start_similar_skirmish, services, session)),
    )
    rematch_item = CommandItem(
        "Rematch",
        key="r",
        detail="The same fight, with new dice.",
        on_select=partial(open_game, partial(start_rematch, services, session)),
    )
    is_victory = session.fight.outcome is not None and get_viewer_outcome(session).result == "Victory"
    return [new_fight_item, rematch_item] if is_victory else [rematch_item, new_fight_item]
