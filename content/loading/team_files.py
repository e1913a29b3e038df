"""Team files: single-file packs that the team builder writes to the data directory."""

import re
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from attrs import NOTHING, Factory, evolve, fields, has

from content.factories import campaigns
from content.library import ContentError, Library
from content.loading import packs, toml_reader
from content.loading.toml_reader import TomlTable
from content.validation import limits
from engine.campaign.builder.hero_generator import extract_ascii_letters
from engine.campaign.content import TEAM_SIZE, TeamDraft
from engine.setup.character_spec import SemblanceSpec
from engine.setup.scenario_builder import TeamSpec

TEAMS_DIRECTORY = "teams"
TEAM_FILE_HEADER = "# A team for Remnant Tactics. It is a pack of one file: `remnant check` validates it.\n"


def _unstructure_without_defaults(value: Any) -> Any:
    """Convert an attrs instance to nested dicts, omitting the fields that have their default value."""
    if not has(type(value)):
        return value
    table = {}
    for field in fields(type(value)):
        item, default = getattr(value, field.name), field.default
        default_value = default.factory() if isinstance(default, Factory) else default  # type: ignore[arg-type]
        if default_value is NOTHING or item != default_value:
            table[field.name] = _unstructure_without_defaults(item)
    return table


def convert_to_toml_table(value: Any) -> TomlTable:
    """Return the attrs instance `value` as the data that its TOML text parses to."""
    return toml_reader.parse_toml(tomlkit.dumps(_unstructure_without_defaults(value)))


def build_hero_toml_tables(team_draft: TeamDraft) -> list[TomlTable]:
    return [
        convert_to_toml_table(draft.spec)
        | {rules_id: convert_to_toml_table(draft.sheets[rules_id]) for rules_id in sorted(draft.sheets)}
        for draft in team_draft.members
    ]


def format_team_toml(team_draft: TeamDraft, team_id: str, dependencies: TomlTable | None = None) -> str:
    """Return the text of a team file. `team_id` is also the prefix of the heroes' ids.

    `dependencies` holds additional top-level tables.
    """
    tables = build_hero_toml_tables(team_draft)
    heroes = {f"{team_id}-{number}": table for number, table in enumerate(tables, 1)}
    team = _unstructure_without_defaults(TeamSpec(team_draft.name, tuple(heroes), team_draft.about))
    return TEAM_FILE_HEADER + tomlkit.dumps(
        {"teams": {team_id: team}, "heroes": heroes} | (dependencies or {})
    )


def _drop_unknown_ids(raw_entry: TomlTable, library: Library) -> TomlTable:
    """Return `raw_entry` without an effect's optional references to entries that `library` lacks."""
    entry = dict(raw_entry)
    if "resembles" in entry and toml_reader.normalize_toml_key(entry["resembles"]) not in library.effects:
        del entry["resembles"]
    if "excludes" in entry:
        entry["excludes"] = [
            name for name in entry["excludes"] if toml_reader.normalize_toml_key(name) in library.modifiers
        ]
    return entry


def collect_team_dependencies(
    source: Library, target: Library, team_draft: TeamDraft, team_id: str
) -> tuple[TeamDraft, TomlTable]:
    """Return `team_draft`, and tables of the effects, families and temperaments that it needs in `target`.

    The entries are copied from `source`. An id that `target` defines differently is replaced by an unused
    one, in the returned draft too.
    """
    tables: TomlTable = {}

    def resolve_id(table: str, entry_id: str) -> str:
        entries, existing = source.registries[table], target.registries[table]
        if not entry_id or existing.get(entry_id) == entries[entry_id]:
            return entry_id
        new_id, suffixes = entry_id, count(1)
        while new_id in existing and existing[new_id] != entries[entry_id]:
            new_id = f"{team_id}-{list(entries).index(entry_id)}-{next(suffixes)}"
        if new_id not in existing:
            tables.setdefault(table, {})[new_id] = _drop_unknown_ids(
                source.raw_entries[table, entry_id], target
            )
        return new_id

    members = []
    for draft in team_draft.members:
        spec = evolve(draft.spec, temperament=resolve_id("temperaments", draft.spec.temperament))
        weapon = evolve(
            spec.weapon,
            melee_family=resolve_id("families", spec.weapon.melee_family),
            ranged_family=resolve_id("families", spec.weapon.ranged_family),
        )
        spec = evolve(spec, weapon=weapon)
        if semblance := spec.semblance:
            resolved_ids = {
                name: resolve_id(table, getattr(semblance, name))
                for name, table in limits.REFERENCED_TABLES[SemblanceSpec].items()
            }
            spec = evolve(spec, semblance=evolve(semblance, **resolved_ids))
        members.append(evolve(draft, spec=spec))
    return evolve(team_draft, members=tuple(members)), tables


