"""Screens whose main content is a menu: a full screen, and a modal dialog."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from engine.presentation.menus import Menu
from saves.format import SaveError
from tui.menus.navigator import CommandItem, MenuNavigator
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import ARROW_KEYS, BACK_KEYS, MENU_BINDINGS
from tui.widgets.canvas import Canvas
from tui.widgets.menu import MIN_DETAIL_LINES, MenuPanel

MAX_DIALOG_ROWS = 10
DIALOG_RESERVED_LINES = 4  # the two borders, the blank line below the header, and the footer


class MenuScreen(BaseScreen):
    """A menu of `CommandItem` rows, rebuilt after each command. Going back from its root closes it."""

    BINDINGS = [*MENU_BINDINGS, Binding("left", "send_key('left')", key_display="←→")]
    # The configurable commands that this screen handles. A row whose hotkey is one of theirs gets another.
    RESERVED_COMMANDS: ClassVar[tuple[str, ...]] = ARROW_KEYS

    def __init__(
        self, context: ScreenContext, build_menu: Callable[[], Menu], *, min_title_depth: int = 1
    ) -> None:
        super().__init__(context)
        self._build_root_menu = build_menu
        self.reserved_keys = self._get_reserved_keys()
        self.navigator = MenuNavigator(build_menu, reserved_keys=self.reserved_keys)
        self.menu_panel = MenuPanel(self.styler, self.navigator, min_title_depth=min_title_depth, id="menu")

    @property
    def ignores_key_auto_repeat(self) -> bool:
        return self.navigator.menu.is_confirmation

    def _get_reserved_keys(self) -> set[str]:
        return {key for command, key in self.settings.keys.items() if command in self.RESERVED_COMMANDS}

    def compose_content(self) -> ComposeResult:
        yield self.menu_panel

    def get_widget_to_focus(self) -> Widget | None:
        return self.menu_panel.active_text_input

    def get_key_hints(self) -> dict[str, str]:
        item = self.navigator.highlighted_item
        cycle_hints = {"left": "change"} if isinstance(item, CommandItem) and item.on_cycle else {}
        return {"enter": "choose", "up": "move", **cycle_hints, "escape": "back"}

    def update_widgets(self) -> None:
        if (reserved_keys := self._get_reserved_keys()) != self.reserved_keys:
            self.reserved_keys = reserved_keys
            selected_index = self.navigator.levels[0].selected_index
            self.navigator = MenuNavigator(self._build_root_menu, reserved_keys=reserved_keys)
            self.navigator.current_menu_level.selected_index = min(
                selected_index, len(self.navigator.menu.options) - 1
            )
            self.menu_panel.navigator = self.navigator

    def action_send_key(self, key: str) -> None:
        if key in BACK_KEYS:
            if not self.navigator.go_back():
                self.action_go_back()
        elif isinstance(selected_item := self.navigator.handle_key(key), CommandItem):
            self.run_command(selected_item)

    def run_command(self, item: CommandItem) -> None:
        try:
            self.navigator.run_command(item)
        except SaveError as error:
            self.show_notice(str(error))


class MenuDialog(MenuScreen, ModalScreen[None]):
    """A menu in a box, below `header_lines` or the menu's title. It closes before a command runs."""

    def __init__(
        self, context: ScreenContext, build_menu: Callable[[], Menu], header_lines: list[Text] | None = None
    ) -> None:
        super().__init__(context, build_menu, min_title_depth=0)
        self._header_lines = header_lines or [Text(self.navigator.menu.title, "title")]

    def compose_content(self) -> ComposeResult:
        header = Canvas(self.styler, lambda width, height: [Text(" ") + line for line in self._header_lines])
        header.styles.height = len(self._header_lines) + 1
        self._fit_menu_height()
        yield Vertical(header, self.menu_panel, id="box")

    def on_resize(self) -> None:
        self._fit_menu_height()

    def _fit_menu_height(self) -> None:
        """Give the menu a line for each row, or as many as leave the box on the screen. It then scrolls."""
        menu = self.navigator.levels[0].menu
        fixed_height = MIN_DETAIL_LINES + (2 if menu.text_input else 0)
        free_height = self.app.size.height - DIALOG_RESERVED_LINES - len(self._header_lines) - fixed_height
        row_count = min(len(menu.options), MAX_DIALOG_ROWS, max(1, free_height))
        self.menu_panel.styles.height = row_count + fixed_height

    def run_command(self, item: CommandItem) -> None:
        self.dismiss()
        if item.on_select:
            item.on_select()
