"""Fires armed reactions in response to events. Perks and triggered Semblances both use them."""

from typing import ClassVar

from attrs import frozen

from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model import events as ev
from engine.model.abilities import Reaction, ReactionTrigger
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.armed_reactions import (
    RULE_ID,
    count_reaction_uses_this_round,
    find_armed_reaction,
    record_reaction_use,
)
from engine.systems.effects import apply_ability
from engine.systems.targeting import find_closest_entity, is_untouchable, list_affected_entities


@frozen
class _TriggerOccurrence:
    """`trigger` occurred for `bearers`. `foe` and `ally` are the other entities involved, if any."""

    trigger: ReactionTrigger
    bearers: tuple[EntityId, ...]
    foe: EntityId | None = None
    ally: EntityId | None = None


@frozen
class ReactionStep(Step[FightState]):
    """Fires `reaction` of `actor`. If it has no valid target by now, it stays armed."""

    tag: ClassVar[str] = "reaction"
    actor: EntityId
    reaction: Reaction
    foe: EntityId | None = None
    ally: EntityId | None = None

    def _find_reaction_target(self, fight: FightState) -> EntityId | None:
        """Return the target. The closest enemy replaces an absent foe, and the bearer an absent ally."""
        actor, reaction = self.actor, self.reaction
        if reaction.target == "self":
            return actor
        if reaction.target == "ally":
            target = self.ally if self.ally is not None and fight.is_active(self.ally) else actor
        elif self.foe is not None and fight.is_active(self.foe):
            target = self.foe
        elif enemies := fight.get_enemies(actor):
            target = find_closest_entity(fight, fight.at[actor], enemies)
        else:
            return None
        is_too_far = 0 < reaction.reach < fight.get_entity_distance(actor, target) * FEET_PER_SQUARE
        return None if is_too_far or is_untouchable(fight, target) else target

    def execute_step(self, fight: FightState, context: ActionContext) -> None:
        actor, reaction = self.actor, self.reaction
        armed = find_armed_reaction(fight, actor, reaction)
        if (
            armed is None
            or count_reaction_uses_this_round(fight, armed) >= reaction.per_round
            or not fight.is_active(actor)
            or fight.is_restricted_by_status(actor, "stunned")
            or (target := self._find_reaction_target(fight)) is None
        ):
            return
        record_reaction_use(fight, actor, armed)
        ability = reaction.build_ability()
        context.emit_event(
            ev.AbilityUsedEvent(reaction.rule, actor, reaction.name, target=target, also=(RULE_ID,))
        )
        targets = list_affected_entities(fight, actor, fight.at[actor], ability=ability, target=target)
        apply_ability(fight, context, actor, ability=ability, targets=targets)


def _list_teammates(fight: FightState, entity_id: EntityId) -> tuple[EntityId, ...]:
    return tuple([ally for ally in fight.get_allies(entity_id) if ally != entity_id])


def _list_reaction_triggers_of_roll(event: ev.RollEvent) -> list[_TriggerOccurrence]:
    if event.kind == "defense" and event.result.success:
        return [_TriggerOccurrence("evade", (event.actor,))]
    if event.kind not in ("attack", "combo") or event.result.success or event.target is None:
        return []
    attackers = (event.actor, *[entity_id for entity_id, _, _ in event.other_rolls])
    return [
        _TriggerOccurrence("miss", attackers, foe=event.target),
        _TriggerOccurrence("evade", (event.target,), foe=event.actor),
    ]


def _list_reaction_triggers_of_event(
    fight: FightState, event: ev.Event, attackers: dict[EntityId, EntityId]
) -> list[_TriggerOccurrence]:
    """Return the triggers of `event`. `attackers` maps each entity to the enemy that last damaged it."""
    if isinstance(event, ev.RollEvent):
        return _list_reaction_triggers_of_roll(event)
    if isinstance(event, ev.DamageEvent):
        source, target = event.source, event.target
        if source is None or fight.get_faction(source) == fight.get_faction(target):
            return []
        attackers[target] = source
        return [
            _TriggerOccurrence("hit", (source,), foe=target),
            _TriggerOccurrence("hurt", (target,), foe=source),
            _TriggerOccurrence("ally-hurt", _list_teammates(fight, target), foe=source, ally=target),
        ]
    if isinstance(event, ev.AuraBreakEvent) or (
        isinstance(event, ev.DefeatEvent) and event.fate != "withdrawn"
    ):
        target, foe = event.target, attackers.get(event.target)
        occurrences = [_TriggerOccurrence("ally-falls", _list_teammates(fight, target), foe, ally=target)]
        if isinstance(event, ev.AuraBreakEvent):
            occurrences.append(_TriggerOccurrence("aura-break", (target,), foe=foe))
        elif foe is not None:
            occurrences.append(_TriggerOccurrence("finish", (foe,)))
        return occurrences
    if isinstance(event, ev.TurnStartedEvent):
        return [_TriggerOccurrence("turn", fight.ready_entities)]
    if isinstance(event, ev.RoundStartedEvent) and event.round == 1:
        return [_TriggerOccurrence("start", tuple(fight.reactions))]
    return []


def queue_reactions(fight: FightState, context: ActionContext) -> bool:
    """Add a step at the bottom of `fight.stack` for each reaction that the unscanned events trigger.

    Return whether any was added.
    """
    stack_size, attackers = len(fight.stack), dict[EntityId, EntityId]()
    for event in context.events[context.scanned_event_count :]:
        for occurrence in _list_reaction_triggers_of_event(fight, event, attackers):
            for bearer in occurrence.bearers:
                for armed in fight.reactions.get(bearer, ()):
                    if armed.reaction.trigger == occurrence.trigger:
                        step = ReactionStep(bearer, armed.reaction, occurrence.foe, ally=occurrence.ally)
                        fight.stack = (step, *fight.stack)
    context.scanned_event_count = len(context.events)
    return len(fight.stack) > stack_size
