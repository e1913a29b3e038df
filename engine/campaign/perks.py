"""Which perks a hero can take, and the three that an improvement offers."""

from random import Random

from attrs import evolve

from engine.campaign.content import CampaignContent
from engine.campaign.heroes import Hero, build_hero_combatant
from engine.campaign.perk_effects import PERK_RULE_ID, apply_perks, format_perk_effect
from engine.campaign.state import CampaignState
from engine.definitions.growth_schema import Perk, PerkKind
from engine.model.actions import ActionPreview
from engine.model.statuses import STATUS_DESCRIPTIONS
from engine.registry import DEFINITIONS
from engine.setup.encounter_generator import shuffle_items

PERK_OFFER_COUNT = 3
MAX_PERKS_PER_KIND = 3


def list_hero_perk_ids(content: CampaignContent, hero: Hero, kind: PerkKind) -> list[str]:
    return [perk_id for perk_id in hero.perk_ids if content.perks[perk_id].kind == kind]


def add_perk(hero: Hero, perk_id: str) -> Hero:
    return evolve(hero, perk_ids=(*hero.perk_ids, perk_id))


def remove_perks(content: CampaignContent, hero: Hero, kind: PerkKind) -> Hero:
    kept_ids = tuple(perk_id for perk_id in hero.perk_ids if content.perks[perk_id].kind != kind)
    return evolve(hero, perk_ids=kept_ids)


def list_eligible_perk_ids(content: CampaignContent, hero: Hero, kind: PerkKind) -> list[str]:
    """Return the perks of `kind` that `hero` lacks, that suit their weapon and that would have an effect."""
    loadout, weapon = build_hero_combatant(content, hero).loadout, hero.spec.weapon
    assert loadout
    return [
        perk_id
        for perk_id, perk in content.perks.items()
        if perk.kind == kind
        and perk_id not in hero.perk_ids
        and (
            not perk.families or weapon.melee_family in perk.families or weapon.ranged_family in perk.families
        )
        and apply_perks(loadout, [perk]) is not loadout
    ]


def list_offered_perk_ids(campaign: CampaignState, hero_index: int, kind: PerkKind) -> list[str]:
    """Return up to `PERK_OFFER_COUNT` eligible perks, which stay the same until the next outing.

    It prefers perks that no teammate has, and then one of each role.
    """
    content, hero = campaign.content, campaign.heroes[hero_index]
    if len(list_hero_perk_ids(content, hero, kind)) >= MAX_PERKS_PER_KIND:
        return []
    board_seeds = [offer.seed for offer in campaign.contract_offers]
    rng = Random(f"perks {hero.name} {len(hero.perk_ids)} {campaign.missions_done} {board_seeds}")
    candidate_ids = list(shuffle_items(rng, list_eligible_perk_ids(content, hero, kind)))
    team_perk_ids = {perk_id for member in campaign.heroes for perk_id in member.perk_ids}
    offered_ids: list[str] = []
    while candidate_ids and len(offered_ids) < PERK_OFFER_COUNT:
        roles = {content.perks[perk_id].role for perk_id in offered_ids}
        ranks = [
            (perk_id in team_perk_ids, content.perks[perk_id].role in roles) for perk_id in candidate_ids
        ]
        offered_ids.append(candidate_ids.pop(ranks.index(min(ranks))))
    return offered_ids


def format_perk_description(perk: Perk) -> str:
    effect = format_perk_effect(perk)
    return f"{perk.about} {effect[0].upper()}{effect[1:]}."


def _format_perk_status_definition(content: CampaignContent, perk: Perk) -> str:
    """Return a sentence that defines the first status that the text of `perk` names, or "" if none."""
    descriptions = {**STATUS_DESCRIPTIONS, **DEFINITIONS[content.rules_id].presenter.status_descriptions}
    for effect in perk.effects + (perk.reaction.effects if perk.reaction else ()):
        if effect.status and effect.status in format_perk_effect(perk):
            return f" {effect.status.capitalize()}: {descriptions[effect.status].format(n=effect.amount)}."
    return ""


def build_perk_preview(content: CampaignContent, perk_id: str) -> ActionPreview:
    perk = content.perks[perk_id]
    detail = format_perk_description(perk) + _format_perk_status_definition(content, perk)
    return ActionPreview(perk.name, PERK_RULE_ID, outcome=perk.role, detail=detail)
