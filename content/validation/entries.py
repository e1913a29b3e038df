"""Semantic validation of entries whose individual fields are valid."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import pairwise
from typing import get_args

from content.factories import campaigns, combatants
from content.factories.skirmish import build_skirmish_scenario
from content.library import ContentError, Library, load_builtin_library
from content.schema import FoeEntry, HeroEntry
from content.validation import personal_stories
from content.validation.abilities import (
    EntryErrors,
    reject_strike_effects,
    reject_summon_and_steal_effects,
    validate_ability,
    validate_dust_effects,
    validate_effects,
    validate_reaction,
)
from content.validation.body_parts import validate_foe_parts
from content.validation.foe_mechanics import validate_dust_affinities
from content.validation.foe_pixel_art import validate_foe_pixel_art
from content.validation.maps import MAP_MARKER_NAMES, validate_map
from content.validation.objectives import validate_objective
from content.validation.perks import validate_perk_fields, validate_project_text
from content.validation.semblances import validate_semblance_modifier_fields, validate_semblance_spec
from content.validation.weapons import validate_weapon_families, validate_weapon_family_fields
from engine.definitions.hero_concept import APTITUDES
from engine.definitions.personal_schema import Arc
from engine.definitions.story_schema import Act
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.components import Difficulty
from engine.model.ruleset import Ruleset
from engine.registry import DEFINITIONS
from engine.serialization.converter import format_unknown_name
from engine.setup.encounter import DEFAULT_OBJECTIVE_ROUNDS, REQUIRED_MAP_SYMBOLS, Encounter
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.objectives import MAX_ROUNDS

type EntryValidator = Callable[[Library, str, str], EntryErrors]  # takes the entry's key path and its id


def _get_supported_rulesets(library: Library, entries: Collection[HeroEntry | FoeEntry]) -> list[Ruleset]:
    """Return the rulesets for which every one of `entries` has a table."""
    return [rules for rules in library.rules.values() if all(getattr(entry, rules.id) for entry in entries)]


def _list_combatant_entries(library: Library, encounter: Encounter) -> list[HeroEntry | FoeEntry]:
    """Return the entries of the heroes and foes that `encounter` names, with the foes' followers."""
    leaders = [library.foes[wave.id] for wave in encounter.foes]
    followers = [library.foes[name] for foe in leaders for name in (*foe.escorts, *foe.calls)]
    hero_ids = [name for party in encounter.teams for name in library.teams[party.team].members]
    return [*leaders, *followers, *(library.heroes[name] for name in (*hero_ids, encounter.ward) if name)]


def _has_foe_with_parts(library: Library, encounter: Encounter) -> bool:
    entries = _list_combatant_entries(library, encounter)
    return any(isinstance(entry, FoeEntry) and entry.parts for entry in entries)


def _validate_foe(library: Library, key: str, foe_id: str) -> EntryErrors:
    foe = library.foes[foe_id]
    effects = [effect for phase in foe.phases for effect in phase.effects]
    abilities_by_key = {f"{key}.abilities[{index}]": entry for index, entry in enumerate(foe.abilities)}
    yield from validate_foe_parts(key, foe)
    for part_index, part in enumerate(foe.parts):
        part_key = f"{key}.parts[{part_index}]"
        abilities_by_key |= {
            f"{part_key}.abilities[{index}]": entry for index, entry in enumerate(part.abilities)
        }
        effects += part.effects
        yield from validate_effects(f"{part_key}.effects", part.effects)
    for ability_key, entry in abilities_by_key.items():
        yield from validate_ability(library, ability_key, entry, is_foe_ability=True)
        effects += [
            effect
            for rules_id in library.rules
            for effect in combatants.build_ability(entry, rules_id).effects
        ]
        effects += entry.if_empty
        yield from validate_effects(f"{ability_key}.if_empty", entry.if_empty)
        if not entry.name:
            yield f"{ability_key}.name", "it is missing: add it"
        if entry.phase > len(foe.phases):
            yield f"{ability_key}.phase", f"it has {len(foe.phases)} phases, so this never comes: lower it"
    for rules_id in library.rules:
        basic_attack = combatants.build_ability(foe.abilities[0], rules_id)
        if basic_attack.target != "foe" or basic_attack.windup or basic_attack.phase or basic_attack.trigger:
            yield (
                f"{key}.abilities[0]",
                "the first is its plain attack: aim it at a foe, with no windup or phase, and no trigger",
            )
    for index, phase in enumerate(foe.phases):
        yield from validate_effects(f"{key}.phases[{index}].effects", phase.effects)
    if any(earlier.below <= later.below for earlier, later in pairwise(foe.phases)):
        yield f"{key}.phases", "put them in order, from the highest `below` to the lowest"
    verbs = {effect.verb for effect in effects}
    if ("summon" in verbs) != bool(foe.calls):
        yield f"{key}.calls", "`calls` names those whom a `summon` effect brings: give both or neither"
    for field in ("escorts", "calls"):
        for follower in [
            follower_id for follower_id in getattr(foe, field) if library.foes[follower_id].calls
        ]:
            advice = "list it in an encounter's `foes`, or use a foe with no `summon`"
            yield f"{key}.{field}", f"{follower} has `calls`, and nobody answers a follower: {advice}"
    yield from reject_strike_effects(f"{key}.abilities", effects)
    yield from validate_dust_affinities(library, key, foe)


