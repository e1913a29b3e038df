"""The Dust shop: restocking, buying, selling and refitting."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated, ClassVar

from attrs import frozen
from cattrs import override

from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.state import CampaignState
from engine.definitions.campaign_rules import SheetChoice, SheetSetting
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.events import Event
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem

SHOP_RULE_ID = "house.shop"


def format_dust_counts(campaign: CampaignState, dust: Sequence[str]) -> str:
    return ", ".join(
        f"{campaign.campaign_rules.describe_shop_item(kind)[0]} {count}"
        for kind, count in Counter(dust).items()
    )


def remove_one_dust(dust: Sequence[str], kind: str) -> tuple[str, ...]:
    """Return `dust` with one `kind` removed, if it has any."""
    return tuple((Counter(dust) - Counter([kind])).elements())


def list_restock_purchases(campaign: CampaignState) -> list[tuple[int, str]]:
    """Return the (hero index, kind) purchases that restore each `restock_dust`, in round-robin order."""
    missing = [
        (slot_index, hero_index, kind)
        for hero_index, hero in enumerate(campaign.heroes)
        if not hero.history.is_dead
        for slot_index, kind in enumerate(
            (Counter(hero.restock_dust) - Counter(hero.dust)).elements(), len(hero.dust)
        )
        if slot_index < campaign.campaign_rules.max_carried_dust and kind in campaign.content.config.prices
    ]
    return [(hero_index, kind) for _, hero_index, kind in sorted(missing)]


def _plan_affordable_restock(campaign: CampaignState) -> tuple[list[tuple[int, str]], int]:
    prices, purchases, cost = campaign.dust_prices, [], 0
    for hero_index, kind in list_restock_purchases(campaign):
        if cost + prices[kind] <= campaign.lien:
            purchases.append((hero_index, kind))
            cost += prices[kind]
    return purchases, cost


def get_insufficient_lien_error(campaign: CampaignState, price: int) -> str | None:
    return f"needs {price} Lien" if price > campaign.lien else None


@frozen
class RestockDecision(Decision):
    """Buy as much of `list_restock_purchases` as the team's Lien covers."""

    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if not list_restock_purchases(campaign):
            return "fully stocked"
        return None if _plan_affordable_restock(campaign)[0] else "too little Lien"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        purchases, cost = _plan_affordable_restock(campaign)
        campaign.lien -= cost
        for hero_index, kind in purchases:
            campaign.update_hero(hero_index, dust=(*campaign.heroes[hero_index].dust, kind))
        dust_text = format_dust_counts(campaign, [kind for _, kind in purchases])
        emit_rules_message(campaign, context, SHOP_RULE_ID, text=f"Bought {dust_text} for {cost} Lien.")
        context.emit_event(Event(campaign.campaign_rules.supply_rule))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        purchases, cost = _plan_affordable_restock(campaign)
        missing_count = len(list_restock_purchases(campaign))
        dust_text = format_dust_counts(campaign, [kind for _, kind in purchases])
        return ActionPreview(
            "Restock Dust",
            SHOP_RULE_ID,
            cost=f"{cost} Lien",
            outcome=f"{cost} Lien",
            detail=f"Back to everyone's usual load: {dust_text}",
            warning=f"The Lien covers only {len(purchases)} of {missing_count}."
            if 0 < len(purchases) < missing_count
            else "",
        )


@frozen
class ShopPrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.shop"
    question_kind: ClassVar[str] = "shop"
    hero_index: Annotated[int, override(rename="customer")]

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        hero, campaign_rules = campaign.heroes[self.hero_index], campaign.campaign_rules
        carried_dust = format_dust_counts(campaign, hero.dust) or "none"
        carried_text = (
            f"{hero.name} carries {len(hero.dust)} of {campaign_rules.max_carried_dust}: {carried_dust}."
        )
        restock_dust = format_dust_counts(campaign, hero.restock_dust) or "nothing"
        restock_text = f"Restocking returns to: {restock_dust}. Buying and selling change that."
        return "The Dust shop", [LogLine(carried_text), LogLine(restock_text, SHOP_RULE_ID, "quiet")]

    def build_menu(self, campaign: CampaignState) -> Menu:
        hero_index = self.hero_index
        hero, next_hero_index = campaign.heroes[hero_index], (hero_index + 1) % len(campaign.heroes)
        sell_items = [
            build_decision_menu_item(campaign, SellDecision(kind, actor=hero_index))
            for kind in dict.fromkeys(hero.dust)
        ]
        refit_items = [
            MenuItem(
                f"Refit {setting.name.lower()}…",
                setting.rule,
                outcome=setting.value,
                detail=setting.description,
                open_submenu=partial(_build_refit_menu, campaign, hero_index, setting),
            )
            for setting in campaign.campaign_rules.list_refit_settings(hero.sheet)
        ]
        return build_menu_with_hotkeys(
            f"Buying for {hero.name}",
            *(
                build_decision_menu_item(campaign, BuyDecision(kind, actor=hero_index))
                for kind in campaign.content.config.prices
            ),
            *refit_items,
            MenuItem(
                "Sell…",
                SHOP_RULE_ID,
                disabled_reason=None if sell_items else "nothing to sell",
                open_submenu=lambda: build_menu_with_hotkeys("Sell", *sell_items),
            ),
            build_decision_menu_item(campaign, SelectShopHeroDecision(actor=next_hero_index), "n"),
            build_decision_menu_item(campaign, LeaveShopDecision(), "b"),
        )

    def get_decision_for_going_back(self, campaign: CampaignState) -> Decision:
        return LeaveShopDecision()


