"""Stepping through a recorded fight."""

from rich.text import Text
from textual import events
from textual.binding import Binding

from saves.format import SaveError
from tui.menus.replay import save_replay_with_message
from tui.screens.base import ScreenContext
from tui.screens.bindings import BACK_BINDING, build_command_key_binding
from tui.screens.fight_layout import FightLayoutScreen
from tui.screens.help import HelpScreen
from tui.session.replay import ReplayCursor
from tui.session.settings import PACE_SECONDS
from tui.widgets.line_layout import justify_left_right

MIN_STEP_SECONDS = 0.1


class ReplayScreen(FightLayoutScreen):
    BINDINGS = [
        Binding("left", "step(-1)", key_display="←→"),
        Binding("right,enter", "step(1)"),
        Binding("up", "skip_round(-1)", key_display="↑↓"),
        Binding("pageup", "skip_round(-1)"),
        Binding("down,pagedown", "skip_round(1)"),
        Binding("home", "skip_all(-1)"),
        Binding("end", "skip_all(1)"),
        Binding("space", "toggle_playback", key_display="Space"),
        Binding("t", "take_control"),
        Binding("s", "save_replay"),
        build_command_key_binding("help", "open_help"),
        build_command_key_binding("quit", "go_back"),
        BACK_BINDING,
    ]

    def __init__(self, context: ScreenContext, replay_cursor: ReplayCursor) -> None:
        super().__init__(context, replay_cursor.session)
        self.replay_cursor = replay_cursor
        self.notice = replay_cursor.notice
        self._is_playing = False

    @property
    def _is_at_last_replay_step(self) -> bool:
        return self.replay_cursor.frame_index >= self.replay_cursor.step_indexes[-1]

    def on_mount(self) -> None:
        interval = max(MIN_STEP_SECONDS, PACE_SECONDS[self.settings.pace])
        self._playback_timer = self.set_interval(interval, self._advance_playback, pause=True)

    def on_key(self, event: events.Key) -> None:
        if event.key != "space":
            self._set_is_playing(is_playing=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.examine_panel.is_open:
            return action == "toggle_examine"
        return action != "save_replay" or not self.services.options.guest

    def get_key_hints(self) -> dict[str, str]:
        if self.examine_panel.is_open:
            return dict(self.examine_panel.KEY_HINTS)
        return {
            "left": "step",
            "up": "round",
            "space": "pause" if self._is_playing else "play",
            "t": "take over",
            "s": "save",
            "examine": "examine",
            "log": "log",
            "escape": "back",
        }

    def action_step(self, delta: int) -> None:
        is_advancing = delta == 1 and not self._is_at_last_replay_step
        self.replay_cursor.seek_by_steps(delta)
        self._show_current_frame(animate=is_advancing)

    def action_skip_round(self, direction: int) -> None:
        self.replay_cursor.seek_by_round(direction)
        self._show_current_frame(animate=False)

    def action_skip_all(self, direction: int) -> None:
        self.replay_cursor.seek_by_steps(direction * len(self.replay_cursor.step_indexes))
        self._show_current_frame(animate=False)

    def action_toggle_playback(self) -> None:
        self._set_is_playing(is_playing=not self._is_playing)

    def action_take_control(self) -> None:
        self.open_game(self.replay_cursor.fork_as_skirmish)

    def action_save_replay(self) -> None:
        try:
            self.show_notice(save_replay_with_message(self.services, self.replay_cursor.replay))
        except SaveError as error:
            self.show_notice(str(error))

    def action_open_help(self) -> None:
        self.app.push_screen(HelpScreen(self.context))

    def handle_animation_end(self) -> None:
        self.animator.restore_static_map()
        if self._is_playing:
            self._playback_timer.reset()
            self.call_later(self._advance_playback)

    def _advance_playback(self) -> None:
        if self.animator.is_playing or not self._is_playing:
            return
        self.action_step(1)
        self._set_is_playing(is_playing=self._is_playing and not self._is_at_last_replay_step)
        self.refresh_view()

    def _set_is_playing(self, *, is_playing: bool) -> None:
        self._is_playing = is_playing
        if is_playing:
            self._playback_timer.resume()
        else:
            self._playback_timer.pause()

    def _show_current_frame(self, *, animate: bool) -> None:
        replay = self.replay_cursor.replay
        self.last_result = self.replay_cursor.action_result
        self.sync_widgets_with_fight(None)
        if animate:
            self.animate_action(self.replay_cursor.build_action_result_for_animation())
        if replay.remaining_decisions and self._is_at_last_replay_step:
            self.show_notice(f"{replay.notice} The log lists the rest.")

    def render_action_result(self, width: int) -> list[Text]:
        outcome = self.session.fight.outcome
        heading = justify_left_right(
            Text(f" Replay, {self.replay_cursor.progress_label}", "key"),
            Text(f"{outcome.result} " if outcome else "", "loud"),
            width,
        )
        hint = Text(" ↑↓ leap a round; Home and End go all the way", "dim")
        return [heading, *(super().render_action_result(width) or [hint])]
