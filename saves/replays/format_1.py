"""Conversion of replay format 1, which stores only a fight's content, actions and state fingerprints.

The actions are applied under the current rules for as long as the fingerprints match.
"""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from attrs import frozen

from engine.model.actions import Action, IllegalActionError
from engine.model.replay_frames import Frame
from engine.model.ruleset import Ruleset
from engine.model.scenario import Scenario
from engine.model.state import FightState
from engine.runner import FightRunner
from engine.serialization.converter import CONTROL_CHARACTERS, converter
from saves.replays.recording import record_action, record_opening_frame

# When a rule change gives a content value another meaning or default, add a function here that rewrites
# the plain data in place so that it means what it did. It gets a file's `fight` object, with the keys
# `rules`, `numbers`, `scenario` and `answers`. Measure with `python -m tests.bench.replays`.
CONTENT_MIGRATIONS: list[Callable[[dict[str, Any]], None]] = []

# Fingerprints cover these statuses and the scenario's own members, and nothing that was added later.
FINGERPRINTED_STATUSES = frozenset(
    """armoured blinded bound burrowing charmed chilled cleaved confused cover crippled disarmed down exposed
    flying frenzied grounded held hidden inspired misled nullified pack relentless seeded shielded spined
    spoiled staggered steady stunned swarm swift untouchable wary weakened""".split()  # noqa: SIM905
)


@frozen
class Conversion:
    """`stop_reason` is empty if `frames` reach the end of the recording."""

    frames: tuple[Frame, ...]
    stop_reason: str = ""
    remaining_decisions: tuple[str, ...] = ()


def migrate_replay_content(data: dict[str, Any]) -> None:
    for migrate in CONTENT_MIGRATIONS:
        migrate(data)


def compute_state_fingerprint(frame: Frame, member_count: int) -> str:
    fight, member_ids = frame.fight, range(member_count)
    tables = [
        [(entity_id, component_table[entity_id]) for entity_id in member_ids if entity_id in component_table]
        for component_table in (fight.at, fight.aura, fight.health, fight.defeat_states)
    ]
    statuses = [
        sorted(FINGERPRINTED_STATUSES.intersection(fight.statuses[entity_id])) for entity_id in member_ids
    ]
    state = (frame.roll_count, fight.turn, tables, statuses, fight.outcome and fight.outcome.result)
    return f"{zlib.crc32(json.dumps(state).encode()) & 0xFFFFFF:06x}"


def convert_stored_actions_to_frames(
    rules: Ruleset,
    scenario: Scenario,
    seed: int,
    *,
    controllers: dict[int, str],
    stored_actions: list[Any],
    fingerprints: list[str],
) -> Conversion:
    """Apply `stored_actions`, which are plain data, until a fingerprint differs.

    `fingerprints` has one entry for the initial state and one for each action.
    """
    if len(fingerprints) != len(stored_actions) + 1:
        raise ValueError(f"{len(fingerprints)} fingerprints do not match {len(stored_actions)} actions")
    fight_runner, opening = record_opening_frame(rules, scenario, seed, controllers=controllers)
    frames, reason = [opening], ""
    if compute_state_fingerprint(opening, len(scenario.participants)) != fingerprints[0]:
        reason = "the current rules open this fight differently, and their opening is shown"
    while not reason and len(frames) <= len(stored_actions):
        result = _apply_stored_action(fight_runner, stored_actions[len(frames) - 1], frames[-1])
        if isinstance(result, str):
            reason = result
        elif compute_state_fingerprint(result, len(scenario.participants)) != fingerprints[len(frames)]:
            rule_ids = ", ".join(dict.fromkeys(event.rule for event in result.events if event.rule))
            reason = "the current rules give it another outcome"
            if rule_ids:
                reason += f" (see {rule_ids})"
        else:
            frames.append(result)
    remaining = tuple(
        _describe_stored_action(opening.fight, stored_action)
        for stored_action in stored_actions[len(frames) - 1 :]
    )
    return Conversion(tuple(frames), reason, remaining)


def _apply_stored_action(fight_runner: FightRunner, stored_action: Any, previous: Frame) -> Frame | str:
    """Return the next frame, or the reason why there is none."""
    try:
        return record_action(fight_runner, converter.structure(stored_action, Action), previous)
    except IllegalActionError as error:
        return f"the current rules do not allow it ({error})"
    except Exception:  # an action recorded under other rules may fail in any way
        return "the current rules have no such action"


def _describe_stored_action(fight: FightState, stored_action: Any) -> str:
    """Describe `stored_action` from its data alone, because the state at that point is unknown."""
    with suppress(LookupError, TypeError, AttributeError):
        text = f"{fight.get_name(stored_action['actor'])}: {stored_action['type'].rpartition('.')[2]}"
        if stored_action.get("target") in fight.profiles:
            text += f" → {fight.get_name(stored_action['target'])}"
        return CONTROL_CHARACTERS.sub(" ", text[:200])
    return "an unreadable decision"
