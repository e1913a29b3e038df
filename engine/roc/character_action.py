"""The base class of character actions: action cost, approach move and boost."""

from typing import ClassVar

from attrs import evolve, field, frozen

from engine.grid.bitboard import SquareMask
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.roc.checks import get_capacity_error, spend_capacity
from engine.roc.reachability import apply_voluntary_move, get_move_destination_squares, get_move_error
from engine.roc.state import RocFightState
from engine.systems.approach_moves import ApproachAction


@frozen
class CharacterAction(ApproachAction[RocFightState]):
    """A major or minor action. If `approach_square` is set, the actor first spends a minor action to move.

    `boost` spends 1 Capacity for +1 on the roll.
    """

    is_major: ClassVar[bool] = False
    has_roll: ClassVar[bool] = False
    rule: ClassVar[str]
    boost: bool = field(default=False, kw_only=True)

    def get_action_cost(self) -> tuple[int, int]:
        """Return (major action count, minor action count), including the approach move."""
        return int(self.is_major), (not self.is_major) + (self.approach_square is not None)

    def get_monster_approach_mask(self, fight: RocFightState) -> SquareMask:
        return (
            get_move_destination_squares(fight, self.actor)
            if fight.count_actions_left(self.actor) > sum(self.get_action_cost())
            else 0
        )

    def get_capacity_cost(self, fight: RocFightState) -> int:
        return int(self.boost)

    def get_error_ignoring_action_cost(self, fight: RocFightState) -> str | None:
        """Return why the action is illegal, ignoring its action cost, or None."""
        entity_id = self.actor
        if self.boost and not self.has_roll:
            return "no roll to boost"
        return (
            (None if self.approach_square is None else get_move_error(fight, entity_id, self.approach_square))
            or self.get_precondition_error(fight, self.get_origin(fight))
            or get_capacity_error(fight, entity_id, self.get_capacity_cost(fight))
        )

    def get_validation_error(self, fight: RocFightState) -> str | None:
        if self.actor not in fight.sheets:
            return "only a character can do that"
        return fight.get_action_cost_error(
            self.actor, *self.get_action_cost()
        ) or self.get_error_ignoring_action_cost(fight)

    def execute_without_action_cost(self, fight: RocFightState, context: ActionContext) -> None:
        """Execute the action without spending its action cost."""
        entity_id = self.actor
        if self.approach_square is not None:
            apply_voluntary_move(fight, context, entity_id, destination=self.approach_square)
        if fight.is_active(entity_id):
            spend_capacity(
                fight, context, self.rule, entity_id=entity_id, capacity=self.get_capacity_cost(fight)
            )
            self.resolve_action_effect(fight, context)

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        fight.spend_actions(self.actor, *self.get_action_cost())
        if self.actor in fight.pun_eligible_entities:
            fight.pun_eligible_entities = tuple(
                [entity_id for entity_id in fight.pun_eligible_entities if entity_id != self.actor]
            )
        self.execute_without_action_cost(fight, context)

    def list_resource_costs(self, fight: RocFightState, preview: ActionPreview) -> list[str]:
        """Return a label for each cost other than actions."""
        capacity = self.get_capacity_cost(fight)
        costs = []
        if capacity:
            costs.append(f"{capacity} Capacity with the boost" if self.boost else f"{capacity} Capacity")
        if preview.cost:
            costs.append(preview.cost)
        return costs

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        preview, (majors, minors) = self.build_base_action_preview(fight), self.get_action_cost()
        has_approach = self.approach_square is not None
        costs = ["move"] if has_approach else []
        costs += ["minor"] * (minors - len(costs))
        if majors:
            costs.append("major" if majors == 1 else f"{majors} major")
        return evolve(
            preview,
            cost=", ".join(costs + self.list_resource_costs(fight, preview)),
            badges=(*preview.badges, "boost") if self.boost else preview.badges,
            approach_square=self.approach_square if has_approach else preview.approach_square,
        )
