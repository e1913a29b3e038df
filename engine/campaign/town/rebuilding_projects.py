"""Rebuilding projects: paying for one, their income and their page in the ending."""

from attrs import frozen

from engine.campaign.decisions import NoticePrompt
from engine.campaign.presentation.story_rendering import (
    emit_narration,
    emit_rules_message,
    render_story_paragraphs,
)
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.campaign.town.services import TOWN_RULE_ID, PurchaseDecision
from engine.definitions.growth_schema import PROJECT_FLAG_PREFIX, PriceCategory, Project
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview

EPILOGUE_TITLE = "What was rebuilt"
_PRICE_CATEGORY_NAMES: frozendict[PriceCategory, str] = frozendict(
    {"dust": "the Dust shop", "infirmary": "the infirmary", "forge": "the forge and mods"}
)


def _format_project_benefits(project: Project) -> str:
    benefits = [
        f"{percent}% off at {_PRICE_CATEGORY_NAMES[category]}."
        for category, percent in project.discounts.items()
    ]
    if project.income:
        benefits.append(f"{project.income} Lien after each mission.")
    if project.threat_step:
        benefits.append(f"It takes {project.threat_step} more threat to add a foe.")
    if project.check:
        benefits.append(f"Scenes' target numbers {project.check:+}.")
    return " ".join(benefits) or "It does nothing for the team."


def pay_regular_income(campaign: CampaignState, context: ActionContext) -> None:
    """Pay the ruleset's `stipend` and each built project's `income`. Call it after a mission or a week."""
    sources = [("the Dust allowance", campaign.content.config.stipend)]
    sources += [(f"the {project.name.lower()}", project.income) for project in campaign.built_town_projects]
    if texts := [f"{amount} Lien from {name}" for name, amount in sources if amount]:
        campaign.lien += sum(amount for _, amount in sources)
        emit_rules_message(campaign, context, TOWN_RULE_ID, text=f"{', and '.join(texts)}.", tone="good")


def emit_project_epilogues(campaign: CampaignState, context: ActionContext) -> list[NoticePrompt]:
    """Add the epilogues of the built projects to the journal, and return their page if there are any."""
    lines = [
        line
        for project in campaign.built_town_projects
        for line in render_story_paragraphs(campaign, project.epilogue)
    ]
    if not lines:
        return []
    emit_journal_entries(context, "scene", EPILOGUE_TITLE)
    emit_journal_entries(context, "text", *(line.text for line in lines))
    return [NoticePrompt(EPILOGUE_TITLE, tuple(lines), "ending")]


@frozen
class FundProjectDecision(PurchaseDecision):
    """Pay for `project_id`, which sets the flag `PROJECT_FLAG_PREFIX` + `project_id`."""

    project_id: str

    def get_price(self, campaign: CampaignState) -> int:
        return campaign.content.projects[self.project_id].price

    def get_purchase_availability_error(self, campaign: CampaignState) -> str | None:
        if self.project_id not in campaign.content.projects:
            return "not on offer"
        return "built" if PROJECT_FLAG_PREFIX + self.project_id in campaign.flags else None

    def apply_purchase(self, campaign: CampaignState, context: ActionContext) -> str:
        project = campaign.content.projects[self.project_id]
        campaign.flags += (PROJECT_FLAG_PREFIX + self.project_id,)
        emit_narration(campaign, context, project.text)
        return f"Rebuilt: {project.name}."

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        project = campaign.content.projects[self.project_id]
        return ActionPreview(
            project.name,
            TOWN_RULE_ID,
            outcome=f"{project.price} Lien",
            detail=_format_project_benefits(project)
            + ("" if campaign.ending else " The ending remembers it."),
        )
