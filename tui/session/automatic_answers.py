"""The answers that a session gives for a human without asking."""

from ai.ideas import Idea
from ai.player_turn_automation import find_default_answer
from ai.policy_dispatcher import PolicyDispatcher
from engine.flow import check
from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.entities import EntityId
from engine.presentation.combined_answer import CombinedAnswer, split_combined_answer
from engine.presentation.presenter import get_presenter
from engine.runner import FightRunner
from tui.session.obvious_answers import (
    NOTHING_USEFUL_LEFT,
    find_obvious_prompt_response,
    find_obvious_turn_end,
)

KEEP_TURN_OPEN = "keep open"  # the default answer to `TURN_QUESTION` that disables the automatic end


class UnaskedAnswers:
    """In order of priority: queued follow-ups, `default_answers`, and routine answers if enabled.

    Call `record_action` after every action, and `record_undo` after every undo.
    """

    def __init__(
        self,
        runner: FightRunner,
        dispatcher: PolicyDispatcher,
        default_answers: dict[EntityId, dict[str, str]],
    ) -> None:
        self._runner, self._dispatcher, self._default_answers = runner, dispatcher, default_answers
        self._follow_ups: list[Action] = []
        self.skips_routine_prompts = False
        self._must_ask = False
        self._automatic_end_indexes: set[int] = set()  # into the runner's `action_history`
        self._routine_answers: dict[Question, Idea | None] = {}  # for the current state

    def find_automatic_answer(self, question: Question) -> Idea | None:
        fight = self._runner.fight
        if follow_up := self._find_legal_follow_up():
            return Idea(follow_up)
        if default_idea := find_default_answer(self._dispatcher, fight, question, self._default_answers):
            return default_idea
        if not self.skips_routine_prompts or self._must_ask:
            return None
        if fight.due:  # a stat block must hold to its intent
            return Idea(fight.due)
        if question.kind == TURN_QUESTION:
            actors = [actor for actor in question.actors if not self.is_turn_kept_open(actor)]
            question = Question(TURN_QUESTION, tuple(actors))
        if question not in self._routine_answers:
            self._routine_answers[question] = (
                find_obvious_turn_end(self._dispatcher, fight, question.actors)
                if question.kind == TURN_QUESTION
                else find_obvious_prompt_response(self._dispatcher, fight, question)
            )
        return self._routine_answers[question]

    def is_turn_kept_open(self, entity_id: EntityId) -> bool:
        return self._default_answers.get(entity_id, {}).get(TURN_QUESTION) == KEEP_TURN_OPEN

    def _find_legal_follow_up(self) -> Action | None:
        return next((action for action in self._follow_ups if not check(self._runner.fight, action)), None)

    def record_action(self, idea: Idea) -> None:
        """Queue the follow-ups of the applied `idea`. The queue is emptied once it cannot answer."""
        action, follow_ups = split_combined_answer(idea.action)
        is_follow_up_deferred = isinstance(idea.action, CombinedAnswer) and not follow_ups
        follow_up_kinds = get_presenter(self._runner.fight).answer_options.follow_up_kinds
        question = self._runner.fight.question
        self._must_ask = (
            is_follow_up_deferred
            and question is not None
            and question.kind in follow_up_kinds[action.question_kind]
        )
        self._routine_answers = {}
        if idea.motive is NOTHING_USEFUL_LEFT:
            self._automatic_end_indexes.add(len(self._runner.action_history) - 1)
        if action in self._follow_ups:
            self._follow_ups.remove(action)
        self._follow_ups += follow_ups
        if not self._find_legal_follow_up():
            self._follow_ups = []

    def record_undo(self) -> bool:
        """Keep the restored question open, and return whether the undone action was an automatic end."""
        self._must_ask, self._routine_answers, self._follow_ups = True, {}, []
        index = len(self._runner.action_history)
        was_automatic = index in self._automatic_end_indexes
        self._automatic_end_indexes.discard(index)
        return was_automatic
