"""A campaign's first prompts: the team, the player's hero, and whether death is permanent."""

from itertools import combinations
from typing import ClassVar

from attrs import frozen

from engine.campaign.builder.decisions import TeamReceiverPrompt
from engine.campaign.builder.derived_sheets import (
    DERIVED_SHEET_RULE_ID,
    approve_derived_sheets,
    format_sheet_approval_lines,
    has_unapproved_sheets,
)
from engine.campaign.builder.hero_generator import generate_team_draft, get_team_creation_error
from engine.campaign.builder.menus import TeamBuilderPrompt, format_team_summary
from engine.campaign.challenge_level import ChallengePrompt
from engine.campaign.content import TeamDraft
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.heroes import Bond, create_hero
from engine.campaign.identity_defaults import fill_draft_identity_defaults
from engine.campaign.mission_flow import AdvanceStoryStep
from engine.campaign.personal.arcs import assign_personal_arc
from engine.campaign.personal.banter import emit_introductions
from engine.campaign.recruitment import derive_rng_from_dice
from engine.campaign.state import CampaignState, FightTally, emit_journal_entries
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.events import Event
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu


@frozen
class TeamSelectionPrompt(TeamReceiverPrompt):
    """Prompts for a team while `team_draft` is None, and then for the player's hero in it."""

    tag: ClassVar[str] = "campaign.muster"
    question_kind: ClassVar[str] = "muster"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        if self.team_draft and has_unapproved_sheets(self.team_draft):
            return f"Team {self.team_draft.name}", format_sheet_approval_lines(
                campaign.content, self.team_draft
            )
        if self.team_draft:
            return f"Team {self.team_draft.name}", format_team_summary(campaign, self.team_draft)
        return campaign.content.spec.name, [LogLine(campaign.content.spec.about)]

    def build_menu(self, campaign: CampaignState) -> Menu:
        if self.team_draft:
            hero_items = [
                build_decision_menu_item(campaign, SelectHeroDecision(actor=hero_index))
                for hero_index in range(len(self.team_draft.members))
            ]
            navigation_items = (
                build_decision_menu_item(campaign, OpenTeamBuilderDecision(), "c"),
                build_decision_menu_item(campaign, SelectTeamDecision(None), "b"),
            )
            if has_unapproved_sheets(self.team_draft):
                approval_item = build_decision_menu_item(campaign, ApproveSheetsDecision(), "y")
                return build_menu_with_hotkeys("Are these your heroes?", approval_item, *navigation_items)
            return build_menu_with_hotkeys("Whom will you play?", *hero_items, *navigation_items)
        team_items = [
            build_decision_menu_item(campaign, SelectTeamDecision(team_draft))
            for team_draft in campaign.content.premade_teams
        ]
        return build_menu_with_hotkeys(
            "Choose a team", *team_items, build_decision_menu_item(campaign, OpenTeamBuilderDecision(), "b")
        )

    def get_decision_for_going_back(self, campaign: CampaignState) -> Decision | None:
        return SelectTeamDecision(None) if self.team_draft else None


@frozen
class SelectTeamDecision(Decision):
    """Select `team_draft`, or clear the selection if it is None."""

    question_kind: ClassVar[str] = "muster"
    team_draft: TeamDraft | None

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return get_team_creation_error(campaign.content, self.team_draft.members) if self.team_draft else None

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.replace_prompt(TeamSelectionPrompt(self.team_draft))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if self.team_draft is None:
            return ActionPreview("Another team")
        names = ", ".join(draft.spec.name for draft in self.team_draft.members)
        return ActionPreview(
            f"Team {self.team_draft.name}", detail=f"{names}. {self.team_draft.about}".strip()
        )


