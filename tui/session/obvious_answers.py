"""Decides which of a human's questions have only one sensible answer."""

from attrs import evolve, frozen

from ai.ideas import Idea, Motive
from ai.tactics import motives
from engine.flow import check
from engine.grid.bitboard import contains_square
from engine.model.actions import TURN_QUESTION, Question
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.offers import build_action_menu_item, simulate_action_success
from engine.presentation.danger.threats import can_attack_next_turn
from engine.presentation.menus import MenuItem
from engine.presentation.presenter import get_presenter
from engine.presentation.protective_moves import ProtectiveMove, find_escape_move
from engine.systems.common_actions import EndTurnAction
lazy from ai.policy_dispatcher import PolicyDispatcher

ROUTINE_ANSWER = Motive("it is plainly the best answer")
FINISHING_ANSWER = Motive("it is certain to finish the foe")
NOTHING_USEFUL_LEFT = Motive("nothing useful is left")
# A move for one of these motives is the obvious use of a turn that has no main action left.
_OBVIOUS_MOVE_MOTIVES = (motives.EVADE, motives.OBJECTIVE, motives.CLOSE_IN, motives.WAIT_OUT_OF_REACH)


@frozen
class RemainingOption:
    """A reason to keep a turn open. If `is_obvious`, the menu opens on `item` instead of End turn."""

    item: MenuItem
    is_obvious: bool


def _find_worthwhile_move(fight: FightState, entity_id: EntityId) -> ProtectiveMove | None:
    """Return a free protective move, or a paid one that is urgent or avoids more damage than it costs."""
    free_squares = fight.rules.reachable(fight, entity_id)
    if move := find_escape_move(fight, entity_id, free_squares):
        return move
    paid_squares = get_presenter(fight).answer_options.get_aura_paid_move_squares(fight, entity_id)
    if (move := find_escape_move(fight, entity_id, paid_squares & ~free_squares)) is None:
        return None
    next_state = simulate_action_success(fight, fight.rules.move(entity_id, move.destination))
    aura_cost = fight.aura[entity_id] - next_state.aura[entity_id]
    return move if move.is_urgent or move.damage_avoided > aura_cost else None


def has_only_minor_actions_left(fight: FightState, entity_id: EntityId) -> bool:
    """Return whether `entity_id` is a character that has at most movement and minor actions left."""
    return fight.is_character(entity_id) and not get_presenter(fight).answer_options.has_main_action_left(
        fight, entity_id
    )


def find_last_useful_action(
    dispatcher: PolicyDispatcher, fight: FightState, entity_id: EntityId
) -> RemainingOption | None:
    """Return a protective move, or else whatever `tactician` prefers to ending the spent turn, or None."""
    if move := _find_worthwhile_move(fight, entity_id):
        item = build_action_menu_item(fight, fight.rules.move(entity_id, move.destination))
        outcome = f"avoids {move.damage_avoided:.1f}" if move.damage_avoided > 0 else item.outcome
        label = "Step clear" if move.is_urgent else "Fall back"
        is_free = contains_square(fight.rules.reachable(fight, entity_id), move.destination)
        return RemainingOption(evolve(item, label=label, outcome=outcome), move.is_urgent and is_free)
    idea = dispatcher.suggest_idea(fight, Question(TURN_QUESTION, (entity_id,)))
    is_needless_retreat = idea.motive is motives.KEEP_AWAY and not any(
        can_attack_next_turn(fight, foe, entity_id) for foe in fight.get_enemies(entity_id)
    )
    if is_needless_retreat or isinstance(idea.action, EndTurnAction):
        return None
    item, reason = build_action_menu_item(fight, idea.action), idea.format_reason(fight)
    if item.approach_square is not None and item.odds is None and item.target is None:
        item = evolve(item, outcome=reason, detail="; ".join(filter(None, (item.outcome, item.detail))))
    item = evolve(item, detail="; ".join(filter(None, (reason, item.detail))))
    return RemainingOption(item, idea.motive in _OBVIOUS_MOVE_MOTIVES)


def _has_no_useful_action_left(dispatcher: PolicyDispatcher, fight: FightState, entity_id: EntityId) -> bool:
    if not fight.is_monster(entity_id):
        return has_only_minor_actions_left(fight, entity_id) and not find_last_useful_action(
            dispatcher, fight, entity_id
        )
    return fight.count_actions_left(entity_id) <= 0 and isinstance(
        dispatcher.suggest_idea(fight, Question(TURN_QUESTION, (entity_id,))).action, EndTurnAction
    )


def find_obvious_turn_end(
    dispatcher: PolicyDispatcher, fight: FightState, entity_ids: tuple[EntityId, ...]
) -> Idea | None:
    """Return the end of the turn of the first of `entity_ids` that has nothing useful left, or None."""
    for entity_id in entity_ids:
        action = EndTurnAction(entity_id)
        if not check(fight, action) and _has_no_useful_action_left(dispatcher, fight, entity_id):
            return Idea(action, 0, NOTHING_USEFUL_LEFT)
    return None


def find_obvious_prompt_response(
    dispatcher: PolicyDispatcher, fight: FightState, question: Question
) -> Idea | None:
    """Return the ruleset's finishing answer to `question`, or its routine one if `tactician` agrees."""
    options = get_presenter(fight).answer_options
    if action := options.find_lethal_prompt_answer(fight):
        return Idea(action, 0, FINISHING_ANSWER)
    action = options.find_safest_free_prompt_answer(fight)
    if action and action == dispatcher.suggest_idea(fight, question).action:
        return Idea(action, 0, ROUTINE_ANSWER)
    return None
