"""The whole fight log, with the rule and the policy's reason for the selected line."""

from collections.abc import Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from engine.presentation.event_text import LogLine
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import BACK_BINDING, build_command_key_binding
from tui.screens.help import build_rule_or_help_screen
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import render_divider
from tui.widgets.log import LogPanel


class LogScreen(BaseScreen):
    BINDINGS = [
        Binding("up", "move_selection(-1)", "line", key_display="↑↓"),
        Binding("down", "move_selection(1)"),
        Binding("pageup", "move_selection(-10)"),
        Binding("pagedown", "move_selection(10)"),
        Binding("home", "select_first"),
        Binding("end", "select_last"),
        Binding("left", "select_previous_round", "round", key_display="←→"),
        Binding("right", "select_next_round"),
        build_command_key_binding("help", "open_rule", "its rule"),
        Binding("enter", "open_rule"),
        BACK_BINDING,
        build_command_key_binding("log", "go_back"),
        build_command_key_binding("quit", "go_back"),
    ]

    def __init__(self, context: ScreenContext, lines: Sequence[LogLine], ruleset_id: str) -> None:
        super().__init__(context)
        self._ruleset_id = ruleset_id
        self._lines = lines or [LogLine("Nothing has happened yet.")]
        self._log_panel = LogPanel(self.styler, self._lines)
        self.action_select_last()

    def compose_content(self) -> ComposeResult:
        yield self._log_panel
        yield Canvas(self.styler, self._render_log_line_explanation, id="reason")

    def _select_log_line(self, index: int) -> None:
        self._selected_index = max(0, min(index, len(self._lines) - 1))
        self._log_panel.selected_index = self._selected_index

    def _select_first_log_heading(self, indexes: range, default_index: int) -> None:
        self._select_log_line(
            next((index for index in indexes if self._lines[index].tone == "heading"), default_index)
        )

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (
            self._log_panel.region.contains_point(event.screen_offset)
            and (index := self._log_panel.find_line_index(event.screen_y)) is not None
        ):
            self._select_log_line(index)

    def action_move_selection(self, delta: int) -> None:
        self._select_log_line(self._selected_index + delta)

    def action_select_first(self) -> None:
        self._select_log_line(0)

    def action_select_last(self) -> None:
        self._select_log_line(len(self._lines))

    def action_select_previous_round(self) -> None:
        self._select_first_log_heading(range(self._selected_index - 1, -1, -1), default_index=0)

    def action_select_next_round(self) -> None:
        line_count = len(self._lines)
        self._select_first_log_heading(range(self._selected_index + 1, line_count), default_index=line_count)

    def action_open_rule(self) -> None:
        line = self._lines[self._selected_index]
        context_lines = [self.styler.style_game_text(line.text.strip(), "dim")]
        self.app.push_screen(
            build_rule_or_help_screen(self.context, line.rule, self._ruleset_id, context_lines=context_lines)
        )

    def _render_log_line_explanation(self, width: int, height: int) -> list[Text]:
        line = self._lines[self._selected_index]
        entry = self.services.options.library.rulebook.get(line.rule)
        lines = [render_divider(Text(f"Rule: {entry.name}", "dim") if entry else "", width)]
        if line.policy_reason:
            reason = Text.assemble((" Why: ", "key"), self.styler.style_game_text(line.policy_reason))
            lines += self.styler.wrap_text(reason, width, hanging_indent=6)
        return lines
