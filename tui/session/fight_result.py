"""The content of a finished fight's result: contributions, the turning point and the baseline."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import tanh

from attrs import define, frozen

from ai.playtest.autoplay import play_automated_fight
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.registry import BUILTIN_POLICIES
from engine.model import events as ev
from engine.model.actions import TURN_QUESTION
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.replay_frames import Frame
from engine.model.state import FightOutcome, FightState
from engine.presentation.event_text import format_events
from engine.presentation.objective_text import format_bonus_goal_status
from engine.serialization.converter import STRUCTURE_ERRORS
from engine.systems.bonus_goals import get_bonus_goal_status
from engine.systems.intents import list_executable_intents
from saves import replays
from tui.session.fight import FightSession

PARTIAL_RECORD_NOTICE = "These figures start where the fight was resumed: its earlier steps no longer replay."


@define
class HeroContribution:
    """`damage_dealt` counts only enemies. `intents_spoiled` excludes those of foes that the hero defeated."""

    entity_id: EntityId
    name: str
    damage_dealt: int = 0
    foes_defeated: int = 0
    intents_spoiled: int = 0
    healing_given: int = 0
    damage_taken: int = 0

    def format_summary(self) -> str:
        optional_facts = {
            "beat {}": self.foes_defeated,
            "spoiled {}": self.intents_spoiled,
            "healed {}": self.healing_given,
        }
        facts = [template.format(count) for template, count in optional_facts.items() if count]
        return ", ".join([f"dealt {self.damage_dealt}", *facts, f"took {self.damage_taken}"])


@frozen
class TurningPoint:
    """The action that moved the outlook most toward the result. `frame_index` is its first replay frame."""

    round: int
    actor: EntityId
    description: str
    frame_index: int


@frozen
class FightResult:
    """`is_complete` is false if the start of a resumed fight no longer replays, so that it is not counted."""

    contributions: tuple[HeroContribution, ...]
    turning_point: TurningPoint | None
    bonus_goal: str
    is_complete: bool

    def list_result_lines(self) -> list[str]:
        lines = [f"{hero.name}: {hero.format_summary()}" for hero in self.contributions]
        if point := self.turning_point:
            lines.append(f"Turning point, round {point.round}: {point.description}")
        return [*lines, *filter(None, [self.bonus_goal, "" if self.is_complete else PARTIAL_RECORD_NOTICE])]


@frozen
class BaselineResult:
    """How `DEFAULT_POLICY` fares with the whole team, on the same scenario and dice seed."""

    result: str
    round: int
    fallen_count: int
    is_bonus_met: bool

    def format_summary(self) -> str:
        facts = [f"{self.result} in round {self.round}", f"{self.fallen_count or 'no one'} down"]
        facts += ["bonus met"] if self.is_bonus_met else []
        return f"{DEFAULT_POLICY.capitalize()} on this seed: {', '.join(facts)}"


@frozen
class _RecordedAction:
    """A turn action together with the answers to its prompts. `frame` is the first of its frames."""

    frame_index: int
    frame: Frame
    before: FightState
    after: FightState
    events: tuple[ev.Event, ...]


def get_viewer_outcome(session: FightSession) -> FightOutcome:
    """Return the outcome for `session.viewer_faction`. The rules word it for `PLAYER_FACTION`."""
    fight, outcome = session.fight, session.fight.outcome
    assert outcome is not None
    if session.viewer_faction == PLAYER_FACTION or outcome.result == "Draw":
        return outcome
    reason = f"For {fight.sides[0].name}: {outcome.reason}"
    is_winner = outcome.winner == session.viewer_faction
    return FightOutcome("Victory" if is_winner else "Defeat", reason, outcome.winner)


def _load_frame_state(frame: Frame, session: FightSession) -> FightState | None:
    """Return the state of `frame` with the ruleset attached, or None if a replay file's state is invalid."""
    with suppress(*STRUCTURE_ERRORS):
        fight = frame.fight.clone_state()
        fight.attach_ruleset(session.fight.rules)
        return fight
    return None


def _iter_recorded_actions(frames: Sequence[Frame], session: FightSession) -> Iterator[_RecordedAction]:
    start_indexes = [
        index
        for index, frame in enumerate(frames)
        if index and (frame.action is None or frame.action.question_kind == TURN_QUESTION)
    ]
    before = _load_frame_state(frames[start_indexes[0] - 1], session) if start_indexes else None
    for start, end in zip(start_indexes, [*start_indexes[1:], len(frames)], strict=False):
        after = _load_frame_state(frames[end - 1], session)
        if before and after:
            events = tuple(event for frame in frames[start:end] for event in frame.events)
            yield _RecordedAction(start, frames[start], before, after, events)
        before = after


