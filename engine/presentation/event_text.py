"""Formatting events as log lines."""

from collections.abc import Iterable
from typing import Annotated

from attrs import frozen
from cattrs import override

from engine.dice.rolls import Roll, RollResult, format_roll_modifiers
from engine.grid.bitboard import FEET_PER_SQUARE, get_distance
from engine.model import events as ev
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState
from engine.presentation.presenter import get_presenter

_DEFEAT_TEMPLATES = frozendict(
    {
        "down": "{} is down!",
        "dead": "{} dies.",
        "destroyed": "{} is destroyed.",
        "out": "{} is out of the bout.",
        "withdrawn": "{} withdraws.",
    }
)
_CONSTRUCT_TEMPLATES = frozendict(
    {
        ("decoy", "created"): "  A decoy of {actor} appears.",
        ("decoy", "destroyed"): "  {target} hits only a decoy of {actor}, which bursts.",
        ("spirit", "created"): "  {actor}'s spirit takes shape.",
        ("spirit", "attacks"): "{actor}'s spirit sets upon {target}.",
        ("glyph", "created"): "  {actor}'s glyph lights up the ground.",
    }
)
# The `MoveEvent.verb`s that describe one part of a move, not its whole distance.
_CROSSINGS_BY_VERB = frozendict(leaps="leap", jumps="jump", climbs="climb")
_ROLL_OUTCOME_LABELS = frozendict(
    {"attack": ("hit", "miss"), "combo": ("all hit", "all miss"), "defense": ("defended", "fails")}
)


@frozen
class LogLine:
    """`tone` is from the player's point of view. `policy_reason` is a policy's motive for the action."""

    text: str
    rule: str = ""
    tone: ev.Tone = "plain"
    policy_reason: Annotated[str, override(rename="why")] = ""
    is_consequence: bool = False  # whether the line is a result of the previous one


def _is_consequence_event(event: ev.Event) -> bool:
    if isinstance(event, ev.MessageEvent):
        return event.is_consequence
    if isinstance(event, ev.ConstructEvent):
        return event.change != "attacks"
    return isinstance(
        event,
        ev.DamageEvent
        | ev.HealEvent
        | ev.StatusAppliedEvent
        | ev.AuraBreakEvent
        | ev.DefeatEvent
        | ev.PartBrokenEvent
        | ev.CoolChangedEvent,
    )


def format_events(fight: FightState, events: Iterable[ev.Event]) -> list[LogLine]:
    """Format `events`. A cost, an ability use and its roll share a line, as do related statuses."""
    lines = []
    for group in _group_events_by_log_line(events):
        main_events = [event for event in group if not isinstance(event, ev.ResourceSpentEvent)] or group
        text, tone = _format_event_group(fight, group)
        if text:
            event = main_events[0]
            lines.append(LogLine(text, event.rule, tone, is_consequence=_is_consequence_event(event)))
    return lines


def _group_events_by_log_line(events: Iterable[ev.Event]) -> list[list[ev.Event]]:
    groups: list[list[ev.Event]] = []
    for event in events:
        if groups and _belongs_to_event_group(groups[-1], event):
            groups[-1].append(event)
        else:
            groups.append([event])
    return groups


def _belongs_to_event_group(group: list[ev.Event], event: ev.Event) -> bool:
    ability_use = next((member for member in group if isinstance(member, ev.AbilityUsedEvent)), None)
    match group[-1], event:
        case ((ev.ResourceSpentEvent() | ev.AbilityUsedEvent()) as last, ev.ResourceSpentEvent() as cost):
            return last.actor == cost.actor
        case ev.ResourceSpentEvent() as cost, ((ev.AbilityUsedEvent() | ev.RollEvent()) as action_event) if (
            ability_use is None
        ):
            return cost.actor == action_event.actor
        case ev.ResourceSpentEvent() | ev.AbilityUsedEvent(), ev.RollEvent(
            kind="attack" | "check"
        ) as roll if ability_use:
            return ability_use.actor == roll.actor and len({ability_use.target, roll.target} - {None}) < 2
        case ev.ConstructEvent(change="created") as first, ev.ConstructEvent(change="created") as second:
            return (first.actor, first.kind) == (second.actor, second.kind)
        case ev.StatusAppliedEvent(), ev.StatusAppliedEvent() as new:
            earlier = [member for member in group if isinstance(member, ev.StatusAppliedEvent)]
            return all(
                member.status == new.status and member.target != new.target for member in earlier
            ) or all(
                member.target == new.target and "cover" not in (member.status, new.status)
                for member in earlier
            )
    return False


