"""The base class of all screens: the footer, the notice line and the minimum terminal size."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic

from attrs import frozen
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import ActiveBinding
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Input

from tui.animation.flow_control import OutputLink
from tui.session.services import GameServices
from tui.session.settings import Settings, SettingsStore
from tui.widgets.canvas import Canvas
from tui.widgets.text_styler import TextStyler
lazy from tui.screens.messages import OpenGame, OpenReplay, ShowTitle
lazy from tui.session.campaign import GameSession
lazy from tui.session.replay import ReplayCursor

MIN_TERMINAL_SIZE = 80, 23
MAX_NOTICE_LINES = 3


@frozen
class ScreenContext:
    """What the app passes down to every screen."""

    services: GameServices
    settings_store: SettingsStore
    styler: TextStyler
    output_link: OutputLink

    @property
    def ascii_only(self) -> bool:
        return self.styler.ascii_only


class BaseScreen(Screen[None], inherit_bindings=False):
    """A subclass yields its widgets from `compose_content` and declares its keys in `BINDINGS`.

    A key without an active binding, such as a menu row's hotkey, goes to `action_send_key`.
    The app calls `refresh_view` after each key; timers and workers call it themselves.
    """

    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self.context = context
        self.services = context.services
        self.styler = context.styler
        self.notice = ""
        self.ignore_input_until = 0.0
        self._footer = Footer(compact=True, show_command_palette=False)
        self._footer_hints: list[tuple[str, str]] = []
        self._notice_bar = Canvas(self.styler, lambda width, _: self._render_notice(width), id="notice")
        self._size_warning = Canvas(self.styler, self._render_size_warning, id="size-warning")
        self._notice_bar.display = self._size_warning.display = False

    @property
    def settings(self) -> Settings:
        return self.context.settings_store.current

    @property
    def is_terminal_too_small(self) -> bool:
        width, height = self.app.size
        return width < MIN_TERMINAL_SIZE[0] or height < MIN_TERMINAL_SIZE[1]

    @property
    def accepts_text_input(self) -> bool:
        return isinstance(self.focused, Input)

    @property
    def ignores_key_auto_repeat(self) -> bool:
        """Whether the screen shows something, such as a result, that an auto-repeating key must not leave."""
        return False

    def compose_content(self) -> ComposeResult:
        raise NotImplementedError

    def get_widget_to_focus(self) -> Widget | None:
        """Return the widget that should have the focus now."""
        return None

    def get_key_hints(self) -> dict[str, str] | None:
        """Return the footer's labels in order, by binding id or key, or None to use those of `BINDINGS`."""
        return None

    def update_widgets(self) -> None:
        """Copy the current state into the widgets. It runs before they are repainted."""

    def intercept_input_event(self, event: events.Event) -> bool:
        """Return True to keep `event`, which is about to be dispatched, from the bindings and widgets."""
        return False

    def action_send_key(self, key: str) -> None:
        """Handle `key`, which is a character or a key name."""

    def action_go_back(self) -> None:
        self.dismiss()

    def compose(self) -> ComposeResult:
        yield from self.compose_content()
        yield self._footer
        yield self._notice_bar
        yield self._size_warning

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The bindings for the footer, selected and labelled by `get_key_hints`."""
        bindings, hints = super().active_bindings, self.get_key_hints()
        if hints is None:
            return dict(sorted(bindings.items(), key=lambda entry: entry[1].binding.action == "go_back"))
        return {
            key: active._replace(binding=replace(active.binding, description=label, show=True))
            for name, label in hints.items()
            for key, active in bindings.items()
            if (active.binding.id or key) == name
        }

    def on_key(self, event: events.Key) -> None:
        if event.key not in super().active_bindings:
            event.stop()
            self.action_send_key(event.character if event.character and event.is_printable else event.key)

    def show_notice(self, notice: str) -> None:
        """Show `notice` in place of the footer until the next key."""
        self.notice = notice

    def ignore_input_for_seconds(self, seconds: float) -> None:
        self.ignore_input_until = monotonic() + seconds

    def open_game(self, create_session: Callable[[], GameSession]) -> None:
        self.app.post_message(OpenGame(create_session))

    def open_replay(self, create_cursor: Callable[[], ReplayCursor]) -> None:
        self.app.post_message(OpenReplay(create_cursor))

    def show_title_screen(self) -> None:
        self.app.post_message(ShowTitle())

    def refresh_view(self, *, full_repaint: bool = False) -> None:
        """Bring the widgets, the focus and the footer up to date with the screen's state."""
        if not self.is_mounted:
            return
        self.update_widgets()
        self._size_warning.display = self.is_terminal_too_small
        self._footer.display, self._notice_bar.display = not self.notice, bool(self.notice)
        if self.notice:
            line_count = len(self._render_notice(self.app.size.width))
            self._notice_bar.styles.height = min(MAX_NOTICE_LINES, line_count)
        for canvas in self.query(Canvas):
            canvas.repaint_lines(full_repaint=full_repaint)
        self.set_focus(self.get_widget_to_focus(), scroll_visible=False)
        self.refresh_bindings()

    def refresh_bindings(self) -> None:
        """Notify the footer only if its labels changed, because it then mounts new widgets."""
        bindings = self.active_bindings.items()
        hints = [(key, active.binding.description) for key, active in bindings if active.binding.show]
        if self.is_mounted and hints != self._footer_hints:
            self._footer_hints = hints
            super().refresh_bindings()

    def on_resize(self) -> None:
        self.call_next(self.refresh_view)

    def on_screen_resume(self) -> None:
        self.refresh_view()

    def _render_notice(self, width: int) -> list[Text]:
        lines = self.styler.wrap_text(self.styler.style_game_text(self.notice, "loud"), width - 2)
        return [Text.assemble(" ", line, style="bar") for line in lines]

    def _render_size_warning(self, width: int, height: int) -> list[Text]:
        columns, rows = MIN_TERMINAL_SIZE
        message = (
            f"This terminal is too small: it is {width}x{height}, and the game needs {columns}x{rows}. "
            "Enlarge it to carry on, or press q to quit."
        )
        if not self.services.options.guest:
            message += " --plain works at any size."
        if len(self.styler.wrap_text(Text(message), width)) > height:
            message = f"Need {columns}x{rows}, have {width}x{height}. Enlarge, or q quits."
        return self.styler.wrap_text(Text(message), width)
