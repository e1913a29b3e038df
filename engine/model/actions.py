"""Questions, the actions that answer them, and the steps of partly resolved actions."""

from typing import Any, ClassVar

from attrs import field, frozen

from engine.grid.bitboard import Square, SquareMask
from engine.model.entities import EntityId
from engine.serialization.tagged import Tagged
lazy from engine.model.action_context import ActionContext

TURN_QUESTION = "turn"


class IllegalActionError(Exception):
    """Raised for an action that is illegal in the current state. The message is the validation error."""


@frozen
class Question:
    """`kind` is `turn`, or the name of a prompt. Any one of `actors` may answer."""

    kind: str
    actors: tuple[EntityId, ...]


@frozen
class ActionPreview:
    """What an action would do, computed without changing the state.

    `detail` describes the roll, and `badges` are short flags such as `+Cool`. `squares` is the affected area,
    and `approach_square` is where the actor moves first. `default_answer` is the name under which an answer
    can become a prompt's default. `is_initial` is set if the action selects the current value.
    """

    label: str
    rule: str = ""
    cost: str = field(default="", kw_only=True)
    odds: float | None = field(default=None, kw_only=True)
    kill_chance: float = field(default=0, kw_only=True)  # of defeating `target`, misses included
    outcome: str = field(default="", kw_only=True)
    detail: str = field(default="", kw_only=True)
    warning: str = field(default="", kw_only=True)
    badges: tuple[str, ...] = field(default=(), kw_only=True)
    target: EntityId | None = field(default=None, kw_only=True)
    squares: SquareMask = field(default=0, kw_only=True)
    approach_square: Square | None = field(default=None, kw_only=True)
    default_answer: str = field(default="", kw_only=True)
    is_initial: bool = field(default=False, kw_only=True)


@frozen
class Action[StateT = Any](Tagged):
    """A complete decision. `execute_action` is called only if there is no validation error.

    `StateT` is the state class that it applies to. A bare `Action` is one of any ruleset.
    """

    question_kind: ClassVar[str] = TURN_QUESTION
    is_attack: ClassVar[bool] = False
    actor: EntityId

    def get_validation_error(self, fight: StateT) -> str | None:
        """Return why the action is illegal, or None. Assume that `actor` has a question of its kind."""
        return None

    def execute_action(self, fight: StateT, context: ActionContext) -> None:
        raise NotImplementedError

    def build_preview(self, fight: StateT) -> ActionPreview:
        """Return the label, cost and odds. This must also work for an illegal action."""
        raise NotImplementedError


@frozen
class Step[StateT = Any](Tagged):
    """Pending work on `FightState.stack`, executed when it reaches the top."""

    def execute_step(self, fight: StateT, context: ActionContext) -> None:
        raise NotImplementedError


@frozen
class Prompt[StateT = Any](Step[StateT]):
    """A step that waits for its actor's answer. The answering action pops it."""

    question_kind: ClassVar[str]
    actor: EntityId

    def requires_answer(self, fight: StateT) -> bool:
        """Return False if the question is obsolete, so that `execute_step` is called instead."""
        return True

    def execute_step(self, fight: StateT, context: ActionContext) -> None:
        pass

    def get_default_action(self, fight: StateT) -> Action:
        """Return an answer that is always legal and spends nothing."""
        raise NotImplementedError
