"""The teammates' Dust budget: the most Dust items that each spends in one fight."""

from functools import partial
from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.decisions import Decision, build_decision_menu_item, build_menu_with_hotkeys
from engine.campaign.heroes import build_equipped_combatant
from engine.campaign.state import CampaignState
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.components import Combatant
from engine.model.events import Event
from engine.presentation.menus import MenuItem

DUST_BUDGET_RULE_ID = "house.dust-budget"
DUST_BUDGET_CHOICES = (0, 1, 2, 4)


def _count_reserved_dust(campaign: CampaignState, hero_index: int, *, is_finale: bool) -> int:
    if campaign.dust_budget is None or is_finale:
        return 0
    return max(0, len(campaign.heroes[hero_index].dust) - campaign.dust_budget)


def list_dust_left_in_camp(campaign: CampaignState, hero_index: int, *, is_finale: bool) -> tuple[str, ...]:
    """Return a teammate's Dust above the budget, if the ruleset uses up all that is taken into a fight."""
    if hero_index == 0 or not campaign.campaign_rules.consumes_equipped_dust:
        return ()
    return campaign.heroes[hero_index].dust[: _count_reserved_dust(campaign, hero_index, is_finale=is_finale)]


def build_combatant_within_dust_budget(
    campaign: CampaignState, hero_index: int, *, is_finale: bool
) -> Combatant:
    """Build the hero for a fight. Dust above the budget is left in camp, or else is their `dust_reserve`."""
    hero = campaign.heroes[hero_index]
    absent_count = len(list_dust_left_in_camp(campaign, hero_index, is_finale=is_finale))
    combatant = build_equipped_combatant(
        campaign.content, evolve(hero, dust=hero.dust[absent_count:]), hero_index
    )
    assert combatant.loadout
    if campaign.campaign_rules.consumes_equipped_dust:
        return combatant
    reserve = _count_reserved_dust(campaign, hero_index, is_finale=is_finale)
    return evolve(combatant, loadout=evolve(combatant.loadout, dust_reserve=reserve))


def _format_dust_budget(campaign: CampaignState, budget: int | None) -> str:
    if budget is None:
        return "no limit"
    return f"{budget} {campaign.campaign_rules.dust_unit_name}{'' if budget == 1 else 's'}"


def _list_dust_budgets(campaign: CampaignState) -> list[int | None]:
    max_count = campaign.campaign_rules.max_carried_dust
    return [*(budget for budget in DUST_BUDGET_CHOICES if budget < max_count), None]


def build_dust_budget_menu_item(campaign: CampaignState) -> MenuItem:
    items = [
        evolve(
            build_decision_menu_item(campaign, SetDustBudgetDecision(budget)),
            is_initial=budget == campaign.dust_budget,
        )
        for budget in _list_dust_budgets(campaign)
    ]
    return MenuItem(
        "Dust budget…",
        DUST_BUDGET_RULE_ID,
        "d",
        outcome=_format_dust_budget(campaign, campaign.dust_budget),
        detail="The most that each teammate spends in a fight. A finale has no limit.",
        open_submenu=partial(build_menu_with_hotkeys, "Each teammate, each fight", *items),
    )


@frozen
class SetDustBudgetDecision(Decision):
    """Set `CampaignState.dust_budget`. None removes the limit."""

    question_kind: ClassVar[str] = "town"
    budget: int | None

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if self.budget is None or self.budget in DUST_BUDGET_CHOICES else "not on offer"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.dust_budget = self.budget
        context.emit_event(Event(DUST_BUDGET_RULE_ID))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        prices = campaign.dust_prices.values()
        max_cost = (self.budget or 0) * (len(campaign.heroes) - 1) * max(prices, default=0)
        return ActionPreview(
            _format_dust_budget(campaign, self.budget).capitalize(),
            DUST_BUDGET_RULE_ID,
            outcome="now" if self.budget == campaign.dust_budget else "",
            detail="They spend whatever helps."
            if self.budget is None
            else f"Replacing it costs at most {max_cost} Lien a fight.",
        )
