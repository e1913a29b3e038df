"""The teams that have finished a generated campaign, one file each in the data directory."""

from contextlib import suppress
from pathlib import Path

from engine.campaign.content import TeamDraft
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves.files import convert_os_errors, read_json, write_user_file
from saves.format import NewerFormatError, SaveSummary, parse_save_envelope
from saves.store import serialize_save

RETIRED_TEAMS_DIRECTORY = "retired"
MAX_RETURNING_TEAM_COUNT = 6


def save_retired_team(data_directory: Path, slot_id: str, summary: SaveSummary, team: TeamDraft) -> bool:
    """Write `team` unless the slot `slot_id` has already retired one. Return whether it was written."""
    path = data_directory / RETIRED_TEAMS_DIRECTORY / f"{slot_id}.json"
    with convert_os_errors(f"Team {team.name} could not be kept for later runs"):
        if path.exists():
            return False
        write_user_file(path, serialize_save(summary, {"team": converter.unstructure(team)}))
    return True


def load_retired_teams(data_directory: Path) -> tuple[list[TeamDraft], list[str]]:
    """Return the most recently retired teams, one for each name, and the names of the unreadable files."""
    paths: list[Path] = []
    with suppress(OSError):
        paths = sorted(
            (data_directory / RETIRED_TEAMS_DIRECTORY).glob("[!.]*.json"),
            key=lambda path: -path.stat().st_mtime_ns,
        )
    teams_by_name: dict[str, TeamDraft] = {}
    unreadable_names = []
    for path in paths:
        if len(teams_by_name) == MAX_RETURNING_TEAM_COUNT:
            break
        try:
            team = converter.structure(parse_save_envelope(read_json(path))[1]["team"], TeamDraft)
        except (OSError, NewerFormatError, *STRUCTURE_ERRORS):
            unreadable_names.append(f"{RETIRED_TEAMS_DIRECTORY}/{path.name}")
        else:
            teams_by_name.setdefault(team.name, team)
    return list(teams_by_name.values()), unreadable_names
