"""The campaign policy's choice of perks and of purchases in town."""

from collections.abc import Iterator

from engine.campaign.decisions import Decision
from engine.campaign.perks import list_eligible_perk_ids, list_hero_perk_ids, list_offered_perk_ids
from engine.campaign.state import CampaignState
from engine.campaign.town.dust_budget import DUST_BUDGET_CHOICES, SetDustBudgetDecision
from engine.campaign.town.rebuilding_projects import FundProjectDecision
from engine.campaign.town.services import (
    FitModDecision,
    ForgePerkDecision,
    PurchaseDecision,
    VisitInfirmaryDecision,
)
from engine.definitions.growth_schema import Perk, PerkRole
from engine.model.components import Temperament

LIEN_RESERVE = 100  # kept for scenes and the next restock, except before the last mission
LOW_DUST_BUDGET = 1
REST_AURA_FRACTION = 0.75  # below this fraction of a gauge, resting is worth its cost
REPEATED_ROLE_FACTOR = 0.8  # applies once for each perk of the same role that the hero has
FRAIL_DEFENSE_FACTOR = 1.3  # for the hero with the least Aura and health


def team_needs_rest(campaign: CampaignState) -> bool:
    return any(
        gauge.value < gauge.maximum * REST_AURA_FRACTION
        for hero_index in campaign.hero_indexes
        for gauge in campaign.build_hero_gauges(hero_index)
    )


def estimate_perk_utility(campaign: CampaignState, hero_index: int, perk: Perk) -> float:
    """Return the temperament's weight for the role of `perk`, adjusted for frailty and repetition."""
    content, hero = campaign.content, campaign.heroes[hero_index]
    temperament = content.temperaments.get(hero.spec.temperament, Temperament())
    vitals = [campaign.get_max_vitals(index) for index in campaign.hero_indexes]
    totals = [max_vitals.aura + max_vitals.health for max_vitals in vitals]
    weights: dict[PerkRole, float] = {
        "offense": 1.1 * temperament.cruelty,
        "defense": temperament.caution * (FRAIL_DEFENSE_FACTOR if totals[hero_index] == min(totals) else 1),
        "control": temperament.guile,
        "support": 0.9 * temperament.care,
        "mobility": 0.7,
    }
    repeat_count = sum(content.perks[perk_id].role == perk.role for perk_id in hero.perk_ids)
    return weights[perk.role] * REPEATED_ROLE_FACTOR**repeat_count


def choose_perk_id(campaign: CampaignState, hero_index: int, perk_ids: list[str]) -> str:
    """Return the best of `perk_ids`, preferring those that no hero has."""
    team_perk_ids = {perk_id for hero in campaign.heroes for perk_id in hero.perk_ids}
    return max(
        perk_ids,
        key=lambda perk_id: (
            perk_id not in team_perk_ids,
            estimate_perk_utility(campaign, hero_index, campaign.content.perks[perk_id]),
        ),
    )


def _iter_gear_purchases(campaign: CampaignState) -> Iterator[PurchaseDecision]:
    """Yield a mod for each hero without one, or else a forged perk. Heroes with fewer perks come first."""
    content = campaign.content
    for hero_index in sorted(campaign.hero_indexes, key=lambda index: len(campaign.heroes[index].perk_ids)):
        hero = campaign.heroes[hero_index]
        if not list_hero_perk_ids(content, hero, "mod") and (
            mod_ids := list_eligible_perk_ids(content, hero, "mod")
        ):
            yield FitModDecision(choose_perk_id(campaign, hero_index, mod_ids), actor=hero_index)
        elif perk_ids := list_offered_perk_ids(campaign, hero_index, "weapon"):
            yield ForgePerkDecision(choose_perk_id(campaign, hero_index, perk_ids), actor=hero_index)


def _iter_purchases(campaign: CampaignState, *, is_last_mission: bool) -> Iterator[PurchaseDecision]:
    """Yield purchases in order of preference. Until the last mission, it saves for one project at a time."""
    if is_last_mission or (team_needs_rest(campaign) and (campaign.threat + 1) % campaign.threat_step == 0):
        yield VisitInfirmaryDecision()
    projects = [
        decision
        for decision in map(FundProjectDecision, campaign.content.projects)
        if not decision.get_purchase_availability_error(campaign)
    ]
    mod_count = sum(len(list_hero_perk_ids(campaign.content, hero, "mod")) for hero in campaign.heroes)
    if is_last_mission or not projects or mod_count <= len(campaign.built_town_projects):
        yield from _iter_gear_purchases(campaign)
    if is_last_mission or mod_count > len(campaign.built_town_projects):
        yield from projects


def choose_purchase(campaign: CampaignState) -> PurchaseDecision | None:
    """Return the first preferred purchase that leaves `LIEN_RESERVE`, or None."""
    if campaign.content.config.town is None:
        return None
    is_last_mission = not campaign.ending and (
        campaign.frontier.is_final_week
        if campaign.frontier
        else campaign.mission_index == len(campaign.content.missions) - 1
    )
    budget = campaign.lien - (0 if is_last_mission else LIEN_RESERVE)
    if budget <= 0:
        return None
    for purchase in _iter_purchases(campaign, is_last_mission=is_last_mission):
        if not purchase.get_purchase_availability_error(campaign) and purchase.get_price(campaign) <= budget:
            return purchase
    return None


def choose_town_decision(campaign: CampaignState) -> Decision | None:
    """Return a change of Dust budget or a purchase, or None. Below `LIEN_RESERVE` the budget is lowered."""
    if default_budget := campaign.content.config.dust_budget:
        if campaign.lien < LIEN_RESERVE and campaign.dust_budget != LOW_DUST_BUDGET:
            return SetDustBudgetDecision(LOW_DUST_BUDGET)
        can_restore = campaign.lien >= 2 * LIEN_RESERVE and default_budget in DUST_BUDGET_CHOICES
        if can_restore and campaign.dust_budget != default_budget:
            return SetDustBudgetDecision(default_budget)
    return choose_purchase(campaign)
