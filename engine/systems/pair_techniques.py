"""Pair techniques: a bonded hero's automatic reaction to damage dealt or taken by the partner."""

from collections.abc import Iterable
from typing import ClassVar

from attrs import frozen

from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.model.components import BondedPair
from engine.model.entities import EntityId
from engine.model.events import AbilityUsedEvent, DamageEvent, Event
from engine.model.state import FightState
from engine.systems.effects import apply_effects

RULE_ID = "house.pairs"


@frozen
class PairTechniqueStep(Step[FightState]):
    """Executes the technique of `pair`. If it is no longer possible, it stays available for later."""

    tag: ClassVar[str] = "pair-answer"
    pair: BondedPair
    user: EntityId
    target: EntityId

    def execute_step(self, fight: FightState, context: ActionContext) -> None:
        technique, user, target = self.pair.technique, self.user, self.target
        is_available = (
            self.pair in fight.pairs
            and fight.is_active(user)
            and not fight.is_restricted_by_status(user, "stunned")
        )
        if (
            is_available
            and fight.is_active(target)
            and fight.get_entity_distance(user, target) * FEET_PER_SQUARE <= technique.reach
        ):
            fight.pairs = tuple([pair for pair in fight.pairs if pair != self.pair])
            context.emit_event(AbilityUsedEvent(RULE_ID, user, technique.name, target=target))
            apply_effects(fight, context, RULE_ID, user=user, effects=technique.effects, targets=(target,))


def queue_pair_techniques(fight: FightState, events: Iterable[Event]) -> None:
    """Add a step for each technique that `events` trigger, at the bottom of `fight.stack`."""
    for event in events:
        if isinstance(event, DamageEvent) and event.source is not None and event.amount:
            is_hostile = fight.get_faction(event.source) != fight.get_faction(event.target)
            for pair in fight.pairs:
                partner_id = event.source if pair.technique.cue == "hit" else event.target
                if is_hostile and partner_id in (pair.first, pair.second):
                    fight.stack = (
                        PairTechniqueStep(pair, pair.first + pair.second - partner_id, event.target),
                        *fight.stack,
                    )
