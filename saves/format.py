"""The versioned JSON format of a save: its envelope, migrations and fight payload."""

from __future__ import annotations  # or defining a class would resolve the lazy imports in its fields

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Annotated, Any, Never

from attrs import Factory, frozen
from cattrs import override

from engine.model.actions import Action
from engine.serialization.converter import STRUCTURE_ERRORS, converter
lazy from engine.dice.sources import SeededDice
lazy from engine.model.scenario import Scenario
lazy from engine.presentation.event_text import LogLine
lazy from engine.registry import RULESETS
lazy from engine.runner import FightRunner, Snapshot
lazy from engine.setup.skirmish_config import SkirmishConfig
lazy from saves.checksum import SEAL_KEYS, ChecksumError, add_document_checksum, verify_document_checksum
lazy from saves.format_1.migration import migrate_to_format_2
lazy from saves.format_1.verification import verify_format_1_checksum
lazy from saves.json_delta import Delta, apply_json_delta

SAVE_FORMAT_VERSION = 2
MAX_ROLL_COUNT = 5_000_000
MAX_SAVED_LOG_LINES = 200
DefaultAnswers = dict[int, dict[str, str]]  # by entity id, then by question kind
# `MIGRATIONS[n]` converts a document of format n to format n + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda data: migrate_to_format_2(data)
}
UNVERIFIED_NOTICE = (
    "The keys of this format 1 save were reordered, so its checksum cannot confirm its values, "
    "and fighters may act in another order."
)


class SaveError(Exception):
    """A save cannot be read or written. The message is for the player."""


class NewerFormatError(SaveError):
    pass


@frozen
class SaveSummary:
    """The fields shown in a list of saves. `kind` is "skirmish" or "campaign"."""

    kind: str
    name: str
    rules: str
    team: str
    location: Annotated[str, override(rename="place")]
    act: str = ""  # the campaign act that contains `location`, if any
    challenge: str = ""  # a campaign's challenge, as displayed
    is_ironman: bool = False

    @property
    def act_and_location(self) -> str:
        return f"{self.act} · {self.location}" if self.act else self.location


_latest_scenario: list[tuple[Scenario, Any]] = []


def _unstructure_scenario(scenario: Scenario) -> Any:
    """Reuse the previous result for the same object, since every save of a fight repeats its scenario."""
    for cached_scenario, data in _latest_scenario:
        if cached_scenario is scenario:
            return data
    data = converter.unstructure(scenario)
    _latest_scenario[:] = [(scenario, data)]
    return data


@frozen
class SessionState:
    """The saved state of a fight session, apart from its `FightRunner`.

    `used_remarks` holds the remarks already made in this fight. `is_taken_over` marks a fight continued from
    a replay.
    """

    scenario: Annotated[Scenario, override(unstruct_hook=_unstructure_scenario)]
    skirmish_config: Annotated[SkirmishConfig | None, override(rename="request")] = None
    log: tuple[LogLine, ...] = ()
    default_answers: Annotated[DefaultAnswers, override(rename="habits")] = Factory(dict)
    used_remarks: Annotated[tuple[str, ...], override(rename="said")] = ()
    is_taken_over: bool = False


@frozen
class ControllerAssignment:
    seed: int
    controllers: Annotated[dict[int, str], override(rename="seats")]
    prioritized_teammates: Annotated[tuple[int, ...], override(rename="yielded")]


def serialize_fight(fight_runner: FightRunner, session_state: SessionState) -> dict[str, Any]:
    unstructure = converter.unstructure
    return {
        "now": unstructure(
            Snapshot(fight_runner.fight, fight_runner.dice.roll_count, len(fight_runner.action_history))
        ),
        "boundary": unstructure(fight_runner.action_start_snapshot)
        if fight_runner.action_start_snapshot
        else None,
        "seating": unstructure(
            ControllerAssignment(
                fight_runner.dice.seed, fight_runner.controllers, fight_runner.prioritized_teammates
            )
        ),
        "record": unstructure(fight_runner.action_history, list[Action]),
        "sitting": unstructure(session_state),
    }


