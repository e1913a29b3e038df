"""The single decision to transform the weapon, move and attack."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.d6.attack import AttackAction
from engine.d6.combo import plan_attack
from engine.d6.equipment import OPPOSITE_MODE, TransformAction, get_weapon_form_name
from engine.d6.state import D6FightState
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId


def build_state_after_weapon_transform(fight: D6FightState, entity_id: EntityId) -> D6FightState:
    """Return a clone of `fight` in which `entity_id` has spent an action to switch weapon mode."""
    transformed = fight.clone_state()
    transformed.weapon_modes[entity_id] = OPPOSITE_MODE[fight.weapon_modes[entity_id]]
    transformed.spend_action(entity_id)
    return transformed


@frozen
class TransformAndAttackAction(AttackAction):
    """A `TransformAction` and then an `AttackAction` with the same fields. It costs two actions."""

    tag: ClassVar[str] = "d6.transform-attack"
    cost_text: ClassVar[str] = "2 actions"

    @classmethod
    def create_transform_from_attack(cls, attack: AttackAction) -> TransformAndAttackAction:
        return cls(attack.actor, attack.target, approach_square=attack.approach_square, dust=attack.dust)

    def build_attack(self) -> AttackAction:
        return AttackAction(self.actor, self.target, approach_square=self.approach_square, dust=self.dust)

    def get_state_for_dust_preview(self, fight: D6FightState) -> D6FightState:
        return build_state_after_weapon_transform(fight, self.actor)

    def get_validation_error(self, fight: D6FightState) -> str | None:
        if error_message := TransformAction(self.actor).get_validation_error(fight):
            return error_message
        if fight.count_actions_left(self.actor) < 2:
            return "needs 2 actions"
        return self.build_attack().get_validation_error(build_state_after_weapon_transform(fight, self.actor))

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        TransformAction(self.actor).execute_action(fight, context)
        self.build_attack().execute_action(fight, context)

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        transformed = build_state_after_weapon_transform(fight, self.actor)
        preview = self.build_attack().build_base_action_preview(transformed)
        form_name = get_weapon_form_name(fight, self.actor, transformed.weapon_modes[self.actor])
        return evolve(
            preview, label="Transform, attack", rule="d6.transform", detail=f"{form_name}: {preview.detail}"
        )


def plan_transform_attack(
    fight: D6FightState, entity_id: EntityId, target: EntityId
) -> TransformAndAttackAction | None:
    """Return the action with the shortest free move, or None if it is not legal."""
    if fight.count_actions_left(entity_id) < 2:
        return None
    attack = plan_attack(build_state_after_weapon_transform(fight, entity_id), entity_id, target)
    return TransformAndAttackAction.create_transform_from_attack(attack) if attack else None