def _validate_semblance_effect(library: Library, key: str, effect_id: str) -> EntryErrors:
    for size in ("weak", "strong"):
        yield from validate_ability(library, f"{key}.{size}", getattr(library.effects[effect_id], size))


def _validate_semblance_modifier(library: Library, key: str, modifier_id: str) -> EntryErrors:
    yield from validate_semblance_modifier_fields(key, library.modifiers[modifier_id])
    yield from validate_effects(f"{key}.effects", library.modifiers[modifier_id].effects)


def _validate_scenery(library: Library, key: str, scenery_id: str) -> EntryErrors:
    yield from validate_ability(library, f"{key}.use", use := library.scenery[scenery_id].use)
    if use.shape != "burst":
        yield f"{key}.use.shape", "scenery affects an area around itself: remove it"
    for ability in (combatants.build_ability(use, rules_id) for rules_id in library.rules):
        yield from reject_strike_effects(f"{key}.use", ability.effects)
        if ability.radius < FEET_PER_SQUARE and (
            ability.damage or any(effect.on == "target" for effect in ability.effects)
        ):
            yield f"{key}.use.radius", f"it catches nobody: give at least {FEET_PER_SQUARE} feet"


def _validate_pair_technique(library: Library, key: str, technique_id: str) -> EntryErrors:
    yield from validate_effects(f"{key}.effects", library.techniques[technique_id].effects)
    yield from reject_summon_and_steal_effects(f"{key}.effects", library.techniques[technique_id].effects)


def _validate_perk(library: Library, key: str, perk_id: str) -> EntryErrors:
    perk = library.perks[perk_id]
    yield from validate_effects(f"{key}.effects", perk.effects)
    yield from reject_summon_and_steal_effects(f"{key}.effects", perk.effects)
    if perk.reaction:
        yield from validate_reaction(f"{key}.reaction", perk.reaction)
    yield from validate_perk_fields(key, perk)


def _validate_town_project(library: Library, key: str, project_id: str) -> EntryErrors:
    return validate_project_text(key, library.projects[project_id])


def _validate_weapon_family(library: Library, key: str, family_id: str) -> EntryErrors:
    yield from validate_effects(f"{key}.effects", library.families[family_id].effects)
    yield from validate_weapon_family_fields(key, library.families[family_id])


def _validate_hero_equipment(library: Library, key: str, hero_id: str) -> EntryErrors:
    if not _get_supported_rulesets(library, [library.heroes[hero_id]]):
        yield (
            key,
            f"it has no sheet: add a {' or '.join(f'`{rules_id}`' for rules_id in library.rules)} table",
        )
    yield from validate_weapon_families(library, f"{key}.weapon", library.heroes[hero_id].weapon)
    yield from validate_semblance_spec(library, f"{key}.semblance", library.heroes[hero_id].semblance)
    for rules in _get_supported_rulesets(library, [library.heroes[hero_id]]):
        for kind in rules.list_sheet_dust_kinds(getattr(library.heroes[hero_id], rules.id)):
            if kind not in rules.dust_kinds:
                yield f"{key}.{rules.id}", format_unknown_name("Dust", kind, rules.dust_kinds)


def _validate_hero_creation_rules(library: Library, key: str, hero_id: str) -> EntryErrors:
    for rules in _get_supported_rulesets(library, [library.heroes[hero_id]]):
        for message in rules.list_character_creation_errors(
            [combatants.build_hero(library, hero_id, rules.id)]
        ):
            yield f"{key}.{rules.id}", message


