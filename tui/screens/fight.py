"""The fight screen: the player's keys, and paced playback of automatic actions."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from attrs import evolve
from textual import events
from textual.binding import Binding

from engine.grid.bitboard import Square
from engine.model.actions import TURN_QUESTION
from tui.menus.fight_flow import FIGHT_COMMANDS, FightFlow
from tui.menus.navigator import CommandItem
from tui.screens.base import ScreenContext
from tui.screens.bindings import MENU_BINDINGS, build_command_key_binding
from tui.screens.fight_layout import FightLayoutScreen
from tui.session.fight import ActionResult, FightSession
from tui.session.settings import PACE_SECONDS
from tui.widgets.menu_rows import format_menu_item_details, format_menu_item_summary
lazy from tui.menus.fight import FightMenuController, build_character_takeover_menu
lazy from tui.menus.map_selection import handle_map_square_click
lazy from tui.screens.game_menu import open_game_menu
lazy from tui.screens.help import build_rule_or_help_screen
lazy from tui.screens.menu import MenuDialog
lazy from tui.session.briefing import build_briefing_and_mark_seen
lazy from tui.threads import run_in_daemon_thread

INPUT_DELAY_SECONDS = 0.25  # a question that follows automatic play ignores keys for this long
SKIP_FRAME_INTERVAL_SECONDS = 0.15  # the interval between repaints while playback is skipped
SKIP_IDLE_TO_PAINT_RATIO = 9  # so that a large fight spends at most a tenth of a skip on repaints
MAX_READING_DELAY_FACTOR = 1.5
MAX_ANIMATED_READING_DELAY_FACTOR = 0.25  # for an action that has no effect on the map
DISMISS_KEYS = ("enter", "space", "escape", "backspace")
COMMON_KEY_HINTS = frozendict({"examine": "examine", "log": "log", "quit": "quit"})
OPTIONAL_KEY_HINTS = ("enter", "log", "wait", "auto", "undo", "orders")  # the first is omitted first


class FightScreen(FightLayoutScreen):
    """When the fight has an outcome, it calls `on_finished(session)` and stays on the stack."""

    BINDINGS = [
        *MENU_BINDINGS,
        Binding("left", "send_key('left')", key_display="←↑↓→"),
        Binding("space", "send_key(' ')", key_display="Space"),
        *(build_command_key_binding(command, f"run_command({command!r})") for command in FIGHT_COMMANDS),
        Binding("ctrl+t", "toggle_team_control"),
        build_command_key_binding("help", "open_rule"),
        build_command_key_binding("quit", "open_game_menu"),
    ]

    def __init__(
        self, context: ScreenContext, session: FightSession, on_finished: Callable[[FightSession], object]
    ) -> None:
        super().__init__(context, session)
        self._finished_callback = on_finished
        self._flow = FightFlow(session, context.settings_store.current)
        self._wake_event = asyncio.Event()
        self._is_skipping = False
        self._is_paused = False
        self._open_time = monotonic()
        if (
            self.settings.briefings
            and session.active_human_ids
            and not session.runner.action_history
            and session.fight.round == 1
        ):
            self.briefing_card.briefing = build_briefing_and_mark_seen(
                self.services.store.root, session.fight
            )

    def on_mount(self) -> None:
        self._open_next_question_or_play(None)

    def on_screen_resume(self) -> None:
        self._wake_event.set()
        if self._flow.settings != self.settings:
            self._flow.apply_settings(self.settings)
            if self.menu_controller:
                self._open_next_question_or_play(None)

    def on_resize(self) -> None:
        self._wake_event.set()

    def intercept_input_event(self, event: events.Event) -> bool:
        """Any input closes the briefing. It has no other effect if it is a click or one of `DISMISS_KEYS`.

        A key that was typed before this screen opened is meant for the fight, so it is never consumed.
        """
        if self.briefing_card.briefing is None:
            return super().intercept_input_event(event)
        self.briefing_card.briefing, self.briefing_card.display = None, False
        self._wake_event.set()
        return event.time >= self._open_time and (
            not isinstance(event, events.Key) or event.key in DISMISS_KEYS
        )

    def handle_map_square_click(self, square: Square) -> None:
        controller = self.menu_controller
        if self.examine_panel.is_open:
            super().handle_map_square_click(square)
        elif controller is None or (selection := handle_map_square_click(controller, square)) == "confirmed":
            self.action_send_key("enter")
        elif selection == "unused":
            super().handle_map_square_click(square)

    def on_examine_panel_closed(self) -> None:
        self._wake_event.set()

    def _open_next_question_or_play(self, action_result: ActionResult | None) -> None:
        """Open the next question, or start the playback that leads to it."""
        self.menu_controller = self.last_result = None
        self.sync_widgets_with_fight(action_result)
        self.animate_action(action_result)
        if self.session.human_question:
            self._open_question_menu()
        else:
            self.run_worker(self._play_automatic_actions(action_result), exclusive=True)
        self._update_footer_notice()

    def _open_question_menu(self) -> None:
        self._is_skipping = False
        self.animator.restore_static_map()
        self.menu_controller = self._flow.open_pending_question()
        self._update_footer_notice()

    def handle_animation_end(self) -> None:
        if self.menu_controller:
            self.animator.restore_static_map()

    def _update_footer_notice(self) -> None:
        if warning := self._flow.pop_save_warning():
            self.show_notice(warning)
        elif self.session.notice:
            self.show_notice(self.session.notice)
            self.session.notice = ""

    async def _play_automatic_actions(self, action_result: ActionResult | None) -> None:
        session, next_paint_time = self.session, monotonic() + SKIP_FRAME_INTERVAL_SECONDS
        self._is_skipping = False
        while True:
            await self._wait_for_playback(self._compute_reading_delay(action_result))
            if self._flow.phase == "waiting":
                action_result = None
                await self._wait_for_other_players()
                continue
            if self._flow.phase != "automatic":
                break
            turn = session.fight.turn
            action_result = await self._play_automatic_action()
            if session.fight.turn != turn and (session.autoplay_scope or not session.active_human_ids):
                self._is_skipping = False
            self.sync_widgets_with_fight(action_result)
            if not self._is_skipping:
                self.animate_action(action_result)
            self._update_footer_notice()
            is_paced = not self._is_skipping and PACE_SECONDS[self.settings.pace] > 0
            if is_paced or monotonic() > next_paint_time:
                start_time = monotonic()
                self.refresh_view()
                idle_seconds = SKIP_IDLE_TO_PAINT_RATIO * (monotonic() - start_time)
                next_paint_time = monotonic() + max(SKIP_FRAME_INTERVAL_SECONDS, idle_seconds)
        if session.fight.outcome:
            self.animator.stop()
            self.refresh_view()
            self._finished_callback(session)
        else:
            self._open_question_menu()
            self.refresh_view()
            self._ignore_input_briefly()

    async def _play_automatic_action(self) -> ActionResult | None:
        session = self.session
        if session.has_queued_remote_update:
            return session.play_automatic_action()
        pending_question = session.runner.get_pending_question()
        decision = await run_in_daemon_thread(session.build_background_decision_task())
        await self._wait_for_playback(delay_seconds=0)
        if session.human_question or session.runner.get_pending_question() != pending_question:
            return None  # the player took control while the policy was deciding
        return session.apply_decision(decision)

    async def _wait_for_other_players(self) -> None:
        self._is_skipping = False
        self.animator.restore_static_map()
        self.refresh_view()
        self._wake_event.clear()
        await self._wake_event.wait()

    def _ignore_input_briefly(self) -> None:
        self.ignore_input_for_seconds(INPUT_DELAY_SECONDS)

    def _compute_reading_delay(self, action_result: ActionResult | None) -> float:
        """Return the seconds for which to show `action_result`: 0 if it is animated or a prompt follows."""
        question = self.session.human_question
        if action_result is None or self._is_skipping or self.animator.is_playing:
            return 0
        if question and question.kind != TURN_QUESTION:
            return 0
        factor = sum(0.3 if line.tone == "quiet" else 0.6 for line in action_result.log_lines)
        limit = MAX_ANIMATED_READING_DELAY_FACTOR if self.settings.animation else MAX_READING_DELAY_FACTOR
        return PACE_SECONDS[self.settings.pace] * min(limit, factor)

    async def _wait_for_playback(self, delay_seconds: float) -> None:
        """Wait for the animation and `delay_seconds`, or a key, and then while playback is blocked."""
        await self.animator.wait_until_idle()
        self._wake_event.clear()
        if delay_seconds:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake_event.wait(), delay_seconds)
        while self._is_playback_blocked():
            self._wake_event.clear()
            await self._wake_event.wait()

    def _is_npc_turn(self) -> bool:
        """Whether an NPC is about to take a turn, as opposed to declaring an intent."""
        pending = self.session.runner.get_pending_question()
        return pending is not None and pending[1].kind == TURN_QUESTION and not self.session.human_question

    def _is_playback_blocked(self) -> bool:
        is_paused = self._is_paused and not self.session.active_human_ids
        if self.briefing_card.briefing and PACE_SECONDS[self.settings.pace] and self._is_npc_turn():
            return True
        return is_paused or self.examine_panel.is_open or self.is_terminal_too_small or not self.is_active

    def get_key_hints(self) -> dict[str, str]:
        if self.examine_panel.is_open:
            return dict(self.examine_panel.KEY_HINTS)
        if self.menu_controller:
            return self._fit_key_hints_to_footer(self._get_menu_key_hints(self.menu_controller))
        if self.session.autoplay_scope:
            return {"escape": "take control", "enter": "skip ahead", **COMMON_KEY_HINTS}
        if self.session.active_human_ids:
            return {"enter": "skip ahead", **COMMON_KEY_HINTS}
        pause_label = "resume" if self._is_paused else "pause"
        return {"enter": "skip ahead", "space": pause_label, "orders": "take over", **COMMON_KEY_HINTS}

    def get_header_key_hints(self) -> dict[str, str]:
        if self.examine_panel.is_open or not self.menu_controller:
            return {}
        hints, command_keys = self._get_menu_key_hints(self.menu_controller), self.settings.command_keys
        footer_hints = self._fit_key_hints_to_footer(hints)
        return {
            command_keys[command]: hints[command]
            for command in reversed(OPTIONAL_KEY_HINTS)
            if command in hints and command not in footer_hints and command_keys.get(command)
        }

    def _fit_key_hints_to_footer(
        self, hints: dict[str, str], optional_names: tuple[str, ...] = OPTIONAL_KEY_HINTS
    ) -> dict[str, str]:
        """Return `hints` without as many of `optional_names` as it takes to fit the footer."""
        for name in optional_names:
            key_widths = (1 if key in self.settings.command_keys else len(key) for key in hints)
            if sum(key_widths) + sum(len(label) + 3 for label in hints.values()) <= self.app.size.width + 1:
                break
            hints = {key: label for key, label in hints.items() if key != name}
        return hints

    def _get_menu_key_hints(self, controller: FightMenuController) -> dict[str, str]:
        navigator = controller.navigator
        if navigator.menu.square_picker:
            return {"enter": "do it", "left": "pick a square", "tab": "named choices", "escape": "back"}
        if navigator.menu.text_input:
            return {"enter": "do it", "up": "pick one", "escape": "back"}
        toggle_hints = controller.get_toggle_key_hints()
        if len(navigator.levels) > 1:
            return {"enter": "do it", "up": "move", "escape": "back", **toggle_hints, **COMMON_KEY_HINTS}
        if not controller.is_turn_question:
            return {
                "enter": "do it",
                "hint": "hint",
                **toggle_hints,
                "auto": "always answer…",
                **COMMON_KEY_HINTS,
            }
        command_hints = {command: command for command in ("orders", "wait", "auto")}
        if self.session.can_undo:
            command_hints["undo"] = "undo"
        return {
            "enter": "do",
            "tab": "aim",
            "hint": "hint",
            **toggle_hints,
            **command_hints,
            **COMMON_KEY_HINTS,
        }

    def _list_game_menu_items(self) -> list[CommandItem]:
        return [CommandItem("Back to the fight", key="b")]

    def action_open_game_menu(self) -> None:
        fight, items = self.session.fight, self._list_game_menu_items()
        open_game_menu(self, self.session, title=fight.title, ruleset_id=fight.rules.id, extra_items=items)

    def action_open_rule(self) -> None:
        item = self.last_result.preview if self.last_result else None
        if self.menu_controller:
            item = self.menu_controller.navigator.highlighted_item
        context_lines = []
        if item:
            details = format_menu_item_details(self.styler, evolve(item, is_compact=False))
            context_lines = [format_menu_item_summary(self.styler, item), details]
        rule_id, ruleset_id = item.rule if item else "", self.session.fight.rules.id
        self.app.push_screen(
            build_rule_or_help_screen(self.context, rule_id, ruleset_id, context_lines=context_lines)
        )

    def action_run_command(self, command: str) -> None:
        """Run `command`, unless a row of the open menu has its key as a hotkey."""
        if self.examine_panel.is_open:
            return
        key, controller, session = (
            self.settings.get_key_for_command(command),
            self.menu_controller,
            self.session,
        )
        if controller and not any(item.key == key for item in controller.navigator.menu.options):
            result = self._flow.run_command(command)
            self.show_notice(result.message)
            if result.is_question_closed:
                self._open_next_question_or_play(None)
        elif command == "orders" and not session.active_human_ids and not session.autoplay_scope:
            self.app.push_screen(MenuDialog(self.context, lambda: build_character_takeover_menu(session)))
        else:
            self.action_send_key(key)

    def action_toggle_team_control(self) -> None:
        if self.menu_controller and not self.examine_panel.is_open:
            self._flow.toggle_team_control()
            self._open_next_question_or_play(None)

    def action_send_key(self, key: str) -> None:
        if self.examine_panel.is_open:
            return
        if self.menu_controller:
            self._handle_menu_key(self.menu_controller, key)
        else:
            self._handle_playback_key(key)

    def _handle_playback_key(self, key: str) -> None:
        if self.session.autoplay_scope and key != "enter":
            self.session.set_autoplay_scope(None)
        elif not self.session.active_human_ids and key == " ":
            self._is_paused = not self._is_paused
        else:
            self._is_skipping, self._is_paused = True, False
            self.animator.stop()  # the next action may have started since `intercept_input_event`
        self._wake_event.set()

    def _handle_menu_key(self, controller: FightMenuController, key: str) -> None:
        navigator = controller.navigator
        is_root_menu, item = len(navigator.levels) == 1, navigator.highlighted_item
        if (
            key == "escape"
            and is_root_menu
            and self.accepts_text_input
            and not navigator.current_menu_level.input_text
        ):
            self.action_open_game_menu()
        elif key == "enter" and is_root_menu and item and item.disabled_reason:
            self.show_notice(f"{item.label}: {item.disabled_reason}.")
            controller.select_actor(controller.actor)
        elif controller.handle_target_key(key) or controller.handle_teammate_order_key(key):
            return
        elif selected_item := navigator.handle_key(key):
            self._open_next_question_or_play(
                self._flow.play_automatic_follow_up_answers(self._flow.execute_menu_item(selected_item))
            )
