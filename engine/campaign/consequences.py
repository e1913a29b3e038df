"""Applying a `StoryResult` to the team, and the text that both previews and reports its effects."""

from itertools import cycle, islice

from engine.campaign.frontier.effects import apply_region_effects, format_region_effects
from engine.campaign.presentation.story_rendering import emit_narration, emit_rules_message, render_story_text
from engine.campaign.shop import list_restock_purchases
from engine.campaign.state import CampaignState
from engine.definitions.story_schema import StoryResult
from engine.model.action_context import ActionContext
from engine.model.events import Event


def format_signed_count(count: int, noun: str) -> str:
    return f"{count:+} {noun}{'s' if abs(count) != 1 else ''}"


def _clamp_threat(campaign: CampaignState, threat: int) -> int:
    """In a generated campaign, the excess over the limit counts toward the next step of the plan."""
    return max(0, min(2 * campaign.threat_limit - 1 if campaign.frontier else campaign.threat_limit, threat))


def _format_threat_change(campaign: CampaignState, delta: int) -> str:
    if campaign.frontier:
        threat = _clamp_threat(campaign, campaign.threat + delta)
        return (
            f"threat stays at {threat}"
            if threat == campaign.threat
            else f"threat {campaign.threat} → {threat}"
        )
    return f"threat {delta:+}"


def format_story_result_effects(campaign: CampaignState, result: StoryResult, actor: int) -> list[str]:
    """Return one phrase for each effect that `result` would have with `actor` as the acting hero."""
    content, fight_modifiers, name = campaign.content, result.fight, campaign.heroes[actor].name
    partner = campaign.find_scene_partner_index(actor)
    technique = content.techniques.get(result.technique)
    known_suffix = (
        " (already known)" if result.technique in campaign.get_bond(actor, partner).techniques else ""
    )
    descriptions = (
        (result.stakes, render_story_text(campaign, result.stakes, actor)),
        (result.epithet, f"known as {name}, {render_story_text(campaign, result.epithet, actor)}"),
        (result.lien, f"{result.lien:+} Lien"),
        (result.dust, format_signed_count(result.dust, campaign.campaign_rules.dust_unit_name)),
        (result.aura, f"{name} {result.aura:+}% Aura"),
        (result.team_aura, f"team {result.team_aura:+}% Aura"),
        (result.rest, "a night's rest"),
        (result.threat, _format_threat_change(campaign, result.threat)),
        (result.bond, f"{name} and {campaign.heroes[partner].name}'s bond {result.bond:+}"),
        (
            fight_modifiers.ambush,
            "you strike first" if fight_modifiers.ambush == "team" else "the foes strike first",
        ),
        (
            fight_modifiers.map,
            f"the fight moves to {content.catalog.maps[fight_modifiers.map].board.name}"
            if fight_modifiers.map
            else "",
        ),
        (fight_modifiers.foes, format_signed_count(fight_modifiers.foes, "foe")),
        (
            fight_modifiers.allies,
            "help from "
            + " and ".join(
                content.catalog.characters[ally_id].profile.name for ally_id in fight_modifiers.allies
            ),
        ),
        (result.improve, f"{name}'s {'weapon' if result.improve == 'weapon' else 'Semblance'} improves"),
        (
            technique,
            f"{technique.name}{known_suffix}, once a fight: {technique.about.rstrip('.')}"
            if technique
            else "",
        ),
    )
    return [text for value, text in descriptions if value] + format_region_effects(
        campaign, result.region, actor
    )


def restore_team_vitals(campaign: CampaignState, context: ActionContext) -> None:
    if any(hero.aura is not None or hero.health is not None for hero in campaign.heroes):
        context.emit_event(Event(campaign.campaign_rules.rest_rule))
    for hero_index in campaign.hero_indexes:
        campaign.update_hero(hero_index, aura=None, health=None)


def change_campaign_threat(campaign: CampaignState, context: ActionContext, delta: int) -> None:
    threat = _clamp_threat(campaign, campaign.threat + delta)
    if threat != campaign.threat:
        campaign.threat = threat
        context.emit_event(Event("house.threat"))


