"""Monster abilities, cooldowns and phases."""

from functools import lru_cache
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.dice.rolls import Modifier
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask, contains_square
from engine.model.abilities import Ability, format_ability_effects
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.entities import EntityId
from engine.model.events import AbilityUsedEvent, MessageEvent
from engine.model.state import FightState
from engine.systems.body_parts import get_broken_part_error
from engine.systems.effects import apply_effects
from engine.systems.semblance_constructs import destroy_decoy, find_decoy_square
from engine.systems.status_effects import remove_hidden_status, set_status
from engine.systems.targeting import (
    find_charmer,
    find_square_in_reach,
    find_square_reaching_entity,
    get_ability_target_error,
    get_area_mask,
    get_reach_error,
    get_target_eligibility_error,
    is_hostile_ability,
    list_affected_entities,
    list_entities_in_area,
)
from engine.systems.terrain_changes import apply_terrain_change
from engine.systems.triggered_abilities import fire_triggered_abilities


def get_ability_readiness_error(fight: FightState, monster_id: EntityId, ability_index: int) -> str | None:
    """Return the target-independent error that prevents the ability in the monster's coming turn."""
    if fight.parts and (error_message := get_broken_part_error(fight, monster_id, ability_index)):
        return error_message
    ready_turn = fight.cooldowns[monster_id][ability_index]
    if ready_turn > fight.turn and ready_turn > fight.get_current_or_next_turn(monster_id):
        return "not ready again yet"
    ability = fight.monsters[monster_id].abilities[ability_index]
    if ability.trigger:
        return "it is triggered, not chosen"
    if monster_id in fight.stolen_dust:
        return "it is fleeing"
    if ability.phase > fight.phases[monster_id]:
        return "not in this phase"
    if ability_index and "spoiled" in fight.statuses[monster_id]:
        return "only its plain attack this turn"
    return fight.rules.get_monster_ability_error(fight, monster_id, ability_index)


def start_cooldown(fight: FightState, monster_id: EntityId, ability_index: int) -> None:
    """Start the cooldown, except after the uses of the plain attack that a `quick` monster may repeat."""
    if not ability_index and "quick" in fight.statuses[monster_id]:
        repeat_count = fight.get_status_amount(monster_id, "repeated")
        if repeat_count < fight.get_status_amount(monster_id, "quick"):
            set_status(fight, monster_id, "repeated", until=fight.turn, amount=repeat_count + 1)
            return
    rounds = max(fight.monsters[monster_id].abilities[ability_index].every, fight.rules.min_cooldown_rounds)
    cooldowns = fight.cooldowns[monster_id]
    fight.cooldowns[monster_id] = (
        *cooldowns[:ability_index],
        fight.turn + rounds * len(fight.turn_order),
        *cooldowns[ability_index + 1 :],
    )


@lru_cache(maxsize=64)
def _get_trait_modifier(name: str, amount: int) -> Modifier:
    return Modifier(name, amount, "house.traits")


def get_trait_attack_modifiers(
    fight: FightState, monster_id: EntityId, victim: EntityId
) -> tuple[Modifier, ...]:
    """Return the modifiers that the traits of `monster_id` add to its attack on `victim`."""
    statuses = fight.statuses[monster_id]
    modifiers: tuple[Modifier, ...] = ()
    if "frenzied" in statuses:
        modifiers += (_get_trait_modifier("frenzy", statuses["frenzied"].amount),)
    if "pack" in statuses:
        for ally in fight.get_allies(monster_id):
            if ally != monster_id and fight.get_entity_distance(ally, victim) == 1:
                return (*modifiers, _get_trait_modifier("pack", statuses["pack"].amount))
    return modifiers


def find_targeted_decoy(fight: FightState, ability: Ability, target: EntityId) -> Square | None:
    """Return the square of the decoy at which a monster aims `ability` instead of at `target`, or None."""
    if not fight.constructs or ability.target != "foe" or ability.is_ground_targeted:
        return None
    return find_decoy_square(fight, target)


def _get_square_reach_error(
    fight: FightState, monster_id: EntityId, origin: Square, ability: Ability, square: Square
) -> str | None:
    height = fight.terrain.heights.get(square, 0)
    return get_reach_error(
        fight, monster_id, origin, target_square=square, height=height, reach=ability.reach
    )


def _find_square_in_reach_of_ground_target(
    fight: FightState, monster_id: EntityId, ability: Ability, square: Square
) -> Square | None:
    return find_square_in_reach(
        fight,
        monster_id,
        fight.rules.get_monster_approach_mask(fight, monster_id, ability.rush),
        target_square=square,
        height=fight.terrain.heights.get(square, 0),
        reach=ability.reach,
    )


