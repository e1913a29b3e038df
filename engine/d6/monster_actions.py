"""Monster attacks, which roll to hit like those of characters, and monsters breaking ice."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, ClassVar

from attrs import frozen
from cattrs import override

from engine.d6.attack import break_barrier, list_adjacent_barriers
from engine.d6.checks import build_hit_roll
from engine.d6.movement import apply_move_without_aura_cost, get_error_for_move_without_aura
from engine.d6.state import D6FightState
from engine.dice.rolls import Modifier, Roll
from engine.grid.bitboard import Square, get_distance
from engine.grid.footprint import clamp_to_footprint
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.entities import EntityId
from engine.systems.effects import apply_ability
from engine.systems.monster_abilities import get_trait_attack_modifiers
from engine.systems.targeting import is_hostile_ability


def find_strongest_ability_index(abilities: Sequence[Ability]) -> int:
    return max(
        range(len(abilities)),
        key=lambda index: -1 if abilities[index].trigger else abilities[index].damage.mean,
    )


def get_monster_ability_error(fight: D6FightState, monster_id: EntityId, ability_index: int) -> str | None:
    if fight.statuses[monster_id]:
        abilities = fight.monsters[monster_id].abilities
        if fight.is_restricted_by_status(
            monster_id, "disarmed"
        ) and ability_index == find_strongest_ability_index(abilities):
            return "disarmed"
        if ability_index and fight.is_restricted_by_status(monster_id, "confused"):
            return "too confused"
    return fight.get_action_cost_error(monster_id)


@lru_cache(maxsize=256)
def _get_attack_modifiers(attribute: str, score: int, ferocity: int) -> tuple[Modifier, tuple[Modifier, ...]]:
    return Modifier(attribute, score), (Modifier("ferocity", ferocity),) if ferocity else ()


def build_monster_attack_roll(
    fight: D6FightState, monster_id: EntityId, ability: Ability, victim: EntityId
) -> Roll:
    attribute = ability.roll or "power"
    hit_modifier, extra_modifiers = _get_attack_modifiers(
        attribute, fight.scores[monster_id].get_attribute_score(attribute), fight.ferocity[monster_id]
    )
    if fight.statuses[monster_id]:
        extra_modifiers += get_trait_attack_modifiers(fight, monster_id, victim)
    return build_hit_roll(fight, monster_id, hit_modifier, target=victim, extra_modifiers=extra_modifiers)


def resolve_monster_ability(
    fight: D6FightState,
    context: ActionContext,
    monster_id: EntityId,
    ability: Ability,
    victims: Sequence[EntityId],
) -> None:
    fight.spend_action(monster_id)
    if is_hostile_ability(ability):
        victims = [
            victim
            for victim in victims
            if context.resolve_and_emit_roll(
                "d6.grimm",
                "attack",
                build_monster_attack_roll(fight, monster_id, ability, victim=victim),
                actor=monster_id,
                target=victim,
                label="attacks",
            ).success
        ]
    apply_ability(fight, context, monster_id, ability=ability, targets=victims)


@frozen
class MonsterBreakBarrierAction(Action[D6FightState]):
    """A monster moves to `approach_square` and spends an action to destroy an adjacent square of ice."""

    tag: ClassVar[str] = "d6.batter"
    barrier: EntityId
    approach_square: Annotated[Square | None, override(rename="via")] = None

    def get_validation_error(self, fight: D6FightState) -> str | None:
        prop = fight.props.get(self.barrier)
        origin = fight.at[self.actor] if self.approach_square is None else self.approach_square
        if not fight.is_monster(self.actor) or prop is None or prop.kind != "barrier":
            return "no ice to batter"
        if (
            get_distance(clamp_to_footprint(prop.square, origin, fight.get_size(self.actor)), prop.square)
            != 1
        ):
            return "out of reach"
        return fight.get_action_cost_error(self.actor) or get_error_for_move_without_aura(
            fight, self.actor, self.approach_square
        )

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        if self.approach_square is not None:
            apply_move_without_aura_cost(fight, context, self.actor, destination=self.approach_square)
        fight.spend_action(self.actor)
        break_barrier(fight, context, self.actor, barrier=self.barrier)

    def build_preview(self, fight: D6FightState) -> ActionPreview:
        prop = fight.props.get(self.barrier)
        squares = 1 << prop.square if prop else 0
        return ActionPreview(
            "Break the ice",
            "d6.dust.ice",
            cost="1 action",
            odds=1.0,
            approach_square=self.approach_square,
            squares=squares,
        )


def list_break_barrier_actions(fight: D6FightState, monster_id: EntityId) -> list[Action]:
    return [
        MonsterBreakBarrierAction(monster_id, barrier)
        for barrier in list_adjacent_barriers(fight, monster_id)
    ]