def restore_seeded_dice(seed: int, roll_count: int) -> SeededDice:
    if not 0 <= roll_count <= MAX_ROLL_COUNT:
        raise ValueError(f"roll_count {roll_count} is not in 0..{MAX_ROLL_COUNT}")
    return SeededDice(seed, roll_count)


def _deserialize_snapshot(data: Any) -> Snapshot:
    rulesets = RULESETS  # first, because resolving this import registers the tags that `data` holds
    snapshot = converter.structure(data, Snapshot)
    fight: Any = snapshot.fight
    fight.attach_ruleset(rulesets[fight.tag](fight.config))
    return snapshot


def deserialize_fight(data: dict[str, Any]) -> tuple[FightRunner, SessionState]:
    """Invert `serialize_fight`. If the current state is unreadable, resume at the start of its action."""
    action_start = _deserialize_snapshot(data["boundary"]) if data["boundary"] else None
    try:
        current = _deserialize_snapshot(data["now"])
    except STRUCTURE_ERRORS:
        if action_start is None:
            raise
        current, action_start = action_start, None
    assignment = converter.structure(data["seating"], ControllerAssignment)
    if assignment.controllers.keys() != current.fight.profiles.keys() - current.fight.parts.keys():
        raise ValueError("the entity ids in `seating` differ from the fight's")
    action_history = converter.structure(data["record"][: current.action_count], list[Action])
    dice = restore_seeded_dice(assignment.seed, current.roll_count)
    fight_runner = FightRunner(
        current.fight,
        dice,
        assignment.controllers,
        keeps_snapshots=True,
        action_history=action_history,
        prioritized_teammates=assignment.prioritized_teammates,
        action_start_snapshot=action_start,
    )
    return fight_runner, converter.structure(data["sitting"], SessionState)


def dump_compact_json(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), check_circular=False)


def build_save_envelope(summary: SaveSummary, payload: dict[str, Any]) -> dict[str, Any]:
    return add_document_checksum(
        {"format": SAVE_FORMAT_VERSION, "summary": converter.unstructure(summary), "game": payload}
    )


def _verify_checksum_as_format_version(data: Any, version: int) -> tuple[dict[str, Any], bool]:
    """Return the document and whether its checksum matches. Other keys, as in a crash report, are ignored."""
    if version == 1:
        return verify_format_1_checksum(data)
    sealed = {key: data[key] for key in ("summary", "game", *SEAL_KEYS)}
    return verify_document_checksum({"format": version} | sealed), True


def _reject_unknown_format(data: Any, version: int) -> Never:
    """A document that matches its checksum as a known format is not newer: its `format` is damaged."""
    is_damaged = version < 1
    for known_version in range(1, SAVE_FORMAT_VERSION + 1):
        with suppress(*STRUCTURE_ERRORS):
            is_damaged |= _verify_checksum_as_format_version(data, known_version)[1]
    if is_damaged:
        raise ChecksumError
    raise NewerFormatError(
        f"it is in save format {version}, "
        f"and this version reads up to {SAVE_FORMAT_VERSION}: upgrade the game"
    )


def parse_save_envelope(
    data: Any, notices: set[str] | None = None, deltas: Sequence[Delta] = ()
) -> tuple[SaveSummary, dict[str, Any]]:
    """Verify a document, apply the `deltas` of its change log, and migrate it.

    A reordered format 1 document may be impossible to verify. It is accepted only if the caller passes
    `notices`, which then receives `UNVERIFIED_NOTICE`.
    """
    version = converter.structure(data["format"], int)
    if not 1 <= version <= SAVE_FORMAT_VERSION:
        _reject_unknown_format(data, version)
    data, is_verified = _verify_checksum_as_format_version(data, version)
    if not is_verified:
        if notices is None:
            raise ChecksumError
        notices.add(UNVERIFIED_NOTICE)
    data = reduce(apply_json_delta, deltas, data)
    for source_version in range(version, SAVE_FORMAT_VERSION):
        data = MIGRATIONS[source_version](data)
    return converter.structure(data["summary"], SaveSummary), data["game"]
