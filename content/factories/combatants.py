"""Conversion of library entries to the engine's values for one ruleset."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import cycle, islice
from typing import Any

from attrs import asdict, evolve, fields

from content.library import ContentError, EntryDict, EntryRegistry, Library
from content.schema import AbilityEntry, EffectEntry, FoeEntry, HeroEntry
from engine.definitions.hero_concept import resolve_dust_element
from engine.grid.bitboard import iterate_squares
from engine.grid.board import SCENERY_SYMBOLS, Board, Prop
from engine.model.abilities import Ability
from engine.model.body_parts import Part, PartSpec
from engine.model.components import Combatant, Monster, MonsterPhase, Profile, Stats, Temperament
from engine.serialization.unicode_lookalikes import replace_lookalikes
from engine.setup.character_spec import SemblanceEffect, build_combatant
from engine.setup.encounter_generator import Species
from engine.setup.scenario_builder import EncounterCatalog, EncounterMap
from engine.setup.semblance_assembly import list_suitable_modifier_ids
from engine.systems.damage_escalation import DEFAULT_BOSS_ESCALATION_ROUND
lazy from content.factories import hero_drafts

DEFAULT_SCENERY = {"P": "pillar", "C": "crate"}
DEFAULT_RULE_ID = Ability().rule


class MissingTableError(ContentError):
    """An entry has no table for a ruleset whose tables are optional."""


def get_entry_stats_for_ruleset(entry: HeroEntry | FoeEntry, rules_id: str) -> Stats:
    """Return the sheet or stat block of `entry` for the ruleset `rules_id`."""
    stats: Stats | None = getattr(entry, rules_id)
    if stats is None:
        raise MissingTableError(f"{entry.name} has no `{rules_id}` table: add one, or choose another ruleset")
    return stats


def build_ability(entry: AbilityEntry, ruleset_id: str, default_rule_id: str = DEFAULT_RULE_ID) -> Ability:
    """Return `entry` with the fields of its variant for `ruleset_id` applied.

    `default_rule_id` is used if `entry` sets no `rule`.
    """
    common_fields = {field.name: getattr(entry, field.name) for field in fields(Ability)}
    if entry.rule == DEFAULT_RULE_ID:
        common_fields["rule"] = default_rule_id
    variant_fields = asdict(
        getattr(entry, ruleset_id), recurse=False, filter=lambda _, value: value is not None
    )
    return Ability(**common_fields | variant_fields)


def _build_entries_by_id[T](source: EntryRegistry[Any], build_entry: Callable[[str], T]) -> EntryDict[T]:
    """Return `build_entry(name)` for each name in `source`, omitting entries without the ruleset's table."""
    entries: EntryDict[T] = EntryDict(source.kind_name)
    for name in source:
        with suppress(MissingTableError):
            entries[name] = build_entry(name)
    return entries


def _get_temperament(library: Library, temperament_id: str) -> Temperament:
    return library.temperaments[temperament_id] if temperament_id else Temperament()


def _build_semblance_effect(library: Library, entry: EffectEntry, ruleset_id: str) -> SemblanceEffect:
    modifiers = {name: modifier for name, modifier in library.modifiers.items() if name not in entry.excludes}
    weak, strong = (
        {rules_id: build_ability(size, rules_id, f"{rules_id}.semblance") for rules_id in library.rules}
        for size in (entry.weak, entry.strong)
    )
    return SemblanceEffect(
        entry.name,
        entry.about,
        weak[ruleset_id],
        strong=strong[ruleset_id],
        kind=entry.kind,
        resembles=entry.resembles,
        weak_modifiers=tuple(list_suitable_modifier_ids(list(weak.values()), modifiers)),
        strong_modifiers=tuple(list_suitable_modifier_ids(list(strong.values()), modifiers)),
    )


@lru_cache(maxsize=64)
def build_semblance_effects(library: Library, ruleset_id: str) -> EntryDict[SemblanceEffect]:
    return _build_entries_by_id(
        library.effects,
        lambda name: _build_semblance_effect(library, library.effects[name], ruleset_id),
    )


def build_character(library: Library, character_id: str, entry: HeroEntry, ruleset_id: str) -> Combatant:
    return build_combatant(
        character_id,
        entry,
        get_entry_stats_for_ruleset(entry, ruleset_id),
        semblance_effects=build_semblance_effects(library, ruleset_id),
        semblance_modifiers=library.modifiers,
        temperaments=library.temperaments,
        weapon_families=library.families,
    )


@lru_cache(maxsize=1024)
def build_hero(library: Library, hero_id: str, ruleset_id: str) -> Combatant:
    """A hero without a sheet for `ruleset_id` gets a derived one."""
    entry, hero_id = library.heroes[hero_id], hero_id.strip().lower()
    if getattr(entry, ruleset_id) is None:
        sheets: dict[str, Any] = hero_drafts.derive_hero_draft(library, hero_id, ruleset_id).sheets
        entry = evolve(entry, **sheets)
    return build_character(library, hero_id, entry, ruleset_id=ruleset_id)


def build_team(library: Library, team_id: str, ruleset_id: str) -> list[Combatant]:
    members = library.teams[team_id].members
    if all(getattr(library.heroes[member], ruleset_id) for member in members):
        return [build_hero(library, member, ruleset_id) for member in members]
    member_sheets: list[dict[str, Any]] = [
        draft.sheets for draft in hero_drafts.build_hero_drafts(library, members, ruleset_id)
    ]
    return [
        build_character(library, member, evolve(library.heroes[member], **sheets), ruleset_id=ruleset_id)
        for member, sheets in zip(members, member_sheets, strict=True)
    ]


