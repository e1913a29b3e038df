"""Text and map data for bonus goals, pending arrivals and map events."""

from attrs import frozen

from engine.grid.bitboard import Square, contains_square, decode_square
from engine.model.entities import EntityId
from engine.model.goals import BonusGoal
from engine.model.state import FightState
from engine.systems.bonus_goals import get_bonus_goal_status
from engine.systems.map_events import format_map_event, get_squares_hit_by_map_event
from engine.systems.objectives import get_objective_last_round
from engine.systems.reinforcements import ZONE_RADIUS_FEET

_TRIGGER_LABELS = frozendict(
    {
        "foe-falls": "after a foe falls",
        "captive-freed": "after the captive is freed",
        "alarm": "after a hurt foe survives a turn",
        "structure-hurt": "after a structure is hurt",
        "zone": f"after you come within {ZONE_RADIUS_FEET} ft",
    }
)
_BONUS_LABELS = frozendict(
    {
        "swift": "win by round {rounds}",
        "unbroken": "no Aura broken",
        "no-losses": "lose no one",
        "fall": "finish a foe with a fall",
        "scenery": "hurt a foe with scenery",
        "block": "block an arrival",
        "part": "break a part",
        "hunt": "beat {target}",
    }
)


@frozen
class ArrivalPreview:
    """A visible pending arrival. `round` is 0 until its trigger happens; `timing` describes either case."""

    entity_id: EntityId
    square: Square
    round: int
    timing: str


def list_reinforcement_previews(fight: FightState) -> list[ArrivalPreview]:
    """Return the scheduled arrivals by round, then the triggered ones.

    Summons are omitted, as are arrivals that are due after the objective's last round.
    """
    previews, last_round = [], get_objective_last_round(fight.objective)
    for entity_id, arrival in fight.arrivals.items():
        if arrival.round > last_round:
            continue
        if arrival.round:
            previews.append(
                ArrivalPreview(entity_id, arrival.square, arrival.round, f"round {arrival.round}")
            )
        elif trigger := arrival.rules.trigger:
            previews.append(ArrivalPreview(entity_id, arrival.square, 0, _TRIGGER_LABELS[trigger]))
    return sorted(previews, key=lambda preview: (not preview.round, preview.round))


def format_reinforcement_arrival(fight: FightState, preview: ArrivalPreview) -> str:
    x, y = decode_square(preview.square)
    return f"{preview.timing.capitalize()}: {fight.get_name(preview.entity_id)} at {x + 1},{y + 1}"


def format_bonus_goal(goal: BonusGoal, target_name: str) -> str:
    return _BONUS_LABELS[goal.kind].format(rounds=goal.rounds, target=target_name)


def format_bonus_goal_status(fight: FightState) -> str:
    """Return the bonus goal with its status, or "" if the fight has none."""
    goal = fight.objective.bonus
    if goal is None:
        return ""
    label = format_bonus_goal(goal, "" if goal.target is None else fight.get_name(goal.target))
    suffix = {"open": "", "met": " (met)", "failed": " (missed)"}[get_bonus_goal_status(fight)]
    return f"Bonus: {label}{suffix}"


def list_upcoming_event_lines(fight: FightState) -> list[str]:
    """Return a line for each arrival and map event up to the next round, and for each triggered arrival."""
    last_round = fight.round + 1
    arrivals = [preview for preview in list_reinforcement_previews(fight) if preview.round <= last_round]
    return [
        *(
            format_map_event(event)
            for event in fight.objective.events
            if fight.round <= event.round <= last_round
        ),
        *(format_reinforcement_arrival(fight, preview) for preview in arrivals),
    ]


def list_square_map_event_lines(fight: FightState, square: Square) -> list[str]:
    """Return the Examine lines for the arrivals on `square` and the map events that will affect it."""
    previews = [preview for preview in list_reinforcement_previews(fight) if preview.square == square]
    lines = [f"Arrival: {fight.get_name(preview.entity_id)}, {preview.timing}" for preview in previews]
    if previews and fight.arrivals[previews[0].entity_id].rules.is_blockable:
        damage = fight.monsters[previews[0].entity_id].abilities[0].damage
        lines.append(f"Stand here to delay it a round and take {damage} damage, or wall the square")
    return lines + [
        format_map_event(event)
        for event in fight.objective.events
        if event.round >= fight.round and contains_square(get_squares_hit_by_map_event(fight, event), square)
    ]
