"""The infirmary, the forge and weapon mods."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.consequences import restore_team_vitals
from engine.campaign.decisions import Decision
from engine.campaign.perk_effects import format_perk_effect
from engine.campaign.perks import (
    add_perk,
    build_perk_preview,
    list_eligible_perk_ids,
    list_hero_perk_ids,
    list_offered_perk_ids,
    remove_perks,
)
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.shop import get_insufficient_lien_error
from engine.campaign.state import CampaignState
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.events import Event

TOWN_RULE_ID = "house.town"


@frozen
class PurchaseDecision(Decision):
    """A town decision that costs `get_price` Lien."""

    question_kind: ClassVar[str] = "town"

    def get_price(self, campaign: CampaignState) -> int:
        raise NotImplementedError

    def get_purchase_availability_error(self, campaign: CampaignState) -> str | None:
        """Return why it cannot be bought at any price, or None. `get_price` requires None."""
        raise NotImplementedError

    def apply_purchase(self, campaign: CampaignState, context: ActionContext) -> str:
        """Apply what was bought, and return a sentence that reports it."""
        raise NotImplementedError

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if campaign.content.config.town is None:
            return "not for sale"
        return self.get_purchase_availability_error(campaign) or get_insufficient_lien_error(
            campaign, self.get_price(campaign)
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        price = self.get_price(campaign)
        campaign.lien -= price
        text = self.apply_purchase(campaign, context)
        emit_rules_message(campaign, context, TOWN_RULE_ID, text=f"{text} ({-price:+} Lien)", tone="good")


def _list_tonic_perk_ids(campaign: CampaignState) -> list[str]:
    return [perk_id for perk_id, perk in campaign.content.perks.items() if perk.kind == "tonic"]


@frozen
class VisitInfirmaryDecision(PurchaseDecision):
    """Rest for a night with no rise in threat, and give every hero each `tonic` perk."""

    def get_price(self, campaign: CampaignState) -> int:
        assert campaign.content.config.town
        return campaign.apply_discount("infirmary", campaign.content.config.town.infirmary)

    def get_purchase_availability_error(self, campaign: CampaignState) -> str | None:
        if campaign.frontier:
            return "only where a settlement has one"
        tonic_ids = set(_list_tonic_perk_ids(campaign))
        is_treated = all(
            hero.aura is None and hero.health is None and tonic_ids <= set(hero.perk_ids)
            for hero in campaign.heroes
        )
        return "nothing more to treat" if is_treated else None

    def apply_purchase(self, campaign: CampaignState, context: ActionContext) -> str:
        restore_team_vitals(campaign, context)
        tonic_ids = _list_tonic_perk_ids(campaign)
        campaign.heroes = tuple(
            evolve(hero, perk_ids=tuple(dict.fromkeys((*hero.perk_ids, *tonic_ids))))
            for hero in campaign.heroes
        )
        return "The team spends a night in the infirmary."

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        tonics = [campaign.content.perks[perk_id] for perk_id in _list_tonic_perk_ids(campaign)]
        tonic_text = "".join(f" Next outing, {perk.name}: {format_perk_effect(perk)}." for perk in tonics)
        return ActionPreview(
            "Infirmary",
            TOWN_RULE_ID,
            outcome=f"{self.get_price(campaign)} Lien",
            detail=f"A night's rest that adds no threat.{tonic_text}",
        )


def get_forge_price(campaign: CampaignState, hero_index: int) -> int:
    prices = campaign.content.config.town
    assert prices
    perk_count = len(list_hero_perk_ids(campaign.content, campaign.heroes[hero_index], "weapon"))
    return campaign.apply_discount("forge", prices.forge + prices.forge_step * perk_count)


@frozen
class ForgePerkDecision(PurchaseDecision):
    """Buy the weapon perk `perk_id`, which must be one of those offered to `actor`."""

    perk_id: str

    def get_price(self, campaign: CampaignState) -> int:
        return get_forge_price(campaign, self.actor)

    def get_purchase_availability_error(self, campaign: CampaignState) -> str | None:
        return (
            None if self.perk_id in list_offered_perk_ids(campaign, self.actor, "weapon") else "not on offer"
        )

    def apply_purchase(self, campaign: CampaignState, context: ActionContext) -> str:
        hero, perk = campaign.heroes[self.actor], campaign.content.perks[self.perk_id]
        campaign.replace_hero(self.actor, add_perk(hero, self.perk_id))
        context.emit_event(Event(campaign.campaign_rules.advancement_rule))
        return f"{hero.name} works {perk.name} into {hero.spec.weapon.name}."

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return build_perk_preview(campaign.content, self.perk_id)


@frozen
class FitModDecision(PurchaseDecision):
    """Buy the mod `perk_id` for `actor`. Their current mod is traded in for half of its price."""

    perk_id: str

    def _list_installed_mod_ids(self, campaign: CampaignState) -> list[str]:
        return list_hero_perk_ids(campaign.content, campaign.heroes[self.actor], "mod")

    def get_price(self, campaign: CampaignState) -> int:
        perks = campaign.content.perks
        refund = sum(perks[perk_id].price // 2 for perk_id in self._list_installed_mod_ids(campaign))
        return campaign.apply_discount("forge", max(0, perks[self.perk_id].price - refund))

    def get_purchase_availability_error(self, campaign: CampaignState) -> str | None:
        if self.perk_id in self._list_installed_mod_ids(campaign):
            return "fitted"
        eligible_ids = list_eligible_perk_ids(campaign.content, campaign.heroes[self.actor], "mod")
        return None if self.perk_id in eligible_ids else "does not fit"

    def apply_purchase(self, campaign: CampaignState, context: ActionContext) -> str:
        hero = remove_perks(campaign.content, campaign.heroes[self.actor], "mod")
        campaign.replace_hero(self.actor, add_perk(hero, self.perk_id))
        return f"{hero.spec.weapon.name} gets a mod: {campaign.content.perks[self.perk_id].name}."

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        perks = campaign.content.perks
        fitted_names = " and ".join(perks[perk_id].name for perk_id in self._list_installed_mod_ids(campaign))
        return evolve(
            build_perk_preview(campaign.content, self.perk_id),
            outcome=f"{self.get_price(campaign)} Lien",
            warning=f"{fitted_names} is traded in." if fitted_names else "",
        )