def _validate_team(library: Library, key: str, team_id: str) -> EntryErrors:
    name_counts = Counter(library.heroes[member].name for member in library.teams[team_id].members)
    if duplicates := [name for name, count in name_counts.items() if count > 1]:
        yield f"{key}.members", f"an illegal team: {duplicates[0]} is in it twice, so remove or rename one"
        return
    members = [library.heroes[member] for member in library.teams[team_id].members]
    for rules in (
        library.rules.values() if all(_get_supported_rulesets(library, [hero]) for hero in members) else ()
    ):
        team = combatants.build_team(library, team_id, rules.id)
        hero_errors = {message for hero in team for message in rules.list_character_creation_errors([hero])}
        for message in rules.list_character_creation_errors(team):
            if message not in hero_errors:
                yield f"{key}.members", f"an illegal team under {rules.id}: {message}"


def _validate_scenario_setup(
    library: Library, key: str, skirmish_config: SkirmishConfig, encounter: Encounter | None = None
) -> EntryErrors:
    try:
        build_skirmish_scenario(library, skirmish_config, encounter)
    except ContentError as error:
        yield key, f"it cannot be set up: {error}"


def _validate_encounter(library: Library, key: str, encounter_id: str) -> EntryErrors:
    return _validate_fight(library, key, library.encounters[encounter_id])


def _validate_fight(library: Library, key: str, entry: Encounter) -> EntryErrors:
    objective, rounds = (
        entry.objective,
        entry.rounds or DEFAULT_OBJECTIVE_ROUNDS.get(entry.objective, MAX_ROUNDS),
    )
    if entry.rounds and objective not in DEFAULT_OBJECTIVE_ROUNDS:
        yield f"{key}.rounds", f"a {objective} counts no rounds: remove it, or change `objective`"
    if entry.ward and objective not in ("escort", "rescue"):
        yield f"{key}.ward", "only escort and rescue have a ward: remove it, or change `objective`"
    if entry.kind and (entry.foes or any(party.camp for party in entry.teams)):
        yield f"{key}.kind", "it is for generated foes, and this one names its own: remove it"
    yield from validate_objective(key, entry, rounds)
    if entry.bonus == "part" and entry.foes and not _has_foe_with_parts(library, entry):
        yield f"{key}.bonus", "no foe here has `parts`, so none can be broken: add such a foe, or change it"
    symbol = REQUIRED_MAP_SYMBOLS.get(objective)
    if symbol and entry.map and not combatants.build_board(library, entry.map).get_map_symbol_mask(symbol):
        yield (
            f"{key}.map",
            f"{entry.map} lacks {MAP_MARKER_NAMES[symbol]}, which this objective needs: draw an {symbol}",
        )
    else:
        for rules in _get_supported_rulesets(library, _list_combatant_entries(library, entry)):
            yield from _validate_scenario_setup(library, key, SkirmishConfig(rules.id), entry)


def _validate_fights_as_encounters(library: Library, fights: Mapping[str, Encounter]) -> EntryErrors:
    """Apply the encounter checks to a campaign's `fights`, which are keyed by key path."""
    for key, fight in fights.items():
        yield from _validate_fight(library, key, fight)


def _validate_act_fights(library: Library, key: str, act_id: str) -> EntryErrors:
    return _validate_fights_as_encounters(
        library,
        {f"{key}.fights.{fight_id}": fight for fight_id, fight in library.acts[act_id].fights.items()},
    )


def _validate_arc(library: Library, key: str, arc_id: str) -> EntryErrors:
    arc = library.arcs[arc_id]
    errors = list(
        dict.fromkeys(personal_stories.validate_arc(key, arc, campaigns.collect_known_content_ids(library)))
    )
    fights = {f"{key}.fights.{fight_id}": fight for fight_id, fight in arc.fights.items()}
    yield from errors or _validate_fights_as_encounters(library, fights)


def _validate_story_line(library: Library, key: str, line_id: str) -> EntryErrors:
    owners: list[Act | Arc] = [*library.acts.values(), *library.arcs.values()]
    return personal_stories.validate_story_line(
        key, library.lines[line_id], campaigns.collect_known_content_ids(library), flag_owners=owners
    )


def _validate_contract_fight(library: Library, key: str, contract_id: str) -> EntryErrors:
    return _validate_fight(library, key, library.contracts[contract_id])


def _validate_job_fight(library: Library, key: str, job_id: str) -> EntryErrors:
    return _validate_fight(library, key, library.jobs[job_id])


