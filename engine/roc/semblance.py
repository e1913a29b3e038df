"""Non-attack uses of a Semblance, with an optional Dust infusion."""

from functools import lru_cache
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.dice.amount import Amount
from engine.dice.rolls import Roll, format_percent
from engine.grid.bitboard import Square
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import AbilityUsedEvent, MessageEvent
from engine.roc import cool, dust
from engine.roc.attack import get_semblance_use_error
from engine.roc.character_action import CharacterAction
from engine.roc.checks import build_action_roll, resolve_check
from engine.roc.config import DustEffect
from engine.roc.empower import RollResolution
from engine.roc.foe_thresholds import get_defense_threshold
from engine.roc.range_and_cover import CLOSE, extend_reach_by_range_bands
from engine.roc.state import RocFightState
from engine.roc.stats import AttributePair, DustForm, Element
from engine.systems.aura_sharing import find_semblance_ability
from engine.systems.damage import apply_hit, roll_damage_for_hit
from engine.systems.dust_affinity import apply_weakness_damage, get_immunity_error
from engine.systems.effects import apply_ability
from engine.systems.monster_abilities import format_ability_details
from engine.systems.movement import compute_push_result, get_push_direction
from engine.systems.targeting import (
    get_ability_target_error,
    get_aimed_area_mask,
    get_attack_target_error,
    list_affected_entities,
)

INFUSION_RULE_ID = "roc.infusion"