def _change_aura_by_percent(campaign: CampaignState, hero_index: int, percent: int) -> None:
    """Change Aura by `percent` of its maximum, never below 1. An Aura of 0 is unchanged."""
    aura = campaign.build_hero_gauges(hero_index)[0]
    if aura.value:
        value = max(1, aura.value + round(aura.maximum * percent / 100))
        campaign.update_hero(hero_index, aura=None if value >= aura.maximum else value)


def _distribute_dust_to_heroes(campaign: CampaignState, count: int) -> int:
    """Add `count` Dust, first to refill `restock_dust`, then to the hero with least. Return the excess."""
    kinds = cycle(campaign.content.config.prices)
    for added_count, kind in enumerate(islice(kinds, count)):
        hero_index = min(
            campaign.living_hero_indexes or campaign.hero_indexes,
            key=lambda index: len(campaign.heroes[index].dust),
        )
        hero_index, kind = next(iter(list_restock_purchases(campaign)), (hero_index, kind))
        dust = campaign.heroes[hero_index].dust
        if len(dust) >= campaign.campaign_rules.max_carried_dust:
            return count - added_count
        campaign.update_hero(hero_index, dust=(*dust, kind))
    return 0


def _remove_team_dust(campaign: CampaignState, count: int) -> None:
    for _ in range(min(count, campaign.campaign_rules.max_carried_dust * len(campaign.heroes))):
        hero_index = max(
            campaign.living_hero_indexes or campaign.hero_indexes,
            key=lambda index: len(campaign.heroes[index].dust),
        )
        campaign.update_hero(hero_index, dust=campaign.heroes[hero_index].dust[:-1])


def apply_story_result_consequences(
    campaign: CampaignState, context: ActionContext, result: StoryResult
) -> None:
    """Apply `result`, except for `go`, `branches` and `improve`."""
    actor = campaign.actor
    emit_narration(campaign, context, result.text)
    if summary := "; ".join(format_story_result_effects(campaign, result, actor)):
        emit_rules_message(campaign, context, "house.scenes", text=f"{summary[0].upper()}{summary[1:]}.")
    campaign.flags = tuple(
        dict.fromkeys(flag for flag in campaign.flags + result.set if flag not in result.clear)
    )
    history = campaign.heroes[actor].history
    personal_flags = dict.fromkeys(history.flags + result.set_personal)
    campaign.update_hero_history(
        actor,
        flags=tuple(flag for flag in personal_flags if flag not in result.clear_personal),
        epithet=render_story_text(campaign, result.epithet) or history.epithet,
    )
    campaign.lien = max(0, campaign.lien + result.lien)
    campaign.fight_modifiers = campaign.fight_modifiers.merge_fight_modifiers(result.fight)
    change_campaign_threat(campaign, context, result.threat)
    for text in apply_region_effects(campaign, result.region):
        emit_rules_message(campaign, context, "house.nemesis", text=text, tone="bad")
    if result.rest:
        restore_team_vitals(campaign, context)
    for hero_index in campaign.hero_indexes:
        if percent := result.team_aura + (result.aura if hero_index == actor else 0):
            _change_aura_by_percent(campaign, hero_index, percent)
    _remove_team_dust(campaign, -result.dust)
    if result.dust > 0 and (excess_count := _distribute_dust_to_heroes(campaign, result.dust)):
        price = excess_count * min(campaign.content.config.prices.values()) // 2
        campaign.lien += price
        emit_rules_message(
            campaign,
            context,
            "house.shop",
            text=f"The team has no room for {excess_count}, and sells them for {price} Lien.",
        )
    if result.bond or result.technique:
        bond = campaign.get_bond(actor, campaign.find_scene_partner_index(actor))
        techniques = tuple(filter(None, dict.fromkeys((*bond.techniques, result.technique))))
        campaign.update_bond(bond, strength=max(0, bond.strength + result.bond), techniques=techniques)
        context.emit_event(Event("house.bonds"))
