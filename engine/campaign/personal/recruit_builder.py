"""Building a recruit with the team builder, in which only that hero can change."""

from collections.abc import Sequence
from typing import ClassVar

from attrs import field, frozen

from engine.campaign.builder.decisions import OpenPageDecision
from engine.campaign.builder.hero_generator import get_team_creation_error
from engine.campaign.builder.menus import TeamBuilderPrompt
from engine.campaign.content import CampaignContent, HeroDraft, TeamDraft
from engine.campaign.decisions import Decision, build_decision_menu_item, build_menu_with_hotkeys
from engine.campaign.recruitment import RecruitPrompt, add_recruit
from engine.campaign.state import CampaignState
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.presentation.menus import Menu


@frozen
class RecruitBuilderPrompt(TeamBuilderPrompt):
    """The builder for the member at `recruit_index`. The team's page only accepts or discards the recruit."""

    tag: ClassVar[str] = "campaign.building_recruit"
    recruit_index: int = field(kw_only=True)

    @property
    def recruit(self) -> HeroDraft:
        return self.team_draft.members[self.recruit_index]

    def get_team_members_error(self, content: CampaignContent, members: Sequence[HeroDraft]) -> str | None:
        for index, (old, new) in enumerate(zip(self.team_draft.members, members, strict=True)):
            if index != self.recruit_index and old.sheets != new.sheets:
                return f"{old.spec.name}'s sheet would have to change"
        return get_team_creation_error(content, members)

    def build_menu(self, campaign: CampaignState) -> Menu:
        if self.hero_index is not None:
            return super().build_menu(campaign)
        return build_menu_with_hotkeys(
            "",
            build_decision_menu_item(campaign, FinishRecruitDecision(), "f"),
            build_decision_menu_item(campaign, OpenPageDecision(self.recruit_index)),
            build_decision_menu_item(campaign, DiscardRecruitDecision(), "b"),
        )


def open_recruit_builder(campaign: CampaignState) -> None:
    """Open the builder on the first candidate of the pending `RecruitPrompt`."""
    prompt = campaign.get_prompt(RecruitPrompt)
    members = [
        HeroDraft(hero.spec, {campaign.content.rules_id: hero.initial_sheet}) for hero in campaign.heroes
    ]
    members[prompt.hero_index] = prompt.candidates[0]
    campaign.push_steps(
        RecruitBuilderPrompt(
            TeamDraft(campaign.team_name, tuple(members)),
            has_custom_name=True,
            hero_index=prompt.hero_index,
            recruit_index=prompt.hero_index,
        )
    )


@frozen
class DiscardRecruitDecision(Decision):
    question_kind: ClassVar[str] = "building"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if isinstance(campaign.question, RecruitBuilderPrompt) else "no recruit is being built"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.pop_step()

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Back to the candidates", warning="This discards the recruit that you built.")


@frozen
class FinishRecruitDecision(Decision):
    question_kind: ClassVar[str] = "building"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if not isinstance(prompt := campaign.question, RecruitBuilderPrompt):
            return "no recruit is being built"
        return get_team_creation_error(campaign.content, prompt.team_draft.members)

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        add_recruit(campaign, context, campaign.pop_prompt(RecruitBuilderPrompt).recruit)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        name = campaign.get_prompt(RecruitBuilderPrompt).recruit.spec.name
        return ActionPreview(f"{name} joins the team", "house.recruits")
