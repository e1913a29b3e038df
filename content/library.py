"""The library: the entries of all loaded packs, by table and id."""

from __future__ import annotations  # or defining a class would resolve the lazy imports in its fields

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from copy import copy
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, cast

from attrs import Factory, define, evolve, fields, frozen

from content.builtin_pack import BuiltinRawEntries, EntryKey, read_builtin_table
lazy from content import schema
lazy from engine.definitions.campaign_config import CampaignConfig, CreationOptions
lazy from engine.definitions.frontier_schema import Activity, Job, Nemesis, Place, RegionEvent, RegionSpec
lazy from engine.definitions.growth_schema import Perk, Project
lazy from engine.definitions.personal_schema import Arc, StoryLine
lazy from engine.definitions.story_schema import Act, CampaignSpec, Contract
lazy from engine.model.components import PairTechnique, Temperament
lazy from engine.model.ruleset import Ruleset
lazy from engine.model.weapons import WeaponFamily
lazy from engine.registry import RULESETS
lazy from engine.serialization.converter import STRUCTURE_ERRORS, converter, format_unknown_name
lazy from engine.setup.encounter import Encounter
lazy from engine.setup.scenario_builder import TeamSpec
lazy from engine.setup.semblance_assembly import SemblanceModifier

STORY_FIGHT_TABLES = ("acts", "arcs")  # their entries have `fights`
REGION_TABLES = ("regions", "places", "jobs", "nemeses", "activities", "events")
ENCOUNTER_REFERENCE_KEY = "encounter"


class ContentError(Exception):
    """An invalid pack or configuration. The message is shown to the user."""


class UnknownNameError(ContentError):
    pass


class EntryDict[T](dict[str, T]):
    """Entries of one kind, by id.

    Indexing ignores letter case and surrounding whitespace. An unknown id raises `UnknownNameError`, whose
    message suggests close matches. `get` and `in` take an exact id.
    """

    def __init__(self, kind_name: str, entries: Iterable[tuple[str, T]] = ()) -> None:
        super().__init__(entries)
        self.kind_name = kind_name

    def __missing__(self, name: str) -> T:
        if (normalized_name := name.strip().lower()) in self:
            return self[normalized_name]
        raise UnknownNameError(format_unknown_name(self.kind_name, name, self))


class EntryRegistry[T](MutableMapping[str, T]):
    """A table of the library. It is looked up like an `EntryDict`, and can build its entries on demand."""

    def __init__(self, kind_name: str, get_entry_type: Callable[[], type[T]]) -> None:
        self.kind_name = kind_name
        self._get_entry_type = get_entry_type
        self._list_deferred_ids: Callable[[], Iterable[str]] = tuple
        self._build_entry: Callable[[str], T] = EntryDict[T](kind_name).__getitem__

    @property
    def entry_type(self) -> type[T]:
        return self._get_entry_type()

    def defer_building_entries(
        self, list_ids: Callable[[], Iterable[str]], build_entry: Callable[[str], T]
    ) -> None:
        """Fill this new registry on demand. Its copies share each result of `build_entry`."""
        self._list_deferred_ids, self._build_entry = list_ids, cache(build_entry)

    @cached_property
    def _entries(self) -> EntryDict[T | None]:
        """A deferred entry is None."""
        return EntryDict(self.kind_name, ((name, None) for name in self._list_deferred_ids()))

    def build_dict_of_entries(self) -> EntryDict[T]:
        """Return all entries in a `dict`, as the engine and saves need them."""
        return EntryDict(self.kind_name, self.items())

    def __getitem__(self, name: str) -> T:
        entry = self._entries[name]
        return self._build_entry(name.strip().lower()) if entry is None else entry

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._entries else default

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __setitem__(self, name: str, entry: T) -> None:
        self._entries[name] = entry

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def get_own_entries(self) -> EntryDict[T | None] | None:
        """Return the entries, with None for each deferred one, or None if even their ids are deferred."""
        return self._entries if "_entries" in vars(self) or self._list_deferred_ids is tuple else None

    def set_own_entries(self, entries: EntryDict[T | None]) -> None:
        self._entries = entries

    def __copy__(self) -> EntryRegistry[T]:
        registry = EntryRegistry(self.kind_name, self._get_entry_type)
        vars(registry).update(vars(self))
        if "_entries" in vars(self):
            registry._entries = copy(self._entries)
        return registry


def _create_registry_factory[T](kind_name: str, get_entry_type: Callable[[], type[T]]) -> EntryRegistry[T]:
    return Factory(lambda: EntryRegistry(kind_name, get_entry_type))


