"""The Textual application: themes, the screen stack, and the order in which input is dispatched."""

from collections.abc import Callable, Sequence
from time import monotonic

from rich.console import Console
from rich.segment import Segment
from textual import events
from textual.app import App
from textual.binding import Binding
from textual.color import Color
from textual.filter import LineFilter, NoColor
from textual.widgets import Input
from textual.worker import WorkerFailed

from content.library import ContentError
from saves.format import SaveError
from tui.animation.flow_control import OutputLink
from tui.input_queue import (
    InputEvent,
    InputQueue,
    normalize_key_event,
    replace_key_in_event,
    wait_for_pending_messages,
)
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import ARROW_KEYS, BACK_KEYS, build_keymap
from tui.session.services import GameServices
from tui.session.settings import Settings, SettingsStore
from tui.theme.ascii_fallback import convert_to_ascii
from tui.theme.palettes import TEXTUAL_THEMES, Palette, build_palette
from tui.widgets.text_styler import TextStyler
lazy from tui import gc_tuning
lazy from tui.lab.experiment_form import ExperimentForm
lazy from tui.mouse import find_widget_under_mouse, translate_mouse_event
lazy from tui.preloading import iter_preload_steps, run_preload_steps
lazy from tui.screens import messages
lazy from tui.screens.campaign import CampaignScreen
lazy from tui.screens.fight import FightScreen
lazy from tui.screens.lab import LabScreen
lazy from tui.screens.multiplayer_router import TableRouter
lazy from tui.screens.replay import ReplayScreen
lazy from tui.screens.result import ResultScreen
lazy from tui.screens.teams import TeamsScreen
lazy from tui.screens.title import TitleScreen
lazy from tui.session.campaign import CampaignSession, GameSession
lazy from tui.session.fight import FightSession
lazy from tui.session.replay import ReplayCursor

GC_FREEZE_DELAY_SECONDS = 0.1  # after the first paint, and before the first key
TERMINAL_RESET_SECONDS = 1  # the repaints that follow a resize or a redraw are done by then
GLOBAL_KEYS = ("ctrl+c", "ctrl+q", "ctrl+l", "ctrl+z")


class _AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(convert_to_ascii(text), style) for text, style, _ in segments]


def _is_select_or_close_key(event: events.Key, screen: BaseScreen) -> bool:
    """Return whether `event` can select or close something, as opposed to moving or editing."""
    if isinstance(screen.focused, Input):
        return event.key in ("enter", "escape") or (event.key == "backspace" and not screen.focused.value)
    return event.is_printable or event.key in ("enter", *BACK_KEYS)


