"""Recording, loading and summarizing of the fights that players finish on the server."""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from shlex import quote
from statistics import mean
lazy import secrets

from attrs import evolve, frozen

from content.library import Library
from engine.presentation.menus import MenuItem
from engine.runner import HUMAN_CONTROLLER, FightRunner
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves import replays
from saves.files import read_json
from saves.format import SaveError, SessionState
from tui.ssh.config import logger, measure_directory_size
from tui.ssh.content_version import EARLIER_VERSION, UNKNOWN_VERSION, hash_packs, is_campaign_content_current
lazy from engine.campaign.state import CampaignState
lazy from saves.export import save_data_file
lazy from tui.menus.text_entry import build_text_entry_menu
lazy from tui.session.replay import matches_current_library

MAX_COMMENTS = 5
RESULT_SUFFIX, REPLAY_SUFFIX = ".result.json", ".replay.json"
GENERATED_ENCOUNTER_LABEL = "(generated)"
SUMMARY_COLUMNS = (
    *("Encounter", "Rules", "Difficulty", "Level", "Content"),
    *("Fights", "Won", "Lost", "Drawn", "Rounds", "Players"),
)


@frozen
class PlaytestResult:
    """One finished fight. `watched` is true if no combatant had a human controller at its end.

    `content_version` is the game's version, followed by a hash of the host's packs if there are any. Results
    written by version 0.1.0 lack the fields from it on. Only a shared fight has a `table_mode`, "co-op" or
    "versus", and `table_players`. Its `result` is the first team's.
    """

    player: str
    finished: str
    fight: str
    encounter: str
    rules: str
    difficulty: str
    seed: int
    result: str
    reason: str
    rounds: int
    watched: bool
    comments: tuple[str, ...] = ()
    replay: str = ""
    content_version: str = UNKNOWN_VERSION
    level: int | None = None
    is_taken_over: bool = False
    table_mode: str = ""
    table_players: tuple[str, ...] = ()


def build_playtest_result(
    player_name: str,
    runner: FightRunner,
    session_state: SessionState,
    *,
    content_version: str,
    campaign: CampaignState | None = None,
) -> PlaytestResult:
    fight, config = runner.fight, session_state.skirmish_config
    assert fight.outcome is not None
    return PlaytestResult(
        player=player_name,
        finished=datetime.now().astimezone().isoformat(timespec="seconds"),
        fight=fight.title,
        encounter=(config.encounter or GENERATED_ENCOUNTER_LABEL) if config else fight.title,
        rules=fight.rules.id,
        difficulty=config.difficulty if config else "campaign",
        seed=runner.dice.seed,
        result=fight.outcome.result,
        reason=fight.outcome.reason,
        rounds=fight.round,
        watched=HUMAN_CONTROLLER not in runner.controllers.values(),
        content_version=content_version,
        level=level_source.level if (level_source := config or campaign) else None,
        is_taken_over=session_state.is_taken_over,
    )


def write_playtest_result(path: Path, result: PlaytestResult) -> None:
    save_data_file(path, json.dumps(converter.unstructure(result), indent=1) + "\n")


def write_playtest_replay_and_result(
    stem: Path, result: PlaytestResult, runner: FightRunner, session_state: SessionState, *, quota_bytes: int
) -> str:
    """Write the replay and the result beside `stem`. Return "", or log and return why they were not kept."""
    try:
        if measure_directory_size(stem.parent) >= quota_bytes:
            raise SaveError("the host has no room for more")
        with suppress(SaveError):  # a replay may exceed its size limit, and the result is still kept
            replays.write_replay(replays.build_replay(runner, session_state), stem.with_suffix(REPLAY_SUFFIX))
        write_playtest_result(stem.with_suffix(RESULT_SUFFIX), result)
    except SaveError as error:
        logger.warning("a fight of %s's was not kept in %s: %s", result.player, stem.parent, error)
        return str(error)
    return ""


