"""Actions that can start with a move, and the search for the square to move to."""

from collections.abc import Callable
from typing import Annotated, Any

from attrs import evolve, field, frozen
from cattrs import override

from engine.grid.bitboard import Square, SquareMask
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems import scenery
from engine.systems.targeting import find_square_in_reach, find_square_reaching_entity


@frozen
class ApproachAction[StateT: FightState = Any](Action[StateT]):
    """A character's action. If `approach_square` is set, the actor moves to that square first."""

    approach_square: Annotated[Square | None, override(rename="via")] = field(default=None, kw_only=True)

    def get_origin(self, fight: StateT) -> Square:
        return fight.at[self.actor] if self.approach_square is None else self.approach_square

    def list_approach_moves(self) -> list[tuple[EntityId, Square]]:
        """Return each entity that moves before the action, with its destination."""
        return [] if self.approach_square is None else [(self.actor, self.approach_square)]

    def get_monster_approach_mask(self, fight: StateT) -> SquareMask:
        """Return the squares that the actor can move to and still pay for this action."""
        raise NotImplementedError

    def get_precondition_error(self, fight: StateT, origin: Square) -> str | None:
        """Return the error that prevents the action from `origin`, ignoring its cost and its move."""
        return None

    def resolve_action_effect(self, fight: StateT, context: ActionContext) -> None:
        """Resolve the action after its move and its cost."""

    def build_base_action_preview(self, fight: StateT) -> ActionPreview:
        """Return the preview of the action without its move and its cost."""
        raise NotImplementedError


def _get_candidate_approach_squares(
    fight: FightState, action: ApproachAction, excluded_squares: SquareMask
) -> SquareMask:
    """Return the candidates for `approach_square`, or 0 if `action` is possible without a move."""
    if action.get_precondition_error(fight, fight.at[action.actor]) is None:
        return 0
    return action.get_monster_approach_mask(fight) & ~excluded_squares


def add_approach_move[ActionT: ApproachAction](
    fight: FightState,
    action: ActionT,
    find_square: Callable[[SquareMask], Square | None],
    *,
    excluded_squares: SquareMask = 0,
) -> ActionT:
    """Return `action`, with a move chosen by `find_square` if it is impossible from the actor's square."""
    squares = _get_candidate_approach_squares(fight, action, excluded_squares)
    approach_square = find_square(squares) if squares else None
    return action if approach_square is None else evolve(action, approach_square=approach_square)


def add_move_into_reach[ActionT: ApproachAction](
    fight: FightState, action: ActionT, target: EntityId, *, reach: int, squares: SquareMask
) -> ActionT | None:
    """Return `action` with a move to one of `squares` within `reach` feet and sight of `target`."""
    approach_square = (
        find_square_reaching_entity(fight, action.actor, squares, target=target, reach=reach)
        if squares
        else None
    )
    return None if approach_square is None else evolve(action, approach_square=approach_square)


def add_approach_to_target[ActionT: ApproachAction](
    fight: FightState, action: ActionT, target: EntityId, *, reach: int, excluded_squares: SquareMask = 0
) -> ActionT:
    """Return `action` with any move needed to get within `reach` feet and sight of `target`."""
    squares = _get_candidate_approach_squares(fight, action, excluded_squares)
    return add_move_into_reach(fight, action, target, reach=reach, squares=squares) or action


def add_approach_to_scenery[ActionT: ApproachAction](
    fight: FightState, action: ActionT, interactable: EntityId, *, excluded_squares: SquareMask = 0
) -> ActionT:
    """Return `action` with any move needed to interact with the scenery or captive `interactable`."""
    target_square, reach = scenery.get_interaction_square_and_reach(fight, interactable)
    return add_approach_move(
        fight,
        action,
        lambda squares: find_square_in_reach(
            fight, action.actor, squares, target_square=target_square, height=0, reach=reach
        ),
        excluded_squares=excluded_squares,
    )
