"""The heal and stabilize actions."""

from functools import lru_cache
from typing import ClassVar

from attrs import frozen

from engine.d6.character_action import CharacterAction
from engine.d6.checks import build_check_roll, format_required_die_face
from engine.d6.state import D6FightState
from engine.dice.rolls import Roll
from engine.grid.bitboard import FEET_PER_SQUARE, Square
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.systems.damage import apply_healing, get_healable_amount
from engine.systems.targeting import get_ability_target_error, get_reach_error


def get_mean_healing(fight: D6FightState, entity_id: EntityId, target: EntityId) -> float:
    return _compute_mean_healing(fight.scores[entity_id].leadership, get_healable_amount(fight, target))


@lru_cache(maxsize=1024)
def _compute_mean_healing(bonus: int, max_healing: int) -> float:
    return sum(max(0, min(max_healing, face + bonus)) for face in range(1, 7)) / 6


@lru_cache(maxsize=8)
def _build_heal_ability(reach: int) -> Ability:
    return Ability(target="ally", reach=reach)


@frozen
class HealAction(CharacterAction):
    tag: ClassVar[str] = "d6.heal"
    target: EntityId

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        if self.target not in fight.aura or fight.is_monster(self.target):
            return "has no Aura"
        if not fight.aura[self.target]:
            return "Aura is broken"
        if not get_healable_amount(fight, self.target):
            return "Aura is full"
        return get_ability_target_error(
            fight,
            self.actor,
            origin,
            ability=_build_heal_ability(fight.config.heal_reach),
            target=self.target,
        )

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        roll = build_check_roll(fight, self.actor, "leadership")
        total = context.resolve_and_emit_roll(
            "d6.heal", "heal", roll, actor=self.actor, target=self.target, label="heals"
        ).total
        apply_healing(fight, context, "d6.heal", source=self.actor, entity_id=self.target, amount=total)

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        bonus = fight.scores[self.actor].leadership
        return ActionPreview(
            f"Heal {fight.get_name(self.target)}",
            "d6.heal",
            outcome=f"1d6{bonus:+} avg {get_mean_healing(fight, self.actor, self.target):.1f}",
            detail=f"Restores 1d6 {bonus:+} leadership AP, up to {get_healable_amount(fight, self.target)}",
            target=self.target,
        )


def build_stabilize_roll(fight: D6FightState, entity_id: EntityId) -> Roll:
    return build_check_roll(fight, entity_id, "knowledge", threshold=fight.config.stabilize)


@frozen
class StabilizeAction(CharacterAction):
    tag: ClassVar[str] = "d6.stabilize"
    target: EntityId

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        if self.target not in fight.death_timers:
            return "not dying"
        target_square = fight.at[self.target]
        return get_reach_error(
            fight,
            self.actor,
            origin,
            target_square=target_square,
            height=fight.terrain.heights.get(target_square, 0),
            reach=FEET_PER_SQUARE,
        )

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        roll = build_stabilize_roll(fight, self.actor)
        if context.resolve_and_emit_roll(
            "d6.stabilize", "check", roll, actor=self.actor, target=self.target, label="tends"
        ).success:
            del fight.death_timers[self.target]
            context.emit_event(
                MessageEvent(
                    "d6.stabilize", "{actor} is stable.", self.target, tone="good", is_consequence=True
                )
            )

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        roll, turns = build_stabilize_roll(fight, self.actor), fight.death_timers.get(self.target, 0)
        return ActionPreview(
            f"Stabilize {fight.get_name(self.target)}",
            "d6.stabilize",
            odds=roll.chance,
            outcome="1 turn left" if turns == 1 else f"{turns} turns left",
            detail=format_required_die_face(roll),
            target=self.target,
        )
