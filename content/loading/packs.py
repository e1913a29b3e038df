"""Loading of homebrew packs into a library. A pack with any problem is skipped entirely."""

from __future__ import annotations  # or defining a class would resolve the lazy imports in its fields

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from content.builtin_pack import EntryKey
from content.library import REGION_TABLES, ContentError, ContentSources, Library, load_builtin_library
from engine.serialization.converter import converter, format_unknown_name, join_first_items_and_count_rest
from engine.serialization.unicode_lookalikes import format_non_ascii_note
lazy from content.factories import combatants, hero_drafts
lazy from content.loading.id_conflicts import rename_builtin_entries, rename_conflicting_entries
lazy from content.loading.overrides import (
    LIKE_KEY,
    ErrorReporter,
    build_nested_table,
    merge_override,
    parse_override_value,
    split_key_path,
)
lazy from content.loading.toml_reader import PackProblem, TomlTable, normalize_toml_keys, read_pack_files
lazy from content.validation import entries as validation_entries
lazy from content.validation import limits
lazy from content.validation.fields import INVALID, FieldValidator, list_required_keys

PACK_DIRECTORIES = ("packs", "teams")  # subdirectories of the data directory
# These tables have one entry per ruleset, which a pack can modify but not add or replace.
PER_RULESET_TABLES = ("rules", "careers")
STORY_TABLES = ("campaigns", "acts", "arcs", "lines", "projects", *REGION_TABLES)
MISSPELLED_ID_SIMILARITY = 0.75
MAX_LIKE_DEPTH = 20
MAX_PROBLEMS = 200


