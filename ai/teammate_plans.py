"""Predicts what each policy-controlled teammate does first if the humans end their turn now."""

from collections.abc import Mapping

from attrs import frozen

from ai.policy_dispatcher import PolicyDispatcher
from engine import flow
from engine.dice.rolls import Roll, RollResult, force_roll_result, format_percent
from engine.dice.sources import MedianDice, SeededDice
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.runner import HUMAN_CONTROLLER, FightRunner

MAX_PREDICTED_ACTIONS = 60
# The policies whose choice depends only on the state. Asking any other could change its later choices.
STATELESS_POLICIES = frozenset({"tactician", "brawler", "idle"})


@frozen
class TeammatePlan:
    """`is_certain` is false after a predicted roll, and for a policy that cannot be asked in advance."""

    actor: EntityId
    preview: ActionPreview
    reason: str
    is_certain: bool

    def format_summary(self) -> str:
        odds = "" if self.preview.odds is None else f" {format_percent(self.preview.odds)}"
        reason = f" ({self.reason})" if self.reason else ""
        return f"{'Next' if self.is_certain else 'Probably'}: {self.preview.label}{odds}{reason}"


class _LikeliestOutcomeContext(ActionContext):
    """Resolves each roll to its likelier outcome, by the smallest margin."""

    def __init__(self) -> None:
        super().__init__(MedianDice())
        self.has_rolled = False

    def resolve_roll(self, roll: Roll, actor: EntityId) -> RollResult:
        self.has_rolled = True
        return force_roll_result(roll, success=roll.chance >= 0.5)

    def roll_d6s(self, count: int) -> tuple[int, ...]:
        self.has_rolled |= count > 0
        return super().roll_d6s(count)


def predict_teammate_plans(
    dispatcher: PolicyDispatcher, fight: FightState, controllers: Mapping[EntityId, str]
) -> tuple[TeammatePlan, ...]:
    """Play the rest of the turn on a clone, and return each teammate's first decision, in order."""
    teammates = tuple(ally for ally in fight.ready_entities if controllers[ally] != HUMAN_CONTROLLER)
    if fight.stack or not teammates:
        return ()
    runner = FightRunner(fight.clone_state(), SeededDice(0), dict(controllers), keeps_snapshots=False)
    clone, context, is_exact = runner.fight, _LikeliestOutcomeContext(), True
    clone.ready_entities = teammates
    flow.discard_pending_steps(clone, context)
    plans: dict[EntityId, TeammatePlan] = {}
    for _ in range(MAX_PREDICTED_ACTIONS):
        pending = runner.get_pending_question()
        if pending is None or clone.turn != fight.turn or len(plans) == len(teammates):
            break
        policy_name, question = pending
        if policy_name in STATELESS_POLICIES:
            idea = dispatcher.choose_idea(policy_name, clone, question)
        else:
            idea, is_exact = dispatcher.suggest_idea(clone, question), False
        actor = idea.action.actor
        if actor in teammates and actor not in plans:
            plans[actor] = TeammatePlan(
                actor,
                idea.action.build_preview(clone),
                idea.format_reason(clone),
                is_certain=is_exact and not context.has_rolled,
            )
        flow.apply_action(clone, idea.action, context)
    return tuple(plans.values())
