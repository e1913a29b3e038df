"""The action that interacts with scenery or frees a captive."""

from typing import Annotated, ClassVar

from attrs import frozen
from cattrs import override

from engine.d6.character_action import CharacterAction
from engine.d6.checks import build_check_roll, format_required_die_face
from engine.d6.state import D6FightState
from engine.dice.rolls import Roll
from engine.grid.bitboard import Square
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.systems import scenery


def build_interaction_roll(fight: D6FightState, entity_id: EntityId, interactable: EntityId) -> Roll:
    if ability := scenery.get_scenery_ability(fight, interactable):
        return build_check_roll(fight, entity_id, ability.roll or "power", threshold=ability.difficulty)
    return build_check_roll(fight, entity_id, "agility", threshold=fight.config.free_captive)


@frozen
class InteractAction(CharacterAction):
    """An attribute check to use the scenery, or free the captive, that `interactable` identifies."""

    tag: ClassVar[str] = "d6.work"
    interactable: Annotated[EntityId, override(rename="thing")]

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        return scenery.get_interaction_error(fight, self.actor, origin, interactable=self.interactable)

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        entity_id = self.actor
        label = scenery.format_interaction_label(fight, self.interactable)
        if context.resolve_and_emit_roll(
            "d6.roll",
            "check",
            build_interaction_roll(fight, entity_id, self.interactable),
            actor=entity_id,
            target=None,
            label=label,
        ).success:
            scenery.apply_scenery_interaction(fight, context, entity_id, interactable=self.interactable)

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        roll = build_interaction_roll(fight, self.actor, self.interactable)
        return scenery.build_interaction_preview(
            fight,
            self.actor,
            self.interactable,
            odds=roll.chance,
            detail=format_required_die_face(roll),
        )