def _join_words(words: Iterable[str]) -> str:
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} and {last}" if others else last


def _format_status_events(fight: FightState, events: list[ev.StatusAppliedEvent]) -> str:
    singular, plural = ("has", "have") if events[0].status == "cover" else ("is", "are")
    verb = plural if len({event.target for event in events}) > 1 else singular
    names, statuses = (fight.get_name(event.target) for event in events), (event.status for event in events)
    return f"  {_join_words(names)} {verb} {_join_words(statuses)}."


def _format_ability_use(fight: FightState, event: ev.AbilityUsedEvent, target: EntityId | None) -> str:
    target_text = "" if target is None or target == event.actor else f" on {fight.get_name(target)}"
    return f"{fight.get_name(event.actor)} uses {event.name}{target_text}"


def _format_event_group(fight: FightState, group: list[ev.Event]) -> tuple[str, ev.Tone]:
    costs = ", ".join(
        f"{member.amount} {member.resource}" for member in group if isinstance(member, ev.ResourceSpentEvent)
    )
    cost_text = f" ({costs})" if costs else ""
    match [member for member in group if not isinstance(member, ev.ResourceSpentEvent)] or group:
        case [ev.AbilityUsedEvent() as ability_use, ev.RollEvent() as roll]:
            target = roll.target if roll.target in fight.profiles else ability_use.target
            return _format_roll_event(
                fight, roll, _format_ability_use(fight, ability_use, target) + cost_text
            )
        case [ev.RollEvent() as roll]:
            return _format_roll_event(fight, roll, _format_roll_label(fight, roll) + cost_text)
        case [ev.AbilityUsedEvent() as ability_use]:
            return f"{_format_ability_use(fight, ability_use, ability_use.target)}{cost_text}.", "plain"
        case [ev.ResourceSpentEvent() as cost, *_]:
            return f"{fight.get_name(cost.actor)} spends {costs}.", "quiet"
        case [ev.StatusAppliedEvent(), *_]:
            return _format_status_events(
                fight, [member for member in group if isinstance(member, ev.StatusAppliedEvent)]
            ), "plain"
        case [ev.ConstructEvent(kind="decoy") as decoy, _, *_]:
            tone = _get_log_line_tone(fight, decoy.actor, is_beneficial=True)
            return f"  {len(group)} decoys of {fight.get_name(decoy.actor)} appear.", tone
        case [ev.CoolChangedEvent() as cool_change]:
            return _format_cool_change(cool_change)
    return _format_event(fight, group[0])


def _format_cool_change(event: ev.CoolChangedEvent) -> tuple[str, ev.Tone]:
    if event.change > 0:
        return f"  {event.cause}! Cool rises to {event.total}.", "good"
    return f"  {event.cause}! Cool falls to {event.total}.", "bad"


def _format_die_faces(faces: tuple[int, ...]) -> str:
    return f"[{','.join(map(str, faces))}]"


def _format_roll_total(roll: Roll, result: RollResult) -> str:
    dropped = f" (drops {result.dropped})" if result.dropped else ""
    return (
        f"{_format_die_faces(result.faces)}{dropped}{format_roll_modifiers(roll.modifiers)} = {result.total}"
    )


def _get_log_line_tone(fight: FightState, entity_id: EntityId, *, is_beneficial: bool) -> ev.Tone:
    return "good" if is_beneficial == (fight.get_faction(entity_id) == PLAYER_FACTION) else "bad"


def _format_roll_label(fight: FightState, event: ev.RollEvent) -> str:
    target = f" {fight.get_name(event.target)}" if event.target in fight.profiles else ""
    if event.target == event.actor:
        target = ""
    return f"{fight.get_name(event.actor)} {event.label}{target}"