def _validate_creation_options(library: Library, key: str, entry_id: str) -> EntryErrors:
    for index, weapon in enumerate(library.creation[entry_id].weapons):
        yield from validate_weapon_families(library, f"{key}.weapons[{index}]", weapon)
    for index, semblance in enumerate(library.creation[entry_id].semblances):
        yield from validate_semblance_spec(library, f"{key}.semblances[{index}]", semblance)
    for index, archetype in enumerate(library.creation[entry_id].archetypes):
        yield from validate_weapon_families(library, f"{key}.archetypes[{index}].weapon", archetype.weapon)
        if sorted(archetype.concept.aptitudes) != sorted(APTITUDES):
            yield f"{key}.archetypes[{index}].concept.aptitudes", f"give {', '.join(APTITUDES)} once each"
    for index, faunus in enumerate(library.creation[entry_id].faunus):
        for rules_id, definition in DEFINITIONS.items():
            if (attributes := definition.faunus_attributes) and faunus.suits not in attributes:
                yield (
                    f"{key}.faunus[{index}].suits",
                    format_unknown_name(f"{rules_id} attribute", faunus.suits, attributes),
                )


def _validate_known_keys(
    key: str, kind: str, actual_keys: Iterable[str], known_keys: Collection[str]
) -> EntryErrors:
    return (
        (f"{key}.{name}", format_unknown_name(kind, name, known_keys))
        for name in actual_keys
        if name not in known_keys
    )


def _validate_rules_config(library: Library, key: str, ruleset_id: str) -> EntryErrors:
    rules_config, defaults = library.rules[ruleset_id].config, load_builtin_library().rules[ruleset_id].config
    for difficulty, grades in rules_config.grades.items():
        if any(low.level >= high.level for low, high in pairwise(grades)):
            yield f"{key}.grades.{difficulty}", "put them in order of `level`, each level once"
    for field, message in DEFINITIONS[ruleset_id].validate_config(
        rules_config, defaults, validate_dust_effects
    ):
        yield f"{key}.{field}", message
    for difficulty in get_args(Difficulty):
        yield from _validate_scenario_setup(library, key, SkirmishConfig(ruleset_id, difficulty=difficulty))


def _validate_campaign_config(library: Library, key: str, ruleset_id: str) -> EntryErrors:
    campaign_config, defaults = library.careers[ruleset_id], load_builtin_library().careers[ruleset_id]
    shop_items = (
        library.rules[ruleset_id].dust_kinds
        if DEFINITIONS[ruleset_id].sells_dust_by_kind
        else defaults.prices
    )
    yield from _validate_known_keys(f"{key}.prices", "ware", campaign_config.prices, known_keys=shop_items)
    yield from _validate_known_keys(
        f"{key}.house", "number", campaign_config.house, known_keys=defaults.house
    )


def _validate_campaign(library: Library, key: str, campaign_id: str) -> EntryErrors:
    yield from campaigns.validate_campaign(library, campaign_id)


def _validate_act_is_used(library: Library, key: str, act_id: str) -> EntryErrors:
    if not any(act_id in campaign.acts for campaign in library.campaigns.values()):
        yield key, "no campaign plays it: name it in a campaign's `acts`"


# The validators, by table. These inspect a single entry.
ENTRY_VALIDATORS: dict[str, EntryValidator] = {
    "foes": _validate_foe,
    "effects": _validate_semblance_effect,
    "modifiers": _validate_semblance_modifier,
    "scenery": _validate_scenery,
    "techniques": _validate_pair_technique,
    "perks": _validate_perk,
    "projects": _validate_town_project,
    "maps": validate_map,
    "figures": validate_foe_pixel_art,
    "families": _validate_weapon_family,
    "heroes": _validate_hero_equipment,
    "careers": _validate_campaign_config,
    "acts": _validate_act_is_used,
    "creation": _validate_creation_options,
}
# Character creation rules, which an override may violate.
CREATION_RULE_VALIDATORS: dict[str, EntryValidator] = {
    "heroes": _validate_hero_creation_rules,
    "teams": _validate_team,
}
# These build scenarios, so they require valid maps and heroes.
FIGHT_SETUP_VALIDATORS: dict[str, EntryValidator] = {
    "rules": _validate_rules_config,
    "encounters": _validate_encounter,
    "acts": _validate_act_fights,
    "arcs": _validate_arc,
    "lines": _validate_story_line,
    "contracts": _validate_contract_fight,
    "jobs": _validate_job_fight,
    "campaigns": _validate_campaign,
}