class InvalidPackError(ContentError):
    def __init__(self, problems: list[PackProblem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


class _TooManyProblemsError(Exception):
    pass


@frozen
class PackLoadResult:
    """The library with a pack merged into it. `library` is valid only if `problems` is empty."""

    library: Library
    entries: tuple[EntryKey, ...]
    problems: list[PackProblem]


class _PackLoader:
    def __init__(
        self,
        base: Library,
        name: str,
        problems: list[PackProblem],
        *,
        check_creation_rules: bool = True,
        check_dependents: bool = True,
        adds_entries: bool = True,
    ) -> None:
        self.adds_entries = adds_entries
        self.base = base
        self.name = name
        self.problems = problems
        self.check_creation_rules = check_creation_rules
        self.check_dependents = check_dependents
        self.library = base
        self.has_unmatched_key = False
        self.source_files: dict[EntryKey, str] = {}
        self.raw_entries: dict[EntryKey, Any] = {}
        self.merged_entries: dict[EntryKey, Any] = {}
        # Entries that are invalid or refer to a dropped entry. The entry validators skip them.
        self.incomplete_entries: set[EntryKey] = set()
        self.baseless_entries: set[EntryKey] = set()  # their `like`, or their own id, names no entry
        self.referring_entries: list[EntryKey] = []  # they have a fight that names an encounter
        self.known_ids: dict[str, set[str]] = {}

    def load_pack_files(self, files: list[tuple[str, TomlTable]]) -> PackLoadResult:
        with suppress(_TooManyProblemsError):
            for file, tables in files:
                self._collect_pack_entries(file, tables)
            if self.adds_entries:
                self.library = self.base = rename_conflicting_entries(self.base, self.raw_entries)
            self.known_ids = {table: set(registry) for table, registry in self.base.registries.items()}
            for table, name in self.raw_entries:
                self.known_ids[table].add(name)
            for entry in self.raw_entries:
                self._merge_entry_with_template(entry)
            self._validate_fields()
            self._validate_entries()
        return PackLoadResult(self.library, tuple(self.raw_entries), self.problems)

    def _report_error(self, key: str, message: str, file: str = "") -> None:
        table, name, *_ = *split_key_path(key), "", ""
        problem = PackProblem(file or self.source_files.get((table, name), self.name), key, message)
        if len(self.problems) >= MAX_PROBLEMS:
            self.problems.append(PackProblem(self.name, "", "there are more problems: fix these first"))
            raise _TooManyProblemsError
        if problem not in self.problems:
            self.problems.append(problem)

    def _collect_pack_entries(self, file: str, tables: TomlTable) -> None:
        registries = self.base.registries
        for table, entries in tables.items():
            if table not in registries:
                self._report_error(table[:40], format_unknown_name("table", table[:40], registries), file)
            elif not isinstance(entries, dict):
                self._report_error(
                    table, f"give each entry a heading with its id, like [{table}.my-id]", file
                )
            elif len(self.raw_entries) + len(entries) > limits.MAX_ENTRY_COUNT:
                self._report_error(
                    table, f"a pack holds at most {limits.MAX_ENTRY_COUNT:,} entries: split it", file
                )
            else:
                for name, raw_entry in entries.items():
                    if error_message := self._get_pack_entry_error(table, name, raw_entry):
                        self._report_error(f"{table}.{name:.40}", error_message, file)
                    else:
                        self.source_files[table, name], self.raw_entries[table, name] = file, raw_entry

    def _get_pack_entry_error(self, table: str, entry_id: str, raw_entry: Any) -> str | None:
        id_pattern = re.compile(rf"\w[\w.-]{{0,{limits.MAX_ID_LENGTH - 1}}}")
        if not id_pattern.fullmatch(entry_id) or ("." in entry_id and table != "rulebook"):
            note = format_non_ascii_note(id_pattern.sub("", entry_id))
            return f"an id is 1 to {limits.MAX_ID_LENGTH} letters, digits, - and _: rename it{note}"
        if not isinstance(raw_entry, dict):
            return f"this key belongs to no entry: put it under a heading like [{table}.my-id]"
        if table in PER_RULESET_TABLES and entry_id not in self.base.rules:
            return format_unknown_name("ruleset", entry_id, self.base.rules)
        if (table, entry_id) in self.source_files:
            return f"it is also in {self.source_files[table, entry_id]}: keep each entry in one file"
        return None

    def _merge_entry_with_template(self, entry: EntryKey, like_chain: tuple[EntryKey, ...] = ()) -> Any:
        """Return the TOML data of `entry`, merged into its `like` template or the base entry with its id."""
        base_values = normalize_toml_keys(self.base.raw_entries.get(entry))
        if entry not in self.raw_entries:
            return base_values
        if entry not in self.merged_entries:
            table, name = entry
            raw_entry = dict(self.raw_entries[entry])
            replaceable = table not in PER_RULESET_TABLES
            if replaceable and LIKE_KEY in raw_entry:
                template = table, str(raw_entry.pop(LIKE_KEY)).strip().lower()
                if message := self._get_entry_template_error(template, (entry, *like_chain)):
                    self._report_error(f"{table}.{name}.{LIKE_KEY}", message)
                    self.baseless_entries.add(entry)
                else:
                    base_values = self._merge_entry_with_template(template, (entry, *like_chain))
                    if template in self.baseless_entries:
                        self.baseless_entries.add(entry)
            elif base_values is None and (message := self._get_misspelled_id_error(entry, raw_entry)):
                self._report_error(f"{table}.{name}", message)
                self.baseless_entries.add(entry)
            self.merged_entries[entry] = merge_override(
                base_values,
                raw_entry,
                f"{table}.{name}",
                report_error=self._report_error,
                replaceable=replaceable,
            )
        return self.merged_entries[entry]

    def _get_misspelled_id_error(self, entry: EntryKey, raw_entry: TomlTable) -> str | None:
        """Return an error if a new entry lacks its first required key and has nearly an existing id."""
        table, entry_id = entry
        registry = self.base.registries[table]
        required_keys = list_required_keys(registry.entry_type)
        missing_keys = [name for name in required_keys if name not in raw_entry]
        if not required_keys or required_keys[0] in raw_entry:
            return None
        if not get_close_matches(entry_id, registry, cutoff=MISSPELLED_ID_SIMILARITY):
            return None
        message = format_unknown_name(registry.kind_name, entry_id, registry)
        return f"{message} (a new {registry.kind_name} needs {', '.join(missing_keys)})"

    def _get_entry_template_error(self, template: EntryKey, like_chain: tuple[EntryKey, ...]) -> str | None:
        """`like_chain` holds the entries that inherit from `template`, the nearest first."""
        table, template_id = template
        known_ids = self.known_ids[table]
        if template_id not in known_ids:
            return format_unknown_name(self.base.registries[table].kind_name, template_id, known_ids)
        if template in like_chain or len(like_chain) - 1 > MAX_LIKE_DEPTH:
            return f"`like = {template_id!r}` makes the chain circular or too long: name another entry"
        return None

    def _validate_fields(self) -> None:
        """Register the valid fields of each entry, and drop new entries that lack a required field.

        Repeat until no entry is dropped. References to a dropped entry are removed without a further error.
        """
        known_ids = self.known_ids
        report_error: ErrorReporter = self._report_error
        while True:
            validator = FieldValidator(self.base, known_ids, report_error)
            validator.suggests_ids = report_error == self._report_error
            self.library = self.base.copy_library()
            dropped_entries = []
            for (table, name), raw_entry in self.merged_entries.items():
                if name not in known_ids[table]:
                    continue
                valid_values = (
                    INVALID
                    if (table, name) in self.baseless_entries
                    else validator.validate_attrs_entry(
                        raw_entry, self.base.get_entry_type(table, name), f"{table}.{name}"
                    )
                )
                is_new = name not in getattr(self.base, table)
                if valid_values is not INVALID and self._register_pack_entry(table, name, valid_values):
                    self.merged_entries[table, name] = valid_values
                    if is_new:
                        self.library.source_files[table, name] = self.source_files[table, name]
                else:
                    self.incomplete_entries.add((table, name))
                    if is_new:
                        dropped_entries.append((table, name))
            self.has_unmatched_key |= validator.has_unmatched_key
            for key in validator.dropped_record_keys:
                self._mark_entry_incomplete(key)
            if not dropped_entries:
                self.referring_entries = self.library.resolve_encounter_references()
                return
            for table, name in dropped_entries:
                known_ids[table].remove(name)
            report_error = self._mark_entry_incomplete

    def _mark_entry_incomplete(self, key: str, message: str = "") -> None:
        table, name, *_ = split_key_path(key)
        self.incomplete_entries.add((table, name))

    def _register_pack_entry(self, table: str, entry_id: str, valid_values: TomlTable) -> bool:
        if table in PER_RULESET_TABLES and any(
            problem.key.startswith(f"{table}.{entry_id}") for problem in self.problems
        ):
            return False  # validate the rest of the pack against the previous configuration
        self.library.set_library_entry(table, entry_id, valid_values)
        return True

    def _exclude_invalid_story_entries(self) -> None:
        """Mark the story entries incomplete if a field of one is invalid, because they share ids and flags.

        Their links would otherwise be checked against a story with a hole in it.
        """
        damaged_tables = {table for problem in self.problems for table in split_key_path(problem.key)[:1]}
        damaged_tables |= {table for table, _ in self.incomplete_entries}
        if not damaged_tables.isdisjoint(STORY_TABLES):
            self.incomplete_entries |= {
                (table, name) for table in STORY_TABLES for name in self.library.registries[table]
            }

    def _validate_entries(self) -> None:
        library = self.library
        self._exclude_invalid_story_entries()
        pack_entries = [entry for entry in self.raw_entries if entry not in self.incomplete_entries]
        self._run_validators(validation_entries.ENTRY_VALIDATORS, pack_entries)
        # The encounter catalog parses every map, so substitute a built-in map for each invalid one.
        self.library = library.copy_library()
        for name in (name for table, name in self.raw_entries if table == "maps" and name in library.maps):
            try:
                combatants.build_board(library, name)
            except ValueError:
                self.library.maps[name] = next(iter(load_builtin_library().maps.values()))
        tables = {table for table, _ in self.raw_entries}
        modifies_base = any(entry in self.base.raw_entries for entry in self.raw_entries)
        needs_revalidation = {
            "teams": modifies_base and "heroes" in tables,
            "encounters": modifies_base,
            "campaigns": modifies_base or bool(tables & {"acts", "contracts", *REGION_TABLES}),
        }
        dependent_entries = [
            (table, name)
            for table in needs_revalidation
            if self.check_dependents and needs_revalidation[table]
            for name in getattr(library, table)
        ]
        if self.check_dependents and "encounters" in tables:
            dependent_entries += self.referring_entries
        entries = [
            entry
            for entry in dict.fromkeys(pack_entries + dependent_entries)
            if entry not in self.incomplete_entries
        ]
        self._run_validators(
            validation_entries.FIGHT_SETUP_VALIDATORS
            | (validation_entries.CREATION_RULE_VALIDATORS if self.check_creation_rules else {}),
            entries,
        )

    def _run_validators(
        self, validators: Mapping[str, validation_entries.EntryValidator], entries: list[EntryKey]
    ) -> None:
        invalid_keys = [problem.key for problem in self.problems]
        for table, name in entries:
            if table in validators:
                for key, message in validators[table](self.library, f"{table}.{name}", name):
                    # An error at `key` may be a consequence of one already reported below `key`.
                    if not any(_is_key_under_parent_key(invalid_key, key) for invalid_key in invalid_keys):
                        self._report_error(key, message)


def _is_key_under_parent_key(key: str, parent_key: str) -> bool:
    return split_key_path(key)[: len(split_key_path(parent_key))] == split_key_path(parent_key)


def apply_pack(base: Library, path: Path) -> PackLoadResult:
    """Load the pack at `path`, a file or a directory, into a copy of `base`."""
    problems: list[PackProblem] = []
    return _PackLoader(base, str(path), problems).load_pack_files(read_pack_files(path, problems))


def apply_pack_tables(base: Library, path: Path, tables: TomlTable) -> PackLoadResult:
    """Like `apply_pack`, with `tables` as the content of the file `path`."""
    return _PackLoader(base, str(path), []).load_pack_files([(str(path), tables)])


def list_installed_packs(data_directory: Path | None) -> list[Path]:
    """Return the paths of the packs and team files in `data_directory`, in load order."""
    if data_directory is None:
        return []
    paths = [*sorted((data_directory / directory).glob("[!.]*")) for directory in PACK_DIRECTORIES]
    return [path for path in paths if path.is_dir() or path.suffix.lower() == ".toml"]


def parse_user_path(text: str) -> Path:
    return Path(os.path.expanduser(text.strip()))


def _apply_valid_packs(library: Library, paths: list[Path]) -> tuple[Library, dict[Path, list[PackProblem]]]:
    """Return `library` with the valid packs of `paths` applied in order, and the others' problems.

    Invalid packs are retried while there is progress, because a pack may refer to entries of a later one.
    """
    problems_by_path = {}
    for path in paths:
        load_result = apply_pack(library, path)
        if load_result.problems:
            problems_by_path[path] = load_result.problems
        else:
            library = evolve(load_result.library, packs=(*library.packs, path))
    if 0 < len(problems_by_path) < len(paths):
        return _apply_valid_packs(library, list(problems_by_path))
    return library, problems_by_path


def load_library(
    sources: ContentSources, *, strict: bool = False, excluded_path: Path | None = None
) -> Library:
    """Load the built-in pack and `sources`, without the installed pack at `excluded_path`.

    An invalid pack is skipped, unless `strict` is set and it is in `sources.pack_paths`: then it raises
    `InvalidPackError`. An invalid override always raises `ContentError`.
    """
    base = evolve(load_builtin_library(), sources=evolve(sources, overrides=()))
    explicit_paths = dict.fromkeys(sources.pack_paths)
    excluded_paths = {os.path.realpath(path) for path in (*explicit_paths, excluded_path) if path}
    installed_paths = list_installed_packs(sources.data_directory)
    pending_paths = [path for path in installed_paths if os.path.realpath(path) not in excluded_paths]
    pending_paths += explicit_paths
    library, problems_by_path = _apply_valid_packs(base, pending_paths)
    if any(library.id_conflicts.values()):  # an earlier pack may have mistaken a built-in entry for a pack's
        base = rename_builtin_entries(base, set(library.id_conflicts))
        library, problems_by_path = _apply_valid_packs(base, pending_paths)
    for path, problems in problems_by_path.items():
        if strict and path in explicit_paths:
            raise InvalidPackError(problems)
        message = join_first_items_and_count_rest([str(problem) for problem in problems], 1, "; ")
        library = evolve(library, skipped_pack_errors=(*library.skipped_pack_errors, message))
    for key, value in sources.overrides:
        library = apply_override(library, key, value)
    return library


def reload_library(library: Library) -> Library:
    """Read `library.sources` from disk again, including newly installed packs."""
    return load_library(library.sources)


def _add_derived_hero_sheet(library: Library, hero_id: str, field_name: str) -> Library:
    """If `field_name` is a ruleset that the hero has no table for, return a copy with the derived table."""
    if field_name not in library.rules or getattr(library.heroes[hero_id], field_name):
        return library
    sheet = hero_drafts.derive_hero_draft(library, hero_id, field_name).sheets[field_name]
    sheet_table = {key: value for key, value in converter.unstructure(sheet).items() if value is not None}
    extended = library.copy_library()
    extended.set_library_entry(
        "heroes", hero_id, library.raw_entries["heroes", hero_id] | {field_name: sheet_table}
    )
    return extended


def apply_override(
    library: Library, key: str, value: str, ruleset_id: str = "", *, check_dependents: bool = True
) -> Library:
    """Return `library` with the field at `key` set to `value`. Character creation rules are not checked.

    `key` may omit `ruleset_id`: if that is d6, `foes.ursa.health` means `foes.ursa.d6.health`. Without
    `check_dependents`, the teams, encounters and campaigns that use the entry are not set up again.
    """
    parts = split_key_path(key)
    if ruleset_id and parts[:1] == ["rules"] and library.rules.keys().isdisjoint(parts[1:2]):
        parts.insert(1, ruleset_id)
    if not 3 <= len(parts) <= 10:
        raise ContentError(
            f"{key!r:.60} is no key: write the table, the id and the field, like foes.ursa.health"
        )
    table, entry_id, *_, field_name = parts
    if table not in library.registries:
        raise ContentError(format_unknown_name("table", table, library.registries))
    library.registries[table][entry_id]  # raises `UnknownNameError`: an override never adds an entry
    candidate_paths = [[*parts[:-1], ruleset_id, field_name], parts] if ruleset_id else [parts]
    failures = []
    for key_parts in candidate_paths:
        tables = build_nested_table(key_parts, parse_override_value(value))
        base = _add_derived_hero_sheet(library, entry_id, key_parts[2]) if table == "heroes" else library
        loader = _PackLoader(
            base, "", [], check_creation_rules=False, check_dependents=check_dependents, adds_entries=False
        )
        result = loader.load_pack_files([("", tables)])
        if not result.problems:
            override = ".".join(key_parts), value
            earlier_overrides = [other for other in library.sources.overrides if other != override]
            sources = evolve(library.sources, overrides=(*earlier_overrides, override))
            return evolve(result.library, sources=sources)
        failures.append(loader)
    # Prefer the candidate whose keys exist or have a close match, because its message is more specific.
    raise InvalidPackError(min(reversed(failures), key=lambda loader: loader.has_unmatched_key).problems)
