"""Replay files: a fight's scenario and rules configuration, and the events and state changes of each step.

Viewing a replay applies no action, so it is independent of later rule changes. Format 1 is converted on load.
"""

import json
import re
from pathlib import Path
from typing import Annotated, Any
lazy from importlib import metadata

from attrs import astuple, evolve, frozen
from cattrs import override

from engine.model.actions import Action
from engine.model.replay_frames import Frame
from engine.model.ruleset import Ruleset
from engine.model.scenario import MAX_COMBATANTS, Scenario
from engine.registry import RULESETS
from engine.runner import FightRunner
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from engine.setup.skirmish_config import SkirmishConfig
from saves.checksum import ChecksumError, add_document_checksum, compute_checksum, verify_document_checksum
from saves.files import write_atomically
from saves.format import SaveError, SessionState, dump_compact_json
from saves.replay_directory import REPLAYS_DIRECTORY
from saves.replays import format_1
from saves.replays.codec import decode_replay_frames, encode_replay_frames
from saves.replays.limits import MAX_REPLAY_ACTIONS, MAX_REPLAY_BYTES, validate_number_limits
from saves.replays.recording import record_replay_frames

REPLAY_FORMAT_VERSION = 2
REPLAY_FORMAT_KEY = "remnant-replay"


@frozen
class ReplayHeader:
    """The stored fields other than the frames.

    `notice` explains any missing frames. `remaining_decisions` describes the actions recorded after the last
    frame.
    """

    version: str
    rules: str
    seed: int
    skirmish_config: Annotated[SkirmishConfig | None, override(rename="request")]
    controllers: Annotated[dict[int, str], override(rename="seats")]
    scenario: Scenario
    rules_config_data: Annotated[dict[str, Any], override(rename="numbers")]
    notice: str = ""
    remaining_decisions: tuple[str, ...] = ()

    @property
    def ruleset(self) -> Ruleset:
        ruleset_type = RULESETS[self.rules]
        return ruleset_type(converter.structure(self.rules_config_data, ruleset_type.config_type))


@frozen(kw_only=True)
class Replay(ReplayHeader):
    """`frames` has one entry for the initial state and one for each action."""

    frames: tuple[Frame, ...]

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(frame.action for frame in self.frames if frame.action)


def get_game_version() -> str:
    try:
        return metadata.version("remnant-tactics")
    except metadata.PackageNotFoundError:
        return "unreleased"


def build_replay(fight_runner: FightRunner, session_state: SessionState) -> Replay:
    """Return the replay of the fight up to its current state."""
    rules, frames, notice = (
        fight_runner.fight.rules,
        record_replay_frames(fight_runner, session_state.scenario),
        "",
    )
    if not frames[0].events:  # an opening always has events
        notice = f"It starts in round {frames[0].fight.round}: the fight was begun under other rules."
    return Replay(
        get_game_version(),
        rules.id,
        fight_runner.dice.seed,
        skirmish_config=session_state.skirmish_config,
        controllers=dict(fight_runner.controllers),
        scenario=session_state.scenario,
        rules_config_data=converter.unstructure(rules.config),
        notice=notice,
        frames=frames,
    )


def serialize_replay(replay: Replay) -> str:
    header = converter.unstructure(replay, ReplayHeader)
    document = {
        REPLAY_FORMAT_KEY: REPLAY_FORMAT_VERSION,
        "fight": header,
        "frames": encode_replay_frames(replay.frames),
    }
    text = dump_compact_json(add_document_checksum(document)) + "\n"
    if len(text) > MAX_REPLAY_BYTES:
        raise SaveError(f"the replay would be larger than the limit of {MAX_REPLAY_BYTES >> 20} MB")
    return text


def write_replay(replay: Replay, path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, serialize_replay(replay))
    except OSError as error:
        raise SaveError(f"the replay could not be saved: {error.strerror}") from error
    return path


def save_replay(replay: Replay, data_directory: Path) -> Path:
    """Write `replay` under `data_directory` and return its path, which includes a hash of the fight."""
    title = re.sub(r"[^a-z0-9]+", "-", replay.scenario.title.lower()).strip("-") or "fight"
    identity = [
        converter.unstructure(replay, ReplayHeader),
        converter.unstructure(replay.actions, list[Action]),
    ]
    name = f"{title}-{replay.rules}-{compute_checksum(identity):08x}.json"
    return write_replay(replay, data_directory / REPLAYS_DIRECTORY / name)