def _format_roll_event(fight: FightState, event: ev.RollEvent, label: str) -> tuple[str, ev.Tone]:
    roll, result, get_name = event.roll, event.result, fight.get_name
    text = f"{label}: {_format_roll_total(roll, result)}"
    if event.other_rolls:
        other_totals = ", ".join(
            f"{get_name(entity_id)} {_format_roll_total(other_roll, other_result)}"
            for entity_id, other_roll, other_result in event.other_rolls
        )
        text += f" (also {other_totals})"
    natural = get_presenter(fight).natural_labels.get(result.natural, "")
    if not roll.threshold_name and not roll.threshold:
        return text + natural, "plain"
    success_label, failure_label = _ROLL_OUTCOME_LABELS.get(event.kind, ("success", "fails"))
    verdict = success_label if result.success else failure_label
    return f"{text} {roll.threshold_text}, {verdict}.{natural}", "plain"


def _format_damage_event(fight: FightState, event: ev.DamageEvent) -> tuple[str, ev.Tone]:
    text = f"  {fight.get_name(event.target)} takes {event.amount}"
    if event.faces or any(modifier.name for modifier in event.modifiers):
        terms = [_format_die_faces(event.faces)] if event.faces else []
        for modifier in event.modifiers:
            terms.append(f"{modifier.value:+}" if terms else str(modifier.value))
            if modifier.name:
                terms.append(modifier.name)
        text += f": {' '.join(terms)}"
    return text, _get_log_line_tone(fight, event.target, is_beneficial=False)


def _format_move_event(fight: FightState, event: ev.MoveEvent) -> str:
    name, feet = fight.get_name(event.actor), get_distance(event.origin, event.to) * FEET_PER_SQUARE
    if crossing := _CROSSINGS_BY_VERB.get(event.verb):
        return f"{name} moves {feet} ft, with a {crossing}."
    return f"{name} {event.verb} {feet} ft."


def _get_defeat_message_template(fight: FightState, event: ev.DefeatEvent) -> str:
    if event.fate == "destroyed":
        kind = fight.profiles[event.target].kind
        if kind == "grimm":
            return "{} dissolves."
        if kind in ("criminal", "huntsman"):
            return "{} is beaten."
    return _DEFEAT_TEMPLATES[event.fate]


def _format_event(fight: FightState, event: ev.Event) -> tuple[str, ev.Tone]:
    get_name = fight.get_name
    match event:
        case ev.RoundStartedEvent():
            return f"Round {event.round}", "heading"
        case ev.DamageEvent():
            return _format_damage_event(fight, event)
        case ev.HealEvent():
            tone = _get_log_line_tone(fight, event.target, is_beneficial=True)
            return f"  {get_name(event.target)} recovers {event.amount}.", tone
        case ev.MoveEvent():
            return _format_move_event(fight, event), "quiet"
        case ev.AuraBreakEvent():
            return f"  {get_name(event.target)}'s Aura breaks!", "loud"
        case ev.DefeatEvent():
            text = _get_defeat_message_template(fight, event).format(get_name(event.target))
            return f"  {text}", _get_log_line_tone(fight, event.target, is_beneficial=False)
        case ev.PartBrokenEvent():
            return f"  Broken: {get_name(event.target)}!", "loud"
        case ev.ArrivalEvent():
            return f"{get_name(event.actor)} joins the fight!", "loud"
        case ev.MessageEvent():
            actor, target = (
                "" if entity_id is None else get_name(entity_id) for entity_id in (event.actor, event.target)
            )
            text = event.text.format(actor=actor, target=target, detail=event.detail)
            return f"  {text}" if event.is_consequence else text, event.tone
        case ev.ConstructEvent():
            target = "" if event.target is None else get_name(event.target)
            template = _CONSTRUCT_TEMPLATES.get((event.kind, event.change), "")
            tone = _get_log_line_tone(fight, event.actor, is_beneficial=True)
            return template.format(actor=get_name(event.actor), target=target), tone
        case ev.FightEndedEvent():
            return event.reason, "loud"
    return "", "plain"
