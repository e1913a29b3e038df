"""The rows that a question can open on: the plain action, and the AI's suggestion with its explanation."""

from collections.abc import Callable

from attrs import frozen

from ai.ideas import Idea
from ai.policy_dispatcher import format_idea_explanation
from engine import flow
from engine.dice.rolls import format_percent
from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.state import FightState
from engine.offers import build_action_menu_item, simulate_action_success
from engine.presentation.combined_answer import combine_prompt_answers
from engine.presentation.menus import MenuItem
from engine.presentation.presenter import get_presenter
from engine.presentation.protective_moves import MIN_DAMAGE_AVOIDED, estimate_intent_damage

type ActionChooser = Callable[[FightState, Question], Action]


class _LowestDice:
    def roll_die(self, sides: int) -> int:
        return 1


@frozen
class Suggestion:
    """The choice of the AI, and its row."""

    idea: Idea
    item: MenuItem


def build_item_with_suggested_follow_ups(
    fight: FightState, action: Action, choose_action: ActionChooser
) -> MenuItem:
    """Return the combined row of `action` and the follow-ups of `choose_action` after a failed roll."""
    options = get_presenter(fight).answer_options
    follow_up_kinds = options.follow_up_kinds.get(action.question_kind, ())
    actions, next_state = [action], fight.clone_state()
    while follow_up_kinds:
        flow.apply_action(next_state, actions[-1], ActionContext(_LowestDice()))
        question = next_state.question
        if question is None or question.kind not in follow_up_kinds or question.actors != (action.actor,):
            break
        actions.append(choose_action(next_state, question))
    return options.build_menu_item_with_follow_ups(
        fight, combine_prompt_answers(*actions)
    ) or build_action_menu_item(fight, action)


def _format_odds_and_outcome(item: MenuItem) -> str:
    return " ".join(filter(None, ("" if item.odds is None else format_percent(item.odds), item.outcome)))


def _format_incoming_damage_change(fight: FightState, action: Action) -> str:
    """Describe how much a successful `action` lowers its actor's damage from intents, or return ""."""
    if action.question_kind != TURN_QUESTION or not fight.is_character(action.actor):
        return ""
    next_state = simulate_action_success(fight, action)
    if not next_state.is_active(action.actor):
        return ""
    before, after = (estimate_intent_damage(state, action.actor) for state in (fight, next_state))
    return f"incoming {before:.1f} to {after:.1f}" if before - after >= MIN_DAMAGE_AVOIDED else ""


def format_suggestion_hint(fight: FightState, suggestion: Suggestion, plain_item: MenuItem) -> str:
    """Return the suggestion, its reason and its figures, compared with those of `plain_item`."""
    item = suggestion.item
    figures = _format_odds_and_outcome(item)
    if (
        plain_item.action != item.action
        and figures
        and _format_odds_and_outcome(plain_item) not in ("", figures)
    ):
        figures += f", against {_format_odds_and_outcome(plain_item)} for {plain_item.label}"
    heading = ", ".join(filter(None, (item.label, format_idea_explanation(fight, suggestion.idea))))
    facts = "; ".join(filter(None, (figures, _format_incoming_damage_change(fight, suggestion.idea.action))))
    return f"Hint: {heading}: {facts}." if facts else f"Hint: {heading}."
