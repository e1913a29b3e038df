"""The steps of the fight loop and the dispatch of its commands, for both front ends."""

from attrs import frozen

from engine.model.actions import TURN_QUESTION
from engine.presentation.answer_options import ROW_TOGGLES
from engine.presentation.menus import MenuItem
from tui.menus.navigator import CommandItem
from tui.session.fight import ActionResult, FightPhase, FightSession, merge_action_results
from tui.session.settings import Settings
lazy from tui.menus.fight import FightMenuController
lazy from tui.session.tutorial import is_tutorial_fight, show_tutorial_hint

FIGHT_COMMANDS = ("undo", "orders", "wait", "auto", "hint", *ROW_TOGGLES)


@frozen
class CommandResult:
    """If `is_question_closed`, the open menus are stale and the front end must read `phase` again."""

    message: str = ""
    is_question_closed: bool = False


class FightFlow:
    """A front end loops on `phase`, and adds only its input, output and pacing.

    In "question" it calls `open_pending_question`, then `run_command` or `execute_menu_item`. In
    "automatic" it calls the session's `play_automatic_action` or, to use a thread,
    `build_background_decision_task` and `apply_decision`.
    In "waiting" it waits for a message from the table.
    """

    def __init__(self, session: FightSession, settings: Settings) -> None:
        self.session = session
        self.apply_settings(settings)
        self._menu_controller: FightMenuController | None = None
        self._reported_save_error = ""

    def apply_settings(self, settings: Settings) -> None:
        """Use `settings` from now on. The pending question may become automatic, so read `phase` again."""
        self.settings = settings
        self.session.unasked_answers.skips_routine_prompts = settings.prompts == "few"

    @property
    def phase(self) -> FightPhase:
        return self.session.phase

    def open_pending_question(self) -> FightMenuController:
        """Build the menus of the pending human question, and log a tutorial hint if one applies."""
        question, settings = self.session.human_question, self.settings
        assert question is not None
        self._menu_controller = FightMenuController(
            self.session,
            question,
            self._menu_controller,
            reserved_keys=settings.reserved_keys,
            always_suggests=settings.hints == "always" or is_tutorial_fight(self.session),
        )
        show_tutorial_hint(self._menu_controller, settings)
        return self._menu_controller

    def run_command(self, command: str) -> CommandResult:
        """Run `command`, which is one of `FIGHT_COMMANDS`, on the open question."""
        if command == "undo":
            return self.undo_action()
        assert self._menu_controller is not None
        if command == "hint":
            return CommandResult(self._menu_controller.highlight_suggested_action())
        if toggle := next((toggle for toggle in ROW_TOGGLES if toggle == command), None):
            return CommandResult(self._menu_controller.cycle_highlighted_item_variant(toggle) or "")
        return CommandResult(self._menu_controller.open_command_menu(command) or "")

    def undo_action(self) -> CommandResult:
        if not self.session.runner.allows_undo:
            return CommandResult("Ironman has no undo.")
        if self.session.undo_action():
            return CommandResult("Taken back.", is_question_closed=True)
        limit = "" if self.session.owner_id is None else " or another player's decision"
        return CommandResult(f"Nothing to undo: it reaches back only to the last roll{limit}.")

    def toggle_team_control(self) -> None:
        """Take over or hand back the team of the open question's actor. This closes the question."""
        assert self._menu_controller is not None
        self.session.toggle_team_control(self._menu_controller.actor)

    def execute_menu_item(self, item: MenuItem) -> ActionResult | None:
        """Submit the action of `item` or run its command. Either closes the question."""
        if item.action:
            return self.session.submit_action(item.action)
        if isinstance(item, CommandItem) and item.on_select:
            item.on_select()
        return None

    def play_automatic_follow_up_answers(self, result: ActionResult | None) -> ActionResult | None:
        """Give the player's unasked answers to the prompts that `result` raised, and merge them into it."""
        while result and self.phase == "automatic" and not self.session.autoplay_scope:
            question = self.session.runner.get_question_for_player(self.session.owner_id)
            if question is None or question.kind == TURN_QUESTION:
                break
            result = merge_action_results(result, self.session.play_automatic_action())
        return result

    def pop_save_warning(self) -> str:
        """Return a warning if the save error has changed since the last call, or else ""."""
        previous_error, self._reported_save_error = self._reported_save_error, self.session.save_error
        if self._reported_save_error in ("", previous_error):
            return ""
        return f"Playing on, but {self._reported_save_error}."
