"""Intents: binding declarations that monsters make before the characters act."""

from math import ceil
from typing import ClassVar

from attrs import evolve, frozen

from engine.grid.bitboard import Square
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt
from engine.model.components import Intent
from engine.model.entities import EntityId
from engine.model.events import IntentDeclaredEvent, IntentSpoiledEvent, MessageEvent, SpoilCause
from engine.model.state import FightState
from engine.systems.body_parts import get_broken_part_error
from engine.systems.monster_abilities import (
    MonsterAbilityAction,
    get_ability_readiness_error,
    plan_ability_action,
    start_cooldown,
)
from engine.systems.status_effects import set_status
from engine.systems.targeting import get_enemy_target_error, list_ability_targets, list_entities_in_area

RULE_ID = "house.intents"
_INTERRUPTED_ERROR = "it was interrupted"
_TARGET_GONE_ERROR = "its target is gone"
_EMPTY_AREA_ERROR = "no one is left in the area"
_SPOIL_CAUSES_BY_ERROR: frozendict[str, SpoilCause] = frozendict(
    {_INTERRUPTED_ERROR: "interrupted", _TARGET_GONE_ERROR: "target gone", _EMPTY_AREA_ERROR: "evaded"}
)
# The statuses that prevent an ability, and those that prevent reaching its target, by precedence.
_DISABLING_STATUSES: tuple[SpoilCause, ...] = (
    "fleeing", "stunned", "nullified", "disarmed", "confused", "staggered",
)  # fmt: skip
_HINDERING_STATUSES: tuple[SpoilCause, ...] = ("charmed", "misled", "held", "staggered")


def _has_enemy_in_area(fight: FightState, monster_id: EntityId, ability: Ability, centre: Square) -> bool:
    victims = list_entities_in_area(fight, monster_id, ability, centre=centre)
    return not set(fight.get_enemies(monster_id)).isdisjoint(victims)


def get_damage_to_interrupt(fight: FightState, monster_id: EntityId) -> int:
    """Return the further damage that spoils the intent of `monster_id`, or 0 if none would or is needed."""
    intent = fight.intents.get(monster_id)
    return (
        max(0, fight.health[monster_id] - intent.interrupt_health)
        if intent and intent.interrupt_health
        else 0
    )


def plan_intent_action(fight: FightState, monster_id: EntityId, intent: Intent) -> MonsterAbilityAction | str:
    """Return the action that executes `intent` in the monster's coming turn, or an error message."""
    if intent.ability is None:
        return "it has promised nothing"
    if error_message := get_ability_readiness_error(fight, monster_id, intent.ability):
        return error_message
    if intent.interrupt_health and fight.health[monster_id] <= intent.interrupt_health:
        return _INTERRUPTED_ERROR
    ability = fight.monsters[monster_id].abilities[intent.ability]
    if intent.aim_square is None:
        if not fight.is_active(intent.target):
            return _TARGET_GONE_ERROR
    elif not (
        ability.terrain
        or ability.if_empty
        or _has_enemy_in_area(fight, monster_id, ability, intent.aim_square)
    ):
        return _EMPTY_AREA_ERROR
    elif "charmed" in fight.statuses[monster_id] and (
        error_message := get_enemy_target_error(fight, monster_id, intent.target)
    ):
        return error_message
    return (
        plan_ability_action(
            fight, monster_id, intent.ability, target=intent.target, aim_square=intent.aim_square
        )
        or "it cannot reach its target"
    )


def _classify_spoiled_intent_cause(
    fight: FightState, monster_id: EntityId, ability_index: int, target: EntityId, error_message: str
) -> SpoilCause:
    """`error_message` is the result of `plan_intent_action`."""
    if error_message in _SPOIL_CAUSES_BY_ERROR:
        return _SPOIL_CAUSES_BY_ERROR[error_message]
    if fight.parts and get_broken_part_error(fight, monster_id, ability_index):
        return "part broken"
    is_disabled = get_ability_readiness_error(fight, monster_id, ability_index) is not None
    for status in _DISABLING_STATUSES if is_disabled else _HINDERING_STATUSES:
        if status in fight.statuses[monster_id]:
            return status
    if is_disabled:
        return "unavailable"
    return "target hidden" if "hidden" in fight.statuses[target] else "out of reach"


def list_executable_intents(fight: FightState) -> list[EntityId]:
    """Return the monsters whose declared abilities are not spoiled."""
    return [
        foe
        for foe, intent in fight.intents.items()
        if isinstance(plan_intent_action(fight, foe, intent), MonsterAbilityAction)
    ]


def list_fallback_attack_targets(fight: FightState, monster_id: EntityId) -> list[EntityId]:
    """Return the enemies that the monster's basic attack can reach in its coming turn."""
    if get_ability_readiness_error(fight, monster_id, 0):
        return []
    return [
        enemy
        for enemy in fight.get_enemies(monster_id)
        if plan_ability_action(fight, monster_id, 0, target=enemy)
    ]