@frozen
class ApproveSheetsDecision(Decision):
    """Accept the selected team's derived sheets."""

    question_kind: ClassVar[str] = "muster"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        team_draft = campaign.get_prompt(TeamSelectionPrompt).team_draft
        return None if team_draft and has_unapproved_sheets(team_draft) else "no sheet awaits approval"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        team_draft = campaign.get_prompt(TeamSelectionPrompt).team_draft
        assert team_draft
        campaign.replace_prompt(TeamSelectionPrompt(approve_derived_sheets(team_draft)))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            "Yes, use these sheets", DERIVED_SHEET_RULE_ID, detail="A team of your own keeps them."
        )


@frozen
class OpenTeamBuilderDecision(Decision):
    """Open the team builder on the selected team, or on a random team if none is selected."""

    question_kind: ClassVar[str] = "muster"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(
            TeamBuilderPrompt(
                campaign.get_prompt(TeamSelectionPrompt).team_draft
                or generate_team_draft(campaign.content, derive_rng_from_dice(context))
            )
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if campaign.get_prompt(TeamSelectionPrompt).team_draft:
            return ActionPreview("Change this team…", detail="Open it in the team builder.")
        return ActionPreview(
            "Build a team…", detail="Start from a random legal team, and change as much as you like."
        )


@frozen
class SelectHeroDecision(Decision):
    question_kind: ClassVar[str] = "muster"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        team_draft = campaign.get_prompt(TeamSelectionPrompt).team_draft
        return (
            get_team_creation_error(campaign.content, team_draft.members)
            if team_draft
            else "choose a team first"
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        content, team_draft = campaign.content, campaign.pop_prompt(TeamSelectionPrompt).team_draft
        assert team_draft
        drafts = fill_draft_identity_defaults(content.creation_options, team_draft.members)
        drafts.insert(0, drafts.pop(self.actor))
        campaign.team_name, campaign.lien = team_draft.name, content.spec.lien
        campaign.dust_budget = content.config.dust_budget
        campaign.heroes = tuple(create_hero(content, draft) for draft in drafts)
        campaign.fight_tally = FightTally()
        campaign.bonds = tuple(Bond(*pair) for pair in combinations(campaign.hero_indexes, 2))
        for hero in campaign.heroes:
            context.emit_event(
                Event("", also=tuple(content.campaign_rules.list_creation_rule_ids(hero.sheet)))
            )
        names = ", ".join(hero.name for hero in campaign.heroes)
        emit_journal_entries(
            context, "text", f"Team {team_draft.name}: {names}. Played under {content.rules.name}."
        )
        emit_introductions(campaign, context)
        for hero_index in campaign.hero_indexes:
            assign_personal_arc(campaign, hero_index)
        campaign.push_steps(AdvanceStoryStep())
        if content.campaign_rules.heroes_can_die:
            campaign.push_steps(DeathRulePrompt())
        if content.config.challenges:  # content from format 1 has none
            campaign.push_steps(ChallengePrompt())

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        team_draft = campaign.get_prompt(TeamSelectionPrompt).team_draft
        assert team_draft
        spec = team_draft.members[self.actor].spec
        return ActionPreview(spec.name, outcome=spec.weapon.name, detail=spec.about or spec.desire)


@frozen
class DeathRulePrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.mortality"
    question_kind: ClassVar[str] = "mortality"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        text = "A hero who goes down dies unless stabilized in time. This choice holds for good."
        return "The stakes", [LogLine(text, "house.scars")]

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys(
            "",
            build_decision_menu_item(campaign, SetDeathRuleDecision(scars=False)),
            build_decision_menu_item(campaign, SetDeathRuleDecision(scars=True)),
        )


@frozen
class SetDeathRuleDecision(Decision):
    question_kind: ClassVar[str] = "mortality"
    scars: bool

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.pop_step()
        campaign.scars = self.scars

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if self.scars:
            return ActionPreview(
                "Scars", "house.scars", detail="They live, with a scar that lowers their Aura for good."
            )
        return ActionPreview(
            "Death, as written", "house.recruits", detail="A recruit of the team's level takes their place."
        )
