"""A fight with human players: its runner, policies, log and autosave, independent of any front end."""

from collections.abc import Callable, Mapping
from typing import Literal

from attrs import evolve, frozen

from ai.ideas import Idea
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.protocol import PolicyFactory
from ai.policies.registry import PolicyError
from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.events import Event, Tone
from engine.model.state import FightState
from engine.presentation.combined_answer import split_combined_answer
from engine.presentation.event_text import LogLine, format_events
from engine.presentation.menus import MenuItem, build_menu_item
from engine.runner import HUMAN_CONTROLLER, FightRunner, OwnerId
from engine.systems.common_actions import EndTurnAction
from saves.format import MAX_SAVED_LOG_LINES, SessionState
from tui.session.obvious_answers import ROUTINE_ANSWER
from tui.text_sanitizing import sanitize_line
lazy from ai.player_turn_automation import RemarkSelector, find_autoplay_stop_reason
lazy from ai.policy_dispatcher import PolicyDispatcher, format_idea_explanation
lazy from ai.teammate_plans import TeammatePlan, predict_teammate_plans
lazy from engine.presentation.danger.report import DangerReport
lazy from engine.presentation.danger.vitals_distribution import VitalsRules
lazy from engine.presentation.enemy_turn_recap import RecapRecorder
lazy from tui.session.automatic_answers import UnaskedAnswers
lazy from tui.session.autosave import Autosave
lazy from tui.session.fight_log import FightLog

type SaveCallback = Callable[[FightRunner, SessionState], None]
AutoplayScope = Literal["turn", "fight"]
FightPhase = Literal["question", "automatic", "waiting", "finished"]
MAX_POLICY_ERROR_LENGTH = 240


@frozen
class ActionResult:
    """An applied action, for display: its preview, its events, its log lines and the policy's reason."""

    actor: EntityId
    preview: MenuItem
    events: tuple[Event, ...]
    log_lines: tuple[LogLine, ...]
    reason: str
    previous_fight: FightState | None = None  # the state before the action, for animation


def merge_action_results(first: ActionResult | None, second: ActionResult | None) -> ActionResult | None:
    """Return `first` extended by the events and log lines of `second`, or whichever is not None."""
    if first is None or second is None:
        return first or second
    return evolve(first, events=first.events + second.events, log_lines=first.log_lines + second.log_lines)


