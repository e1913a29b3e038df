"""The flow of a week: its start, the job that the team takes, and the finale."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.fights import FightPrompt
from engine.campaign.frontier.effects import add_team_leader_as_ally
from engine.campaign.frontier.end_of_week import RIVAL_RULE_ID, EndWeekStep, get_result_without_vacant_roles
from engine.campaign.frontier.ending import FrontierEndingStep
from engine.campaign.frontier.events import PlayEventStep
from engine.campaign.frontier.job_board import (
    build_finale_job_offer,
    can_fill_job_offer_roles,
    clone_campaign_for_job_offer,
    generate_job_offers,
)
from engine.campaign.frontier.job_fights import build_job_fight, count_foes_drawn_by_fear
from engine.campaign.frontier.state import JobOffer
from engine.campaign.frontier.story_roles import build_default_story_cast
from engine.campaign.leveling import MilestoneStep
from engine.campaign.mission_flow import ReturnToCampStep, start_mission_or_contract
from engine.campaign.presentation.story_rendering import emit_rules_message, render_story_text
from engine.campaign.state import CampaignState, Outing, emit_journal_entries
from engine.definitions.frontier_schema import EventTiming
from engine.definitions.region_schema import MAX_REGARD
from engine.definitions.story_schema import FightModifiers
from engine.model.action_context import ActionContext
from engine.model.actions import Step

WEEK_RULE_ID = "house.weeks"
MIN_FREE_DAYS = 2
MIN_ALLY_STANDING = 2


@frozen
class StartWeekStep(Step[CampaignState]):
    tag: ClassVar[str] = "frontier.week"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        frontier, content = campaign.region, campaign.generated_region_content
        campaign.actor, campaign.partner = 0, None
        campaign.update_region(
            week=frontier.week + 1,
            days_left=max(MIN_FREE_DAYS, content.spec.days + frontier.days_left),
            used_activity_ids=(),
            cast=build_default_story_cast(frontier, frontier.team_index),
        )
        is_final = (
            frontier.week >= campaign.run_length.weeks
            or frontier.nemesis.completed_step_count >= len(campaign.nemesis_spec.plan)
            or not frontier.list_inhabited_site_indexes()
        )
        offers = (build_finale_job_offer(campaign),) if is_final else generate_job_offers(campaign)
        campaign.update_region(
            offers=offers,
            offered_job_ids=(*frontier.offered_job_ids, *(offer.job_id for offer in offers)),
            story_jobs=frontier.story_jobs[1:],
        )
        for offer in offers:
            if offer.is_finale or content.jobs[offer.job_id].purpose in ("plot", "hunt"):
                campaign.frontier = campaign.region.replace_nemesis(site_index=offer.site_index)
        emit_journal_entries(context, "act", "The last week" if is_final else f"Week {frontier.week + 1}")


def _push_end_of_week_steps(campaign: CampaignState, *first_steps: Step[CampaignState]) -> None:
    is_milestone = campaign.region.week % campaign.run_length.weeks_a_milestone == 0
    campaign.push_steps(
        *first_steps,
        EndWeekStep(),
        ReturnToCampStep(),
        *([MilestoneStep()] if is_milestone else []),
        StartWeekStep(),
    )


def end_week_without_job(campaign: CampaignState, context: ActionContext) -> None:
    """End the week with no job."""
    start_mission_or_contract(campaign, context, Outing("scene", "A week without work"))
    campaign.update_region(days_left=0)
    _push_end_of_week_steps(campaign, PlayEventStep(("sequel", "camp"), campaign.region.team_index))


def _gather_finale_allies(campaign: CampaignState, context: ActionContext) -> None:
    frontier = campaign.region
    if frontier.rival_team_id and frontier.rival_standing >= MIN_ALLY_STANDING:
        team_id, text = frontier.rival_team_id, "{rival} of {rivals} has come to fight beside you."
    elif frontier.veteran_team_id:
        team_id, text = (
            frontier.veteran_team_id,
            "{veteran} of {veterans} has come out of retirement for this.",
        )
    else:
        return
    add_team_leader_as_ally(campaign, team_id)
    emit_rules_message(campaign, context, RIVAL_RULE_ID, text=render_story_text(campaign, text), tone="good")


def start_job(campaign: CampaignState, context: ActionContext, offer: JobOffer) -> None:
    frontier, offer_state = campaign.region, clone_campaign_for_job_offer(campaign, offer)
    name = render_story_text(offer_state, build_job_fight(offer_state, offer).name)
    site_name = frontier.sites[offer.site_index].name
    start_mission_or_contract(campaign, context, Outing("contract", f"{site_name}: {name}", site_name))
    campaign.update_region(
        team_index=offer.site_index,
        active_offer=offer,
        days_left=0,
        played_job_ids=(*frontier.played_job_ids, offer.job_id),
    )
    if offer.is_finale:
        _gather_finale_allies(campaign, context)
        campaign.push_steps(
            PlayEventStep(("finale",), offer.site_index), StartJobFightStep(), FrontierEndingStep()
        )
        return
    if offer.is_claimed:
        campaign.update_region(rival_standing=max(-MAX_REGARD, frontier.rival_standing - 1))
        text = render_story_text(campaign, "{rivals} wanted this one. Standing with them -1.")
        emit_rules_message(campaign, context, RIVAL_RULE_ID, text=text)
    timings: tuple[EventTiming, ...] = ("return", "arrival")
    if offer.site_index != frontier.team_index:
        timings += ("road",)
    event_step = PlayEventStep(timings, offer.site_index, campaign.run_length.event_percent)
    _push_end_of_week_steps(campaign, event_step, StartJobFightStep(), FinishJobStep())


@frozen
class StartJobFightStep(Step[CampaignState]):
    tag: ClassVar[str] = "frontier.fight"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        offer = campaign.region.active_offer
        assert offer
        offer_state, story_fight = (
            clone_campaign_for_job_offer(campaign, offer),
            build_job_fight(campaign, offer),
        )
        campaign.frontier, campaign.actor = offer_state.frontier, offer_state.actor
        if not offer.is_finale and not can_fill_job_offer_roles(
            campaign, offer
        ):  # an event removed a cast member
            victory, defeat = (
                get_result_without_vacant_roles(campaign, offer, result) for result in story_fight.results
            )
            story_fight = evolve(story_fight, about="", victory=victory, defeat=defeat)
        campaign.update_region(offers=tuple(other for other in campaign.region.offers if other != offer))
        extra_foes = FightModifiers(foes=count_foes_drawn_by_fear(campaign, offer))
        campaign.fight_modifiers = campaign.fight_modifiers.merge_fight_modifiers(extra_foes)
        FightPrompt.push_fight_prompt(campaign, context, story_fight, seed=offer.seed)


@frozen
class FinishJobStep(Step[CampaignState]):
    tag: ClassVar[str] = "frontier.job-end"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        frontier, outing = campaign.region, campaign.outing
        assert outing
        site_index = frontier.team_index
        if not outing.lost:
            helped_count = frontier.sites[site_index].helped_count + 1
            campaign.frontier = frontier.replace_site(site_index, helped_count=helped_count)
        timings: tuple[EventTiming, ...] = (
            ("sequel", "defeat") if outing.lost else ("sequel", "victory", "camp")
        )
        campaign.push_steps(PlayEventStep(timings, site_index, campaign.run_length.event_percent))