def read_replay(path: Path) -> Replay:
    """Read a replay of any released format. Raise `SaveError` with the cause if `path` is not one."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_REPLAY_BYTES + 1)
    except OSError as error:
        raise SaveError(f"the replay {path.name} cannot be read: {error.strerror}") from error
    try:
        return _parse_replay(data)
    except SaveError as error:
        raise SaveError(f"{path.name} cannot be played: {error}") from None


def _parse_replay(data: bytes) -> Replay:
    if len(data) > MAX_REPLAY_BYTES:
        raise SaveError(f"it is larger than {MAX_REPLAY_BYTES >> 20} MB, which no replay is")
    try:
        document = json.loads(data.decode("utf-8-sig"))
        format_version, fight = converter.structure(document[REPLAY_FORMAT_KEY], int), document["fight"]
    except STRUCTURE_ERRORS:
        raise SaveError("it is not a replay, or is cut short: save one from a result screen") from None
    if format_version > REPLAY_FORMAT_VERSION:
        raise SaveError(
            f"it is in replay format {format_version}, "
            f"and this version reads up to {REPLAY_FORMAT_VERSION}: upgrade the game"
        )
    recorded_version = ""
    try:
        recorded_version = converter.structure(fight["version"], str)
        return (
            _read_format_1_replay(document)
            if format_version == 1
            else _read_format_2_replay(verify_document_checksum(document))
        )
    except ChecksumError:
        raise SaveError("it was changed or damaged after it was recorded: ask for a fresh copy") from None
    except STRUCTURE_ERRORS:
        raise SaveError(
            f"this version cannot read it{_format_version_mismatch_hint(recorded_version)}"
        ) from None


def _read_replay_header(data: dict[str, Any]) -> ReplayHeader:
    validate_number_limits([data["scenario"], data["numbers"]])
    header = converter.structure(data, ReplayHeader)
    if max(len(header.scenario.participants), len(header.scenario.sides)) > MAX_COMBATANTS:
        raise SaveError(f"a replay holds at most {MAX_COMBATANTS} fighters")
    return header


def _read_format_2_replay(document: dict[str, Any]) -> Replay:
    header, frames = _read_replay_header(document["fight"]), decode_replay_frames(document["frames"])
    if frames[0].fight.tag != header.ruleset.id:
        raise ValueError("the frames belong to another ruleset")
    return Replay(*astuple(header, recurse=False), frames=frames)


def _read_format_1_replay(document: dict[str, Any]) -> Replay:
    """Its checksum depends on key order, so a file that fails it is accepted if every fingerprint matches."""
    data = document["fight"]
    is_intact = document["checksum"] == compute_checksum(data)
    if len(data["answers"]) > MAX_REPLAY_ACTIONS:
        raise SaveError(f"a replay holds at most {MAX_REPLAY_ACTIONS:,} answers")
    format_1.migrate_replay_content(data)
    stored_actions, fingerprints = data.pop("answers"), data.pop("prints").split()
    validate_number_limits(stored_actions)
    header = _read_replay_header(data)
    conversion = format_1.convert_stored_actions_to_frames(
        header.ruleset,
        header.scenario,
        header.seed,
        controllers=header.controllers,
        stored_actions=stored_actions,
        fingerprints=fingerprints,
    )
    if conversion.stop_reason and not is_intact:
        raise ChecksumError
    notice = "" if is_intact else "The file was reordered or edited, but every step matches the recording."
    if conversion.stop_reason:
        position = f"{len(conversion.frames)} of {len(stored_actions)}"
        notice = f"It stops before decision {position}: {conversion.stop_reason}."
    header = evolve(header, notice=notice, remaining_decisions=conversion.remaining_decisions)
    return Replay(*astuple(header, recurse=False), frames=conversion.frames)


def _format_version_mismatch_hint(recorded_version: str) -> str:
    if recorded_version in ("", get_game_version()):
        return ": it was recorded by another build of the game"
    return (
        f": it was recorded by version {recorded_version:.20} and this is {get_game_version()}, "
        "so play it with that one"
    )
