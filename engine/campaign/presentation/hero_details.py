"""The text of a hero's page in a campaign."""

from attrs import evolve

from engine.campaign.heroes import Hero
from engine.campaign.presentation.hero_text import format_backstory_lines, format_sheet_lines
from engine.campaign.recruitment import get_dead_hero_indexes
from engine.campaign.shop import format_dust_counts
from engine.campaign.state import CampaignState
from engine.model.hero_identity import prefix_name_with_emblem
from engine.presentation.event_text import LogLine


def _format_hero_history_lines(campaign: CampaignState, hero: Hero) -> list[str]:
    texts, history = [], hero.history
    if heirloom := history.find_deed("heirloom"):
        texts.append(f"Inherited: {heirloom.detail}, from {heirloom.teammate}")
    if history.chapter_count and (arc := campaign.content.arcs.get(history.arc_id)):
        texts.append(f"Story: {arc.name}, {history.chapter_count} of {len(arc.chapters)}")
    return texts


def format_hero_details(campaign: CampaignState, hero_index: int) -> list[LogLine]:
    """Return the hero's sheet with their level, vitals, Dust, statistics, scars and bonds."""
    hero, content = campaign.heroes[hero_index], campaign.content
    vitals = " · ".join(
        f"{gauge.name} {gauge.value}/{gauge.maximum}" for gauge in campaign.build_hero_gauges(hero_index)
    )
    if hero_index in get_dead_hero_indexes(campaign):
        vitals = "DEAD"
    texts = [
        f"Level {campaign.level}{' · leader' if hero_index == campaign.leader_index else ''} · {vitals}",
        f"Carries: {format_dust_counts(campaign, hero.dust) or 'nothing'}",
        f"Foes felled: {hero.felled} · Semblance uses: {hero.channelled}",
        *(f"Scar: {scar}" for scar in hero.scars),
        *_format_hero_history_lines(campaign, hero),
    ]
    if (
        aura_reduction := campaign.campaign_rules.get_max_vitals(hero.sheet).aura
        - campaign.get_max_vitals(hero_index).aura
    ):
        texts.insert(1, f"As a teammate, has {aura_reduction} less Aura than the sheet gives.")
    for teammate_index in campaign.hero_indexes:
        if teammate_index != hero_index:
            bond = campaign.get_bond(hero_index, teammate_index)
            technique_text = "".join(f" · {content.techniques[name].name}" for name in bond.techniques)
            texts.append(f"Bond with {campaign.heroes[teammate_index].name}: {bond.strength}{technique_text}")
    about = [LogLine(hero.spec.about)] if hero.spec.about not in ("", hero.spec.backstory) else []
    return [
        LogLine(prefix_name_with_emblem(hero.spec.emblem, hero.name_with_epithet), tone="heading"),
        *about,
        *format_sheet_lines(content, hero, shows_properties=True),
        *format_backstory_lines(evolve(hero.spec, desire="")),
        *(LogLine(text, tone="quiet") for text in texts),
    ]