def _limit_effects_to_one_turn(effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
    return tuple(
        evolve(effect, lasts="next" if effect.lasts == "fight" else effect.lasts, extra_rounds=0)
        for effect in effects
    )


@lru_cache(maxsize=256)
def limit_ability_to_one_turn(ability: Ability) -> Ability:
    if reaction := ability.reaction:
        reaction = evolve(reaction, lasts="next", effects=_limit_effects_to_one_turn(reaction.effects))
    return evolve(ability, effects=_limit_effects_to_one_turn(ability.effects), reaction=reaction)


def get_semblance_ability(fight: RocFightState, entity_id: EntityId, *, strong: bool) -> Ability | None:
    """Return the strong or weak Semblance ability, with fight-long effects limited to one turn."""
    ability = find_semblance_ability(fight, entity_id, strong=strong)
    return limit_ability_to_one_turn(ability) if ability else None


def does_dust_effect_require_foe(effect: DustEffect) -> bool:
    return not effect.further and effect.name != "barrier"


@frozen
class SemblanceAction(CharacterAction):
    """`element` and `form` select the infused Dust effect, which is aimed at `infusion_target`."""

    tag: ClassVar[str] = "roc.semblance"
    rule: ClassVar[str] = "roc.semblance"
    is_major: ClassVar[bool] = True
    has_roll: ClassVar[bool] = True
    strong: bool
    target: EntityId
    element: Element | None = None
    form: DustForm | None = None
    infusion_target: Annotated[EntityId | None, override(rename="foe")] = None

    def get_dust_effect(self, fight: RocFightState) -> DustEffect | None:
        return dust.get_dust_effect(fight, self.element, self.form)

    def get_ability(self, fight: RocFightState) -> Ability:
        ability = get_semblance_ability(fight, self.actor, strong=self.strong) or Ability("Semblance")
        effect = self.get_dust_effect(fight)
        if effect and effect.further:
            return evolve(ability, reach=extend_reach_by_range_bands(fight, ability.reach, effect.further))
        return ability

    def get_capacity_cost(self, fight: RocFightState) -> int:
        return (1 if self.boost else 0) + (0 if self.element is None else fight.config.infusion)

    def build_roll(self, fight: RocFightState) -> Roll:
        entity_id, difficulty = self.actor, self.get_ability(fight).difficulty
        pair: AttributePair = ("willpower", fight.sheets[entity_id].semblance)
        return build_action_roll(
            fight,
            entity_id,
            pair,
            threshold=(difficulty, ()),
            boost=self.boost,
            threshold_name="difficulty",
            rules=("roc.actions",),
        )

    def get_dust_infusion_threshold(self, fight: RocFightState) -> int:
        """Return the lowest total at which the infusion affects its target, or 0 if any success does."""
        effect = self.get_dust_effect(fight)
        if self.infusion_target is None or effect is None or effect.name in dust.USER_TARGETED_EFFECTS:
            return 0
        return get_defense_threshold(fight, self.infusion_target)[0] + 1

    def get_dust_infusion_chance(self, fight: RocFightState) -> float:
        roll = self.build_roll(fight)
        return roll.get_success_chance_by_margin(
            max(0, self.get_dust_infusion_threshold(fight) - roll.threshold)
        )

    def _get_dust_infusion_error(self, fight: RocFightState, origin: Square) -> str | None:
        effect = self.get_dust_effect(fight)
        if effect is None or self.element not in fight.loaded[self.actor]:
            return "that Dust is not loaded"
        if effect.further and self.target == self.actor:
            return "it has no reach to lengthen"
        if not does_dust_effect_require_foe(effect):
            return None if self.infusion_target is None else "that effect is not for a foe"
        if self.infusion_target is None:
            return "that effect needs a foe"
        return get_immunity_error(fight, self.infusion_target, self.element) or get_attack_target_error(
            fight, self.actor, origin, target=self.infusion_target, reach=fight.config.ranges[CLOSE]
        )

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        entity_id, is_infused = self.actor, self.element or self.form or self.infusion_target is not None
        return (
            get_semblance_use_error(fight, entity_id)
            or (self._get_dust_infusion_error(fight, origin) if is_infused else None)
            or get_ability_target_error(
                fight, entity_id, origin, ability=self.get_ability(fight), target=self.target
            )
        )

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, ability, roll = self.actor, self.get_ability(fight), self.build_roll(fight)
        context.emit_event(AbilityUsedEvent(ability.rule, entity_id, ability.name, target=self.target))
        roll_result = resolve_check(
            fight,
            context,
            self.rule,
            kind="check",
            roll=roll,
            entity_id=entity_id,
            target=None,
            label="focuses",
        )
        SemblanceResolution(
            entity_id, roll_result.total, roll.threshold, natural=roll_result.natural, action=self
        ).push_empower_prompt(fight)

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        entity_id, ability = self.actor, self.get_ability(fight)
        roll, effect = self.build_roll(fight), self.get_dust_effect(fight)
        preview = ActionPreview(
            ability.name if self.target == entity_id else f"{ability.name}: {fight.get_name(self.target)}",
            self.rule,
            odds=roll.chance,
            outcome=ability.format_summary(),
            detail=f"{roll}; {format_ability_details(ability)}",
            target=self.target,
            squares=get_aimed_area_mask(
                fight, ability, entity_id, target=self.target, origin=self.approach_square
            ),
        )
        if not effect or not self.element:
            return preview
        effect_text = f"1d6+{effect.per_die} damage" if effect.per_die else effect.does
        target_text = "" if self.infusion_target is None else f" on {fight.get_name(self.infusion_target)}"
        title = dust.format_dust_effect_title(self.element, effect)
        odds_text = f"{title}{target_text} {format_percent(self.get_dust_infusion_chance(fight))}"
        return evolve(
            preview,
            rule=INFUSION_RULE_ID,
            detail=f"{odds_text}, {effect_text}; {roll}",
            badges=(f"+{effect.name}",),
        )


@frozen
class SemblanceResolution(RollResolution):
    tag: ClassVar[str] = "roc.manifest"
    action: Annotated[SemblanceAction, override(rename="use")]

    def get_next_better_roll_threshold(self, fight: RocFightState) -> tuple[int, str] | None:
        if not self.success:
            return self.required_total, "to succeed"
        infusion_threshold = self.action.get_dust_infusion_threshold(fight)
        return (infusion_threshold, "the Dust takes") if infusion_threshold > self.total else None

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        if not self.success:
            return
        entity_id, ability = self.actor, self.action.get_ability(fight)
        meets_threshold = self.total >= self.action.get_dust_infusion_threshold(fight)
        targets = list_affected_entities(
            fight, entity_id, fight.at[entity_id], ability=ability, target=self.action.target
        )
        collided_entities = [
            compute_push_result(
                fight, foe, get_push_direction(fight, entity_id, foe), feet=effect.amount.flat
            ).collided_entity
            for effect in ability.effects
            for foe in targets
            if effect.verb == "push"
            and effect.on == "target"
            and foe in fight.get_enemies_and_their_parts(entity_id)
        ]
        with cool.track_tandem_setups(fight, entity_id):
            apply_ability(fight, context, entity_id, ability=ability, targets=targets)
            for foe in collided_entities:
                dust.apply_collision_damage(
                    fight, context, ability.rule, entity_id=entity_id, collided_entity=foe
                )
            if (effect := self.action.get_dust_effect(fight)) and fight.is_active(entity_id):
                self._apply_dust_infusion(fight, context, effect, meets_threshold=meets_threshold)

    def _apply_dust_infusion(
        self, fight: RocFightState, context: ActionContext, effect: DustEffect, *, meets_threshold: bool
    ) -> None:
        entity_id, foe = self.actor, self.action.infusion_target
        if foe is not None and not fight.is_active(foe):
            return
        if not meets_threshold:
            context.emit_event(
                MessageEvent(
                    INFUSION_RULE_ID,
                    "The Dust does not get past {target}'s Defense.",
                    entity_id,
                    target=foe,
                    is_consequence=True,
                )
            )
            return
        context.emit_event(
            AbilityUsedEvent(
                effect.rule, entity_id, f"infused Dust ({effect.name})", target=foe, also=(INFUSION_RULE_ID,)
            )
        )
        if foe is None:
            dust.DustActivation(
                fight,
                context,
                entity_id,
                effect=effect,
                centre=fight.at[entity_id],
                targets=[],
                secondary_targets=[],
            ).apply_dust_to_user()
            return
        secondary_targets = dust.list_secondary_targets(fight, entity_id, effect, target=foe)
        activation = dust.DustActivation(
            fight,
            context,
            entity_id,
            effect=effect,
            centre=fight.get_nearest_footprint_square(foe, fight.at.get(entity_id, 0)),
            targets=[foe],
            secondary_targets=secondary_targets,
        )
        apply_weakness_damage(fight, context, entity_id, foe, self.action.element)
        if effect.per_die:
            apply_hit(
                fight,
                context,
                foe,
                hit=roll_damage_for_hit(context, effect.rule, entity_id, amount=Amount(1, effect.per_die)),
            )
        activation.apply_dust_to_targets()
        activation.apply_dust_to_user()
