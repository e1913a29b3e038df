"""Base classes for campaign prompts and decisions, the legality check, and the notice prompt."""

from typing import ClassVar, Literal

from attrs import field, frozen

from engine.campaign.content import TEAM_SIZE
from engine.campaign.state import CampaignState
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Step
from engine.offers import assign_hotkeys
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem, build_menu_item

Illustration = Literal["act", "route", "campfire", "ending", "epilogue", "summary"]


@frozen
class CampaignPrompt(Step[CampaignState]):
    """A step that waits for a `Decision` with the same `question_kind`."""

    question_kind: ClassVar[str]

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        """Return the page's title and the lines shown before the menu."""
        raise NotImplementedError

    def build_menu(self, campaign: CampaignState) -> Menu:
        raise NotImplementedError

    def get_decision_for_going_back(self, campaign: CampaignState) -> Decision | None:
        """Return the decision that only closes this page, or None."""
        return None


@frozen
class Decision(Action[CampaignState]):
    """An answer to a `CampaignPrompt`. `actor` is the index of the hero it applies to, if any."""

    actor: int = field(default=0, kw_only=True)


def get_decision_error(campaign: CampaignState, decision: Action) -> str | None:
    """Return why `decision` is illegal now, or None. This is the only legality check."""
    question = campaign.question
    if (
        not isinstance(question, CampaignPrompt)
        or not isinstance(decision, Decision)
        or decision.question_kind != question.question_kind
    ):
        return "that is not what is being asked"
    if decision.actor not in (campaign.hero_indexes or range(TEAM_SIZE)):
        return "there is no such hero"
    return decision.get_validation_error(campaign)


def build_decision_menu_item(campaign: CampaignState, decision: Decision, hotkey: str = "") -> MenuItem:
    return build_menu_item(
        decision.build_preview(campaign),
        decision,
        key=hotkey,
        disabled_reason=get_decision_error(campaign, decision),
    )


def build_menu_with_hotkeys(title: str, *items: MenuItem) -> Menu:
    return Menu(title, assign_hotkeys(items))


@frozen
class NoticePrompt(CampaignPrompt):
    """A page that shows `CampaignState.result_lines`, then `text`, and waits to continue.

    `illustration` selects what a screen draws with it. `hero_name` is the subject of an epilogue.
    """

    tag: ClassVar[str] = "campaign.notice"
    question_kind: ClassVar[str] = "notice"
    title: str
    text: tuple[LogLine, ...] = ()
    illustration: Illustration | None = None
    hero_name: str = ""

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        return self.title, list(self.text)

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys("", build_decision_menu_item(campaign, ContinueDecision()))

    def get_decision_for_going_back(self, campaign: CampaignState) -> Decision | None:
        return ContinueDecision() if self.illustration in ("route", "campfire") else None


@frozen
class ContinueDecision(Decision):
    question_kind: ClassVar[str] = "notice"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.pop_step()

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        is_summary = (
            isinstance(campaign.question, NoticePrompt) and campaign.question.illustration == "summary"
        )
        if is_summary and not campaign.frontier:
            return ActionPreview(
                "Play on",
                outcome="recruit, then take contracts" if campaign.dead_hero_indexes else "take contracts",
            )
        return ActionPreview("Continue")
