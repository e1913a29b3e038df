"""A table's page, which is its lobby before a fight, and the dialogs for its chat and its result."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from engine.presentation.menus import Menu, MenuItem
from tui.menus.host_or_join_table import TableSetupForm
from tui.menus.multiplayer_table import (
    build_chat_menu,
    build_multiplayer_result_menu_items,
    build_multiplayer_table_menu,
)
from tui.menus.multiplayer_text import (
    format_fight_setup_summary,
    format_seat_label,
    format_seat_owner,
    list_spectator_names,
)
from tui.menus.navigator import CommandItem, MenuNavigator
from tui.screens.base import ScreenContext
from tui.screens.bindings import build_command_key_binding
from tui.screens.menu import MenuDialog, MenuScreen
from tui.screens.result import ResultScreen
from tui.screens.skirmish_setup import SkirmishSetupScreen
from tui.session.fight import FightSession
from tui.table.client import TableClient
from tui.theme.map_cells import get_faction_style_role
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import fit_to_width, prepend_save_warning, render_divider, render_header_bar
from tui.widgets.multiplayer_chat import render_chat_history

SEAT_LABEL_WIDTH = 15
MIN_CHAT_HEIGHT = 5
CHAT_DIALOG_SIZE = 52, 6  # of the history above the text field


def rebuild_open_menus(screen: MenuScreen, build_menu: Callable[[], Menu]) -> None:
    """Show the table's current state in the menus of `screen`, keeping the selection and any typed text."""
    navigator = MenuNavigator(build_menu, reserved_keys=screen.reserved_keys)
    navigator.restore_open_submenus(screen.navigator)
    screen.navigator = screen.menu_panel.navigator = navigator


class TableScreen(MenuScreen):
    """If it `is_lobby`, going back leads to the title screen, and otherwise to the screen below."""

    BINDINGS = [
        build_command_key_binding("chat", "open_chat"),
        build_command_key_binding("table", "close_page"),
    ]

    def __init__(self, context: ScreenContext, client: TableClient, *, is_lobby: bool = False) -> None:
        self._client, self._is_lobby = client, is_lobby
        super().__init__(context, self._build_menu)

    def _build_menu(self) -> Menu:
        return build_multiplayer_table_menu(
            self._client, show_setup=self._show_fight_setup, show_fight=self.action_close_page
        )

    def _show_fight_setup(self) -> None:
        self.navigator.levels[0].selected_index = 0  # so that Enter then starts the fight
        form = TableSetupForm(self.services, self._client, on_sent=self.app.pop_screen)
        self.app.push_screen(SkirmishSetupScreen(self.context, form))

    def handle_multiplayer_update(self) -> None:
        rebuild_open_menus(self, self._build_menu)
        self.refresh_view()

    def action_open_chat(self) -> None:
        self.app.push_screen(ChatDialog(self.context, self._client))

    def action_close_page(self) -> None:
        if not self._is_lobby:
            self.dismiss()

    def action_go_back(self) -> None:
        (self.show_title_screen if self._is_lobby else self.dismiss)()

    def get_key_hints(self) -> dict[str, str]:
        if self.accepts_text_input:
            return {"enter": "send", "escape": "back"}
        is_leaving = self._is_lobby and len(self.navigator.levels) == 1
        return {**super().get_key_hints(), "chat": "chat", "escape": "title" if is_leaving else "back"}

    def compose_content(self) -> ComposeResult:
        yield Canvas(self.styler, self._render_header, id="header")
        yield Horizontal(self.menu_panel, Vertical(Canvas(self.styler, self._render_seats_and_chat)))

    def _render_header(self, width: int, height: int) -> list[Text]:
        client, status = self._client, self._client.status
        left = Text.assemble(" ", (f"Code: {client.code}", "loud"), "   ", format_fight_setup_summary(client))
        right = Text("locked " if status.options.is_locked else "", "key")
        return [render_header_bar(left, prepend_save_warning(right, status.save_error), width)]

    def _render_seats(self, width: int) -> list[Text]:
        client, lines = self._client, list[Text]()
        for side_index, seats in groupby(client.seats, key=lambda seat: seat.side):
            assert client.setup is not None
            side = client.setup.scenario.sides[side_index]
            lines.append(render_divider(Text(side.name, get_faction_style_role(side.faction)), width))
            for seat in seats:
                role = "title" if seat.id in client.status.seat_owners else "dim"
                label = fit_to_width(format_seat_label(seat), SEAT_LABEL_WIDTH)
                lines.append(Text.assemble(" ", label, " ", (format_seat_owner(client, seat), role)))
        if names := list_spectator_names(client):
            lines.append(render_divider(Text("Spectators", "title"), width))
            lines += self.styler.wrap_paragraphs([Text(", ".join(names))], width)
        return lines

    def _render_seats_and_chat(self, width: int, height: int) -> list[Text]:
        lines = self._render_seats(width)[: max(0, height - MIN_CHAT_HEIGHT)]
        lines.append(render_divider(Text("Chat", "title"), width))
        return lines + render_chat_history(self.styler, self._client.chat, width, height - len(lines))


class ChatDialog(MenuDialog):
    def __init__(self, context: ScreenContext, client: TableClient) -> None:
        self._client, self._history_lines = client, [Text()]
        super().__init__(context, partial(build_chat_menu, client), self._history_lines)
        self.handle_multiplayer_update()

    def handle_multiplayer_update(self) -> None:
        width, height = CHAT_DIALOG_SIZE
        lines = render_chat_history(self.styler, self._client.chat, width - 1, height)
        self._history_lines[:] = [Text("Chat", "title"), *[Text()] * (height - len(lines)), *lines]
        self.refresh_view()

    def get_key_hints(self) -> dict[str, str]:
        return {"enter": "send", "escape": "back"}


class TableResultScreen(ResultScreen):
    BINDINGS = [build_command_key_binding("chat", "open_chat")]

    def __init__(self, context: ScreenContext, session: FightSession, client: TableClient) -> None:
        self._client = client
        super().__init__(context, session, build_next_items=self._build_post_fight_menu_items)

    def _build_post_fight_menu_items(self) -> list[MenuItem]:
        return build_multiplayer_result_menu_items(
            self._client, lambda: self.app.push_screen(TableScreen(self.context, self._client))
        )

    def handle_multiplayer_update(self) -> None:
        rebuild_open_menus(self, self._build_root_menu)
        self.refresh_view()

    def run_command(self, item: CommandItem) -> None:
        super().run_command(item)
        self.show_notice(self._client.pop_notice())

    def action_open_chat(self) -> None:
        self.app.push_screen(ChatDialog(self.context, self._client))

    def get_key_hints(self) -> dict[str, str]:
        return super().get_key_hints() | ({} if self.accepts_text_input else {"chat": "chat"})