class RemnantApp(App[None], inherit_bindings=False):
    """Opens at `initial_target`, or at the title screen if that is None.

    For the crash report, each key is appended to `key_history`, and `fatal_error` is what ended the app.
    `terminal_reset_time` is when the terminal's content last became unknown, or None once it is repainted.
    """

    TITLE = "Remnant Tactics"
    CSS_PATH = "remnant.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    BINDINGS = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+l", "redraw", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(
        self,
        services: GameServices,
        initial_target: GameSession | ReplayCursor | ExperimentForm | None = None,
        key_history: list[str] | None = None,
        *,
        prefers_no_color: bool = False,
    ) -> None:
        super().__init__(ansi_color=True)
        self.animation_level = "none"
        self.error_console = Console(quiet=True)
        self.services = services
        self.settings_store = SettingsStore(services.store.root)
        self.settings_store.on_change = self.apply_settings
        self.input_queue = InputQueue()
        self.output_link = OutputLink()
        self.fatal_error: BaseException | None = None
        self.terminal_reset_time: float | None = monotonic()
        self._initial_target = initial_target
        self._table_router: TableRouter | None = None
        self._experiment_form: ExperimentForm | None = None
        self._key_history = [] if key_history is None else key_history
        self._prefers_no_color = prefers_no_color
        self._ascii_filter, self._no_color_filter = _AsciiFilter(), NoColor()
        self._styler = TextStyler(self.settings, self._build_palette(), services)
        self._screen_context = ScreenContext(services, self.settings_store, self._styler, self.output_link)
        for theme in TEXTUAL_THEMES:
            self.register_theme(theme)
        self.theme = self._styler.palette.name

    @property
    def settings(self) -> Settings:
        return self.settings_store.current

    def _build_palette(self) -> Palette:
        return build_palette(self.settings.theme, self.console.color_system, no_color=self._prefers_no_color)

    def apply_settings(self) -> None:
        self._styler.settings, self._styler.palette = self.settings, self._build_palette()
        self.theme = self._styler.palette.name
        self.set_keymap(build_keymap(self.settings))
        for screen in self.screen_stack:
            if isinstance(screen, BaseScreen):
                screen.refresh_view(full_repaint=True)
                for widget in screen.query("*"):  # clears the lines cached under the previous filters
                    widget.refresh()

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = list(super().get_line_filters())
        if self._styler.palette.name == "mono":
            filters.append(self._no_color_filter)
        if self._screen_context.ascii_only:
            filters.append(self._ascii_filter)
        return filters

    def on_mount(self) -> None:
        self.apply_settings()
        self.app_resume_signal.subscribe(self, lambda _: self.action_redraw())
        self.run_worker(self._dispatch_queued_input())
        if client := self.services.options.table_client:
            self._table_router = TableRouter(self, self._screen_context, client, self._reset_screen_stack)
        match self._initial_target:  # each class pattern that is tried resolves a lazy import
            case None:
                self.on_show_title()
            case FightSession() | CampaignSession() as session:
                self._show_game_screen(session)
            case ReplayCursor() as replay_cursor:
                self.on_show_title()
                self._show_replay_screen(replay_cursor)
            case ExperimentForm() as experiment_form:
                self._experiment_form = experiment_form
                self.on_show_title()
                self.on_show_lab()

    def on_ready(self) -> None:
        self.set_timer(GC_FREEZE_DELAY_SECONDS, self._finish_startup)

    def _finish_startup(self) -> None:
        if self._initial_target is None and not self.is_headless:
            self.run_worker(self._preload_and_enable_gc())
        else:
            gc_tuning.freeze_and_enable_gc()

    async def _preload_and_enable_gc(self) -> None:
        """Preload only on the title screen, where no policy's thread can be importing at the same time."""
        await run_preload_steps(
            iter_preload_steps(self.services.options.library),
            should_continue=lambda: isinstance(self.screen, TitleScreen),
            get_key_count=lambda: len(self._key_history),
        )
        gc_tuning.freeze_and_enable_gc()

    def on_app_blur(self, event: events.AppBlur) -> None:
        """Keep the focus, and keep the footer updating, while the terminal window is inactive."""
        event.prevent_default()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "suspend_process" or not self.services.options.guest

    def on_resize(self) -> None:
        self.terminal_reset_time = monotonic()

    def action_redraw(self) -> None:
        self.terminal_reset_time = monotonic()
        self.refresh(layout=True)

    def _detach_from_table(self) -> None:
        if self._table_router:
            self._table_router.detach_from_table()

    def on_show_title(self) -> None:
        self._detach_from_table()
        self._reset_screen_stack(TitleScreen(self._screen_context))

    def on_show_teams(self, message: messages.ShowTeams) -> None:
        self.on_show_title()
        screen = TeamsScreen(self._screen_context)
        screen.show_notice(message.notice)
        self.push_screen(screen)

    def on_show_lab(self) -> None:
        """Show the Lab, whose form keeps its values between visits."""
        self._experiment_form = self._experiment_form or ExperimentForm(self.services)
        self.push_screen(LabScreen(self._screen_context, self._experiment_form))

    def on_open_game(self, message: messages.OpenGame) -> None:
        self._open_or_show_error(message.create_session, self._show_game_screen)

    def on_open_replay(self, message: messages.OpenReplay) -> None:
        self._open_or_show_error(message.create_cursor, self._show_replay_screen)

    def _open_or_show_error[T](self, factory: Callable[[], T], on_success: Callable[[T], object]) -> None:
        try:
            result = factory()
        except (ContentError, SaveError) as error:
            if isinstance(self.screen, BaseScreen):
                self.screen.show_notice(str(error))
                self.screen.refresh_view()
        else:
            on_success(result)

    def _reset_screen_stack(self, screen: BaseScreen) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.push_screen(screen)

    def _show_game_screen(self, session: GameSession) -> None:
        self._detach_from_table()
        if isinstance(session, FightSession):
            self._reset_screen_stack(FightScreen(self._screen_context, session, self._show_result_screen))
        else:
            screen = CampaignScreen(self._screen_context, session)
            self._reset_screen_stack(screen)
            screen.show_current_state()

    def _show_result_screen(self, session: FightSession) -> None:
        self.push_screen(ResultScreen(self._screen_context, session))

    def _show_replay_screen(self, replay_cursor: ReplayCursor) -> None:
        self.push_screen(ReplayScreen(self._screen_context, replay_cursor))

    async def on_event(self, event: events.Event) -> None:
        """Queue new input, so that it enters Textual's dispatch one event at a time.

        Textual routes a key by the focus at its arrival, so typed-ahead keys would reach a stale screen.
        """
        if not isinstance(event, events.Key | events.Paste | events.MouseEvent) or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.MouseMove):
            return  # nothing reacts to hover, so that it causes no output
        elif not isinstance(event, events.Key):
            self.input_queue.enqueue_input_event(event)
        elif event.key in GLOBAL_KEYS:
            await super().on_event(event)
        elif key_event := normalize_key_event(event):
            self.input_queue.enqueue_input_event(key_event)

    def on_key(self, event: events.Key) -> None:
        """Keep a bubbling key from the bindings of a screen or menu that opened while it was handled."""
        if isinstance(self.screen, BaseScreen) and event.time < self.screen.ignore_input_until:
            event.prevent_default()

    async def _dispatch_queued_input(self) -> None:
        while True:
            event = await self.input_queue.dequeue_input_event()
            await wait_for_pending_messages([self.screen])  # a worker may have just pushed it
            if self.terminal_reset_time and monotonic() > self.terminal_reset_time + TERMINAL_RESET_SECONDS:
                self.terminal_reset_time = None
            if not (accepted_event := await self._filter_input_event(event)):
                continue
            receiver = self.focused
            if isinstance(accepted_event, events.MouseEvent):
                receiver = find_widget_under_mouse(self.screen, accepted_event)
            route = (receiver or self.screen).ancestors_with_self
            await super().on_event(accepted_event)
            await wait_for_pending_messages([*route, self])  # twice on the app: an action may post to it
            await wait_for_pending_messages([self.screen])
            if isinstance(self.screen, BaseScreen):
                self.screen.refresh_view()

    async def _filter_input_event(self, event: InputEvent) -> InputEvent | None:
        """Return the event to dispatch for `event`, or None if the current screen must not receive it."""
        screen = self.screen
        if not isinstance(screen, BaseScreen):
            return None
        if isinstance(event, events.MouseUp):
            return event  # it only ends a scrollbar's grab, so it leaves the notice and the briefing
        if isinstance(event, events.MouseEvent):
            if (translated_event := translate_mouse_event(self.screen, event)) is None:
                return None
            event = translated_event
        if isinstance(event, events.Key):
            self._key_history.append(event.character if event.character and event.is_printable else event.key)
            if screen.is_terminal_too_small and event.key == "q":
                self.exit()
            event = self._translate_bound_key_to_arrow(event, screen)
            if (
                screen.ignores_key_auto_repeat
                and _is_select_or_close_key(event, screen)
                and await self.input_queue.is_key_held(event)
            ):
                return None
        if screen.is_terminal_too_small or event.time < screen.ignore_input_until:
            return None
        if screen.intercept_input_event(event):
            screen.refresh_view()
            return None
        screen.show_notice("")
        return event

    def _translate_bound_key_to_arrow(self, event: events.Key, screen: BaseScreen) -> events.Key:
        """Return the arrow key to which the settings bind the character of `event`, or else `event`."""
        command = self.settings.find_command_for_key(event.character) if event.character else None
        return (
            replace_key_in_event(event, command)
            if command in ARROW_KEYS and not screen.accepts_text_input
            else event
        )

    def _handle_exception(self, error: Exception) -> None:
        """Record `fatal_error`. Textual has no public way to get the exception that ended an app."""
        self.fatal_error = self.fatal_error or (error.error if isinstance(error, WorkerFailed) else error)
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Exit without Textual's traceback, whose dump of local variables can take minutes on a fight."""
        self.panic()