def deduplicate_team_name(library: Library, team_draft: TeamDraft, own_id: str = "") -> TeamDraft:
    """Return `team_draft` with a number appended to its name if a team other than `own_id` has that name."""
    used_names = {team.name.casefold() for team_id, team in library.teams.items() if team_id != own_id}
    name, numbers = team_draft.name, count(2)
    while name.casefold() in used_names:
        suffix = f" {next(numbers)}"
        name = team_draft.name[: limits.MAX_NAME_LENGTH - len(suffix)] + suffix
    return evolve(team_draft, name=name)


def load_team_file_text(base: Library, path: Path, text: str) -> Library:
    """Return `base` with `text` loaded as the file `path`. Raise `ContentError` if it is invalid."""
    try:
        load_result = packs.apply_pack_tables(
            base, path, toml_reader.parse_toml(text.removeprefix(toml_reader.BOM))
        )
    except ValueError as error:
        raise ContentError(f"{path}: {error}") from None
    if load_result.problems:
        raise packs.InvalidPackError(load_result.problems)
    return load_result.library


def find_unused_team_id(library: Library, data_directory: Path, team_draft: TeamDraft) -> str:
    """Return an unused team id. It is also a file name, so it takes only the ASCII letters of the name."""
    stem = extract_ascii_letters(team_draft.name).lower()[:20]
    stem = "team" if re.fullmatch(r"|con|prn|aux|nul", stem) else stem
    candidate_ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(
        team_id
        for team_id in candidate_ids
        if team_id not in library.teams
        and not any(f"{team_id}-{hero_index + 1}" in library.heroes for hero_index in range(TEAM_SIZE))
        and not get_team_path(data_directory, team_id).exists()
    )


def get_team_path(data_directory: Path, team_id: str) -> Path:
    return data_directory / TEAMS_DIRECTORY / f"{team_id}.toml"


def list_saved_team_ids(library: Library, data_directory: Path) -> list[str]:
    """Return the ids of the teams that the builder may replace or delete."""
    return [
        team_id
        for team_id, team in library.teams.items()
        if (path := Path(library.source_files.get(("teams", team_id), "")))
        == get_team_path(data_directory, team_id)
        or (
            path.parent == data_directory / TEAMS_DIRECTORY
            and len(team.members) == TEAM_SIZE
            and not team.rivals
        )
    ]


def read_teams_file(library: Library, path: Path) -> tuple[Library, list[str]]:
    """Return `library` with the pack `path` applied, and the ids of the teams that the pack defines."""
    load_result = packs.apply_pack(library, path)
    if shadowed := [entry for entry in load_result.entries if entry in library.source_files]:
        # An installed entry with the same id must not supply the keys that the file leaves at their defaults.
        base = library.copy_library()
        for entry in shadowed:
            del base.raw_entries[entry]
        if not (standalone := packs.apply_pack(base, path)).problems:
            load_result = standalone
    if load_result.problems:
        raise packs.InvalidPackError(load_result.problems)
    team_ids = [name for table, name in load_result.entries if table == "teams"]
    if not team_ids:
        raise ContentError(f"{path} holds no team: it needs a [teams.ID] table and its heroes")
    return load_result.library, team_ids


def build_full_size_team_draft(library: Library, team_id: str) -> TeamDraft:
    """Raises `ContentError` unless the team has exactly `TEAM_SIZE` members."""
    team_draft = campaigns.build_team_draft(library, team_id)
    if len(team_draft.members) != TEAM_SIZE:
        raise ContentError(f"a team has {TEAM_SIZE} members, and this one has {len(team_draft.members)}")
    return team_draft
