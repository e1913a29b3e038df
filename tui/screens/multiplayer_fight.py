"""The fight screen at a table: other players' actions, the timer, chat and pings."""

from attrs import evolve
from rich.text import Text
from textual import events
from textual.app import ComposeResult

from engine.model.actions import TURN_QUESTION
from tui.menus.fight import FightMenuController
from tui.menus.multiplayer_text import format_turn_status
from tui.menus.navigator import CommandItem
from tui.screens.base import ScreenContext
from tui.screens.bindings import build_command_key_binding
from tui.screens.fight import COMMON_KEY_HINTS, FightScreen
from tui.screens.log import LogScreen
from tui.screens.multiplayer_lobby import ChatDialog, TableResultScreen, TableScreen
from tui.session.fight import ActionResult
from tui.table import messages as msg
from tui.table.client import TableClient
from tui.table.replica import ReplicaSession
from tui.theme.map_cells import MapHighlights
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import justify_left_right
from tui.widgets.multiplayer_chat import style_chat_line

CHAT_DISPLAY_SECONDS = 30  # on a one-line bar, after which it shows the table's keys
TALL_BAR_HEIGHT, MIN_HEIGHT_FOR_TALL_BAR = 3, 40
URGENT_SECONDS = 5
TABLE_COMMANDS = ("chat", "ping", "table")


