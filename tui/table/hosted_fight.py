"""The authority's session of a shared fight: ownership checks, policies, timers and published updates."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping

from attrs import evolve

from ai.ideas import NO_MOTIVE, Idea, Motive
from engine import flow
from engine.dice.sources import MedianDice, RecordingDice, RevealedDice
from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action, IllegalActionError, Question
from engine.model.entities import EntityId
from engine.presentation.event_text import LogLine
from engine.presentation.menus import MenuItem
from engine.runner import HUMAN_CONTROLLER, FightRunner, OwnerId
from engine.systems.common_actions import GiveOrderAction
from saves.format import SessionState, serialize_fight
from tui.session.fight import ActionResult, FightSession
from tui.session.obvious_answers import NOTHING_USEFUL_LEFT, ROUTINE_ANSWER
from tui.table.limits import IDLE_TIMEOUT_COUNT, PROMPT_TIMEOUTS, TURN_TIMEOUTS
from tui.table.messages import (
    ActionApplied,
    ActionOrigin,
    ControlChanged,
    FightSnapshot,
    RequestError,
    StaleRequestError,
    TimerChanged,
    Update,
)
from tui.table.state import TableState

ORIGIN_MOTIVES: frozendict[ActionOrigin, Motive] = frozendict(
    {"routine answer": ROUTINE_ANSWER, "routine turn end": NOTHING_USEFUL_LEFT}
)
TIMED_OUT = Motive("the timer ran out")
# Each screen plays policies' actions at its own pace, so a timer that follows them starts this much later.
PLAYBACK_SECONDS_PER_ACTION, MAX_PLAYBACK_SECONDS = 1, 10
# Between policies' actions while no player has a standing seat, so that one who returns finds a fight.
UNATTENDED_ACTION_SECONDS = 0.7


class HostedFight(FightSession):
    """Passes each change to `publish`. `saved_state` is what to save with the runner.

    A method that raises `RequestError` changes nothing.
    """

    def __init__(
        self,
        runner: FightRunner,
        session_state: SessionState,
        table_state: TableState,
        *,
        publish: Callable[[Update], None],
        clock: Callable[[], float],
    ) -> None:
        self._dice = runner.dice = RecordingDice(runner.dice.seed, runner.dice.roll_count)
        self.saved_state = session_state
        self._table_state, self._publish, self._clock = table_state, publish, clock
        self._note: LogLine | None = None
        self._is_manual_action = False
        self._playback_seconds = 0
        self._last_action_time = clock()
        self._timer_key: object = None
        self._deadline: float | None = None
        self._timeout_seconds = 0
        self._timed_out_turn: int | None = None
        self._timeout_counts = Counter[OwnerId]()  # since each player's last manual action
        super().__init__(runner, session_state, self._store_session_state)

    def _store_session_state(self, _: FightRunner, session_state: SessionState) -> None:
        self.saved_state = session_state

    @property
    def _undo_owner(self) -> OwnerId | None:
        return self.runner.undo_owner if self.runner.undo_stack else None

    def build_fight_snapshot(self) -> FightSnapshot:
        runner, table_state = self.runner, self._table_state
        public_runner = evolve(runner, dice=RevealedDice((), runner.dice.roll_count))
        return FightSnapshot(
            table_state.fight_number,
            table_state.answer_number,
            serialize_fight(
                runner if self.fight.outcome else public_runner, evolve(self.saved_state, log=tuple(self.log))
            ),
            owners=dict(runner.owners),
            undo_owner=self._undo_owner,
        )

    def assign_entities_to_players(
        self,
        owners: Mapping[EntityId, OwnerId],
        absent_ids: Collection[OwnerId],
        policies: Mapping[EntityId, str],
    ) -> None:
        """Give each entity to its owner unless that is in `absent_ids`, and the others to `policies`."""
        runner, previous_control = self.runner, self._build_controller_update()
        runner.owners = dict(owners)
        runner.controllers = {
            entity_id: HUMAN_CONTROLLER
            if entity_id in owners and owners[entity_id] not in absent_ids
            else name
            for entity_id, name in policies.items()
        }
        while runner.transfer_human_control() is not None:
            pass
        if (control := self._build_controller_update()) != previous_control:
            self._publish(control)

    def _build_controller_update(self) -> ControlChanged:
        runner = self.runner
        return ControlChanged(dict(runner.controllers), dict(runner.owners), runner.prioritized_teammates)

    def apply_player_action(self, owner: OwnerId, action: Action, origin: ActionOrigin) -> None:
        runner = self.runner
        if not runner.is_controlled_by_player(action.actor, owner):
            raise RequestError("That is not your seat.")
        if not runner.get_question_for_player(owner):
            raise StaleRequestError("It is not your decision now.")
        if isinstance(action, GiveOrderAction) and any(
            runner.controllers.get(ally) == HUMAN_CONTROLLER
            and not runner.is_controlled_by_player(ally, owner)
            for ally in action.teammates
        ):
            raise RequestError("Orders are for policies: ask another player in the chat.")
        self._validate_action_on_clone(action)
        self._is_manual_action = origin == "manual"
        if self._is_manual_action:
            del self._timeout_counts[owner]
        self._apply_policy_idea(Idea(action, 0, ORIGIN_MOTIVES.get(origin, NO_MOTIVE)))

    def _validate_action_on_clone(self, action: Action) -> None:
        """An action that no menu builds may raise any exception, which must not leave a partial change."""
        try:
            flow.apply_action(self.fight.clone_state(), action, ActionContext(MedianDice()))
            action.build_preview(self.fight)
        except IllegalActionError as error:
            raise RequestError(f"That action is not legal: {error}.") from None
        except Exception as error:
            raise RequestError(f"That action is malformed ({type(error).__name__}).") from None

    def undo_player_action(self, owner: OwnerId, player_name: str) -> None:
        if self._undo_owner != owner:
            raise RequestError("Undo reaches back only to the last roll or another player's decision.")
        self.undo_action()
        self.log_notice(f"{player_name} takes a decision back.", tone="quiet")
        self._timed_out_turn = None
        self._table_state.answer_number += 1
        self._publish(self.build_fight_snapshot())

    def yield_player_turn(self, owner: OwnerId, teammate_ids: tuple[EntityId, ...]) -> None:
        question = self.runner.get_question_for_player(owner)
        if question is None or question.kind != TURN_QUESTION:
            raise RequestError("It is not your turn.")
        if not all(
            ally in self.fight.ready_entities and self.runner.controllers[ally] != HUMAN_CONTROLLER
            for ally in teammate_ids
        ):
            raise RequestError("Only a policy that has yet to act can go first.")
        self.yield_turn_to_teammates(tuple(dict.fromkeys(teammate_ids)))
        self._publish(self._build_controller_update())

    def answer_policy_prompts(self, turn: int) -> None:
        """Answer policies' prompts while it is `turn`, so that they reach each screen with their cause."""
        while (
            self.fight.turn == turn
            and (pending := self.runner.get_pending_question())
            and pending[0] != HUMAN_CONTROLLER
            and pending[1].kind != TURN_QUESTION
        ):
            self.play_automatic_action()

    def play_due_automatic_action(self) -> bool:
        """Play one action of a policy or after a timeout, and return whether one was due."""
        pending, fight, now = self.runner.get_pending_question(), self.fight, self._clock()
        if pending is None:
            return False
        controller, question = pending
        if controller != HUMAN_CONTROLLER:
            if (
                not self._has_active_human_entity()
                and now < self._last_action_time + UNATTENDED_ACTION_SECONDS
            ):
                return False
            self.play_automatic_action()
        elif (
            self._timed_out_turn == fight.turn and fight.entity_sides[question.actors[0]] == fight.active_side
        ):
            self.play_automatic_action()
        elif self._deadline is None or now < self._deadline:
            return False
        else:
            self._answer_after_timeout(question)
        return True

    def _answer_after_timeout(self, question: Question) -> None:
        self._timeout_counts.update({self.runner.owners[actor] for actor in question.actors})
        if question.kind == TURN_QUESTION:
            self._timed_out_turn = self.fight.turn
            action = self.dispatcher.suggest_idea(self.fight, question).action
        else:
            action = self.dispatcher.tactics.plain(self.fight, question)
        self._apply_policy_idea(Idea(action, 0, TIMED_OUT))

    def _has_active_human_entity(self) -> bool:
        return any(
            controller == HUMAN_CONTROLLER and self.fight.is_active(entity_id)
            for entity_id, controller in self.runner.controllers.items()
        )

    def _get_timeout_seconds(self, online_count: int) -> int:
        """Return the pending question's timeout, or 0. A turn has none unless someone else is online."""
        pending, options = self.runner.get_pending_question(), self._table_state.options
        if not pending or pending[0] != HUMAN_CONTROLLER or not online_count:
            return 0
        question, owners = pending[1], self.runner.owners
        is_idle = all(self._timeout_counts[owners[actor]] >= IDLE_TIMEOUT_COUNT for actor in question.actors)
        if question.kind != TURN_QUESTION:
            return PROMPT_TIMEOUTS[0] if is_idle else options.prompt_timeout_seconds
        if online_count == 1 or not options.turn_timeout_seconds:
            return 0
        return TURN_TIMEOUTS[0] if is_idle else options.turn_timeout_seconds

    def update_turn_timer(self, online_count: int) -> None:
        """Restart the timer if the question or its timeout has changed."""
        timeout_seconds = self._get_timeout_seconds(online_count)
        timer_key = (self._table_state.answer_number, timeout_seconds) if timeout_seconds else None
        if timer_key != self._timer_key:
            self._timer_key, self._timeout_seconds = timer_key, timeout_seconds
            self._deadline = self._clock() + timeout_seconds + self._playback_seconds if timer_key else None
            self._publish(self.build_timer_update())

    def build_timer_update(self) -> TimerChanged:
        remaining_seconds = None if self._deadline is None else round(self._deadline - self._clock(), 2)
        return TimerChanged(self._table_state.answer_number, remaining_seconds, self._timeout_seconds)

    def _apply_policy_idea(self, idea: Idea) -> ActionResult:
        is_manual, self._is_manual_action, self._note = self._is_manual_action, False, None
        reason = self._format_policy_reason(idea)
        self._dice.faces.clear()
        result = super()._apply_policy_idea(idea)
        self._table_state.answer_number += 1
        self._last_action_time, self._deadline, self._timer_key = self._clock(), None, None
        if is_manual or idea.motive is TIMED_OUT:
            self._playback_seconds = 0
        elif result.log_lines:
            self._playback_seconds = min(
                MAX_PLAYBACK_SECONDS, self._playback_seconds + PLAYBACK_SECONDS_PER_ACTION
            )
        self._publish(
            ActionApplied(
                self._table_state.answer_number,
                self.runner.action_history[-1],
                tuple(self._dice.faces),
                is_manual=is_manual,
                reason=reason,
                note=self._note,
                undo_owner=self._undo_owner,
                dice_seed=self._dice.seed if self.fight.outcome else None,
            )
        )
        return result

    def _build_action_note_line(self, idea: Idea, preview: MenuItem) -> LogLine | None:
        if idea.motive is TIMED_OUT:
            name = self.fight.get_name(idea.action.actor)
            self._note = LogLine(f"{name}, out of time: {preview.label}.", tone="loud")
        else:
            self._note = super()._build_action_note_line(idea, preview)
        return self._note
