"""The town's page and menus."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from attrs import frozen

from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.perk_effects import PERK_RULE_ID
from engine.campaign.perks import MAX_PERKS_PER_KIND, list_hero_perk_ids, list_offered_perk_ids
from engine.campaign.state import CampaignState
from engine.campaign.town.dust_budget import build_dust_budget_menu_item
from engine.campaign.town.rebuilding_projects import FundProjectDecision
from engine.campaign.town.services import (
    TOWN_RULE_ID,
    FitModDecision,
    ForgePerkDecision,
    VisitInfirmaryDecision,
    get_forge_price,
)
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem


def _build_forge_menu_item(campaign: CampaignState, hero_index: int) -> MenuItem:
    hero, price = campaign.heroes[hero_index], get_forge_price(campaign, hero_index)
    items = [
        build_decision_menu_item(campaign, ForgePerkDecision(perk_id, actor=hero_index))
        for perk_id in list_offered_perk_ids(campaign, hero_index, "weapon")
    ]
    return MenuItem(
        f"{hero.name}…",
        PERK_RULE_ID,
        outcome=f"{price} Lien",
        detail=f"For {hero.spec.weapon.name}: {', '.join(item.label for item in items)}." if items else "",
        disabled_reason=None if items else "it can take no more",
        open_submenu=partial(build_menu_with_hotkeys, f"{hero.spec.weapon.name}, {price} Lien", *items),
    )


def _build_weapon_mod_menu(campaign: CampaignState, hero_index: int) -> Menu:
    return build_menu_with_hotkeys(
        f"A mod for {campaign.heroes[hero_index].spec.weapon.name}",
        *(
            build_decision_menu_item(campaign, FitModDecision(perk_id, actor=hero_index))
            for perk_id, perk in campaign.content.perks.items()
            if perk.kind == "mod"
        ),
    )


def _build_weapon_mod_menu_item(campaign: CampaignState, hero_index: int) -> MenuItem:
    content, hero = campaign.content, campaign.heroes[hero_index]
    names = [content.perks[perk_id].name for perk_id in list_hero_perk_ids(content, hero, "mod")]
    return MenuItem(
        f"{hero.name}…",
        PERK_RULE_ID,
        outcome=", ".join(names) or "no mod",
        open_submenu=partial(_build_weapon_mod_menu, campaign, hero_index),
    )


def _build_hero_selection_menu(
    campaign: CampaignState, title: str, build_item: Callable[[CampaignState, int], MenuItem]
) -> Menu:
    return build_menu_with_hotkeys(title, *(build_item(campaign, index) for index in campaign.hero_indexes))


def _build_town_project_menu(campaign: CampaignState) -> Menu:
    return build_menu_with_hotkeys(
        "Rebuild",
        *(
            build_decision_menu_item(campaign, FundProjectDecision(project_id))
            for project_id in campaign.content.projects
        ),
    )


def _list_town_service_menu_items(campaign: CampaignState) -> list[MenuItem]:
    """A generated campaign has infirmaries of its own, which cost days."""
    infirmary_items = (
        [] if campaign.frontier else [build_decision_menu_item(campaign, VisitInfirmaryDecision(), "i")]
    )
    rebuild_item = MenuItem(
        "Rebuild…",
        TOWN_RULE_ID,
        "r",
        outcome=f"{len(campaign.built_town_projects)} of {len(campaign.content.projects)} built",
        detail="Pay to put back what the Grimm have wrecked.",
        open_submenu=partial(_build_town_project_menu, campaign),
    )
    return [
        *infirmary_items,
        MenuItem(
            "Forge…",
            TOWN_RULE_ID,
            "f",
            outcome=f"from {min(get_forge_price(campaign, index) for index in campaign.hero_indexes)} Lien",
            detail=f"One of three weapon perks, for good. A weapon takes {MAX_PERKS_PER_KIND}.",
            open_submenu=partial(_build_hero_selection_menu, campaign, "The forge", _build_forge_menu_item),
        ),
        MenuItem(
            "Weapon mods…",
            TOWN_RULE_ID,
            "m",
            detail="A weapon takes one mod. The old one is traded in for half of its price.",
            open_submenu=partial(
                _build_hero_selection_menu, campaign, "Weapon mods", _build_weapon_mod_menu_item
            ),
        ),
        *([rebuild_item] if campaign.content.projects else []),
    ]


@frozen
class TownPrompt(CampaignPrompt):
    """Content without `CampaignConfig.town` has only the Dust budget."""

    tag: ClassVar[str] = "campaign.town"
    question_kind: ClassVar[str] = "town"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        texts = [
            f"{hero.name}: {', '.join(campaign.content.perks[perk_id].name for perk_id in hero.perk_ids)}"
            for hero in campaign.heroes
            if hero.perk_ids
        ]
        if projects := campaign.built_town_projects:
            texts.append(f"Rebuilt: {', '.join(project.name for project in projects)}")
        lines = [LogLine(text, TOWN_RULE_ID, "quiet") for text in texts]
        return "Town", lines or [LogLine("Half the shutters are up, and Lien is welcome.", TOWN_RULE_ID)]

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys(
            "",
            *(_list_town_service_menu_items(campaign) if campaign.content.config.town else ()),
            build_dust_budget_menu_item(campaign),
            build_decision_menu_item(campaign, LeaveTownDecision(), "b"),
        )

    def get_decision_for_going_back(self, campaign: CampaignState) -> Decision:
        return LeaveTownDecision()


@frozen
class EnterTownDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        frontier = campaign.frontier
        return (
            "nobody lives here" if frontier and not frontier.sites[frontier.team_index].is_inhabited else None
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(TownPrompt())

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        services = (
            "The forge, weapon mods and other services, and the" if campaign.content.config.town else "The"
        )
        return ActionPreview(
            "Town…",
            TOWN_RULE_ID,
            outcome=f"{campaign.lien} Lien to spend" if campaign.content.config.town else "",
            detail=f"{services} teammates' Dust budget.",
        )


@frozen
class LeaveTownDecision(Decision):
    question_kind: ClassVar[str] = "town"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.pop_step()

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Back to camp")