def _build_foe_abilities(entry: FoeEntry, ruleset_id: str) -> tuple[Ability, ...]:
    """Return the abilities of the body of `entry`, followed by those of its parts."""
    part_abilities = [ability for part in entry.parts for ability in part.abilities]
    return tuple(build_ability(ability, ruleset_id) for ability in (*entry.abilities, *part_abilities))


def _build_foe_parts(entry: FoeEntry, ruleset_id: str) -> tuple[Part, ...]:
    """Return the parts of `entry`. Their abilities are indexed after the body's own, in order."""
    parts, start_index = [], len(entry.abilities)
    for part in entry.parts:
        shared_fields = {field.name: getattr(part, field.name) for field in fields(PartSpec)}
        variant_fields = asdict(getattr(part, ruleset_id))
        shared_fields |= {name: value for name, value in variant_fields.items() if value is not None}
        end_index = start_index + len(part.abilities)
        parts.append(Part(**shared_fields, ability_indexes=tuple(range(start_index, end_index))))
        start_index = end_index
    return tuple(parts)


def _get_escalation_round(entry: FoeEntry) -> int:
    if entry.escalation_round is not None:
        return entry.escalation_round
    return DEFAULT_BOSS_ESCALATION_ROUND if entry.rank == "boss" else 0


@lru_cache(maxsize=4096)
def build_foe(library: Library, foe_id: str, ruleset_id: str) -> Combatant:
    entry = library.foes[foe_id]
    symbol, temperament = entry.mark or entry.name[0].lower(), _get_temperament(library, entry.nature)
    profile = Profile(
        foe_id.lower(), entry.name, symbol, kind=entry.kind, about=entry.about, temperament=temperament
    )
    dust_kinds = library.rules[ruleset_id].dust_kinds
    monster = Monster(
        _build_foe_abilities(entry, ruleset_id),
        entry.traits,
        entry.phases,
        size=entry.size,
        parts=_build_foe_parts(entry, ruleset_id),
        weaknesses={
            kind: dice
            for element, dice in entry.weaknesses.items()
            if (kind := resolve_dust_element(element, dust_kinds))
        },
        immunities=tuple(
            kind for element in entry.immunities if (kind := resolve_dust_element(element, dust_kinds))
        ),
        roles=entry.roles,
        trick=entry.trick,
        escalation_round=_get_escalation_round(entry),
    )
    return Combatant(profile, get_entry_stats_for_ruleset(entry, ruleset_id), monster=monster)


def _list_summon_ids(entry: FoeEntry, ruleset_id: str) -> tuple[str, ...]:
    """Return `entry.calls`, repeated until it covers the largest `summon` amount."""
    abilities = _build_foe_abilities(entry, ruleset_id)
    sources: tuple[MonsterPhase | PartSpec | Ability, ...] = (*entry.phases, *entry.parts, *abilities)
    effects = [effect for source in sources for effect in source.effects]
    effects += [effect for ability in abilities for effect in ability.if_empty]
    amounts = [effect.amount.flat for effect in effects if effect.verb == "summon"]
    return tuple(islice(cycle(entry.calls), max([len(entry.calls), *amounts])))


@lru_cache(maxsize=4096)
def build_foe_species(library: Library, foe_id: str, ruleset_id: str) -> Species:
    entry = library.foes[foe_id]
    escorts, calls = (
        tuple(build_foe(library, follower_id, ruleset_id) for follower_id in ids)
        for ids in (entry.escorts, _list_summon_ids(entry, ruleset_id))
    )
    return Species(
        build_foe(library, foe_id, ruleset_id), entry.rank, escorts, summons=calls, is_unique=entry.unique
    )


@lru_cache(maxsize=256)
def build_board(library: Library, map_id: str) -> Board:
    """Parse the map `map_id`, ignoring whitespace and blank rows."""
    entry = library.maps[map_id]
    rows = ("".join(row.split()) for row in replace_lookalikes(entry.rows).splitlines())
    return Board(entry.name, tuple(filter(None, rows)), entry.depth)


@lru_cache(maxsize=256)
def build_map_props(library: Library, map_id: str, ruleset_id: str) -> tuple[Prop, ...]:
    scenery_ids = DEFAULT_SCENERY | {
        symbol.upper(): scenery_id for symbol, scenery_id in library.maps[map_id].scenery.items()
    }
    return tuple(
        Prop(
            "scenery",
            entry.name,
            square,
            interaction=build_ability(entry.use, ruleset_id, default_rule_id="house.scenery"),
        )
        for symbol in SCENERY_SYMBOLS
        for square in iterate_squares(build_board(library, map_id).get_map_symbol_mask(symbol))
        for entry in [library.scenery[scenery_ids[symbol]]]
    )


@lru_cache(maxsize=64)
def build_encounter_catalog(library: Library, ruleset_id: str) -> EncounterCatalog:
    return EncounterCatalog(
        _build_entries_by_id(library.foes, lambda name: build_foe_species(library, name, ruleset_id)),
        _build_entries_by_id(
            library.maps,
            lambda name: EncounterMap(
                build_board(library, name),
                build_map_props(library, name, ruleset_id),
                library.maps[name].arena,
                cars=library.maps[name].cars,
            ),
        ),
        _build_entries_by_id(library.heroes, lambda name: build_hero(library, name, ruleset_id)),
        teams=library.teams.build_dict_of_entries(),
    )
