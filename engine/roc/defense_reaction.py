"""The reaction to a successful defense: the defense's perk, or a counter instead of it."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.dice.rolls import Modifier
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.roc.attack import BASIC_ATTACK_TYPES, DUST_FORM_BY_ATTACK_TYPE, AttackAction
from engine.roc.character_action import CharacterAction
from engine.roc.equipment import InteractAction, RecoverWeaponAction
from engine.roc.grapple import GrappleAction
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState
from engine.roc.stats import DUST_FORMS, DefenseType
from engine.systems import scenery
from engine.systems.damage import Hit, apply_hit

COUNTER_RULE_ID = "roc.defend.counter"


@frozen
class ReactionPrompt(Prompt[RocFightState]):
    """`can_counter` is true if the defense against `foe` won by at least `config.counter`."""

    tag: ClassVar[str] = "roc.ask-reaction"
    question_kind: ClassVar[str] = "reaction"
    foe: EntityId
    defense_type: Annotated[DefenseType, override(rename="guard")]
    can_counter: Annotated[bool, override(rename="counter")]

    def get_reaction_error(self, fight: RocFightState, action: CharacterAction) -> str | None:
        """Return why `action` is not allowed as a reaction to this defense, or None."""
        if action.actor != self.actor or action.approach_square is not None:
            return "one action of their own, with no move first"
        if not self.can_counter and (action.is_major or action.has_roll):
            return f"a counter needs a defense that wins by {fight.config.counter}"
        if not action.is_major:
            return None
        if not isinstance(action, AttackAction) or action.charge:
            return "a counter is a minor action or one attack"
        shared_attributes = set(action.get_attribute_pair(fight)).intersection(
            fight.config.defenses[self.defense_type]
        )
        return None if shared_attributes else "it shares no attribute with the defense"

    def is_legal_reaction(self, fight: RocFightState, action: CharacterAction) -> bool:
        return not self.get_reaction_error(fight, action) and not action.get_error_ignoring_action_cost(fight)

    def list_counterattacks(self, fight: RocFightState, foe: EntityId) -> list[AttackAction]:
        """Return the basic attacks on `foe` that are legal as a counter."""
        attacks = (
            [AttackAction(self.actor, foe, attack_type) for attack_type in BASIC_ATTACK_TYPES]
            if self.can_counter
            else []
        )
        return [attack for attack in attacks if self.is_legal_reaction(fight, attack)]

    def list_non_attack_reactions(self, fight: RocFightState) -> Iterator[CharacterAction]:
        entity_id = self.actor
        yield RecoverWeaponAction(entity_id)
        yield from (
            InteractAction(entity_id, interactable)
            for interactable in scenery.list_interactables(fight, entity_id)
        )
        for foe in fight.get_enemies(entity_id):
            yield GrappleAction(entity_id, foe)
            yield from (
                AttackAction(entity_id, foe, attack_type)
                for attack_type in BASIC_ATTACK_TYPES
                if foe != self.foe
            )
        yield AttackAction(entity_id, self.foe, "thrown")
        yield AttackAction(entity_id, self.foe, "throw")
        for element in fight.loaded[entity_id]:
            yield from (
                AttackAction(entity_id, self.foe, "phial", element=element, form=form)
                for form in (None, *DUST_FORMS)
            )
            yield from (
                AttackAction(entity_id, self.foe, attack_type, element=element, form=form)
                for attack_type, form in DUST_FORM_BY_ATTACK_TYPE.items()
            )

    def requires_answer(self, fight: RocFightState) -> bool:
        entity_id = self.actor
        if (
            not fight.is_active(entity_id)
            or not fight.get_enemies(entity_id)
            or fight.is_restricted_by_status(entity_id, "stunned")
        ):
            return False
        if not self.can_counter and self.defense_type != "dodge":
            return False
        return bool(
            get_move_destination_squares(fight, entity_id)
            or self.list_counterattacks(fight, self.foe)
            or any(self.is_legal_reaction(fight, action) for action in self.list_non_attack_reactions(fight))
        )

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        """Apply the perk of the defense. Runs when the actor takes no reaction."""
        if self.defense_type == "parry":
            modifiers = (Modifier("parry", fight.config.parry),)
            apply_hit(
                fight, context, self.foe, hit=Hit("roc.defend.parry", self.actor, (), modifiers=modifiers)
            )

    def get_default_action(self, fight: RocFightState) -> Action:
        return ReactAction(self.actor)


@frozen
class ReactAction(Action[RocFightState]):
    """Executes `action` as a reaction. If it is None, only a parry's damage is applied."""

    tag: ClassVar[str] = "roc.react"
    question_kind: ClassVar[str] = "reaction"
    action: Annotated[CharacterAction | None, override(rename="deed")] = None

    def get_validation_error(self, fight: RocFightState) -> str | None:
        if self.action is None:
            return None
        return fight.get_prompt(ReactionPrompt).get_reaction_error(
            fight, self.action
        ) or self.action.get_error_ignoring_action_cost(fight)

    def _get_rule_id(self, prompt: ReactionPrompt) -> str:
        is_perk = self.action is None or (prompt.defense_type == "dodge" and not self.action.has_roll)
        return f"roc.defend.{prompt.defense_type}" if is_perk else COUNTER_RULE_ID

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        prompt = fight.get_prompt(ReactionPrompt, pop=True)
        if self.action is None:
            prompt.execute_step(fight, context)
            return
        rule = self._get_rule_id(prompt)
        context.emit_event(
            MessageEvent(
                rule, "{actor} counters!" if rule == COUNTER_RULE_ID else "{actor} rolls clear.", self.actor
            )
        )
        self.action.execute_without_action_cost(fight, context)

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        prompt = fight.get_prompt(ReactionPrompt)
        if self.action:
            preview = self.action.build_base_action_preview(fight)
            return evolve(preview, cost=", ".join(self.action.list_resource_costs(fight, preview)) or "free")
        if prompt.defense_type == "parry":
            outcome = f"{fight.config.parry} damage"
            return ActionPreview(
                "Keep the parry",
                self._get_rule_id(prompt),
                cost="free",
                outcome=outcome,
                default_answer="stand fast",
            )
        return ActionPreview(
            "Stand fast", self._get_rule_id(prompt), cost="free", default_answer="stand fast"
        )
