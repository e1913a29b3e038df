"""The briefing that opens a fight, and the record of the foes that the player has met."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from engine.grid.bitboard import format_coordinates
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.goals import MapEvent
from engine.model.state import FightState
from engine.presentation.objective_text import format_bonus_goal_status, list_reinforcement_previews
from engine.presentation.presenter import get_presenter
from engine.systems.map_events import format_map_event
from engine.systems.objectives import format_objective

MET_FOES_FILE_NAME = "met-foes.txt"


@frozen
class FoeTrick:
    """`foe_id` is the content id, which all copies of the foe share. `entity_id` is its first copy."""

    foe_id: str
    entity_id: EntityId
    name: str
    trick: str


@frozen
class Briefing:
    """`arrivals` and `map_events` are those still to come. `bonus_goal` is "" if the fight has none."""

    title: str
    objective: str
    bonus_goal: str
    arrivals: tuple[str, ...]
    map_events: tuple[str, ...]
    tricks: tuple[FoeTrick, ...]
    rule_reminders: tuple[str, ...]

    def list_briefing_detail_lines(self) -> list[str]:
        """Return everything but `title` and `objective`, as lines."""
        return [
            *filter(None, [self.bonus_goal]),
            *self.arrivals,
            *self.map_events,
            *(f"{foe.name}: {foe.trick}" for foe in self.tricks),
            *self.rule_reminders,
        ]


def _list_reinforcement_lines(fight: FightState) -> tuple[str, ...]:
    """Return one line for each round or trigger that brings arrivals."""
    entries_by_timing: dict[str, list[str]] = {}
    for preview in list_reinforcement_previews(fight):
        entry = f"{fight.get_name(preview.entity_id)} at {format_coordinates(preview.square)}"
        entries_by_timing.setdefault(preview.timing, []).append(entry)
    return tuple(f"Arriving {timing}: {'; '.join(entries)}" for timing, entries in entries_by_timing.items())


def _list_map_event_lines(fight: FightState) -> tuple[str, ...]:
    """Return a line for each pending event. An onslaught's strikes in consecutive rounds share one line."""
    groups: list[list[MapEvent]] = []
    for event in fight.objective.events:
        if event.round < fight.round:
            continue
        previous = groups[-1][-1] if groups else None
        if (
            previous
            and previous.kind == event.kind == "onslaught"
            and (previous.name, previous.round + 1) == (event.name, event.round)
        ):
            groups[-1].append(event)
        else:
            groups.append([event])
    lines = []
    for first, *later_events in groups:
        line = format_map_event(first)
        if later_events:
            line += f", then for {', '.join(str(event.damage) for event in later_events)} in the next rounds"
        lines.append(
            f"{line}. No roll avoids it: beat every foe first." if first.kind == "onslaught" else line
        )
    return tuple(lines)


def build_briefing(fight: FightState, met_foe_ids: Collection[str] = ()) -> Briefing:
    """Return the briefing for the present state, without the tricks of `met_foe_ids` or of beaten foes."""
    tricks: dict[str, FoeTrick] = {}
    for entity_id, monster in fight.monsters.items():
        profile = fight.profiles[entity_id]
        if (
            monster.trick
            and profile.id not in met_foe_ids
            and fight.get_faction(entity_id) != PLAYER_FACTION
            and entity_id not in fight.defeat_states
        ):
            name = profile.base_name or profile.name
            tricks.setdefault(profile.id, FoeTrick(profile.id, entity_id, name, monster.trick))
    return Briefing(
        fight.title,
        format_objective(fight),
        format_bonus_goal_status(fight),
        _list_reinforcement_lines(fight),
        _list_map_event_lines(fight),
        tuple(tricks.values()),
        tuple(get_presenter(fight).list_briefing_lines(fight)),
    )


def _read_met_foe_ids(path: Path) -> set[str]:
    try:
        return set(path.read_text(encoding="utf-8-sig", errors="replace").lower().split())
    except OSError:
        return set()


def _append_met_foe_ids(path: Path, foe_ids: Iterable[str]) -> None:
    """A failed write is ignored: its only effect is that a trick is shown again."""
    with suppress(OSError), path.open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{foe_id}" for foe_id in foe_ids))


def build_briefing_and_mark_seen(
    data_directory: Path, fight: FightState, *, is_watched: bool = False
) -> Briefing:
    """Return the briefing with the tricks that this player has not seen, and record those foes as met.

    A fight that `is_watched` has every trick and records none, so that its output is reproducible.
    """
    if is_watched:
        return build_briefing(fight)
    path = data_directory / MET_FOES_FILE_NAME
    briefing = build_briefing(fight, _read_met_foe_ids(path))
    if briefing.tricks:
        _append_met_foe_ids(path, (foe.foe_id for foe in briefing.tricks))
    return briefing