class PlaytestRecorder:
    """Records one player's fights in `directory` until it holds `quota_bytes`. It never deletes any."""

    def __init__(self, directory: Path, player_name: str, quota_bytes: int, library: Library) -> None:
        self._directory, self._player_name, self._quota_bytes = directory, player_name, quota_bytes
        self._last_result: tuple[Path, PlaytestResult] | None = None
        self._recorded_runner: FightRunner | None = None
        self._error_message = ""
        self._library = library
        pack_hash = hash_packs(pack for pack in library.sources.pack_paths if pack in library.packs)
        self.current_content_version = "+".join(filter(None, (replays.get_game_version(), pack_hash)))

    def _get_content_version(
        self, runner: FightRunner, session_state: SessionState, campaign: CampaignState | None
    ) -> str:
        rules = runner.fight.rules
        if campaign:
            is_up_to_date = is_campaign_content_current(self._library, campaign.content)
        elif session_state.skirmish_config:
            is_up_to_date = matches_current_library(
                self._library, session_state, rules.id, rules_config=rules.config
            )
        else:  # taken over from the replay of a campaign's fight
            return UNKNOWN_VERSION
        return self.current_content_version if is_up_to_date else EARLIER_VERSION

    def record_fight(
        self, runner: FightRunner, session_state: SessionState, campaign: CampaignState | None
    ) -> None:
        """Write the result and replay of a finished fight, at most once for each `runner`."""
        if runner is self._recorded_runner or not runner.fight.outcome:
            return
        self._recorded_runner = runner
        content_version = self._get_content_version(runner, session_state, campaign)
        result = build_playtest_result(
            self._player_name, runner, session_state, content_version=content_version, campaign=campaign
        )
        stem = self._directory / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self._error_message = write_playtest_replay_and_result(
            stem, result, runner, session_state, quota_bytes=self._quota_bytes
        )
        self._last_result = None if self._error_message else (stem.with_suffix(RESULT_SUFFIX), result)

    def build_playtest_comment_menu_items(self, runner: FightRunner) -> list[MenuItem]:
        """Return the comment menu item, or [] if the fight was not recorded in this session."""
        if runner is not self._recorded_runner:
            return []
        comment_count = len(self._last_result[1].comments) if self._last_result else 0
        limit_error = "that is as many as fit" if comment_count >= MAX_COMMENTS else None
        item = MenuItem(
            "Comment for the host…",
            key="m",
            outcome=f"{comment_count} sent" if comment_count else "",
            detail="The host has the result and replay. Add a word?",
            disabled_reason=limit_error if self._last_result else self._error_message,
            open_submenu=partial(
                build_text_entry_menu, "Comment for the host", "Comment", self._add_playtest_comment
            ),
        )
        return [item]

    def _add_playtest_comment(self, comment: str) -> None:
        assert self._last_result is not None
        path, result = self._last_result
        result = evolve(result, comments=(*result.comments, comment))
        write_playtest_result(path, result)
        self._last_result = path, result


def _read_skirmish_level(replay_path: Path) -> int | None:
    """Version 0.1.0 recorded a skirmish's level only in its format-1 replay."""
    try:
        return converter.structure(read_json(replay_path)["fight"]["request"]["level"], int)
    except (OSError, *STRUCTURE_ERRORS):
        return None


def load_playtest_results(directory: Path) -> list[PlaytestResult]:
    """Return the results below `directory`, oldest first. Log and skip each damaged one."""
    results = []
    for path in directory.glob(f"*/*{RESULT_SUFFIX}"):
        replay_path = path.with_name(path.name.removesuffix(RESULT_SUFFIX) + REPLAY_SUFFIX)
        try:
            result = converter.structure(read_json(path), PlaytestResult)
            timestamp = datetime.fromisoformat(result.finished).timestamp()
            if result.level is None:
                result = evolve(result, level=_read_skirmish_level(replay_path))
            results.append(
                (timestamp, evolve(result, replay=str(replay_path) if replay_path.exists() else ""))
            )
        except (OSError, *STRUCTURE_ERRORS):
            logger.warning("%s is damaged, so it is left out", path)
    return [result for _, result in sorted(results, key=lambda pair: pair[0])]


def format_playtest_summary(playtests: list[PlaytestResult]) -> str:
    if not playtests:
        return "No fight has been finished on your server yet. `remnant serve` starts it."
    groups = defaultdict(list)
    for playtest in playtests:
        encounter = playtest.encounter
        if playtest.watched:
            encounter += " (watched)"
        if playtest.table_mode:
            encounter += f" ({playtest.table_mode})"
        if playtest.is_taken_over:
            encounter += " (taken over)"
        groups[
            encounter, playtest.rules, playtest.difficulty, playtest.level or 0, playtest.content_version
        ].append(playtest)
    rows = [list(SUMMARY_COLUMNS)]
    for (encounter, rules, difficulty, level, version), group in sorted(groups.items()):
        result_counts = Counter(playtest.result for playtest in group)
        counts = map(
            str, (len(group), result_counts["Victory"], result_counts["Defeat"], result_counts["Draw"])
        )
        mean_rounds, player_count = (
            f"{mean(playtest.rounds for playtest in group):.1f}",
            len({name for playtest in group for name in playtest.table_players or [playtest.player]}),
        )
        rows.append(
            [
                encounter,
                rules,
                difficulty,
                str(level or "?"),
                version,
                *counts,
                mean_rounds,
                str(player_count),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]
    for playtest in (playtest for playtest in playtests if playtest.comments):
        timestamp = playtest.finished[:16].replace("T", " ")
        lines += [
            "",
            f"{timestamp}, {playtest.player}: {playtest.fight} ({playtest.rules}), "
            f"{playtest.result} in round {playtest.rounds}",
        ]
        lines += [f'  "{comment}"' for comment in playtest.comments]
        if playtest.replay:
            lines.append(f"  remnant replay {quote(playtest.replay)}")
    return "\n".join([*lines, "", "--json lists every fight, with its replay."])
