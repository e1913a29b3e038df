"""The camp's decisions that only open pages: the campfire, the route map and the ending."""

from typing import ClassVar

from attrs import frozen

from engine.campaign.decisions import Decision, NoticePrompt
from engine.campaign.personal.epilogues import list_epilogue_pages
from engine.campaign.presentation.campaign_summary import build_campaign_summary_page
from engine.campaign.presentation.story_route import format_story_route_lines
from engine.campaign.presentation.team_report import format_team_report
from engine.campaign.state import CampaignState
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview


@frozen
class ViewCampfireDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        lines = tuple(format_team_report(campaign))
        campaign.push_steps(NoticePrompt(f"Team {campaign.team_name}", lines, "campfire"))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Campfire", "house.bonds", detail="The team's wounds, bonds and stories.")


@frozen
class ViewRouteDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return "this campaign has no missions" if campaign.frontier else None

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(NoticePrompt("The route", tuple(format_story_route_lines(campaign)), "route"))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Route map", detail="The road so far, and the shape of what is left.")


@frozen
class ReviewEndingDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if campaign.ending else "the story is not over"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(*list_epilogue_pages(campaign), build_campaign_summary_page(campaign))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("The ending", detail="The heroes' epilogues, and the team's record to date.")