def _build_refit_menu(campaign: CampaignState, hero_index: int, setting: SheetSetting) -> Menu:
    return build_menu_with_hotkeys(
        setting.name,
        *(
            build_decision_menu_item(campaign, RefitDecision(setting.name, choice.label, actor=hero_index))
            for choice in setting.choices
        ),
    )


@frozen
class EnterShopDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(ShopPrompt(self.actor))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            "Dust shop…",
            SHOP_RULE_ID,
            detail="Buy and sell for one hero at a time.",
        )


@frozen
class SelectShopHeroDecision(Decision):
    question_kind: ClassVar[str] = "shop"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.replace_prompt(ShopPrompt(self.actor))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(f"Next: {campaign.heroes[self.actor].name}")


@frozen
class LeaveShopDecision(Decision):
    question_kind: ClassVar[str] = "shop"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.pop_step()

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Back to camp")


@frozen
class BuyDecision(Decision):
    question_kind: ClassVar[str] = "shop"
    kind: str

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        prices = campaign.dust_prices
        if self.kind not in prices:
            return "not for sale"
        if len(campaign.heroes[self.actor].dust) >= campaign.campaign_rules.max_carried_dust:
            return "can carry no more"
        return get_insufficient_lien_error(campaign, prices[self.kind])

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        hero = campaign.heroes[self.actor]
        dust = (*hero.dust, self.kind)
        campaign.lien -= campaign.dust_prices[self.kind]
        campaign.update_hero(
            self.actor, dust=dust, restock_dust=tuple((Counter(hero.restock_dust) | Counter(dust)).elements())
        )
        context.emit_event(Event(SHOP_RULE_ID, also=(campaign.campaign_rules.supply_rule,)))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        name, description = campaign.campaign_rules.describe_shop_item(self.kind)
        price = campaign.dust_prices.get(self.kind)
        carried_count = campaign.heroes[self.actor].dust.count(self.kind)
        return ActionPreview(
            name.capitalize(),
            SHOP_RULE_ID,
            cost=f"{price} Lien",
            outcome=f"{price} Lien, has {carried_count}",
            detail=description,
        )


@frozen
class SellDecision(Decision):
    """Sell one `kind` for half its price."""

    question_kind: ClassVar[str] = "shop"
    kind: str

    def get_dust_sale_price(self, campaign: CampaignState) -> int:
        return campaign.dust_prices.get(self.kind, 0) // 2

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if self.kind in campaign.heroes[self.actor].dust else "has none"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        hero = campaign.heroes[self.actor]
        campaign.lien += self.get_dust_sale_price(campaign)
        campaign.update_hero(
            self.actor,
            dust=remove_one_dust(hero.dust, self.kind),
            restock_dust=remove_one_dust(hero.restock_dust, self.kind),
        )
        context.emit_event(Event(SHOP_RULE_ID))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            campaign.campaign_rules.describe_shop_item(self.kind)[0].capitalize(),
            SHOP_RULE_ID,
            outcome=f"+{self.get_dust_sale_price(campaign)} Lien",
        )


@frozen
class RefitDecision(Decision):
    question_kind: ClassVar[str] = "shop"
    setting_name: str
    label: str

    def find_choice(self, campaign: CampaignState) -> SheetChoice | None:
        settings = campaign.campaign_rules.list_refit_settings(campaign.heroes[self.actor].sheet)
        return next(
            (setting.find_choice(self.label) for setting in settings if setting.name == self.setting_name),
            None,
        )

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        choice = self.find_choice(campaign)
        if choice is None:
            return "not for sale"
        return choice.disabled_reason or get_insufficient_lien_error(campaign, choice.price)

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        if choice := self.find_choice(campaign):
            campaign.lien -= choice.price
            campaign.update_hero(self.actor, sheet=choice.sheet)
            name = campaign.heroes[self.actor].name
            emit_rules_message(
                campaign, context, SHOP_RULE_ID, text=f"{name} refits for {choice.price} Lien: {self.label}."
            )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        choice = self.find_choice(campaign)
        cost = f"{choice.price} Lien" if choice else ""
        return ActionPreview(
            self.label.capitalize(),
            SHOP_RULE_ID,
            cost=cost,
            outcome=cost,
            detail=choice.description if choice else "",
        )
