"""The end of a week: ignored jobs, the rival, the nemesis's plan and the fall of settlements."""

from random import Random
from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.consequences import apply_story_result_consequences, change_campaign_threat
from engine.campaign.decisions import NoticePrompt
from engine.campaign.frontier.effects import change_site_fear
from engine.campaign.frontier.events import PlayEventStep
from engine.campaign.frontier.job_board import can_fill_job_offer_roles, clone_campaign_for_job_offer
from engine.campaign.frontier.nemesis import NEMESIS_RULE_ID
from engine.campaign.frontier.state import JobOffer
from engine.campaign.frontier.story_roles import build_default_story_cast
from engine.campaign.frontier.travel_routes import find_nearest_site_index, list_adjacent_site_indexes
from engine.campaign.frontier.vows import ResolveVowsStep
from engine.campaign.presentation.story_rendering import emit_narration, emit_rules_message, render_story_text
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.campaign.town.rebuilding_projects import pay_regular_income
from engine.definitions.region_schema import MAX_FEAR
from engine.definitions.story_schema import StoryResult
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.setup.encounter_generator import shuffle_items

FEAR_RULE_ID, RIVAL_RULE_ID = "house.fear", "house.rival"
WEEKLY_THREAT = 1


def _resolve_ignored_job_offer(campaign: CampaignState, context: ActionContext, offer: JobOffer) -> None:
    job, offer_state = (
        campaign.generated_region_content.jobs[offer.job_id],
        clone_campaign_for_job_offer(campaign, offer),
    )
    campaign.frontier, campaign.actor = offer_state.frontier, offer_state.actor
    if offer.is_claimed:
        campaign.update_region(rival_job_count=campaign.region.rival_job_count + 1)
        text = render_story_text(
            campaign, "{rivals} saw to the job at {place}, and made sure that everyone heard."
        )
        emit_rules_message(campaign, context, RIVAL_RULE_ID, text=text)
        return
    if job.purpose == "relief":
        ignored_count = campaign.region.sites[offer.site_index].ignored_count + 1
        campaign.frontier = campaign.region.replace_site(offer.site_index, ignored_count=ignored_count)
    apply_story_result_consequences(
        campaign, context, get_result_without_vacant_roles(campaign, offer, job.ignored)
    )


def get_result_without_vacant_roles(
    campaign: CampaignState, offer: JobOffer, result: StoryResult
) -> StoryResult:
    """Return `result`, without its text and its effects on people if a role of `offer` is now vacant."""
    if can_fill_job_offer_roles(campaign, offer):
        return result
    region = evolve(result.region, regard=0, fate=None, legacy="", advantage="", rebuild=False)
    return evolve(result, text="", stakes="", region=region)


def _advance_nemesis_plan(campaign: CampaignState, context: ActionContext) -> None:
    frontier, plan = campaign.region, campaign.nemesis_spec.plan
    nemesis = frontier.nemesis
    if campaign.threat < campaign.threat_limit or nemesis.completed_step_count >= len(plan):
        return
    campaign.threat -= campaign.threat_limit
    step = plan[nemesis.completed_step_count]
    site_index = find_nearest_site_index(frontier, nemesis.site_index, frontier.list_inhabited_site_indexes())
    campaign.update_region(cast=build_default_story_cast(frontier, site_index or 0))
    text = f"{nemesis.name}'s plan, step {nemesis.completed_step_count + 1} of {len(plan)}: {step.name}."
    emit_rules_message(campaign, context, NEMESIS_RULE_ID, text=text, tone="loud")
    apply_story_result_consequences(campaign, context, step.result)
    campaign.frontier = campaign.region.replace_nemesis(completed_step_count=nemesis.completed_step_count + 1)


def _destroy_settlement(campaign: CampaignState, context: ActionContext, site_index: int) -> None:
    """One resident dies, and the others flee to the nearest settlement. Adjacent settlements gain fear."""
    frontier = campaign.region.replace_site(site_index, status="fallen", fear=MAX_FEAR)
    rng = Random(f"fall {frontier.seed} {frontier.week} {site_index}")
    refuge_index = find_nearest_site_index(frontier, site_index, frontier.list_inhabited_site_indexes())
    sentences = [f"{frontier.sites[site_index].name} has fallen."]
    for order, person_index in enumerate(shuffle_items(rng, frontier.list_resident_indexes(site_index))):
        person = frontier.people[person_index]
        if order == 0 or refuge_index is None:
            frontier = frontier.replace_person(person_index, status="dead")
            sentences.append(f"{person.name} the {person.trade} is dead.")
        else:
            frontier = frontier.replace_person(person_index, home_index=refuge_index)
            sentences.append(f"{person.name} reaches {frontier.sites[refuge_index].name}.")
    adjacent_indexes = [
        index
        for index in list_adjacent_site_indexes(frontier, site_index)
        if frontier.sites[index].is_inhabited and frontier.sites[index].fear < MAX_FEAR - 1
    ]
    for index in adjacent_indexes:
        frontier = change_site_fear(frontier, index, 1)
    if adjacent_indexes:
        sentences.append(f"Fear +1 at {', '.join(frontier.sites[index].name for index in adjacent_indexes)}.")
    campaign.frontier = evolve(frontier, cast=build_default_story_cast(frontier, site_index))
    # Settlements take the texts in rotation, so that two falls do not share one while another is unused.
    fall_texts = campaign.generated_region_content.spec.falls
    settlement_index = sum(site.status != "wild" for site in frontier.sites[:site_index])
    emit_narration(campaign, context, fall_texts[(frontier.seed + settlement_index) % len(fall_texts)])
    emit_rules_message(campaign, context, FEAR_RULE_ID, text=" ".join(sentences), tone="loud")


@frozen
class EndWeekStep(Step[CampaignState]):
    tag: ClassVar[str] = "frontier.week-end"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        pay_regular_income(campaign, context)
        title, offers = f"News of week {campaign.region.week}", campaign.region.offers
        emit_journal_entries(context, "scene", title)
        campaign.update_region(offers=(), active_offer=None)
        earlier_lines, campaign.result_lines = campaign.result_lines, ()
        for offer in offers:
            _resolve_ignored_job_offer(campaign, context, offer)
        change_campaign_threat(campaign, context, WEEKLY_THREAT)
        relation = ", past its limit of" if campaign.threat > campaign.threat_limit else " of"
        text = f"Another week gone: the threat rises to {campaign.threat}{relation} {campaign.threat_limit}."
        emit_rules_message(campaign, context, NEMESIS_RULE_ID, text=text)
        _advance_nemesis_plan(campaign, context)
        frontier = campaign.region
        doomed_indexes = [
            index
            for index in frontier.list_inhabited_site_indexes()
            if frontier.sites[index].fear >= MAX_FEAR
        ]
        for site_index in doomed_indexes:
            _destroy_settlement(campaign, context, site_index)
        news_lines, campaign.result_lines = campaign.result_lines, earlier_lines
        campaign.push_steps(
            NoticePrompt(title, news_lines),
            ResolveVowsStep(),
            *(PlayEventStep(("fall",), site_index) for site_index in doomed_indexes[:1]),
        )
