"""A three-line summary of what the foes' turn changed, built from its events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from engine.model import events as ev
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState

RECAP_TITLE = "The foes' turn"


def _describe_recap_event(event: ev.Event) -> tuple[EntityId, str] | None:
    match event:
        case ev.AuraBreakEvent():
            return event.target, "Aura broken"
        case ev.DefeatEvent():
            return event.target, event.fate
        case ev.PartBrokenEvent():
            return event.target, "broken"
        case ev.StatusAppliedEvent():
            return event.target, event.status
        case ev.ArrivalEvent():
            return event.actor, "arrived"
        case ev.MessageEvent(rule="house.phases", actor=int(actor)):
            return actor, "in a new phase"
    return None


def _list_recap_changes_by_entity(events: Sequence[ev.Event]) -> dict[EntityId, list[str]]:
    """Return the changes of each entity, starting with its total damage and healing."""
    totals: Counter[tuple[EntityId, str]] = Counter()
    for event in events:
        if isinstance(event, ev.DamageEvent | ev.HealEvent) and event.amount:
            totals[event.target, "-" if isinstance(event, ev.DamageEvent) else "+"] += event.amount
    changes = [(entity_id, f"{sign}{total}") for (entity_id, sign), total in totals.most_common()]
    changes += filter(None, map(_describe_recap_event, events))
    changes_by_entity = defaultdict(list)
    for entity_id, change in dict.fromkeys(changes):
        changes_by_entity[entity_id].append(change)
    return changes_by_entity


def _count_hits_without_roll(fight: FightState, events: Sequence[ev.Event], faction: int) -> int:
    """Count the team's members damaged by each foe's ability, except those with a roll for that ability."""
    user, hit_count = None, 0
    counted_victims: set[EntityId | None] = set()
    for event in events:
        match event:
            case ev.AbilityUsedEvent() if fight.get_faction(event.actor) != faction:
                user, counted_victims = event.actor, set()
            case ev.RollEvent():
                counted_victims |= {event.actor, event.target}
            case ev.DamageEvent(target=victim) if (
                user is not None
                and event.source == user
                and victim not in counted_victims
                and fight.get_faction(victim) == faction
            ):
                counted_victims.add(victim)
                hit_count += 1
    return hit_count


def _format_attack_count(fight: FightState, events: Sequence[ev.Event], faction: int) -> str:
    """Count the attack rolls of foes, the defense rolls of the team, and the hits that need no roll."""
    results = [
        event.result.success == (event.kind == "attack")
        for event in events
        if isinstance(event, ev.RollEvent)
        and event.kind == ("defense" if fight.get_faction(event.actor) == faction else "attack")
    ]
    results += [True] * _count_hits_without_roll(fight, events, faction)
    return f"{sum(results)} of {len(results)} hit" if results else "none"


def format_enemy_turn_recap(
    fight: FightState, events: Sequence[ev.Event], faction: int = PLAYER_FACTION
) -> tuple[str, ...]:
    """Return a line each for the attacks on `faction`, its changes and the foes' changes."""
    team_entries: list[str] = []
    foe_entries: list[str] = []
    for entity_id, changes in _list_recap_changes_by_entity(events).items():
        if entity_id in fight.profiles:
            entries = team_entries if fight.get_faction(entity_id) == faction else foe_entries
            entries.append(f"{fight.get_name(entity_id)} {', '.join(changes)}")
    movers = {
        event.actor
        for event in events
        if isinstance(event, ev.MoveEvent) and fight.get_faction(event.actor) != faction
    }
    if movers:
        foe_entries.append(f"{len(movers)} moved")
    return (
        f"Attacks: {_format_attack_count(fight, events, faction)}.",
        f"Team: {'; '.join(team_entries) or 'unharmed'}.",
        f"Foes: {'; '.join(foe_entries) or 'no change'}.",
    )


class RecapRecorder:
    """`lines` recap the foes' turns since `faction` last had one, once it has the next."""

    def __init__(self, fight: FightState, faction: int = PLAYER_FACTION) -> None:
        self.faction = faction
        self.lines: tuple[str, ...] = ()
        is_foe_turn = bool(fight.turn_order) and fight.sides[fight.active_side].faction != self.faction
        self._events: list[ev.Event] | None = [] if is_foe_turn else None

    def record_events(self, fight: FightState, events: Iterable[ev.Event]) -> None:
        for event in events:
            if not isinstance(event, ev.TurnStartedEvent):
                if self._events is not None:
                    self._events.append(event)
            elif fight.sides[event.side].faction != self.faction:
                self.lines, self._events = (), self._events or []
            elif self._events is not None:
                self.lines, self._events = format_enemy_turn_recap(fight, self._events, self.faction), None
