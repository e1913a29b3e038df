"""Retired teams, and their return in later runs."""

from collections.abc import Sequence
from random import Random

from attrs import evolve

from engine.campaign.builder.derived_sheets import derive_missing_sheets
from engine.campaign.builder.hero_generator import (
    generate_hero_draft,
    get_character_spec_error,
    get_team_creation_error,
)
from engine.campaign.content import CampaignContent, HeroDraft, TeamDraft
from engine.campaign.heroes import build_hero_combatant, create_hero
from engine.campaign.state import CampaignState
from engine.setup.scenario_builder import TeamSpec


def build_retired_team(campaign: CampaignState) -> TeamDraft:
    """Return the team as it ends the run, with level-1 sheets. `about` says what it did.

    Generated heroes replace those who died in the finale, because a team that returns has four members.
    """
    frontier, rules_id = campaign.region, campaign.content.rules_id
    drafts = [HeroDraft(hero.spec, {rules_id: hero.initial_sheet}) for hero in campaign.heroes]
    for index in campaign.dead_hero_indexes:
        rng = Random(f"successor {frontier.seed} {index}")
        drafts[index] = generate_hero_draft(campaign.content, rng, drafts[:index] + drafts[index + 1 :])
    return TeamDraft(
        campaign.team_name,
        tuple(drafts),
        f"{'beat' if campaign.won else 'lost to'} {frontier.nemesis.name} in {frontier.name}",
    )


def add_retired_teams(content: CampaignContent, teams: Sequence[TeamDraft]) -> CampaignContent:
    """Return `content` with `teams` in its catalog, except those that its packs no longer support."""
    if content.frontier is None:
        return content
    characters, team_specs, team_ids = dict(content.catalog.characters), dict(content.catalog.teams), []
    for team_index, team in enumerate(teams):
        members = derive_missing_sheets(
            content.campaign_rules,
            team.members,
            options=content.creation_options,
            families=content.weapon_families,
        )
        has_unknown_ids = any(
            get_character_spec_error(content, member.spec, member.spec) for member in members
        )
        if has_unknown_ids or get_team_creation_error(content, members):
            continue
        team_id = f"retired {team_index}"  # no id of a pack contains a space
        member_ids = tuple(f"{team_id} {member_index}" for member_index in range(len(members)))
        for member_id, member in zip(member_ids, members, strict=True):
            combatant = build_hero_combatant(content, create_hero(content, member))
            characters[member_id] = evolve(combatant, profile=evolve(combatant.profile, id=member_id))
        team_specs[team_id] = TeamSpec(team.name, member_ids, team.about)
        team_ids.append(team_id)
    if not team_ids:
        return content
    return evolve(
        content,
        catalog=evolve(content.catalog, characters=characters, teams=team_specs),
        frontier=evolve(content.frontier, veteran_team_ids=tuple(team_ids)),
    )