class FightSession:
    """Loop on `phase`: call `submit_action` in "question", and `play_automatic_action` in "automatic".

    Only a shared fight has the phase "waiting", and an `owner_id`, which is that of this screen's player.

    Each change is passed to `save_callback` before the call returns. If that raises `SaveError`, play
    continues, `save_error` holds the message, and the next change retries. `SlotOwnershipError` propagates.
    `notice` is the latest message to display outside the log.
    """

    owner_id: OwnerId | None = None

    def __init__(
        self,
        runner: FightRunner,
        session_state: SessionState,
        save_callback: SaveCallback,
        plugins: Mapping[str, PolicyFactory] | None = None,
    ) -> None:
        self.runner = runner
        self.state = session_state
        self.dispatcher = PolicyDispatcher(runner.fight, runner.dice.seed, plugins)
        self.default_answers = {
            entity_id: dict(answers) for entity_id, answers in session_state.default_answers.items()
        }
        self.unasked_answers = UnaskedAnswers(runner, self.dispatcher, self.default_answers)
        self.autoplay_scope: AutoplayScope | None = None
        self.action_in_progress: Action | None = None
        self.autosave = Autosave()
        self.notice = ""
        self.recap = RecapRecorder(runner.fight)
        self._save_callback = save_callback
        self._vitals_rules = VitalsRules()
        self._danger_report: DangerReport | None = None
        self._teammate_plans: tuple[TeammatePlan, ...] | None = None
        self._fight_log = FightLog(runner, session_state.log)
        self.log = self._fight_log.lines
        self._remark_selector = RemarkSelector(runner)
        self._shown_messages = list(session_state.used_remarks)
        known_controllers = {HUMAN_CONTROLLER, *self.dispatcher.policy_types}
        for name in sorted(set(runner.controllers.values()) - known_controllers):
            self._replace_with_default_policy(name, f"The policy {name!r} was not named for this run")
        self.initial_controllers = dict(runner.controllers)
        self._update_viewer_faction()

    @property
    def fight(self) -> FightState:
        return self.runner.fight

    @property
    def save_error(self) -> str:
        return self.autosave.error

    @property
    def active_human_ids(self) -> list[EntityId]:
        return [
            entity_id
            for entity_id in self.runner.controllers
            if self.is_controlled_by_local_player(entity_id) and self.fight.is_active(entity_id)
        ]

    @property
    def viewer_faction(self) -> int:
        """The faction whose result and recap this screen shows."""
        return self.recap.faction

    @property
    def phase(self) -> FightPhase:
        if self.fight.outcome:
            return "finished"
        return "question" if self.human_question else "automatic"

    @property
    def has_queued_remote_update(self) -> bool:
        """Whether the next automatic step was decided elsewhere, so that it needs no decision task."""
        return False

    @property
    def can_undo(self) -> bool:
        return bool(self.runner.undo_stack)

    @property
    def human_question(self) -> Question | None:
        """The pending question, if it is for a human and neither autoplay nor `unasked_answers` takes it."""
        question = self.runner.get_question_for_player(self.owner_id)
        if question is None or self.autoplay_scope or self.unasked_answers.find_automatic_answer(question):
            return None
        return question

    def is_controlled_by_local_player(self, entity_id: EntityId) -> bool:
        return self.runner.is_controlled_by_player(entity_id, self.owner_id)

    def get_player_names(self) -> dict[EntityId, str]:
        """Map each entity that a human plays to the name shown beside it."""
        return dict.fromkeys(filter(self.is_controlled_by_local_player, self.runner.controllers), "you")

    def _update_viewer_faction(self) -> None:
        """Take the point of view of the first faction that is played here, or else of `PLAYER_FACTION`."""
        played_ids = filter(self.is_controlled_by_local_player, self.runner.controllers)
        self._set_viewer_faction(min(map(self.fight.get_faction, played_ids), default=PLAYER_FACTION))

    def _set_viewer_faction(self, faction: int) -> None:
        if faction != self.viewer_faction:
            self.recap, self._fight_log.faction = RecapRecorder(self.fight, faction), faction

    def get_danger_report(self, entity_id: EntityId | None = None) -> DangerReport:
        """Return the current state's report for the faction of `entity_id`, by default the viewer's."""
        faction = self.viewer_faction if entity_id is None else self.fight.get_faction(entity_id)
        if self._danger_report is None or self._danger_report.faction != faction:
            choose_action = self.dispatcher.tactics.plain
            self._danger_report = DangerReport(self.fight, faction, choose_action, self._vitals_rules)
        return self._danger_report

    def get_teammate_plans(self) -> tuple[TeammatePlan, ...]:
        """Return each teammate's first decision if the humans end their turn now. It is cached per state."""
        if self._teammate_plans is None:
            self._teammate_plans = predict_teammate_plans(
                self.dispatcher, self.fight, self.runner.controllers
            )
        return self._teammate_plans

    def start_fight(self, events: list[Event]) -> None:
        """Log the `events` that `FightRunner.start_fight` returned, and write the first save."""
        self.log.extend(format_events(self.fight, events))
        self.save_game()

    def save_game(self) -> None:
        session_state = evolve(
            self.state,
            log=tuple(self.log[-MAX_SAVED_LOG_LINES:]),
            default_answers=self.default_answers,
            used_remarks=tuple(self._shown_messages),
        )
        self.autosave.save_and_record_error(lambda: self._save_callback(self.runner, session_state))

    def log_notice(self, text: str, tone: Tone = "loud") -> None:
        self.notice = sanitize_line(text)
        self._fight_log.append_line(LogLine(self.notice, tone=tone))

    def has_shown_message(self, message_key: str) -> bool:
        return message_key in self._shown_messages

    def show_message_once(self, message_key: str, text: str) -> None:
        """Log `text` as a notice, and store `message_key` in the save for `has_shown_message`."""
        self._shown_messages.append(message_key)
        self.log_notice(text, tone="speech")
        self.save_game()

    def submit_action(self, action: Action) -> ActionResult | None:
        """Apply `action`. The follow-ups of a `CombinedAnswer` are played as automatic actions.

        Only a shared fight returns None, if its authority has not yet accepted `action`.
        """
        self.notice = ""
        if action.question_kind == TURN_QUESTION:
            self.recap.lines = ()
        return self._submit_idea(Idea(action), is_automatic=False)

    def _submit_idea(self, idea: Idea, *, is_automatic: bool) -> ActionResult | None:
        return self._apply_policy_idea(idea)

    def play_automatic_action(self) -> ActionResult | None:
        return self.apply_decision(self.build_background_decision_task()())

    def build_background_decision_task(self) -> Callable[[], Idea | PolicyError]:
        """Return a function that computes the next automatic action on a clone, so any thread may call it."""
        pending = self.runner.get_pending_question()
        assert pending is not None
        controller, question = pending[0], self.runner.get_question_for_player(self.owner_id) or pending[1]
        fight = self.fight.clone_state()
        default_idea = (
            self.unasked_answers.find_automatic_answer(question) if controller == HUMAN_CONTROLLER else None
        )

        def compute_decision() -> Idea | PolicyError:
            if controller == HUMAN_CONTROLLER:
                return default_idea or self.dispatcher.suggest_idea(fight, question)
            try:
                return self.dispatcher.choose_idea(controller, fight, question)
            except PolicyError as error:
                return error

        return compute_decision

    def apply_decision(self, decision: Idea | PolicyError) -> ActionResult | None:
        """Apply a decision task's result. A `PolicyError` replaces the failed policy and returns None."""
        if isinstance(decision, Idea):
            return self._submit_idea(decision, is_automatic=True)
        pending = self.runner.get_pending_question()
        assert pending is not None
        message = str(decision)
        self._replace_with_default_policy(pending[0], message[0].upper() + message[1:])
        self.save_game()
        return None

    def undo_action(self) -> bool:
        """Return whether there was an action to undo. An automatic end of turn is undone with its cause."""
        if not self.runner.undo_action():
            return False
        while self.unasked_answers.record_undo() and self.runner.undo_action():
            pass
        self._danger_report = self._teammate_plans = None
        self._fight_log.remove_undone_log_lines()
        self.save_game()
        return True

    def yield_turn_to_teammates(self, teammate_ids: tuple[EntityId, ...]) -> None:
        self.runner.prioritized_teammates = teammate_ids
        self.save_game()

    def set_controller(self, entity_id: EntityId, controller: str) -> None:
        self.runner.controllers[entity_id], self._teammate_plans = controller, None
        name = self.fight.get_name(entity_id)
        text = f"You take over {name}." if controller == HUMAN_CONTROLLER else f"{name} acts unbidden again."
        self.log_notice(text, tone="quiet")
        self.save_game()

    def get_policy_taking_over_from_human(self, entity_id: EntityId) -> str:
        """Return the policy that plays `entity_id` when a human hands it back."""
        controller = self.initial_controllers[entity_id]
        return DEFAULT_POLICY if controller == HUMAN_CONTROLLER else controller

    def has_ai_controlled_teammate(self, entity_id: EntityId) -> bool:
        return any(
            self.runner.controllers[ally] != HUMAN_CONTROLLER for ally in self._list_teammates(entity_id)
        )

    def _list_teammates(self, entity_id: EntityId) -> list[EntityId]:
        """Return the other characters of the faction of `entity_id`, including the defeated."""
        fight = self.fight
        return [
            ally
            for ally in fight.loadouts
            if ally != entity_id and fight.get_faction(ally) == fight.get_faction(entity_id)
        ]

    def toggle_team_control(self, entity_id: EntityId) -> None:
        """Give a human every teammate of `entity_id` or, if a human has them all, hand them all back.

        The human keeps the first active character that a human started with, or else `entity_id`.
        """
        if self.has_ai_controlled_teammate(entity_id):
            self.runner.controllers |= dict.fromkeys(self._list_teammates(entity_id), HUMAN_CONTROLLER)
            text = "You take over the whole team."
        else:
            members = sorted((entity_id, *self._list_teammates(entity_id)))
            own_ids = (member for member in members if self.initial_controllers[member] == HUMAN_CONTROLLER)
            kept_id = next(filter(self.fight.is_active, own_ids), entity_id)
            self.runner.controllers |= {
                ally: self.get_policy_taking_over_from_human(ally) for ally in self._list_teammates(kept_id)
            }
            text = f"You play only {self.fight.get_name(kept_id)} again."
        self._teammate_plans = None
        self.log_notice(text, tone="quiet")
        self.save_game()

    def set_autoplay_scope(self, scope: AutoplayScope | None) -> None:
        self.autoplay_scope = scope

    def set_default_answer(self, entity_id: EntityId, question_kind: str, default_answer: str | None) -> None:
        """A `default_answer` of None deletes the existing one."""
        answers = self.default_answers.setdefault(entity_id, {})
        if default_answer:
            answers[question_kind] = default_answer
        else:
            del answers[question_kind]
        self.save_game()

    def _replace_with_default_policy(self, policy_name: str, cause: str) -> None:
        for entity_id, controller in self.runner.controllers.items():
            if controller == policy_name:
                self.runner.controllers[entity_id] = DEFAULT_POLICY
        cause = sanitize_line(cause)[:MAX_POLICY_ERROR_LENGTH]
        self.log_notice(f"{cause}, so {DEFAULT_POLICY} plays its seats.")

    def _apply_policy_idea(self, idea: Idea) -> ActionResult:
        fight, action = self.fight, split_combined_answer(idea.action)[0]
        previous_fight = fight.clone_state()
        preview = build_menu_item(action.build_preview(fight), action)
        reason = self._format_policy_reason(idea)
        self.action_in_progress = action
        events = self.runner.apply_action(action)
        self.action_in_progress = self._danger_report = self._teammate_plans = None
        self.unasked_answers.record_action(idea)
        self.recap.record_events(fight, events)
        start_index = self._fight_log.append_action_to_log(
            events, reason, lambda: self._build_action_note_line(idea, preview)
        )
        while (substitute_id := self.runner.transfer_human_control()) is not None:
            if self.is_controlled_by_local_player(substitute_id):
                self.log_notice(f"You now direct {fight.get_name(substitute_id)}.")
        if self.autoplay_scope and (stop_reason := find_autoplay_stop_reason(self.runner, events)):
            self.autoplay_scope = None
            self.log_notice(f"Automatic play stops: {stop_reason}.")
        elif self.autoplay_scope == "turn" and fight.turn != previous_fight.turn:
            self.autoplay_scope = None
        self.save_game()
        new_lines = tuple(self.log[start_index:])
        logged_reason = max((line.policy_reason for line in new_lines), default="")
        return ActionResult(
            action.actor,
            preview,
            tuple(events),
            log_lines=new_lines,
            reason=logged_reason,
            previous_fight=previous_fight,
        )

    def _format_policy_reason(self, idea: Idea) -> str:
        is_turn_end = isinstance(split_combined_answer(idea.action)[0], EndTurnAction)
        return "" if is_turn_end else sanitize_line(format_idea_explanation(self.fight, idea))

    def _build_action_note_line(self, idea: Idea, preview: MenuItem) -> LogLine | None:
        """Return the note that a routine answer was given unasked, or else any remark of the actor."""
        if idea.motive is ROUTINE_ANSWER:
            text = f"{self.fight.get_name(idea.action.actor)}, unasked: {preview.label}."
            return LogLine(text, tone="quiet")
        remark = self._remark_selector.select_teammate_remark(idea, self._shown_messages)
        if remark is None:
            return None
        self._shown_messages.append(remark)
        return LogLine(f'{self.fight.profiles[idea.action.actor].name}: "{remark}"', tone="speech")
