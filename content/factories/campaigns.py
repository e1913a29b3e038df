"""Construction and validation of a campaign's content from library entries."""

from collections.abc import Iterator
from functools import lru_cache

from attrs import evolve

from content.factories import combatants, hero_drafts
from content.library import ContentError, Library
from content.validation.frontier import validate_generated_campaign
from content.validation.story import KnownIds, validate_contract, validate_no_placeholders, validate_story
from engine.campaign.builder.derived_sheets import format_derived_sheets_notice
from engine.campaign.content import TEAM_SIZE, CampaignContent, TeamDraft
from engine.definitions.campaign_config import CreationOptions
from engine.definitions.frontier_schema import FrontierContent
from engine.definitions.growth_schema import PROJECT_FLAG_PREFIX
from engine.definitions.story_schema import CampaignSpec
from engine.serialization.converter import converter, format_unknown_name
from engine.setup.character_spec import EFFECT_KINDS, get_semblance_spec_error
from engine.setup.scenario_builder import build_scenario


def find_longest_campaign_id(library: Library) -> str:
    """Return the id of the campaign with the most missions, which is the default campaign."""
    return max(
        library.campaigns,
        key=lambda name: sum(len(library.acts[act].missions) for act in library.campaigns[name].acts),
    )


def build_team_draft(library: Library, team_id: str, rules_id: str = "") -> TeamDraft:
    """With `rules_id`, every member has a sheet for that ruleset, which may be derived."""
    team = library.teams[team_id]
    return TeamDraft(team.name, hero_drafts.build_hero_drafts(library, team.members, rules_id), team.about)


def describe_derived_sheets(library: Library, team_id: str | None, rules_id: str) -> str:
    """Return a sentence about the team's derived sheets for `rules_id`, or "" if it has none or is None."""
    return format_derived_sheets_notice(build_team_draft(library, team_id, rules_id)) if team_id else ""


def _build_character_creation_options(library: Library, ruleset_id: str) -> CreationOptions:
    """Return all packs' options, without the presets that a changed effect or modifier has made invalid."""
    options = sum(library.creation.values(), CreationOptions())
    effects = combatants.build_semblance_effects(library, ruleset_id)
    presets = [
        spec for spec in options.semblances if not get_semblance_spec_error(spec, effects, library.modifiers)
    ]
    return evolve(options, semblances=tuple(presets))


@lru_cache(maxsize=16)
def build_campaign_content(
    library: Library, ruleset_id: str, campaign_id: str | None = None
) -> CampaignContent:
    """Return the content of `campaign_id`, or raise `ContentError` if that campaign is invalid.

    If `campaign_id` is None the content has no story, which is sufficient for the team builder.
    """
    if campaign_id is not None and (errors := validate_campaign(library, campaign_id)):
        raise ContentError("\n".join(f"{key}: {message}" for key, message in errors))
    campaign_spec = CampaignSpec("", "", ()) if campaign_id is None else library.campaigns[campaign_id]
    ruleset = library.rules[ruleset_id]
    team_ids = [
        key for key, team in library.teams.items() if len(team.members) == TEAM_SIZE and not team.rivals
    ]
    has_personal_stories = campaign_id is not None and campaign_spec.personal_stories
    return CampaignContent(
        ruleset.id,
        converter.unstructure(ruleset.config),
        library.careers[ruleset_id],
        spec=campaign_spec,
        acts=tuple(library.acts[act] for act in campaign_spec.acts),
        contracts=library.contracts.build_dict_of_entries(),
        techniques=library.techniques.build_dict_of_entries(),
        catalog=combatants.build_encounter_catalog(library, ruleset.id),
        semblance_effects=combatants.build_semblance_effects(library, ruleset.id),
        semblance_modifiers=library.modifiers.build_dict_of_entries(),
        temperaments=library.temperaments.build_dict_of_entries(),
        weapon_families=library.families.build_dict_of_entries(),
        perks=library.perks.build_dict_of_entries() if campaign_id else {},
        projects=library.projects.build_dict_of_entries() if campaign_id and campaign_spec.rebuilding else {},
        creation_options=_build_character_creation_options(library, ruleset.id),
        premade_teams=tuple(build_team_draft(library, team, ruleset.id) for team in team_ids),
        arcs=library.arcs.build_dict_of_entries() if has_personal_stories else {},
        lines=library.lines.build_dict_of_entries() if has_personal_stories else {},
        frontier=_build_frontier_content(library, campaign_spec.region) if campaign_spec.region else None,
    )