@frozen
class ContentSources:
    """The content that is merged over the built-in pack, in the order of the fields.

    `data_directory` holds the installed packs and teams. Each of `overrides` is a key path, in the notation
    of `remnant check`, and the unparsed text of its value.
    """

    data_directory: Path | None = None
    pack_paths: tuple[Path, ...] = ()
    overrides: tuple[tuple[str, str], ...] = ()


@define(eq=False)
class Library:
    """One `EntryRegistry` for each top-level table of a pack.

    Caches are keyed by a library's identity, so mutate only a fresh `copy_library()`.

    `raw_entries` holds each entry's TOML data by (table, id), as the base for overrides, and `source_files`
    the file of each entry that a pack added. `packs` lists the loaded packs, and `skipped_pack_errors` has
    an error for each pack that failed to load. `id_conflicts` has each built-in id that was renamed, with
    the number of packs that had been loaded before.
    """

    rules: EntryRegistry[Ruleset] = _create_registry_factory("ruleset", lambda: Ruleset)
    rulebook: EntryRegistry[schema.RuleEntry] = _create_registry_factory("rule", lambda: schema.RuleEntry)
    temperaments: EntryRegistry[Temperament] = _create_registry_factory("temperament", lambda: Temperament)
    effects: EntryRegistry[schema.EffectEntry] = _create_registry_factory(
        "Semblance effect", lambda: schema.EffectEntry
    )
    families: EntryRegistry[WeaponFamily] = _create_registry_factory("weapon family", lambda: WeaponFamily)
    modifiers: EntryRegistry[SemblanceModifier] = _create_registry_factory(
        "Semblance modifier", lambda: SemblanceModifier
    )
    heroes: EntryRegistry[schema.HeroEntry] = _create_registry_factory("hero", lambda: schema.HeroEntry)
    teams: EntryRegistry[TeamSpec] = _create_registry_factory("team", lambda: TeamSpec)
    foes: EntryRegistry[schema.FoeEntry] = _create_registry_factory("foe", lambda: schema.FoeEntry)
    figures: EntryRegistry[schema.FigureEntry] = _create_registry_factory(
        "figure", lambda: schema.FigureEntry
    )
    scenery: EntryRegistry[schema.SceneryEntry] = _create_registry_factory(
        "scenery", lambda: schema.SceneryEntry
    )
    maps: EntryRegistry[schema.MapEntry] = _create_registry_factory("map", lambda: schema.MapEntry)
    encounters: EntryRegistry[Encounter] = _create_registry_factory("encounter", lambda: Encounter)
    campaigns: EntryRegistry[CampaignSpec] = _create_registry_factory("campaign", lambda: CampaignSpec)
    acts: EntryRegistry[Act] = _create_registry_factory("act", lambda: Act)
    arcs: EntryRegistry[Arc] = _create_registry_factory("arc", lambda: Arc)
    lines: EntryRegistry[StoryLine] = _create_registry_factory("story line", lambda: StoryLine)
    contracts: EntryRegistry[Contract] = _create_registry_factory("contract", lambda: Contract)
    techniques: EntryRegistry[PairTechnique] = _create_registry_factory(
        "pair technique", lambda: PairTechnique
    )
    perks: EntryRegistry[Perk] = _create_registry_factory("perk", lambda: Perk)
    projects: EntryRegistry[Project] = _create_registry_factory("project", lambda: Project)
    creation: EntryRegistry[CreationOptions] = _create_registry_factory(
        "list of parts", lambda: CreationOptions
    )
    careers: EntryRegistry[CampaignConfig] = _create_registry_factory("career", lambda: CampaignConfig)
    regions: EntryRegistry[RegionSpec] = _create_registry_factory("region", lambda: RegionSpec)
    places: EntryRegistry[Place] = _create_registry_factory("place", lambda: Place)
    jobs: EntryRegistry[Job] = _create_registry_factory("job", lambda: Job)
    nemeses: EntryRegistry[Nemesis] = _create_registry_factory("nemesis", lambda: Nemesis)
    activities: EntryRegistry[Activity] = _create_registry_factory("activity", lambda: Activity)
    events: EntryRegistry[RegionEvent] = _create_registry_factory("event", lambda: RegionEvent)

    raw_entries: ChainMap[EntryKey, Any] = Factory(ChainMap)
    source_files: dict[EntryKey, str] = Factory(dict)
    id_conflicts: dict[EntryKey, int] = Factory(dict)
    sources: ContentSources = ContentSources()
    packs: tuple[Path, ...] = ()
    skipped_pack_errors: tuple[str, ...] = ()

    @property
    def skipped_pack_messages(self) -> tuple[str, ...]:
        return tuple(f"left out a broken pack: {error}" for error in self.skipped_pack_errors)

    @property
    def registries(self) -> dict[str, EntryRegistry[Any]]:
        values = ((field.name, getattr(self, field.name)) for field in fields(Library))
        return {table: registry for table, registry in values if isinstance(registry, EntryRegistry)}

    def list_changed_ids(self, table: str) -> list[str]:
        """Return the ids of the entries of `table` that are not as the built-in pack has them."""
        return [name for entry_table, name in self.raw_entries.maps[0] if entry_table == table]

    def copy_library(self) -> Library:
        registries: dict[str, Any] = {table: copy(registry) for table, registry in self.registries.items()}
        return evolve(
            self, raw_entries=self.raw_entries.copy(), source_files=dict(self.source_files), **registries
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle for a worker process, which builds the deferred entries from its own built-in pack."""
        entries = {table: registry.get_own_entries() for table, registry in self.registries.items()}
        names = (field.name for field in fields(Library) if field.name not in entries)
        return _unpickle_library, (entries, {name: getattr(self, name) for name in names})

    def get_entry_type(self, table: str, entry_id: str) -> type:
        """Return the attrs class whose fields are the entry's keys."""
        entry_type: type = (
            RULESETS[entry_id].config_type if table == "rules" else getattr(self, table).entry_type
        )
        return entry_type

    def build_entry(self, table: str, entry_id: str, raw_entry: Any) -> Any:
        values = self._expand_encounter_references(raw_entry) if table in STORY_FIGHT_TABLES else raw_entry
        entry: Any = converter.structure(values, self.get_entry_type(table, entry_id))
        return RULESETS[entry_id](entry) if table == "rules" else entry

    def set_library_entry(self, table: str, entry_id: str, raw_entry: Any) -> None:
        getattr(self, table)[entry_id] = self.build_entry(table, entry_id, raw_entry)
        self.raw_entries[table, entry_id] = raw_entry

    def _expand_encounter_references(self, raw_entry: Any) -> Any:
        """Return `raw_entry` with the keys of each fight laid over those of the encounter that it names.

        Until that encounter is loaded, the fight has only its own keys and a provisional name.
        """
        fights = dict(raw_entry.get("fights", {}))
        for fight_id, fight in fights.items():
            if encounter_id := fight.get(ENCOUNTER_REFERENCE_KEY):
                encounter = self.raw_entries.get(("encounters", encounter_id), {"name": fight_id})
                fights[fight_id] = encounter | fight
        return raw_entry | {"fights": fights}

    def resolve_encounter_references(self) -> list[tuple[str, str]]:
        """Rebuild each entry with a fight that names an encounter, and return their tables and ids."""
        entries = [
            (table, name)
            for table in STORY_FIGHT_TABLES
            for name in getattr(self, table)
            if any(
                fight.get(ENCOUNTER_REFERENCE_KEY)
                for fight in self.raw_entries.get((table, name), {}).get("fights", {}).values()
            )
        ]
        for entry in entries:
            self.set_library_entry(*entry, self.raw_entries[entry])
        return entries

    def add_tables_without_validation(self, file_name: str, tables: Mapping[str, Any]) -> None:
        """Add `tables` without validation. Use `content.loading.packs` for users' files."""
        for table, entries in tables.items():
            for name, raw_entry in entries.items():
                try:
                    self.set_library_entry(table, name, raw_entry)
                except STRUCTURE_ERRORS as error:
                    raise ContentError(
                        f"{file_name}: {table}.{name} is wrong: run `remnant check` on it"
                    ) from error


@cache
def load_builtin_library() -> Library:
    """Return the built-in pack. Each table is parsed, and each entry is built, when it is first used."""
    # A `ChainMap` writes only to its first map.
    library = Library(raw_entries=ChainMap({}, cast("dict[EntryKey, Any]", BuiltinRawEntries())))

    def build_entry(table: str, entry_id: str) -> Any:
        try:
            return library.build_entry(table, entry_id, read_builtin_table(table)[entry_id])
        except STRUCTURE_ERRORS as error:
            raise ContentError(
                f"the built-in {table}.{entry_id} is wrong: run `remnant check` on it"
            ) from error

    for table, registry in library.registries.items():
        registry.defer_building_entries(partial(read_builtin_table, table), partial(build_entry, table))
    return library


def _unpickle_library(entries_by_table: dict[str, EntryDict[Any] | None], values: dict[str, Any]) -> Library:
    library = evolve(load_builtin_library().copy_library(), **values)
    for table, entries in entries_by_table.items():
        if entries is not None:
            library.registries[table].set_own_entries(entries)
    return library
