"""Conversion of hero entries to drafts, with derived sheets for a ruleset that they have no table for."""

from collections.abc import Sequence

from attrs import fields

from content.library import Library
from engine.campaign.content import HeroDraft
from engine.definitions.campaign_config import CreationOptions
from engine.registry import DEFINITIONS
from engine.setup.character_spec import CharacterSpec
lazy from engine.campaign.builder.derived_sheets import derive_missing_sheets


def _build_hero_draft(library: Library, hero_id: str) -> HeroDraft:
    entry = library.heroes[hero_id]
    spec = CharacterSpec(**{field.name: getattr(entry, field.name) for field in fields(CharacterSpec)})
    sheets = {rules_id: sheet for rules_id in library.rules if (sheet := getattr(entry, rules_id))}
    return HeroDraft(spec, sheets, has_stock_sheets=("heroes", hero_id) not in library.source_files)


def build_hero_drafts(library: Library, hero_ids: Sequence[str], rules_id: str = "") -> tuple[HeroDraft, ...]:
    """Return the drafts of a team's `hero_ids`. With `rules_id`, derive the sheets that they lack for it."""
    drafts = tuple(_build_hero_draft(library, hero_id) for hero_id in hero_ids)
    if not rules_id:
        return drafts
    rules = library.rules[rules_id]
    return derive_missing_sheets(
        DEFINITIONS[rules.id].campaign_rules_type(rules, library.careers[rules.id]),
        drafts,
        options=sum(library.creation.values(), CreationOptions()),
        families=library.families,
    )


def derive_hero_draft(library: Library, hero_id: str, rules_id: str) -> HeroDraft:
    """Derive the hero's sheet for `rules_id` as a member of the first team that has them, if any."""
    members = next((team.members for team in library.teams.values() if hero_id in team.members), (hero_id,))
    return build_hero_drafts(library, members, rules_id)[members.index(hero_id)]