def _build_frontier_content(library: Library, region_id: str) -> FrontierContent:
    return FrontierContent(
        library.regions[region_id],
        library.places.build_dict_of_entries(),
        library.jobs.build_dict_of_entries(),
        library.nemeses.build_dict_of_entries(),
        library.activities.build_dict_of_entries(),
        library.events.build_dict_of_entries(),
        map_biomes={map_id: entry.biome for map_id, entry in library.maps.items()},
    )


def collect_known_content_ids(library: Library) -> KnownIds:
    catalog = combatants.build_encounter_catalog(library, next(iter(library.rules)))
    dusts = {kind for rules in library.rules.values() for kind in rules.dust_kinds}
    return KnownIds(
        catalog,
        {*library.effects, *EFFECT_KINDS},
        library.temperaments,
        techniques=library.techniques,
        dusts=dusts,
        project_flags=frozenset(PROJECT_FLAG_PREFIX + project_id for project_id in library.projects),
    )


def validate_campaign(library: Library, campaign_id: str) -> list[tuple[str, str]]:
    """Return a (key, message) pair for each error in `campaign_id` and in the library's contracts."""
    campaign_spec, key = library.campaigns[campaign_id], f"campaigns.{campaign_id}"
    if missing := [act for act in campaign_spec.acts if act not in library.acts]:
        return [(f"{key}.acts", format_unknown_name("act", act, library.acts)) for act in missing]
    known_ids = collect_known_content_ids(library)
    errors = (
        validate_generated_campaign(library, campaign_id, known_ids)
        if campaign_spec.region
        else validate_story({act: library.acts[act] for act in campaign_spec.acts}, known_ids)
    )
    if not errors:
        errors += dict.fromkeys(_iter_fight_setup_errors(library, campaign_spec))
    errors += validate_no_placeholders(key, name=campaign_spec.name, about=campaign_spec.about)
    for contract_id, contract in library.contracts.items():
        errors += validate_contract(f"contracts.{contract_id}", contract, known_ids)
    for field in ("clock", "threat_step", "contracts_a_milestone"):
        if getattr(campaign_spec, field) < 1:
            errors.append((f"{key}.{field}", "it must be 1 or more"))
    errors += [
        (f"{key}.{field}.{rules_id}", format_unknown_name("ruleset", rules_id, library.rules))
        for field in ("challenges", "milestone_every")
        for rules_id in getattr(campaign_spec, field)
        if rules_id not in library.rules
    ]
    if not campaign_spec.pay:
        errors.append((f"{key}.pay", "give the pay for at least one risk, or the board will be empty"))
    return errors


def _iter_fight_setup_errors(library: Library, campaign_spec: CampaignSpec) -> Iterator[tuple[str, str]]:
    """Yield an error for each story fight that cannot be set up. All referenced ids must exist."""
    team_id = next(entry_id for entry_id, team in library.teams.items() if len(team.members) == TEAM_SIZE)
    for rules in library.rules.values():
        catalog = combatants.build_encounter_catalog(library, rules.id)
        party = combatants.build_team(library, team_id, rules.id)
        for act in campaign_spec.acts:
            for entry_id, story_fight in library.acts[act].fights.items():
                try:
                    build_scenario(
                        catalog,
                        rules,
                        story_fight,
                        team_name="",
                        party=party,
                        level=1,
                        difficulty=story_fight.get_difficulty(rules.id),
                        seed=0,
                    )
                except ValueError as error:
                    yield f"acts.{act}.fights.{entry_id}", str(error)
