"""The action that uses the weak or strong ability of a Semblance."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import ClassVar

from attrs import evolve, frozen

from engine.d6 import aura
from engine.d6.character_action import CharacterAction
from engine.d6.checks import build_attack_roll, format_required_die_face
from engine.d6.state import D6FightState
from engine.dice.amount import Amount
from engine.dice.rolls import Roll
from engine.dice.sources import MedianDice
from engine.grid.bitboard import Square
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import AbilityUsedEvent
from engine.systems.aura_sharing import find_semblance_ability
from engine.systems.effects import apply_ability, apply_effects
from engine.systems.monster_abilities import format_ability_details
from engine.systems.targeting import (
    get_ability_target_error,
    get_aimed_area_mask,
    list_affected_entities,
)

STATUS_VERBS = ("status", "shed", "cleanse")


@lru_cache(maxsize=256)
def count_extra_attacks(ability: Ability) -> int:
    """Return the number of weapon attacks that the `strike` effects of `ability` grant."""
    return sum(effect.amount.flat for effect in ability.effects if effect.verb == "strike")


def get_semblance_ability(fight: D6FightState, entity_id: EntityId, *, strong: bool) -> Ability | None:
    """Return the strong or weak ability, or None. One with extra attacks has the weapon's reach."""
    ability = find_semblance_ability(fight, entity_id, strong=strong)
    if ability is None:
        return None
    return _apply_weapon_reach(ability, fight.get_active_weapon(entity_id).reach)


@lru_cache(maxsize=256)
def _apply_weapon_reach(ability: Ability, reach: int) -> Ability:
    if ability.reaction and count_extra_attacks(ability.reaction.build_ability()):
        return evolve(ability, reaction=evolve(ability.reaction, reach=reach))
    return evolve(ability, reach=reach) if count_extra_attacks(ability) else ability


def _format_semblance_outcome(fight: D6FightState, entity_id: EntityId, ability: Ability) -> str:
    """Return the summary of `ability`, with the weapon's damage if it grants attacks."""
    if not count_extra_attacks(ability):
        return ability.format_summary()
    weapon = fight.get_active_weapon(entity_id)
    return f"{ability.format_summary()} of {Amount(weapon.dice, weapon.damage_bonus)}"


def format_semblance_ability(fight: D6FightState, entity_id: EntityId, ability: Ability) -> str:
    """Return the details of `ability` with the weapon's reach and damage if it grants attacks."""
    ability = _apply_weapon_reach(ability, fight.get_active_weapon(entity_id).reach)
    return format_ability_details(ability, summary=_format_semblance_outcome(fight, entity_id, ability))


def get_semblance_cost(fight: D6FightState, *, strong: bool) -> int:
    return fight.config.strong_cost if strong else fight.config.weak_cost


@frozen
class SemblanceAction(CharacterAction):
    """Uses a Semblance ability on `target`. It costs AP and needs no activation roll."""

    tag: ClassVar[str] = "d6.semblance"
    strong: bool
    target: EntityId

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        entity_id = self.actor
        ability = get_semblance_ability(fight, entity_id, strong=self.strong)
        if ability is None:
            return "has no Semblance"
        if fight.is_restricted_by_status(entity_id, "confused"):
            return "too confused"
        if count_extra_attacks(ability) and "disarmed" in fight.statuses[entity_id]:
            return "disarmed"
        return aura.get_aura_cost_error(
            fight, entity_id, get_semblance_cost(fight, strong=self.strong)
        ) or get_ability_target_error(fight, entity_id, origin, ability=ability, target=self.target)

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        entity_id = self.actor
        if ability := get_semblance_ability(fight, entity_id, strong=self.strong):
            context.emit_event(AbilityUsedEvent(ability.rule, entity_id, ability.name, target=self.target))
            aura.pay_aura_cost(
                fight,
                context,
                "d6.semblance",
                entity_id=entity_id,
                cost=get_semblance_cost(fight, strong=self.strong),
            )
            if fight.is_active(entity_id):
                apply_ability(
                    fight,
                    context,
                    entity_id,
                    ability=ability,
                    targets=list_affected_entities(
                        fight, entity_id, fight.at[entity_id], ability=ability, target=self.target
                    ),
                )

    def _simulate_status_effects(
        self, fight: D6FightState, ability: Ability, effects: Iterable[Effect]
    ) -> D6FightState:
        """Return the state after those of `effects` that change statuses, without mutating `fight`."""
        status_effects = [effect for effect in effects if effect.verb in STATUS_VERBS]
        if not status_effects or self.target not in fight.at:
            return fight
        simulated = fight.clone_state()
        if self.approach_square is not None:
            simulated.set_position(self.actor, self.approach_square)
        targets = list_affected_entities(
            simulated, self.actor, simulated.at[self.actor], ability=ability, target=self.target
        )
        context = ActionContext(MedianDice())
        apply_effects(simulated, context, ability.rule, self.actor, effects=status_effects, targets=targets)
        return simulated

    def get_state_for_dust_preview(self, fight: D6FightState) -> D6FightState:
        ability = get_semblance_ability(fight, self.actor, strong=self.strong)
        return self._simulate_status_effects(fight, ability, ability.effects) if ability else fight

    def _build_strike_roll(self, fight: D6FightState, ability: Ability) -> Roll:
        earlier_effects = takewhile(lambda effect: effect.verb != "strike", ability.effects)
        simulated = self._simulate_status_effects(fight, ability, earlier_effects)
        return build_attack_roll(simulated, self.actor, self.target)

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        entity_id, cost = self.actor, get_semblance_cost(fight, strong=self.strong)
        ability = get_semblance_ability(fight, entity_id, strong=self.strong) or Ability("Semblance")
        roll = self._build_strike_roll(fight, ability) if count_extra_attacks(ability) else None
        return ActionPreview(
            ability.name if self.target == entity_id else f"{ability.name}: {fight.get_name(self.target)}",
            ability.rule,
            cost=f"{cost} AP",
            odds=roll.chance if roll else None,
            outcome=_format_semblance_outcome(fight, entity_id, ability),
            detail=f"Each {format_required_die_face(roll)}" if roll else format_ability_details(ability),
            warning=aura.format_aura_break_warning(fight, entity_id, cost),
            badges=(f"{cost} AP",),
            target=self.target,
            squares=get_aimed_area_mask(
                fight, ability, entity_id, target=self.target, origin=self.approach_square
            ),
        )
