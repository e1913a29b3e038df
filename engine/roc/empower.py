"""Empowering: spending 1 Aura to add 1d10 to a Semblance roll after seeing its result."""

from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.dice.rolls import Natural
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt, Step
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.roc.checks import DIE_SIDES
from engine.roc.cool import grant_pun_opportunity
from engine.roc.state import RocFightState
from engine.systems.damage import spend_aura

RULE_ID = "roc.empower"


def pay_aura_cost(
    fight: RocFightState, context: ActionContext, rule_id: str, entity_id: EntityId, amount: int = 1
) -> None:
    spend_aura(fight, context, rule_id, break_rule_id="roc.harm", entity_id=entity_id, amount=amount)


def format_last_aura_warning(fight: RocFightState, entity_id: EntityId) -> str:
    return "It is their last point of Aura." if fight.aura[entity_id] == 1 else ""


@frozen
class RollResolution(Step[RocFightState]):
    """The outcome of a roll whose `total` can still change. `required_total` is the lowest success."""

    actor: EntityId
    total: int
    required_total: Annotated[int, override(rename="needed")]
    natural: Natural

    @property
    def success(self) -> bool:
        return self.natural == "high" if self.natural else self.total >= self.required_total

    def get_next_better_roll_threshold(self, fight: RocFightState) -> tuple[int, str] | None:
        """Return (the lowest total that improves the outcome, a label for the improvement), or None."""
        raise NotImplementedError

    def push_empower_prompt(self, fight: RocFightState) -> None:
        fight.push_steps(EmpowerPrompt(self.actor, self))


@frozen
class EmpowerPrompt(Prompt[RocFightState]):
    """Requires an answer only if the actor has Aura and one more d10 could change the outcome."""

    tag: ClassVar[str] = "roc.ask-empower"
    question_kind: ClassVar[str] = "empower"
    result: RollResolution

    def get_empower_improvement_chance(self, fight: RocFightState) -> float:
        next_threshold = (
            self.result.get_next_better_roll_threshold(fight) if self.result.natural != "low" else None
        )
        return (
            max(0, DIE_SIDES + 1 - (next_threshold[0] - self.result.total)) / DIE_SIDES
            if next_threshold
            else 0
        )

    def requires_answer(self, fight: RocFightState) -> bool:
        return fight.aura[self.actor] > 0 and self.get_empower_improvement_chance(fight) > 0

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        fight.push_steps(self.result)

    def get_default_action(self, fight: RocFightState) -> Action:
        return EmpowerAction(self.actor, spends_aura=False)


@frozen
class EmpowerAction(Action[RocFightState]):
    tag: ClassVar[str] = "roc.empower"
    question_kind: ClassVar[str] = "empower"
    spends_aura: Annotated[bool, override(rename="spends")]

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, result = self.actor, fight.get_prompt(EmpowerPrompt, pop=True).result
        if self.spends_aura:
            face = context.dice.roll_die(DIE_SIDES)
            result = evolve(result, total=result.total + face)
            detail = f"[{face}] makes {result.total}, {'success' if result.success else 'still short'}"
            context.emit_event(
                MessageEvent(RULE_ID, "{actor} empowers it: {detail}.", entity_id, detail=detail)
            )
            if result.success and not fight.config.pun_margin:
                grant_pun_opportunity(fight, entity_id)
            pay_aura_cost(fight, context, RULE_ID, entity_id=entity_id)
        if fight.is_active(entity_id):
            fight.push_steps(result)

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        if not self.spends_aura:
            return ActionPreview("Let it stand", RULE_ID, cost="free", default_answer="never empower")
        prompt = fight.get_prompt(EmpowerPrompt)
        total, improvement = prompt.result.get_next_better_roll_threshold(fight) or (0, "")
        return ActionPreview(
            "Empower",
            RULE_ID,
            cost="1 Aura",
            odds=prompt.get_empower_improvement_chance(fight),
            outcome=improvement,
            detail=f"1d{DIE_SIDES} + {prompt.result.total} vs {total}",
            warning=format_last_aura_warning(fight, self.actor),
            default_answer="always empower",
        )
