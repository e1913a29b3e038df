"""Deciding whether vows are kept or broken."""

from typing import ClassVar

from attrs import frozen

from engine.campaign.frontier.effects import format_vow_goal
from engine.campaign.frontier.state import FrontierState, JobOffer, Vow, replace_fields_at_index
from engine.campaign.frontier.story_roles import build_default_story_cast
from engine.campaign.mission_flow import apply_result_and_advance_story
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.state import CampaignState
from engine.definitions.region_schema import VowStatus
from engine.definitions.story_schema import RESUME_NODE_ID
from engine.model.action_context import ActionContext
from engine.model.actions import Step

VOW_RULE_ID = "house.vows"


def evaluate_vow_status(frontier: FrontierState, vow: Vow) -> VowStatus:
    """Return the status of the open `vow` at the end of the current week."""
    site, is_due = frontier.sites[vow.site_index], frontier.week >= vow.deadline_week
    if vow.kind in ("return", "calm", "protect") and not site.is_inhabited:
        return "broken"
    is_fulfilled = {
        "return": site.helped_count > vow.baseline_count,
        "calm": site.fear == 0 and frontier.week > vow.sworn_week,
        "protect": is_due,
        "rebuild": site.is_inhabited,
        "hunt": frontier.nemesis.defeat_count > vow.baseline_count,
    }[vow.kind]
    return "kept" if is_fulfilled else "broken" if is_due else "open"


def list_vows_served_by_job(campaign: CampaignState, offer: JobOffer) -> list[Vow]:
    """Return the open vows that winning `offer` would keep, or help to keep."""
    purpose = campaign.generated_region_content.jobs[offer.job_id].purpose
    purposes_by_kind = {
        "return": purpose,
        "calm": "relief",
        "protect": "relief",
        "rebuild": "reclaim",
        "hunt": "hunt",
    }
    return [
        vow
        for vow in campaign.region.vows
        if vow.status == "open"
        and purposes_by_kind[vow.kind] == purpose
        and (vow.kind == "hunt" or vow.site_index == offer.site_index)
    ]


@frozen
class ResolveVowsStep(Step[CampaignState]):
    """Resolve the first decided vow, and repeat. The player's hero inherits the vow of a dead hero."""

    tag: ClassVar[str] = "frontier.vows"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        frontier = campaign.region
        hero_names = [campaign.heroes[index].name for index in campaign.living_hero_indexes]
        if not hero_names:  # the recruits inherit the vows next week
            return
        for index, vow in enumerate(frontier.vows):
            if vow.status != "open":
                continue
            goal = format_vow_goal(campaign, vow)
            if vow.hero_name not in hero_names:
                campaign.update_region(
                    vows=replace_fields_at_index(frontier.vows, index, hero_name=hero_names[0])
                )
                text = f"{hero_names[0]} takes up {vow.hero_name}'s vow to {goal}."
                emit_rules_message(campaign, context, VOW_RULE_ID, text=text, tone="loud")
                campaign.push_steps(self)
                return
            if (status := evaluate_vow_status(frontier, vow)) != "open":
                campaign.update_region(
                    vows=replace_fields_at_index(frontier.vows, index, status=status),
                    cast=build_default_story_cast(frontier, vow.site_index),
                )
                campaign.actor, spec = hero_names.index(vow.hero_name), campaign.generated_region_content.spec
                text = f"{vow.hero_name} has {status} the vow to {goal}."
                emit_rules_message(
                    campaign, context, VOW_RULE_ID, text=text, tone="good" if status == "kept" else "bad"
                )
                campaign.push_steps(self)
                result = spec.vow_kept if status == "kept" else spec.vow_broken
                apply_result_and_advance_story(campaign, context, result, RESUME_NODE_ID)
                return
