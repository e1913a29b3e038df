"""The Warp Dust effect: the prompt for its mode, and the resulting move."""

from typing import ClassVar

from attrs import frozen

from engine.grid.bitboard import (
    Square,
)
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt
from engine.model.entities import EntityId
from engine.places import find_square_beside_target
from engine.roc import cool
from engine.roc.state import RocFightState
from engine.systems.movement import move_entity, swap_positions
from engine.systems.placement import find_swap_squares


@frozen
class WarpPrompt(Prompt[RocFightState]):
    tag: ClassVar[str] = "roc.ask-warp"
    question_kind: ClassVar[str] = "warp"
    target: EntityId

    def list_legal_actions(self, fight: RocFightState) -> list[WarpToTargetAction]:
        if not fight.is_active(self.actor) or not fight.is_active(self.target):
            return []
        return [
            action
            for action in (
                WarpToTargetAction(self.actor, swaps=False),
                WarpToTargetAction(self.actor, swaps=True),
            )
            if action.can_warp(fight, self.target)
        ]

    def requires_answer(self, fight: RocFightState) -> bool:
        return len(self.list_legal_actions(fight)) > 1

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        for action in self.list_legal_actions(fight):
            action.apply_warp(fight, context, self.target)

    def get_default_action(self, fight: RocFightState) -> Action:
        return self.list_legal_actions(fight)[0]


@frozen
class WarpToTargetAction(Action[RocFightState]):
    """Swaps squares with the target if `swaps` is true, and otherwise moves the actor adjacent to it."""

    tag: ClassVar[str] = "roc.warp"
    question_kind: ClassVar[str] = "warp"
    rule: ClassVar[str] = "roc.dust.warp"
    swaps: bool

    def find_warp_destination(self, fight: RocFightState, target: EntityId) -> Square | None:
        if self.swaps:
            return find_swap_squares(fight, self.actor, target)[0]
        return find_square_beside_target(fight, self.actor, target, may_stay=True)

    def can_warp(self, fight: RocFightState, target: EntityId) -> bool:
        return (
            "steady" not in fight.statuses[target]
            if self.swaps
            else self.find_warp_destination(fight, target) is not None
        )

    def apply_warp(self, fight: RocFightState, context: ActionContext, target: EntityId) -> None:
        if self.swaps:
            cool.record_tandem_setup(fight, self.actor, target)
            swap_positions(fight, context, self.rule, first_id=self.actor, second_id=target)
        elif (destination := self.find_warp_destination(fight, target)) is not None:
            move_entity(
                fight, context, self.rule, entity_id=self.actor, destination=destination, verb="warps"
            )

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        self.apply_warp(fight, context, fight.get_prompt(WarpPrompt, pop=True).target)

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        target = fight.get_prompt(WarpPrompt).target
        label = "Swap places" if self.swaps else "Appear beside it"
        return ActionPreview(
            label,
            self.rule,
            target=target,
            approach_square=self.find_warp_destination(fight, target),
            default_answer=label.lower(),
        )
