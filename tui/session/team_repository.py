"""The player's team files in the data directory, and their backups."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path

from attrs import evolve, frozen

from content.factories import campaigns
from content.library import ContentError, Library, load_builtin_library
from content.loading import packs, team_files
from content.team_file_editing import TeamFile
from engine.campaign.builder.derived_sheets import approve_derived_sheets, remove_unapproved_sheets
from engine.campaign.content import TeamDraft
from saves import export
from saves.files import convert_os_errors
from saves.format import SaveError
from tui.session.services import GameServices

BACKUP_DIRECTORY = "team-backups"
RECOVERY_HINT = "Restore, under Teams, lists earlier versions."
_TIMESTAMP_FORMAT = "%Y%m%d-%H%M%S"
_BACKUP_NAME_PATTERN = re.compile(r"([^.]+)\.(\d{8}-\d{6})\.(\d+)\.(edited|deleted)\.toml")


@frozen(order=True)
class TeamBackup:
    """A copy of a team's file from before a change. `reason` is "edited" or "deleted"."""

    created: datetime
    sequence_number: int
    team_id: str
    reason: str
    path: Path


def list_saved_teams(services: GameServices) -> list[str]:
    return team_files.list_saved_team_ids(services.options.library, services.store.root)


def sort_saved_teams_first(services: GameServices, drafts: Sequence[TeamDraft]) -> tuple[TeamDraft, ...]:
    """Return `drafts` with the player's own teams, which have the same name and heroes, at the start."""
    library = services.options.library
    saved_teams = [library.teams[team_id] for team_id in list_saved_teams(services)]
    saved_names = [[team.name, *(library.heroes[key].name for key in team.members)] for team in saved_teams]
    return tuple(
        sorted(
            drafts,
            key=lambda draft: [draft.name, *(hero.spec.name for hero in draft.members)] not in saved_names,
        )
    )


def find_team_id(services: GameServices, draft: TeamDraft | None) -> str:
    """Return the id of a team that equals `draft`, preferring the player's own, or "" if there is none."""
    library = services.options.library
    if draft is None:
        return ""
    stored_draft = remove_unapproved_sheets(draft)
    team_ids = (*list_saved_teams(services), *library.teams)
    return next(
        (team_id for team_id in team_ids if campaigns.build_team_draft(library, team_id) == stored_draft), ""
    )


def save_team(services: GameServices, draft: TeamDraft, replaced_team_id: str = "") -> str:
    """Write `draft` over the saved team `replaced_team_id`, or else as a new team, and return its id."""
    library = services.options.library
    if (
        replaced_team_id not in list_saved_teams(services)
        or not (file := TeamFile(library, replaced_team_id)).file_defines_team
    ):
        _reload_library(services)
        return _write_new_team_file(services, draft, library)
    if draft.name != library.teams[replaced_team_id].name:
        draft = team_files.deduplicate_team_name(library, draft, replaced_team_id)
    _back_up_and_rewrite_file(
        services, file, file.render_edited_toml(draft), team_id=replaced_team_id, reason="edited"
    )
    _reload_library(services)
    return replaced_team_id


def store_derived_sheets(services: GameServices, team_id: str, rules_id: str) -> None:
    """Write the derived sheets of `team_id` for `rules_id` to its file, if it is the player's own."""
    if team_id in list_saved_teams(services):
        draft = campaigns.build_team_draft(services.options.library, team_id, rules_id)
        save_team(services, approve_derived_sheets(draft), team_id)


def delete_team(services: GameServices, team_id: str) -> None:
    file = TeamFile(services.options.library, team_id)
    if file.file_defines_team:
        _back_up_and_rewrite_file(
            services, file, file.render_toml_without_team(), team_id=team_id, reason="deleted"
        )
    _reload_library(services)


def import_teams(services: GameServices, path: Path, only_id: str = "") -> str:
    """Add each team in `path`, or only the team `only_id`, as a new one. Returns a report for the player."""
    _reload_library(services)
    source, team_ids = team_files.read_teams_file(services.options.library, path)
    added_names, failures = [], []
    for team_id in [only_id] if only_id else team_ids:
        try:
            new_id = _write_new_team_file(
                services, team_files.build_full_size_team_draft(source, team_id), source
            )
        except (ContentError, SaveError) as error:
            failures.append(f"teams.{team_id} was not imported: {str(error).splitlines()[0]}")
        else:
            added_names.append(f"Team {services.options.library.teams[new_id].name}")
    if not added_names:
        raise ContentError("\n".join(f"the entry {failure}" for failure in failures))
    return "; ".join([f"Added {', '.join(added_names)}", *failures]) + "."


def export_team(services: GameServices, team_id: str, path: Path) -> None:
    """Write the team to a new file. A preset gets an unused id, so that as a pack the file adds a team."""
    library = services.options.library
    draft = campaigns.build_team_draft(library, team_id)
    if team_id not in list_saved_teams(services):
        team_id = team_files.find_unused_team_id(library, services.store.root, draft)
    draft, dependencies = team_files.collect_team_dependencies(
        library, load_builtin_library(), draft, team_id=team_id
    )
    text = team_files.format_team_toml(draft, team_id, dependencies=dependencies)
    export.write_new_file(path, text)


def list_team_backups(services: GameServices) -> list[TeamBackup]:
    """Return the backups, newest first."""
    backups = []
    for path in (services.store.root / BACKUP_DIRECTORY).glob("*.toml"):
        if match := _BACKUP_NAME_PATTERN.fullmatch(path.name):
            try:
                created = datetime.strptime(match[2], _TIMESTAMP_FORMAT)
            except ValueError:
                continue
            backups.append(TeamBackup(created, int(match[3]), match[1], reason=match[4], path=path))
    return sorted(backups, reverse=True)


def _write_new_team_file(services: GameServices, draft: TeamDraft, source: Library) -> str:
    """Write `draft` to a new file, with the entries of `source` that it needs and the library lacks."""
    library, data_directory = services.options.library, services.store.root
    team_id = team_files.find_unused_team_id(library, data_directory, draft)
    path = team_files.get_team_path(data_directory, team_id)
    draft = team_files.deduplicate_team_name(library, draft)
    installed_library = (
        packs.load_library(evolve(library.sources, pack_paths=(), overrides=()))
        if library.sources.pack_paths
        else library
    )
    draft, dependencies = team_files.collect_team_dependencies(
        source, installed_library, draft, team_id=team_id
    )
    text = team_files.format_team_toml(draft, team_id, dependencies=dependencies)
    team_files.load_team_file_text(library, path, text)
    export.save_data_file(path, text)
    _reload_library(services)
    return team_id


def _back_up_and_rewrite_file(
    services: GameServices, file: TeamFile, text: str, *, team_id: str, reason: str
) -> None:
    """Back `file` up, then replace its content with `text`. An empty `text` deletes the file."""
    if text == file.text:
        return
    directory = services.store.root / BACKUP_DIRECTORY
    prefix = f"{team_id}.{datetime.now():{_TIMESTAMP_FORMAT}}"
    number = next(number for number in count(1) if not any(directory.glob(f"{prefix}.{number}.*")))
    export.save_data_file(directory / f"{prefix}.{number}.{reason}.toml", file.text, mode_path=file.path)
    if text:
        export.save_data_file(file.path, text)
    else:
        with convert_os_errors("the team could not be deleted"):
            file.path.unlink(missing_ok=True)


def _reload_library(services: GameServices) -> None:
    sources = evolve(services.options.library.sources, data_directory=services.store.root)
    services.set_library(packs.load_library(sources))