class TableFightScreen(FightScreen):
    """Playback continues under the examine panel and other screens, because the table does not wait."""

    BINDINGS = [
        build_command_key_binding("chat", "open_chat"),
        build_command_key_binding("ping", "ping_square"),
        build_command_key_binding("table", "open_table"),
    ]

    def __init__(self, context: ScreenContext, session: ReplicaSession, client: TableClient) -> None:
        self._replica, self._client = session, client
        super().__init__(
            context, session, lambda _: self.app.push_screen(TableResultScreen(context, session, client))
        )
        context.services.exempt_fight_names_from_unit_conversion(session.fight)
        self._table_bar = Canvas(self.styler, self._render_multiplayer_status_bar, id="table-bar")
        self._interrupted_menu: FightMenuController | None = None
        self._is_same_decision = self._is_update_incomplete = False
        self._update_result: ActionResult | None = None
        self._shown_ping_squares = client.ping_squares

    def compose_content(self) -> ComposeResult:
        yield from super().compose_content()
        yield self._table_bar

    def _get_reserved_height(self) -> int:
        return TALL_BAR_HEIGHT if self.app.size.height >= MIN_HEIGHT_FOR_TALL_BAR else 1

    def _update_pane_sizes(self) -> None:
        super()._update_pane_sizes()
        self._table_bar.styles.height = self._get_reserved_height()

    def handle_multiplayer_update(self) -> None:
        """Show a player's action at once. Policies' actions outside this player's turn are paced.

        The log line and the animation are painted first, because the menu and forecast take longer to build.
        """
        self._replace_stale_menu()
        replica, controller = self._replica, self.menu_controller
        if replica.has_urgent_update or (controller and replica.has_queued_remote_update):
            self._interrupted_menu = controller or self._interrupted_menu
            self.workers.cancel_node(self)
            self._update_result, self._is_update_incomplete = replica.apply_urgent_updates(), True
            super().animate_action(self._update_result)
            self._log_panel.repaint_lines()
            self._log_panel.call_after_refresh(self.refresh_view)
        else:
            self._wake_event.set()
            self.refresh_view()

    def _replace_stale_menu(self) -> None:
        """Replace the stale menu after `handle_multiplayer_update`, before anything reads it."""
        if self._is_update_incomplete:
            self._is_update_incomplete = False
            self._open_next_question_or_play(self._update_result)
            if self.menu_controller:
                self._ignore_input_briefly()

    def animate_action(self, action_result: ActionResult | None) -> None:
        if action_result is not self._update_result:
            super().animate_action(action_result)

    def refresh_view(self, *, full_repaint: bool = False) -> None:
        self._replace_stale_menu()
        super().refresh_view(full_repaint=full_repaint)

    def intercept_input_event(self, event: events.Event) -> bool:
        self._replace_stale_menu()
        return event.time < self.ignore_input_until or super().intercept_input_event(event)

    def handle_clock_tick(self) -> None:
        if self._is_update_incomplete or self._shown_ping_squares != self._client.ping_squares:
            self.refresh_view()
        self._table_bar.repaint_lines()

    def _open_question_menu(self) -> None:
        """Return to the row that was highlighted when another player's action closed the menu."""
        super()._open_question_menu()
        controller, previous = self.menu_controller, self._interrupted_menu
        self._interrupted_menu = None
        self._is_same_decision = bool(
            controller
            and previous
            and controller.is_same_turn(previous)
            and controller.restore_menu_navigation(previous)
        )

    def _ignore_input_briefly(self) -> None:
        if not self._is_same_decision:
            super()._ignore_input_briefly()

    def _is_playback_blocked(self) -> bool:
        """Only the result waits, so that it does not cover a chat line that is being typed."""
        return self.session.phase == "finished" and not self.is_active

    def _build_map_highlights(self) -> MapHighlights:
        self._shown_ping_squares = self._client.ping_squares
        return evolve(super()._build_map_highlights(), ping_squares=self._shown_ping_squares)

    def _render_multiplayer_status_bar(self, width: int, height: int) -> list[Text]:
        client, remaining_seconds = self._client, self._client.get_remaining_seconds()
        role = "loud" if self.menu_controller else "title"
        if self.menu_controller and remaining_seconds is not None and remaining_seconds <= URGENT_SECONDS:
            role = "hit"
        status = Text(format_turn_status(client) or ("" if client.own_seats else "Spectating"), role)
        status.truncate(width // 2, overflow="ellipsis")
        hints = Text(f"Code: {client.code}", "dim")
        for command in filter(self.settings.get_key_for_command, TABLE_COMMANDS):
            hints += Text.assemble(
                "  ", (self.settings.get_key_for_command(command), "key"), (f" {command}", "dim")
            )
        chat_lines = [style_chat_line(line) for line in client.chat[-max(1, height - 1) :]]
        if height == 1:
            lines = chat_lines if chat_lines and client.chat_age_seconds < CHAT_DISPLAY_SECONDS else [hints]
        else:
            lines = [*[Text()] * (height - 1 - len(chat_lines)), *chat_lines, hints]
        lines = [Text(" ") + line for line in lines]
        return [*lines[:-1], justify_left_right(lines[-1], Text.assemble(" ", status, " "), width)]

    def format_awaiting_player_notice(self) -> str:
        """Return what to tell a player who has another screen open, or ""."""
        question = self.session.human_question
        is_timed = question is not None and (
            question.kind != TURN_QUESTION or self._client.get_remaining_seconds() is not None
        )
        return f"{format_turn_status(self._client)}. Esc goes back to the fight." if is_timed else ""

    def get_key_hints(self) -> dict[str, str]:
        if self.examine_panel.is_open:
            return {**super().get_key_hints(), "ping": "ping"}
        if self.menu_controller or self.session.autoplay_scope:
            return super().get_key_hints()
        hints = (
            {"enter": "take a seat", "space": "skip ahead"}
            if self._can_take_seat
            else {"enter": "skip ahead"}
        )
        if self.session.phase == "waiting":
            hints = {"enter": "take a seat"} if self._can_take_seat else {}
        undo_hints = {"undo": "undo"} if self.session.can_undo else {}
        table_hints = {command: command for command in TABLE_COMMANDS}
        return self._fit_key_hints_to_footer(
            {**hints, **undo_hints, **table_hints, **COMMON_KEY_HINTS}, ("space", "log", "ping")
        )

    def get_header_key_hints(self) -> dict[str, str]:
        hints, chat_key = super().get_header_key_hints(), self.settings.get_key_for_command("chat")
        return {chat_key: "chat", **hints} if self.menu_controller and chat_key else hints

    @property
    def _can_take_seat(self) -> bool:
        return (
            not self._client.own_seats and bool(self._client.free_seats) and self._client.status.is_fighting
        )

    def _handle_playback_key(self, key: str) -> None:
        if key == "enter" and self._can_take_seat:
            self._client.send_request(msg.TakeSeats())
        else:
            super()._handle_playback_key(key if self.session.autoplay_scope else "enter")  # nothing pauses

    def _did_update_change_row_during_key(self) -> bool:
        """Complete an update that arrived while a key was dispatched, and return whether the row changed."""
        was_incomplete = self._is_update_incomplete
        self._replace_stale_menu()
        return was_incomplete and not (self.menu_controller and self._is_same_decision)

    def action_send_key(self, key: str) -> None:
        if not self._did_update_change_row_during_key():
            super().action_send_key(key)

    def action_run_command(self, command: str) -> None:
        if self._did_update_change_row_during_key():
            return
        if self.menu_controller or self.examine_panel.is_open or self.session.autoplay_scope:
            super().action_run_command(command)
        elif command == "undo" and self.session.phase == "waiting":
            self.workers.cancel_node(self)
            self.show_notice(self._flow.undo_action().message)
            self._open_next_question_or_play(None)
        elif command == "orders":
            self.action_open_table()

    def _list_game_menu_items(self) -> list[CommandItem]:
        detail = "Seats, chat, the host's controls, and leaving for good."
        table_item = CommandItem("The table…", key="a", detail=detail, on_select=self.action_open_table)
        return [*super()._list_game_menu_items(), table_item]

    def action_open_log(self) -> None:
        """Show a copy, because another player's undo deletes lines."""
        self.app.push_screen(LogScreen(self.context, tuple(self.session.log), self.session.fight.rules.id))

    def action_open_chat(self) -> None:
        self.app.push_screen(ChatDialog(self.context, self._client))

    def action_open_table(self) -> None:
        self.app.push_screen(TableScreen(self.context, self._client))

    def action_ping_square(self) -> None:
        """Ping the cursor's square, or open the examine panel to get a cursor."""
        if (square := self._build_map_highlights().cursor) is None:
            self.action_toggle_examine()
            self.show_notice(
                f"Move to a square, and press {self.settings.get_key_for_command('ping')} again to ping it."
            )
        else:
            self._client.send_request(msg.PingSquare(square))
            self.examine_panel.action_close()
