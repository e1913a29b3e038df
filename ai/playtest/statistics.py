"""Mergeable fight statistics, whose memory use does not grow with the number of fights."""

from collections import Counter
from collections.abc import Collection, Sequence
from math import sqrt

from attrs import Factory, define, fields, frozen

from ai.playtest.ability_statistics import AbilityStatistics, CombatantKey
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.events import (
    AbilityUsedEvent,
    AuraBreakEvent,
    DamageEvent,
    DefeatEvent,
    Event,
    ResourceSpentEvent,
)
from engine.model.state import FightOutcome, FightState
from engine.runner import FightRunner
from engine.systems.objectives import has_remaining_enemies

Z95 = 1.959964
RESULTS = ("Defeat", "Draw", "Victory")
NONFATAL_DEFEAT_STATES = ("down", "destroyed", "out")


def compute_wilson_interval(win_count: int, fight_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of `win_count / fight_count`."""
    if not fight_count:
        return 0.0, 1.0
    rate, correction = win_count / fight_count, Z95**2 / fight_count
    half_width = Z95 * sqrt(rate * (1 - rate) / fight_count + correction / (4 * fight_count))
    low = (rate + correction / 2 - half_width) / (1 + correction)
    high = (rate + correction / 2 + half_width) / (1 + correction)
    return max(0.0, min(rate, low)), min(1.0, max(rate, high))


def compute_paired_confidence_interval(gained: int, lost: int, fight_count: int) -> tuple[float, float]:
    """Return the 95% Agresti-Min interval of a change in win rate, from counts of flipped seeds."""
    pairs = fight_count + 2
    centre = (gained - lost) / pairs
    half_width = Z95 * sqrt(gained + lost + 1 - (gained - lost) ** 2 / pairs) / pairs
    return max(-1.0, centre - half_width), min(1.0, centre + half_width)


@frozen(order=True)
class FightScore:
    """`result` is an index into `RESULTS`. `margin` is the team's lead in percentage points of vitals."""

    result: int
    margin: int


def _get_remaining_vitals_fraction(fight: FightState, *, player_faction: bool) -> float:
    """Return the remaining fraction of Aura and health of the player's faction, or of all others."""
    members = [
        entity_id
        for entity_id in fight.profiles
        if (fight.get_faction(entity_id) == PLAYER_FACTION) == player_faction and entity_id not in fight.parts
    ]
    maximum = sum(fight.limits[entity_id].aura + fight.limits[entity_id].health for entity_id in members)
    return sum(
        fight.aura[entity_id] + fight.health[entity_id]
        for entity_id in members
        if entity_id not in fight.defeat_states
    ) / (maximum or 1)


def _build_combatant_keys(fight: FightState) -> dict[EntityId, CombatantKey]:
    """Map each entity to its key. Numbered copies of a profile, such as Beowolf 2, share one key.

    A part has the key of its body.
    """
    copy_counts = Counter(profile.id for profile in fight.profiles.values())
    combatant_keys = {}
    for entity_id, profile in fight.profiles.items():
        name = profile.base_name if profile.base_name and copy_counts[profile.id] > 1 else profile.name
        combatant_keys[entity_id] = (fight.get_faction(entity_id), name)
    return combatant_keys | {part_id: combatant_keys[link.body] for part_id, link in fight.parts.items()}


@define
class SimulationStatistics:
    """Totals over the fights of one config.

    `combatant_metrics` counts appearances, maximum vitals, damage dealt and taken, Aura breaks and defeat
    states. `team_metrics` counts each team's fights, wins, rounds and falls. `objective_losses` counts the
    defeats with a team member standing, by the outcome's reason. `unattributed_damage` is the damage to
    the team that no enemy dealt, by rule id.
    `first_seeds` maps each score to the lowest seed that produced it. `wins_by_elimination` counts wins
    with no enemy on the map or scheduled to arrive.
    """

    results: Counter[str] = Factory(Counter)
    rounds: Counter[int] = Factory(Counter)
    usage: Counter[str] = Factory(Counter)
    combatant_metrics: Counter[tuple[CombatantKey, str]] = Factory(Counter)
    team_metrics: Counter[tuple[str, str]] = Factory(Counter)
    objective_losses: Counter[str] = Factory(Counter)
    unattributed_damage: Counter[str] = Factory(Counter)
    abilities: AbilityStatistics = Factory(AbilityStatistics)
    dust: Counter[str] = Factory(Counter)
    score_counts: Counter[FightScore] = Factory(Counter)
    first_seeds: dict[FightScore, int] = Factory(dict)
    wins_by_elimination: int = 0
    actions: int = 0
    cpu_seconds: float = 0

    @property
    def fight_count(self) -> int:
        return self.results.total()

    @property
    def win_rate(self) -> float:
        return self.results["Victory"] / (self.fight_count or 1)

    @property
    def win_rate_ci(self) -> tuple[float, float]:
        return compute_wilson_interval(self.results["Victory"], self.fight_count)

    @property
    def mean_rounds(self) -> float:
        return sum(rounds * count for rounds, count in self.rounds.items()) / (self.fight_count or 1)

    @property
    def worst_median_best_scores(self) -> dict[str, FightScore]:
        """The worst, median and best scores; empty if no fight has been added."""
        ordered, cumulative_count = sorted(self.score_counts), 0
        for score in ordered:
            cumulative_count += self.score_counts[score]
            if 2 * cumulative_count >= self.fight_count:
                return {"worst": ordered[0], "typical": score, "best": ordered[-1]}
        return {}

    def add_fight(
        self, fight_runner: FightRunner, events: Sequence[Event], action_offsets: Collection[int] = ()
    ) -> None:
        """Add a finished fight. `action_offsets` is as for `play_automated_fight`."""
        fight = fight_runner.fight
        assert fight.outcome
        self.results[fight.outcome.result] += 1
        if fight.outcome.result == "Victory" and not has_remaining_enemies(fight, 0):
            self.wins_by_elimination += 1
        self.rounds[fight.round] += 1
        self.actions += len(fight_runner.action_history)
        self.usage.update([rule for event in events for rule in event.list_rule_ids()])
        team_fraction = _get_remaining_vitals_fraction(fight, player_faction=True)
        enemy_fraction = _get_remaining_vitals_fraction(fight, player_faction=False)
        score = FightScore(RESULTS.index(fight.outcome.result), round(100 * (team_fraction - enemy_fraction)))
        self.score_counts[score] += 1
        self._record_lowest_seed_for_score(score, fight_runner.dice.seed)
        combatant_keys = _build_combatant_keys(fight)
        for entity_id, combatant_key in combatant_keys.items():
            if entity_id not in fight.parts:
                self.combatant_metrics[combatant_key, "appearances"] += 1
                limits = fight.limits[entity_id]
                self.combatant_metrics[combatant_key, "vitals"] += limits.aura + limits.health
        for event in events:
            self._count_combatant_event(combatant_keys, event)
        self.abilities.add_fight(fight, combatant_keys, events, action_offsets)
        self._count_team_result(fight, fight.outcome, events)

    def _count_team_result(self, fight: FightState, outcome: FightOutcome, events: Sequence[Event]) -> None:
        team_name = fight.sides[fight.entity_sides[0]].name
        self.team_metrics[team_name, "fights"] += 1
        self.team_metrics[team_name, "wins"] += outcome.result == "Victory"
        self.team_metrics[team_name, "rounds"] += fight.round
        self.team_metrics[team_name, "falls"] += sum(
            isinstance(event, DefeatEvent)
            and event.fate in NONFATAL_DEFEAT_STATES
            and fight.get_faction(event.target) == PLAYER_FACTION
            for event in events
        )
        objective_entities = (fight.objective.protected_entity, *fight.objective.targets)
        if outcome.result == "Defeat" and any(ally not in objective_entities for ally in fight.get_allies(0)):
            self.objective_losses[outcome.reason] += 1

    def _count_combatant_event(self, combatant_keys: dict[EntityId, CombatantKey], event: Event) -> None:
        if isinstance(event, DamageEvent):
            self.combatant_metrics[combatant_keys[event.target], "taken"] += event.amount
            if (
                event.source in combatant_keys
                and combatant_keys[event.source][0] != combatant_keys[event.target][0]
            ):
                self.combatant_metrics[combatant_keys[event.source], "dealt"] += event.amount
            elif combatant_keys[event.target][0] == PLAYER_FACTION:
                self.unattributed_damage[event.rule] += event.amount
        elif isinstance(event, AuraBreakEvent):
            self.combatant_metrics[combatant_keys[event.target], "breaks"] += 1
        elif isinstance(event, DefeatEvent):
            self.combatant_metrics[combatant_keys[event.target], event.fate] += 1
        elif isinstance(event, ResourceSpentEvent) and event.dust_kind:
            self.dust[event.dust_kind.replace("-", " ").lower()] += event.amount
        elif isinstance(event, AbilityUsedEvent) and ".dust." in event.rule:
            self.dust[event.rule.rpartition(".")[2]] += 1

    def _record_lowest_seed_for_score(self, score: FightScore, seed: int) -> None:
        self.first_seeds[score] = min(seed, self.first_seeds.get(score, seed))

    def merge_statistics_from(self, other: SimulationStatistics) -> None:
        for field in fields(SimulationStatistics):
            if isinstance(counts := getattr(self, field.name), Counter):
                counts.update(getattr(other, field.name))
        for score, seed in other.first_seeds.items():
            self._record_lowest_seed_for_score(score, seed)
        self.abilities.merge_statistics_from(other.abilities)
        self.wins_by_elimination += other.wins_by_elimination
        self.actions += other.actions
        self.cpu_seconds += other.cpu_seconds


@define
class PairedComparison:
    """Statistics of several configs on the same seeds.

    `flipped_seed_counts[config_index, won]` counts seeds whose result differs from the previous config's.
    """

    statistics: list[SimulationStatistics]
    flipped_seed_counts: Counter[tuple[int, bool]] = Factory(Counter)

    @classmethod
    def create_empty_statistics(cls, config_count: int) -> PairedComparison:
        return cls([SimulationStatistics() for _ in range(config_count)])

    def merge_statistics_from(self, other: PairedComparison) -> None:
        for statistics, other_statistics in zip(self.statistics, other.statistics, strict=True):
            statistics.merge_statistics_from(other_statistics)
        self.flipped_seed_counts.update(other.flipped_seed_counts)

    def compute_win_rate_difference_interval(self, config_index: int) -> tuple[float, float]:
        return compute_paired_confidence_interval(
            self.flipped_seed_counts[config_index, True],
            self.flipped_seed_counts[config_index, False],
            self.statistics[0].fight_count,
        )
