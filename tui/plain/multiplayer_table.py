"""A table in the `--plain` front end: its lobby, its fight and its result."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from engine.presentation.menus import Menu
from tui.menus.fight_flow import FightFlow
from tui.menus.host_or_join_table import TableSetupForm
from tui.menus.multiplayer_table import build_multiplayer_result_menu_items, build_multiplayer_table_menu
from tui.menus.multiplayer_text import (
    format_awaited_players,
    format_chat_line,
    format_fight_setup_summary,
    format_seat_label,
    format_seat_owner,
    format_turn_status,
    format_turn_timer,
    list_spectator_names,
)
from tui.menus.navigator import CommandItem, MenuNavigator
from tui.plain.console import parse_coordinates
from tui.plain.fight import InputInterruptedError, PlainFightConsole
from tui.session.services import GameServices
from tui.session.settings import SettingsStore
from tui.table import messages as msg
from tui.table.client import TableClient
from tui.table.replica import ReplicaSession

TABLE_HELP = """\
At a table, `chat TEXT` says something, `ping COLUMN,ROW` points at a square, and `table` gives the seats and
the table's menu. While you wait, `status`, `map`, `log`, `examine` and `undo` still work."""
RESUMED_CHAT_LINE_COUNT = 5


class _ViewChangedError(Exception):
    """The player has left the table, or a new fight has started."""


class PlainTableConsole(PlainFightConsole):
    """Chat and other players' actions are printed as they arrive, even while a line is awaited."""

    def __init__(
        self,
        services: GameServices,
        settings_store: SettingsStore,
        input_history: list[str],
        client: TableClient,
    ) -> None:
        super().__init__(services, settings_store, input_history)
        self._client = client
        self._session: ReplicaSession | None = None
        self._printed_chat_count = 0
        self._printed_turn_status = ""
        self._is_in_table_menu = self._is_menu_closed = False

    def play_at_table(self) -> None:
        """Return when the player has left or gone back to the title, or at once after a refusal."""
        client = self._client
        self._printed_chat_count = max(0, client.chat_count - RESUMED_CHAT_LINE_COUNT)
        if client.code:
            self._print_lines(f"Code: {client.code}", TABLE_HELP)
        while client.code:
            self._session = client.session
            with suppress(_ViewChangedError):
                if self._session:
                    self._services.exempt_fight_names_from_unit_conversion(self._session.fight)
                    self.play_fight(self._session)
                    self._run_table_menu(self._build_result_menu)
                else:
                    self._show_table_lobby()
                client.detach_from_table()
        self._print_lines(client.pop_notice())

    def _handle_multiplayer_update(self) -> None:
        client = self._client
        if not client.code or client.session is not self._session:
            raise _ViewChangedError
        new_count, self._printed_chat_count = client.chat_count - self._printed_chat_count, client.chat_count
        for line in client.chat[-new_count:] if new_count else ():
            self._print_verbatim_line(format_chat_line(line))
        self._print_lines(client.pop_notice())
        if self._session and self._session.phase == "automatic" and not self._is_in_table_menu:
            raise InputInterruptedError

    def _show_table_lobby(self) -> None:
        client = self._client
        self._print_lines(f"{format_fight_setup_summary(client)}. The table's code is {client.code}.")
        for seat in client.seats:
            self._print_verbatim_line(f"  {format_seat_label(seat)}: {format_seat_owner(client, seat)}")
        if names := list_spectator_names(client):
            self._print_verbatim_line(f"  Spectators: {', '.join(names)}")
        self._run_table_menu(
            partial(
                build_multiplayer_table_menu,
                client,
                show_setup=self._show_fight_setup,
                show_fight=self._close_menu,
            )
        )

    def _show_fight_setup(self) -> None:
        self._run_table_menu(TableSetupForm(self._services, self._client, self._close_menu).build_menu)
        self._print_lines(f"{format_fight_setup_summary(self._client)}.")

    def _build_result_menu(self) -> Menu:
        items = (
            *build_multiplayer_result_menu_items(self._client, self._show_table_lobby),
            CommandItem("Title screen", key="t", on_select=self._close_menu),
            CommandItem("Quit", key="q", on_select=self._quit_game),
        )
        return Menu("What now?", items)

    def _close_menu(self) -> None:
        self._is_menu_closed = True

    def _run_table_menu(self, build_menu: Callable[[], Menu]) -> None:
        """Return on `back` from the root menu, or when a command calls `_close_menu`."""
        navigator, was_in_table_menu = MenuNavigator(build_menu), self._is_in_table_menu
        self._is_in_table_menu = True
        try:
            while not self._is_menu_closed:
                self._handle_multiplayer_update()
                self._print_menu(navigator)
                line = self._read_line()
                if len(navigator.levels) == 1:
                    navigator.rebuild_root_menu()  # the host or the free seats may have changed
                if navigator.menu.text_input or not self._handle_chat_command(*self._parse_command(line)):
                    self._is_menu_closed |= not self._handle_menu_input_line(navigator, line)
        finally:
            self._is_in_table_menu, self._is_menu_closed = was_in_table_menu, False

    def _handle_chat_command(self, command: str, argument: str) -> bool:
        if command == "chat":
            self._client.send_request(msg.SendChat(argument))
        elif command == "ping" and self._session:
            if (square := parse_coordinates(self._session.fight, argument)) is None:
                self._print_lines("Give a square of the map, as in `ping 3,4`.")
            else:
                self._client.send_request(msg.PingSquare(square))
        else:
            return False
        return True

    def _handle_subclass_command(self, command: str, argument: str) -> bool:
        if command == "help" and not argument:
            self._print_lines(TABLE_HELP)
        if command != "table":
            return self._handle_chat_command(command, argument)
        self._show_table_lobby()
        return True

    def _print_question_footer(self) -> None:
        self._printed_turn_status = ""
        if timer := format_turn_timer(self._client):
            self._print_lines(f"You have {timer} to answer.")

    def _wait_for_other_players(self, flow: FightFlow) -> None:
        client, session = self._client, flow.session
        can_take_seat = not client.own_seats and bool(client.free_seats)
        status = format_awaited_players(client)
        if status and status != self._printed_turn_status:
            self._printed_turn_status = status
            seat_hint = " An empty line takes a free seat." if can_take_seat else ""
            self._print_verbatim_line(f"{format_turn_status(client)}.{seat_hint}")
        line = self._read_line(prompt="")
        command, argument = self._parse_command(line)
        if not line and can_take_seat:
            client.send_request(msg.TakeSeats())
        elif command == "undo":
            self._print_lines(flow.undo_action().message)
        elif not self._handle_subclass_command(command, argument) and command != "help":
            viewer = next(iter(session.active_human_ids or session.fight.at))
            if not self._handle_fight_info_command(session, viewer, command, argument):
                self._print_lines("It is not your decision now. `help` lists what you can do meanwhile.")