@frozen
class DeclareIntentAction(Action[FightState]):
    """Declares an intent. If `ability` is None, the monster approaches and has only its basic attack."""

    tag: ClassVar[str] = "declare"
    question_kind: ClassVar[str] = "intent"
    ability: int | None
    target: EntityId

    def build_intent(self, fight: FightState) -> Intent:
        if self.ability is None:
            return Intent(None, self.target)
        ability = fight.monsters[self.actor].abilities[self.ability]
        interrupt_damage = ceil(fight.limits[self.actor].health * ability.interrupt / 100)
        return Intent(
            self.ability,
            self.target,
            fight.at[self.target] if ability.is_ground_targeted else None,
            interrupt_health=max(0, fight.health[self.actor] - interrupt_damage) if interrupt_damage else 0,
        )

    def get_validation_error(self, fight: FightState) -> str | None:
        if self.ability is None:
            return None if self.target in fight.get_enemies(self.actor) else "not a standing enemy"
        if not 0 <= self.ability < len(fight.monsters[self.actor].abilities):
            return "no such ability"
        if self.target not in list_ability_targets(
            fight, self.actor, fight.monsters[self.actor].abilities[self.ability]
        ):
            return "not for that target"
        ability, intent = fight.monsters[self.actor].abilities[self.ability], self.build_intent(fight)
        if (
            ability.shape != "burst"
            and intent.aim_square is not None
            and not _has_enemy_in_area(fight, self.actor, ability, intent.aim_square)
        ):
            return "it cannot reach its target"
        plan = plan_intent_action(fight, self.actor, intent)
        return plan if isinstance(plan, str) else None

    def execute_action(self, fight: FightState, context: ActionContext) -> None:
        fight.pop_step()
        intent = fight.intents[self.actor] = self.build_intent(fight)
        ability = None if self.ability is None else fight.monsters[self.actor].abilities[self.ability]
        context.emit_event(
            IntentDeclaredEvent(RULE_ID, self.actor, ability.name if ability else None, target=self.target)
        )
        if ability and ability.windup:
            text = "{actor} winds up {detail}" + ("!" if self.target == self.actor else " at {target}!")
            context.emit_event(
                MessageEvent(
                    RULE_ID, text, self.actor, target=intent.target, detail=ability.name, tone="loud"
                )
            )

    def build_preview(self, fight: FightState) -> ActionPreview:
        if self.ability is None:
            return ActionPreview(f"Close on {fight.get_name(self.target)}", RULE_ID, target=self.target)
        plan = MonsterAbilityAction(
            self.actor,
            self.ability,
            self.target,
            approach_square=None,
            aim_square=self.build_intent(fight).aim_square,
        )
        return evolve(plan.build_preview(fight), rule=RULE_ID, cost="")


@frozen
class IntentPrompt(Prompt[FightState]):
    tag: ClassVar[str] = "ask-intent"
    question_kind: ClassVar[str] = "intent"

    def requires_answer(self, fight: FightState) -> bool:
        return fight.is_active(self.actor) and bool(fight.get_enemies(self.actor))

    def get_default_action(self, fight: FightState) -> Action:
        return DeclareIntentAction(self.actor, None, fight.get_enemies(self.actor)[0])


def push_intent_prompts(fight: FightState) -> None:
    """If the active side has a ready character, push an `IntentPrompt` for each enemy monster without one."""
    hero = next((entity_id for entity_id in fight.ready_entities if fight.is_character(entity_id)), None)
    if hero is not None:
        undeclared_foes = [
            foe
            for foe in fight.get_enemies(hero)
            if fight.is_monster(foe) and foe not in fight.intents and foe not in fight.objective.targets
        ]
        fight.push_steps(*map(IntentPrompt, undeclared_foes))


def find_due_intent_action(fight: FightState, context: ActionContext) -> MonsterAbilityAction | None:
    """Return the action of the active side's first valid intent, discarding earlier spoiled intents."""
    active_side, entity_sides = fight.active_side, fight.entity_sides
    for foe in [foe for foe in fight.intents if entity_sides[foe] == active_side]:
        intent = fight.intents[foe]
        if intent.ability is not None:
            plan = plan_intent_action(fight, foe, intent)
            if isinstance(plan, MonsterAbilityAction):
                return plan
            name = fight.monsters[foe].abilities[intent.ability].name
            cause = _classify_spoiled_intent_cause(fight, foe, intent.ability, intent.target, plan)
            context.emit_event(IntentSpoiledEvent(RULE_ID, foe, name, cause=cause))
            has_fallback = foe in fight.ready_entities and list_fallback_attack_targets(fight, foe)
            text = "{actor}'s {detail}" + (
                ". It falls back to a plain attack, on anyone." if has_fallback else "."
            )
            context.emit_event(
                MessageEvent(
                    RULE_ID, text, foe, target=None, detail=f"{name} is spoiled: {plan}", tone="good"
                )
            )
            if intent.ability:
                start_cooldown(fight, foe, intent.ability)
        del fight.intents[foe]
        set_status(fight, foe, "spoiled", until=fight.turn)
    return None


def matches_due_intent_action(due: Action, action: Action) -> bool:
    """Whether `action` equals `due`, ignoring `approach_square`."""
    return action is due or (
        isinstance(action, MonsterAbilityAction)
        and isinstance(due, MonsterAbilityAction)
        and evolve(action, approach_square=due.approach_square) == due
    )