def _count_hero_statistics(
    fight: FightState, frames: Sequence[Frame], heroes: dict[EntityId, HeroContribution], faction: int
) -> None:
    last_attackers: dict[EntityId, EntityId | None] = {}
    for event in (event for frame in frames for event in frame.events):
        match event:
            case ev.DamageEvent(target=target) if target in heroes:
                heroes[target].damage_taken += event.amount
            case ev.DamageEvent(target=target, source=source) if fight.get_faction(target) != faction:
                last_attackers[target] = source
                if source in heroes:
                    heroes[source].damage_dealt += event.amount
            case ev.HealEvent(source=source) if source in heroes:
                heroes[source].healing_given += event.amount
            case ev.DefeatEvent(target=target) if (attacker := last_attackers.pop(target, None)) in heroes:
                heroes[attacker].foes_defeated += 1


def _count_spoiled_intents(action: _RecordedAction, actor: EntityId) -> int:
    """Return 0 if `action` ended the turn or the fight, or removed `actor`: intents then expire anyway."""
    if action.after.turn != action.before.turn or action.after.outcome or not action.after.is_active(actor):
        return 0
    lost_intents = set(list_executable_intents(action.before)) - set(list_executable_intents(action.after))
    return sum(action.after.is_active(foe) for foe in lost_intents)


def _find_turning_point(session: FightSession, actions: Sequence[_RecordedAction]) -> TurningPoint | None:
    """The outlook is compressed so that a swing counts most while the fight is even."""
    outcome, get_outlook = session.fight.outcome, session.dispatcher.tactics.outlook
    if outcome is None or outcome.result == "Draw":
        return None
    direction = 1 if outcome.result == "Victory" else -1

    def get_swing(action: _RecordedAction) -> float:
        return direction * (tanh(get_outlook(action.after, 0)) - tanh(get_outlook(action.before, 0)))

    action = max(
        [action for action in actions if not action.after.outcome] or actions, key=get_swing, default=None
    )
    if action is None or get_swing(action) <= 0 or (caption := action.frame.caption) is None:
        return None
    decisive_events = [
        event
        for event in action.events
        if isinstance(event, ev.DefeatEvent | ev.AuraBreakEvent | ev.ArrivalEvent)
    ]
    sentences = [line.text.strip() for line in format_events(action.after, decisive_events)]
    damage = sum(event.amount for event in action.events if isinstance(event, ev.DamageEvent))
    damage_text = f", {damage} damage" if damage else ""
    if spoiled_count := _count_spoiled_intents(action, caption.actor):
        sentences.append(f"It spoils {spoiled_count} intent{'' if spoiled_count == 1 else 's'}.")
    description = " ".join(
        [f"{session.fight.get_name(caption.actor)}, {caption.label}{damage_text}.", *sentences]
    )
    return TurningPoint(action.before.round, caption.actor, description, action.frame_index)


def build_fight_result(session: FightSession) -> FightResult:
    """Summarise the finished `session` by replaying it, which includes any actions before a resume."""
    fight, frames = session.fight, replays.build_replay(session.runner, session.state).frames
    faction = session.viewer_faction
    heroes = {
        entity_id: HeroContribution(entity_id, fight.get_name(entity_id))
        for entity_id in (fight.loadouts if faction == PLAYER_FACTION else session.runner.controllers)
        if fight.get_faction(entity_id) == faction and entity_id not in fight.arrivals
    }
    _count_hero_statistics(fight, frames, heroes, faction)
    actions = list(_iter_recorded_actions(frames, session))
    for action in actions:
        if (caption := action.frame.caption) and caption.actor in heroes:
            heroes[caption.actor].intents_spoiled += _count_spoiled_intents(action, caption.actor)
    return FightResult(
        tuple(heroes.values()),
        _find_turning_point(session, actions),
        format_bonus_goal_status(fight) if faction == PLAYER_FACTION else "",
        is_complete=len(frames) > len(session.runner.action_history),
    )


def has_ai_baseline(session: FightSession) -> bool:
    """The baseline plays `PLAYER_FACTION`, so it says nothing about another side's play."""
    return session.viewer_faction == PLAYER_FACTION


def build_ai_baseline_task(session: FightSession) -> Callable[[], BaselineResult]:
    """Return a function that plays the baseline. It reads only immutable data, so any thread may call it.

    An enemy keeps its policy if that is built in.
    """
    rules, scenario, seed = session.fight.rules, session.state.scenario, session.runner.dice.seed
    team = {
        entity_id
        for entity_id in session.fight.profiles
        if session.fight.get_faction(entity_id) == PLAYER_FACTION
    }
    controllers = {
        entity_id: name if name in BUILTIN_POLICIES and entity_id not in team else DEFAULT_POLICY
        for entity_id, name in session.initial_controllers.items()
    }

    def play_baseline() -> BaselineResult:
        fight = play_automated_fight(rules, scenario, seed, controllers).fight
        assert fight.outcome is not None
        return BaselineResult(
            fight.outcome.result,
            fight.round,
            sum(
                state != "withdrawn" for entity_id, state in fight.defeat_states.items() if entity_id in team
            ),
            is_bonus_met=get_bonus_goal_status(fight) == "met",
        )

    return play_baseline
