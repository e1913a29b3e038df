"""The new text of a team's file after an edit or a deletion, computed from the file as it is on disk."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from attrs import evolve

from content.factories import campaigns
from content.library import ContentError, Library
from content.loading import packs, team_files, toml_reader
from content.loading.overrides import LIKE_KEY, REPLACE_KEY
from content.loading.toml_editing import Changes, KeyPath, edit_toml
from content.loading.toml_reader import BOM, TomlTable
from engine.campaign.content import TeamDraft

PROSE_KEYS = (
    "name",
    "about",
    "voice",
    "backstory",
    "past",
    "colour",
    "emblem",
)  # their values never refer to an entry


def merge_three_way(base: Any, edited: Any, current: Any) -> Any:
    """A three-way merge in which `edited` wins a conflict. None stands for an absent key."""
    if edited == base:
        return current
    if not isinstance(edited, dict) or not isinstance(current, dict):
        return edited
    base = base or {}
    merged = {
        key: merge_three_way(base.get(key), edited.get(key), current.get(key)) for key in current | edited
    }
    return {key: value for key, value in merged.items() if value is not None}


def _diff_toml_tables(path: KeyPath, old: TomlTable, new: TomlTable, *, inherits: bool) -> Changes:
    """With `inherits`, a deleted key would take its inherited value, so its table gets `replace = true`."""
    removed: Changes = {(*path, key): None for key in old if key not in new}
    if inherits and removed:
        return (
            _diff_toml_tables(path, old, new, inherits=False)
            | {(*path, REPLACE_KEY): True}
            | dict(_iter_leaf_values(path, new))
        )
    changes = removed
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            changes |= _diff_toml_tables((*path, key), old[key], value, inherits=inherits)
        elif value != old.get(key):
            changes[*path, key] = value
    return changes


def _iter_leaf_values(path: KeyPath, table: TomlTable) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _iter_leaf_values((*path, key), value)
        else:
            yield (*path, key), value


def _contains_entry_id(value: Any, entry_id: str) -> bool:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in PROSE_KEYS]
    if isinstance(value, list):
        return any(_contains_entry_id(item, entry_id) for item in value)
    return isinstance(value, str) and toml_reader.normalize_toml_key(value) == entry_id


class TeamFile:
    """The file that defines `team_id`, read again. `library` is the one that was loaded earlier.

    Raises `ContentError` if the file is now invalid, or if a change would make it so.
    """

    def __init__(self, library: Library, team_id: str) -> None:
        self._loaded, self._team_id = library, team_id
        self.path = Path(library.source_files["teams", team_id])
        self._base = packs.load_library(evolve(library.sources, overrides=()), excluded_path=self.path)
        try:
            self.text = toml_reader.read_exact_file_text(self.path) if self.path.exists() else ""
            self._tables = toml_reader.parse_toml(self.text.removeprefix(BOM))
        except (OSError, ValueError) as error:
            raise ContentError(f"{self.path}: {error}") from None
        self._current = self._load_edited_team_file_text(self.text)

    @property
    def file_defines_team(self) -> bool:
        return self._team_id in self._tables.get("teams", {})

    def _load_edited_team_file_text(self, text: str) -> Library:
        return team_files.load_team_file_text(self._base, self.path, text)

    def _apply_team_file_changes(self, changes: Changes) -> str:
        try:
            text = edit_toml(self.text, changes)
        except ValueError as error:
            raise ContentError(f"{self.path}: {error}") from None
        self._load_edited_team_file_text(text)
        return text

    def _find_heroes_used_only_by_team(self) -> set[str]:
        """The ids of the team's members that this file defines and that no other entry refers to."""
        sources = self._base.sources
        other_paths = [
            path for path in packs.list_installed_packs(sources.data_directory) if path != self.path
        ]
        other_files = [
            tables
            for path in (*other_paths, *sources.pack_paths)
            for _, tables in toml_reader.read_pack_files(path, [])
        ]
        entries = [
            entry
            for tables in (self._tables, *other_files)
            for table, section in tables.items()
            if isinstance(section, dict)
            for entry_id, entry in section.items()
            if (table, entry_id) != ("teams", self._team_id)
        ]
        return {
            hero_id
            for hero_id in self._current.teams[self._team_id].members
            if hero_id not in self._base.heroes and not _contains_entry_id(entries, hero_id)
        }

    def _diff_pack_entry(self, table: str, entry_id: str, old: TomlTable, new: TomlTable) -> Changes:
        inherits = LIKE_KEY in self._tables[table][entry_id] or (table, entry_id) in self._base.raw_entries
        return _diff_toml_tables((table, entry_id), old, new, inherits=inherits)

    def render_edited_toml(self, team_draft: TeamDraft) -> str:
        """Return the text with only the differences between the loaded team and `team_draft` applied."""
        loaded, team_id = self._loaded, self._team_id
        original = campaigns.build_team_draft(loaded, team_id)
        team = team_files.convert_to_toml_table(self._current.teams[team_id])
        members, exclusive = list(team["members"]), self._find_heroes_used_only_by_team()
        current_heroes = team_files.build_hero_toml_tables(campaigns.build_team_draft(self._current, team_id))
        old_heroes, new_heroes = (
            team_files.build_hero_toml_tables(draft) for draft in (original, team_draft)
        )
        candidate_ids = (f"{team_id[:30]}-{number}" for number in count(1))
        unused_ids = (
            hero_id for hero_id in candidate_ids if hero_id not in {**self._current.heroes, **loaded.heroes}
        )
        changes: Changes = {}
        for hero_id, old, new in zip(loaded.teams[team_id].members, old_heroes, new_heroes, strict=True):
            if old == new:
                continue
            if hero_id not in members:
                raise ContentError(f"{self.path}: the edited hero {hero_id} is no longer in `members`")
            index = members.index(hero_id)
            merged = merge_three_way(old, new, current_heroes[index])
            if hero_id in exclusive:
                changes |= self._diff_pack_entry("heroes", hero_id, current_heroes[index], new=merged)
            else:  # other entries use this hero, so the team gets its own copy
                members[index] = next(unused_ids)
                changes["heroes", members[index]] = merged
        name = merge_three_way(original.name, team_draft.name, team["name"])
        changes |= self._diff_pack_entry(
            "teams", team_id, team, new=team | {"name": name, "members": members}
        )
        return self._apply_team_file_changes(changes)

    def render_toml_without_team(self) -> str:
        """The text without the team and its exclusive heroes, or "" if only the generated header remains."""
        changes: Changes = {
            ("heroes", hero_id): None for hero_id in sorted(self._find_heroes_used_only_by_team())
        }
        text = self._apply_team_file_changes(changes | {("teams", self._team_id): None})
        return "" if text.removeprefix(BOM).strip() in ("", team_files.TEAM_FILE_HEADER.strip()) else text