@frozen
class MonsterAbilityAction(Action[FightState]):
    """A monster moves to any `approach_square` and uses an ability.

    A ground-targeted windup is centred on `aim_square`. Any other attack on an entity with a decoy is aimed
    at the decoy's square, and destroys it.
    """

    tag: ClassVar[str] = "unleash"
    ability: int
    target: EntityId
    approach_square: Annotated[Square | None, override(rename="via")] = None
    aim_square: Annotated[Square | None, override(rename="aim")] = None

    def get_origin(self, fight: FightState) -> Square:
        return fight.at[self.actor] if self.approach_square is None else self.approach_square

    def list_targets(self, fight: FightState) -> list[EntityId]:
        """Return the affected entities. A charmed monster's attack affects only its charmer."""
        targets, charmer = self._list_entities_in_ability_area(fight), find_charmer(fight, self.actor)
        if charmer is None or not is_hostile_ability(fight.monsters[self.actor].abilities[self.ability]):
            return targets
        return [charmer] if charmer in targets else []

    def _list_entities_in_ability_area(self, fight: FightState) -> list[EntityId]:
        ability = fight.monsters[self.actor].abilities[self.ability]
        if self.aim_square is not None:
            return list_entities_in_area(fight, self.actor, ability, centre=self.aim_square)
        if (decoy_square := find_targeted_decoy(fight, ability, self.target)) is not None:
            victims = list_entities_in_area(
                fight, self.actor, ability, centre=decoy_square, origin=self.get_origin(fight)
            )
            return [victim for victim in victims if ability.radius and victim != self.target]
        return list_affected_entities(
            fight, self.actor, self.get_origin(fight), ability=ability, target=self.target
        )

    def get_validation_error(self, fight: FightState) -> str | None:
        monster = fight.monsters.get(self.actor)
        if monster is None or not 0 <= self.ability < len(monster.abilities):
            return "no such ability"
        if error_message := get_ability_readiness_error(fight, self.actor, self.ability):
            return error_message
        ability, intent = monster.abilities[self.ability], fight.intents.get(self.actor)
        if ability.windup and (intent is None or intent.ability != self.ability):
            return "must be declared a turn ahead"
        if self.aim_square != (intent.aim_square if intent and ability.windup else None):
            return "not where it was aimed"
        if self.approach_square is not None and not contains_square(
            fight.rules.get_monster_approach_mask(fight, self.actor, ability.rush), self.approach_square
        ):
            return "cannot get there"
        return self._get_target_error(fight, ability)

    def _get_target_error(self, fight: FightState, ability: Ability) -> str | None:
        if (decoy_square := find_targeted_decoy(fight, ability, self.target)) is not None:
            return get_target_eligibility_error(
                fight, self.actor, ability, target=self.target
            ) or _get_square_reach_error(fight, self.actor, self.get_origin(fight), ability, decoy_square)
        if self.aim_square is None:
            return get_ability_target_error(
                fight, self.actor, self.get_origin(fight), ability=ability, target=self.target
            )
        if ability.shape != "burst":
            return None if self.approach_square is None else "it cannot move before this windup"
        return _get_square_reach_error(fight, self.actor, self.get_origin(fight), ability, self.aim_square)

    def execute_action(self, fight: FightState, context: ActionContext) -> None:
        foe = self.actor
        ability = fight.monsters[foe].abilities[self.ability]
        was_declared = fight.intents.pop(foe, None) is not None
        if self.approach_square is not None:
            fight.rules.move_monster(fight, context, foe, self.approach_square, ability.rush)
        start_cooldown(fight, foe, self.ability)
        if not fight.is_active(foe) or (self.aim_square is None and not fight.is_active(self.target)):
            return
        if is_hostile_ability(ability) and fight.statuses[foe]:
            remove_hidden_status(fight, foe)
            if ability.reach <= FEET_PER_SQUARE and "flying" in fight.statuses[foe]:
                set_status(fight, foe, "grounded", until=fight.get_next_turn(foe) - 1)
        related_rules = ("house.intents",) if was_declared else ()
        target = self.target if self.aim_square is None else None
        context.emit_event(
            AbilityUsedEvent(ability.rule, foe, ability.name, target=target, also=related_rules)
        )
        self._resolve_ability(fight, context, ability)

    def _get_ability_area_mask(self, fight: FightState, ability: Ability) -> SquareMask:
        centre = self.aim_square if self.aim_square is not None else fight.at.get(self.target, 0)
        if (decoy_square := find_targeted_decoy(fight, ability, self.target)) is not None:
            centre = decoy_square
        size = fight.get_size(self.target) if self.aim_square is None else 1
        return get_area_mask(fight, ability, centre, size=size, user=self.actor, origin=self.approach_square)

    def _resolve_ability(self, fight: FightState, context: ActionContext, ability: Ability) -> None:
        foe, targets = self.actor, self.list_targets(fight)
        area = self._get_ability_area_mask(fight, ability) if ability.terrain else 0
        is_empty = ability.if_empty and set(targets).isdisjoint(fight.get_enemies(foe))
        if find_targeted_decoy(fight, ability, self.target) is not None:
            destroy_decoy(fight, context, self.target, foe)
        fight.rules.resolve_monster_ability(
            fight, context, foe, ability, context.select_ability_victims(foe, ability, targets)
        )
        if is_empty:
            apply_effects(fight, context, "house.windups", user=foe, effects=ability.if_empty, targets=(foe,))
        if area:
            apply_terrain_change(fight, context, foe, ability, area)

    def build_preview(self, fight: FightState) -> ActionPreview:
        ability = fight.monsters[self.actor].abilities[self.ability]
        victims = self.list_targets(fight) if self.aim_square is not None or self.target in fight.at else []
        odds_targets = [self.target] if self.target in victims else victims
        odds = None
        if odds_targets and is_hostile_ability(ability):
            odds, damage = fight.rules.forecast_monster_attack(fight, self.actor, ability, odds_targets[0])
            if "chilled" in fight.statuses[self.actor]:
                ability = evolve(ability, damage=damage)
        outcome = ability.format_summary()
        if find_targeted_decoy(fight, ability, self.target) is not None:
            odds, outcome = 0.0, f"hits a decoy; {outcome}" if victims else "hits a decoy"
        return ActionPreview(
            ability.name.capitalize()
            + ("" if self.target == self.actor else f" {fight.get_name(self.target)}"),
            ability.rule,
            cost="1 action",
            odds=odds,
            outcome=outcome,
            detail=format_ability_details(ability),
            target=self.target,
            squares=self._get_ability_area_mask(fight, ability) if ability.radius else 0,
            approach_square=self.approach_square,
        )


