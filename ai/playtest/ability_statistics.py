"""Follows each ability through a fight's events: declared, spoiled, used, landed, and its damage."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from attrs import Factory, define

from engine.model import events as ev
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.targeting import is_hostile_ability

type CombatantKey = tuple[int, str]  # faction, and name without a copy number
type AbilityKey = tuple[CombatantKey, str]
DEFEATED_CAUSE = "defeated"
RETALIATION_RULE_ID = "house.traits"


@define
class AbilityStatistics:
    """Totals by ability. `metrics` counts `declared`, `used`, `landed` and `damage` to enemies.

    `spoil_causes` counts intents by `SpoilCause`, or `DEFEATED_CAUSE`. `idle_turns` counts the turns in which
    a monster declared an approach and then used no ability. `hostile_abilities` are those aimed at enemies.
    """

    metrics: Counter[tuple[AbilityKey, str]] = Factory(Counter)
    spoil_causes: Counter[tuple[AbilityKey, str]] = Factory(Counter)
    idle_turns: Counter[CombatantKey] = Factory(Counter)
    hostile_abilities: set[AbilityKey] = Factory(set)

    def list_ability_keys(self) -> list[AbilityKey]:
        return sorted({ability_key for ability_key, _ in self.metrics})

    def count_spoiled_intent_causes(self, ability_key: AbilityKey) -> dict[str, int]:
        """Return the counts of `ability_key` by cause, highest first."""
        counts = [(cause, count) for (key, cause), count in self.spoil_causes.items() if key == ability_key]
        return dict(sorted(counts, key=lambda item: (-item[1], item[0])))

    def add_fight(
        self,
        fight: FightState,
        combatant_keys: Mapping[EntityId, CombatantKey],
        events: Sequence[ev.Event],
        action_offsets: Collection[int],
    ) -> None:
        """`action_offsets` holds the index in `events` at which each action of a turn starts."""
        tracker = _AbilityTracker(self, combatant_keys)
        for entity_id, combatant_key in combatant_keys.items():
            for ability in _list_entity_abilities(fight, entity_id):
                tracker.abilities[entity_id, ability.name] = ability
                self.metrics.setdefault(((combatant_key, ability.name), "used"), 0)
                if is_hostile_ability(ability):
                    self.hostile_abilities.add((combatant_key, ability.name))
        for index, event in enumerate(events):
            if index in action_offsets or isinstance(event, ev.TurnStartedEvent | ev.RoundStartedEvent):
                tracker.open_uses.clear()
            tracker.count_ability_event(fight, event)

    def merge_statistics_from(self, other: AbilityStatistics) -> None:
        self.metrics.update(other.metrics)
        self.spoil_causes.update(other.spoil_causes)
        self.idle_turns.update(other.idle_turns)
        self.hostile_abilities |= other.hostile_abilities


def _list_entity_abilities(fight: FightState, entity_id: EntityId) -> Sequence[Ability]:
    if fight.is_monster(entity_id):
        return fight.monsters[entity_id].abilities
    semblance = fight.loadouts[entity_id].semblance
    return [semblance.weak, semblance.strong] if semblance else []


@define
class _AbilityUse:
    key: AbilityKey
    ability: Ability
    has_landed: bool = False


@define
class _AbilityTracker:
    """The state of one pass over a fight's events.

    `pending_intents` has each monster's declared ability name, or None for an approach. `open_uses` has the
    uses in the current action by user, the latest last.
    """

    statistics: AbilityStatistics
    combatant_keys: Mapping[EntityId, CombatantKey]
    abilities: dict[tuple[EntityId, str], Ability] = Factory(dict)
    pending_intents: dict[EntityId, str | None] = Factory(dict)
    open_uses: dict[EntityId, _AbilityUse] = Factory(dict)

    def count_ability_event(self, fight: FightState, event: ev.Event) -> None:
        if isinstance(event, ev.IntentDeclaredEvent):
            self._count_declared_intent(event)
        elif isinstance(event, ev.IntentSpoiledEvent):
            self._count_spoiled_intent(event.actor, event.cause)
        elif isinstance(event, ev.DefeatEvent):
            self._count_spoiled_intent(event.target, DEFEATED_CAUSE)
        elif isinstance(event, ev.AbilityUsedEvent):
            self._count_ability_use(fight, event)
        elif isinstance(event, ev.DamageEvent):
            self._count_ability_damage(event)
        elif self.open_uses:
            self._count_ability_effect(event)

    def _count_declared_intent(self, event: ev.IntentDeclaredEvent) -> None:
        combatant_key = self.combatant_keys[event.actor]
        # An earlier intent is still pending if its target was defeated while the monster moved.
        self._count_spoiled_intent(event.actor, "target gone")
        self.pending_intents[event.actor] = event.name
        if event.name is None:
            self.statistics.idle_turns[combatant_key] += 1
        else:
            self.statistics.metrics[(combatant_key, event.name), "declared"] += 1

    def _count_spoiled_intent(self, monster_id: EntityId, cause: str) -> None:
        if (name := self.pending_intents.pop(monster_id, None)) is not None:
            self.statistics.spoil_causes[(self.combatant_keys[monster_id], name), cause] += 1

    def _count_ability_use(self, fight: FightState, event: ev.AbilityUsedEvent) -> None:
        user, combatant_key = event.actor, self.combatant_keys[event.actor]
        self.open_uses.pop(user, None)
        if (ability := self.abilities.get((user, event.name))) is None:  # Dust or a pair technique
            return
        if not ability.trigger and self.pending_intents.pop(user, event.name) is None:
            self.statistics.idle_turns[combatant_key] -= 1
        use = self.open_uses[user] = _AbilityUse((combatant_key, event.name), ability)
        self.statistics.metrics[use.key, "used"] += 1
        if fight.is_monster(user) and not is_hostile_ability(ability):
            self._mark_ability_use_landed(use)

    def _count_ability_damage(self, event: ev.DamageEvent) -> None:
        if event.source is None or event.rule == RETALIATION_RULE_ID:
            return
        use = self.open_uses.get(event.source)
        if use and self.combatant_keys[event.target][0] != use.key[0][0]:
            self._mark_ability_use_landed(use)
            self.statistics.metrics[use.key, "damage"] += event.amount

    def _count_ability_effect(self, event: ev.Event) -> None:
        """Count an event without a source for the latest use, if it has that ability's rule id."""
        user, use = list(self.open_uses.items())[-1]
        if isinstance(event, ev.ConstructEvent) and event.actor == user and event.change == "created":
            self._mark_ability_use_landed(use)
        if isinstance(event, ev.StatusAppliedEvent | ev.HealEvent):
            affected: EntityId | None = event.target
        elif isinstance(event, ev.MoveEvent | ev.MessageEvent):
            affected = event.actor
        else:
            return
        if event.rule == use.ability.rule and (affected != user or not is_hostile_ability(use.ability)):
            self._mark_ability_use_landed(use)

    def _mark_ability_use_landed(self, use: _AbilityUse) -> None:
        if not use.has_landed:
            use.has_landed = True
            self.statistics.metrics[use.key, "landed"] += 1
