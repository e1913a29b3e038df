"""Per-hero and per-pair statistics of a finished fight, which drive bonds and camp scenes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations

from attrs import Factory, define, evolve, frozen

from engine.campaign.personal.fight_highlights import Highlight, find_fight_highlights
from engine.model import events as ev
from engine.model.actions import IllegalActionError
from engine.model.entities import EntityId
from engine.model.scenario import Scenario
from engine.model.state import FightState
from engine.runner import FightRunner

RESCUE_BOND_GAIN = 2

type HeroPair = tuple[int, int]


@frozen
class FightStatistics:
    """Counts by entity id. `bond_gains` is keyed by pairs of ids, lower first."""

    defeated_foe_counts: Counter[int]
    semblance_use_counts: Counter[int]
    bond_gains: Counter[HeroPair]
    highlights: tuple[Highlight, ...] = ()

    def map_entity_ids_to_hero_indexes(self, hero_indexes: Sequence[int]) -> FightStatistics:
        """Return these statistics with each entity id replaced by its item of the sorted `hero_indexes`."""
        return FightStatistics(
            Counter({hero_indexes[key]: count for key, count in self.defeated_foe_counts.items()}),
            Counter({hero_indexes[key]: count for key, count in self.semblance_use_counts.items()}),
            Counter({(hero_indexes[a], hero_indexes[b]): gain for (a, b), gain in self.bond_gains.items()}),
            tuple(evolve(item, hero_index=hero_indexes[item.hero_index]) for item in self.highlights),
        )


def replay_fight_events(fight_runner: FightRunner, scenario: Scenario) -> list[ev.Event]:
    """Replay `action_history` and return its events, so undone actions are excluded and none are saved."""
    replay_runner, events = FightRunner.start_fight(
        fight_runner.fight.rules,
        scenario,
        fight_runner.dice.seed,
        controllers=fight_runner.controllers,
        keeps_snapshots=False,
    )
    with suppress(IllegalActionError):  # a fight saved by an earlier release may not replay completely
        for action in fight_runner.action_history:
            events += replay_runner.apply_action(action)
    return events


def _sort_pair(first: int, second: int) -> HeroPair:
    return min(first, second), max(first, second)


@define
class _StatisticsCollector:
    """Accumulates one fight's events."""

    fight: FightState
    hero_ids: range
    defeated_foe_counts: Counter[int] = Factory(Counter)
    semblance_use_counts: Counter[int] = Factory(Counter)
    joint_attack_counts: Counter[HeroPair] = Factory(Counter)
    support_counts: Counter[HeroPair] = Factory(Counter)
    rescue_pairs: set[HeroPair] = Factory(set)
    attackers_this_turn: dict[EntityId, list[EntityId]] = Factory(lambda: defaultdict(list))
    last_damage_sources: dict[EntityId, EntityId | None] = Factory(dict)
    broken_aura_ids: set[EntityId] = Factory(set)

    def record_event(self, event: ev.Event) -> None:
        hero_ids = self.hero_ids
        match event:
            case ev.TurnStartedEvent():
                for attacker_ids in self.attackers_this_turn.values():
                    self._record_joint_attacks(attacker_ids)
                self.attackers_this_turn.clear()
            case ev.DamageEvent(target=target, source=source) if target in hero_ids:
                self.last_damage_sources[target] = source
            case ev.DamageEvent(target=target, source=int(source)) if (
                source in hero_ids and self.fight.get_faction(target)
            ):
                self.attackers_this_turn[target].append(source)
            case ev.AuraBreakEvent():
                self.broken_aura_ids.add(event.target)
            case ev.DefeatEvent(target=foe_id) if self.attackers_this_turn.get(foe_id):
                self._record_foe_defeat(foe_id)
            case ev.RollEvent(kind="check", actor=actor, target=int(target)) if event.result.success:
                are_teammates = actor in hero_ids and target in hero_ids and actor != target
                if are_teammates and target in self.fight.defeat_states:
                    self.rescue_pairs.add(_sort_pair(actor, target))
            case ev.HealEvent(target=target, source=source) if source != target:
                self._record_ally_support(source, target)
            case ev.AbilityUsedEvent(actor=actor) if actor in hero_ids:
                self._record_ability_use(event)

    def _record_joint_attacks(self, attacker_ids: list[EntityId]) -> None:
        self.joint_attack_counts.update(combinations(sorted(set(attacker_ids)), 2))

    def _record_ally_support(self, source_id: EntityId, target_id: EntityId) -> None:
        if source_id in self.hero_ids and target_id in self.hero_ids:
            self.support_counts[_sort_pair(source_id, target_id)] += 1

    def _record_foe_defeat(self, foe_id: EntityId) -> None:
        attacker_ids = self.attackers_this_turn[foe_id]
        last_attacker_id = attacker_ids[-1]
        self.defeated_foe_counts[last_attacker_id] += 1
        self._record_joint_attacks(attacker_ids)
        self.rescue_pairs.update(
            _sort_pair(last_attacker_id, hero_id)
            for hero_id in self.broken_aura_ids
            if self.last_damage_sources.get(hero_id) == foe_id and hero_id != last_attacker_id
        )

    def _record_ability_use(self, event: ev.AbilityUsedEvent) -> None:
        semblance = self.fight.loadouts[event.actor].semblance
        if semblance is None:
            return
        if event.name in (semblance.weak.name, semblance.strong.name):
            self.semblance_use_counts[event.actor] += 1
        if event.target is not None and event.target != event.actor:
            self._record_ally_support(event.actor, event.target)


def compute_fight_statistics(
    fight: FightState,
    events: Sequence[ev.Event],
    hero_ids: range,
    boss_names: Mapping[str, str] = frozendict(),
) -> FightStatistics:
    """Count defeated foes, Semblance uses and bond gains in `events`, and find the highlights.

    A pair gains `RESCUE_BOND_GAIN` for a rescue: a successful check on a fallen teammate, or defeating the
    foe that last damaged a teammate whose Aura broke. The pair with the most joint attacks and the pair
    with the most support actions each gain 1.
    """
    collector = _StatisticsCollector(fight, hero_ids)
    for event in events:
        collector.record_event(event)
    bond_gains = Counter(dict.fromkeys(sorted(collector.rescue_pairs), RESCUE_BOND_GAIN))
    for pair_counts in (collector.joint_attack_counts, collector.support_counts):
        bond_gains.update(pair for pair, _ in pair_counts.most_common(1))
    return FightStatistics(
        collector.defeated_foe_counts,
        collector.semblance_use_counts,
        bond_gains,
        tuple(find_fight_highlights(fight, events, hero_ids, boss_names)),
    )