def _list_windup_details(ability: Ability) -> list[str]:
    parts = ["follows its target"] if ability.tracks else []
    if ability.interrupt:
        parts.append(f"interrupted by losing {ability.interrupt}% of its health")
    if ability.if_empty:
        parts.append(f"if nobody is there, it gains: {format_ability_effects(ability.if_empty)}")
    if ability.hazard_damage:
        parts.append(
            f"the {ability.terrain} deals {ability.hazard_damage} for {ability.terrain_rounds} rounds"
        )
    return parts


def format_ability_details(ability: Ability, *, summary: str = "") -> str:
    """`summary` replaces the ability's own summary."""
    parts = [summary or ability.format_summary()]
    if ability.target != "self":
        parts.append(f"reach {ability.reach} ft")
    if ability.rush:
        parts.append(f"after a {ability.rush} ft rush")
    if ability.every > 1:
        parts.append(f"every {ability.every} rounds")
    if ability.windup:
        parts.append(
            "aimed at the ground a turn ahead" if ability.is_ground_targeted else "declared a turn ahead"
        )
    parts += _list_windup_details(ability)
    if ability.phase:
        parts.append(f"from phase {ability.phase + 1}")
    return "; ".join(parts)


def plan_ability_action(
    fight: FightState,
    monster_id: EntityId,
    ability_index: int,
    target: EntityId,
    aim_square: Square | None = None,
) -> MonsterAbilityAction | None:
    """Return the action that uses a ready ability on `target` with the shortest move, or None."""
    ability, origin = fight.monsters[monster_id].abilities[ability_index], fight.at[monster_id]
    if aim_square is not None:
        if ability.shape != "burst" or not _get_square_reach_error(
            fight, monster_id, origin, ability, aim_square
        ):
            return MonsterAbilityAction(
                monster_id, ability_index, target, approach_square=None, aim_square=aim_square
            )
        approach_square = _find_square_in_reach_of_ground_target(fight, monster_id, ability, aim_square)
    elif (decoy_square := find_targeted_decoy(fight, ability, target)) is not None:
        if get_target_eligibility_error(fight, monster_id, ability, target=target):
            return None
        if not _get_square_reach_error(fight, monster_id, origin, ability, decoy_square):
            return MonsterAbilityAction(monster_id, ability_index, target)
        approach_square = _find_square_in_reach_of_ground_target(fight, monster_id, ability, decoy_square)
    elif not get_ability_target_error(fight, monster_id, origin, ability=ability, target=target):
        return MonsterAbilityAction(monster_id, ability_index, target)
    elif get_target_eligibility_error(fight, monster_id, ability, target=target):
        return None
    else:
        approach_square = find_square_reaching_entity(
            fight,
            monster_id,
            fight.rules.get_monster_approach_mask(fight, monster_id, ability.rush),
            target=target,
            reach=ability.reach,
        )
    return (
        None
        if approach_square is None
        else MonsterAbilityAction(
            monster_id, ability_index, target, approach_square=approach_square, aim_square=aim_square
        )
    )


def advance_monster_phases(fight: FightState, context: ActionContext) -> None:
    for foe, monster in fight.monsters.items():
        while monster.phases and fight.phases[foe] < len(monster.phases) and fight.is_active(foe):
            phase = monster.phases[fight.phases[foe]]
            if fight.health[foe] * 100 > phase.below * fight.limits[foe].health:
                break
            fight.phases[foe] += 1
            context.emit_event(
                MessageEvent("house.phases", "{actor}: {detail}", foe, detail=phase.text, tone="loud")
            )
            apply_effects(fight, context, "house.phases", user=foe, effects=phase.effects, targets=(foe,))
            if fight.is_active(foe):
                fire_triggered_abilities(fight, context, foe, "phase", fight.at[foe])
