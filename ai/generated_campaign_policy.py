"""The choice of jobs and activities in a generated campaign. It uses only what a player can see."""

from random import Random
from typing import Literal

from engine.campaign.decisions import get_decision_error
from engine.campaign.frontier.effects import MAX_ADVANTAGE_COUNT, clamp_fear, list_site_fear_changes
from engine.campaign.frontier.job_board import clone_campaign_for_job_offer
from engine.campaign.frontier.job_fights import build_job_fight, count_foes_drawn_by_fear
from engine.campaign.frontier.region_prompt import (
    ActivityDecision,
    PassWeekDecision,
    TakeJobDecision,
    clone_campaign_at_team_site,
    list_local_activity_ids,
)
from engine.campaign.frontier.state import JobOffer
from engine.campaign.frontier.travel_routes import count_travel_days
from engine.campaign.frontier.vows import list_vows_served_by_job
from engine.campaign.state import CampaignState
from engine.definitions.story_schema import StoryResult
from engine.model.actions import Action
from engine.setup.encounter_generator import choose_random

JobPolicyName = Literal["sensible", "random"]
# Utilities are in percentage points of the finale's strength.
FEAR_COSTS = (0.0, 1.1, 3.5, 7.0, 10.5, 21.0)  # by a settlement's fear; at the last, it falls
WIN_CHANCES = frozendict({"easy": 0.95, "standard": 0.82, "hard": 0.6, "deadly": 0.35})
EXTRA_FOE_WIN_CHANCE_LOSS = 0.06
UTILITY_PER_LIEN = 1 / 110
UNRESTED_JOB_COST = 7.0
REST_GAUGE_FRACTION = 0.8


def estimate_region_effects_utility(campaign: CampaignState, result: StoryResult) -> float:
    """Return the utility of the threat and the region effects of `result`, with the current cast."""
    frontier, effects = campaign.region, result.region
    weights = campaign.generated_region_content.spec.strength
    fear_changes = dict.fromkeys(frontier.list_inhabited_site_indexes(), effects.all_fear)
    for site_index, delta in list_site_fear_changes(frontier, effects).items():
        fear_changes[site_index] = fear_changes.get(site_index, 0) + delta
    fears = {site_index: frontier.sites[site_index].fear for site_index in fear_changes}
    threat_change = 0 if frontier.is_final_week else max(-campaign.threat, result.threat)
    return (
        sum(
            FEAR_COSTS[fear] - FEAR_COSTS[clamp_fear(fear + fear_changes[index])]
            for index, fear in fears.items()
        )
        - threat_change * 1.5 * weights.plan_step / campaign.threat_limit
        + effects.rebuild * weights.fallen
        + bool(effects.advantage and len(frontier.advantages) < MAX_ADVANTAGE_COUNT) * weights.advantage
        + bool(effects.vow) * weights.vow / 3
        + bool(effects.ally) * 2
        + effects.rival * 1.5
        + effects.days * 0.4
        + effects.regard * 0.3
        - effects.trick * 3
        - bool(effects.fate)
    )


def _team_needs_region_rest(campaign: CampaignState) -> bool:
    return any(
        gauge.value < gauge.maximum * (1 if campaign.region.is_final_week else REST_GAUGE_FRACTION)
        for hero_index in campaign.hero_indexes
        for gauge in campaign.build_hero_gauges(hero_index)
    )


def _count_spare_days_before_job(campaign: CampaignState, offer: JobOffer) -> int:
    frontier = campaign.region
    return frontier.days_left - (0 if offer.is_finale else count_travel_days(frontier, offer.site_index))


def _list_affordable_activity_ids(campaign: CampaignState, day_count: int) -> list[str]:
    return [
        activity_id
        for activity_id in list_local_activity_ids(campaign)
        if campaign.generated_region_content.activities[activity_id].days <= day_count
        and not get_decision_error(campaign, ActivityDecision(activity_id))
    ]


def estimate_job_offer_utility(campaign: CampaignState, offer: JobOffer) -> float:
    """Return the expected utility of taking `offer`, relative to ignoring it."""
    content, state = campaign.generated_region_content, clone_campaign_for_job_offer(campaign, offer)
    job, victory, weights = (
        content.jobs[offer.job_id],
        build_job_fight(state, offer).victory,
        content.spec.strength,
    )
    win_chance = WIN_CHANCES[offer.risk] - EXTRA_FOE_WIN_CHANCE_LOSS * count_foes_drawn_by_fear(
        campaign, offer
    )
    victory_utility = (
        estimate_region_effects_utility(state, victory)
        + victory.lien * UTILITY_PER_LIEN
        + bool(victory.improve) * 2
        + (job.purpose == "hunt") * 1.5 * weights.nemesis_defeat
        + len(list_vows_served_by_job(campaign, offer)) * weights.vow
    )
    can_rest = any(
        content.activities[activity_id].result.rest
        for activity_id in _list_affordable_activity_ids(
            campaign, _count_spare_days_before_job(campaign, offer)
        )
    )
    return (
        win_chance * victory_utility
        + (1 - win_chance) * estimate_region_effects_utility(state, job.defeat)
        - (1.5 if offer.is_claimed else estimate_region_effects_utility(state, job.ignored))
        - UNRESTED_JOB_COST * (_team_needs_region_rest(campaign) and not can_rest)
    )


def _estimate_activity_utility(campaign: CampaignState, activity_id: str) -> float:
    activity = campaign.generated_region_content.activities[activity_id]
    result, fight_modifiers = activity.result, activity.result.fight
    return (
        estimate_region_effects_utility(clone_campaign_at_team_site(campaign), result)
        + (100 - activity.days if result.rest and _team_needs_region_rest(campaign) else 0)
        + (1 if fight_modifiers.ambush == "team" else 0)
        - fight_modifiers.foes
        + (result.lien - activity.needs.lien) * UTILITY_PER_LIEN
    )


def is_job_or_activity_decision(campaign: CampaignState, decision: Action) -> bool:
    """Return whether `decision` chooses a job or spends days on anything but rest. No screen suggests it."""
    if isinstance(decision, ActivityDecision):
        return not campaign.generated_region_content.activities[decision.activity_id].result.rest
    return isinstance(decision, TakeJobDecision) and not decision.offer.is_finale


def choose_region_decision(campaign: CampaignState, job_policy: JobPolicyName = "sensible") -> Action:
    """Choose a job by `job_policy`. Return the best activity that leaves time for it, or else the job.

    The two policies differ only in the choice of the job.
    """
    frontier = campaign.region
    offers = [offer for offer in frontier.offers if not get_decision_error(campaign, TakeJobDecision(offer))]
    if not offers:
        return PassWeekDecision()
    if frontier.is_final_week:
        offer = offers[0]
    elif job_policy == "random":
        preferred = choose_random(Random(f"random job {frontier.seed} {frontier.week}"), frontier.offers)
        offer = preferred if preferred in offers else offers[0]
    else:
        offer = max(offers, key=lambda candidate: estimate_job_offer_utility(campaign, candidate))
    utilities = {
        activity_id: _estimate_activity_utility(campaign, activity_id)
        for activity_id in _list_affordable_activity_ids(
            campaign, _count_spare_days_before_job(campaign, offer)
        )
    }
    best_id = max(utilities, key=utilities.__getitem__, default=None)
    return ActivityDecision(best_id) if best_id and utilities[best_id] > 0.3 else TakeJobDecision(offer)
