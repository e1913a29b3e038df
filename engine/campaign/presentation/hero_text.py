"""Text for hero sheets and for the differences between two sheets."""

from attrs import evolve

from engine.campaign.content import CampaignContent
from engine.campaign.heroes import Hero, build_hero_combatant
from engine.campaign.perk_effects import PERK_RULE_ID, format_perk_effect
from engine.campaign.state import CampaignState
from engine.definitions.campaign_rules import StatChange
from engine.model.components import Stats, Weapon
from engine.presentation.event_text import LogLine
from engine.setup.character_spec import CharacterSpec
from engine.systems.monster_abilities import format_ability_details
from engine.systems.weapon_properties import list_weapon_family_lines


def list_stat_changes(
    content: CampaignContent, weapon: Weapon, before: Stats, after: Stats
) -> list[StatChange]:
    old, new = (content.campaign_rules.format_sheet_stats(sheet, weapon) for sheet in (before, after))
    return [
        StatChange(name, old[group][name], new_value=value)
        for group, stats in new.items()
        for name, value in stats.items()
        if old[group][name] != value
    ]


def list_hero_stat_changes(
    campaign: CampaignState, hero_index: int, before: Stats, after: Stats
) -> list[StatChange]:
    """Return the changes after `adapt_hero_to_fight_role`, which may lower a teammate's values."""
    content, hero = campaign.content, campaign.heroes[hero_index]
    old, new = (
        content.rules.adapt_hero_to_fight_role(
            build_hero_combatant(content, evolve(hero, sheet=sheet)), "teammate" if hero_index else "player"
        ).stats
        for sheet in (before, after)
    )
    return list_stat_changes(content, hero.spec.weapon, old, after=new)


def format_weapon_line(weapon: Weapon) -> LogLine:
    hit_bonus = f", {weapon.aim:+} to hit" if weapon.aim else ""
    damage_bonus = f", {weapon.bite:+} damage" if weapon.bite else ""
    return LogLine(
        f"{weapon.name}: {weapon.melee} and {weapon.ranged}{hit_bonus}{damage_bonus}", tone="quiet"
    )


def format_weapon_family_lines(content: CampaignContent, hero: Hero) -> list[LogLine]:
    loadout = build_hero_combatant(content, hero).loadout
    assert loadout
    return [LogLine(f"  {text}", tone="quiet") for text in list_weapon_family_lines(loadout)]


def format_backstory_lines(spec: CharacterSpec) -> list[LogLine]:
    """Return the desire, backstory, past person, colour and emblem of `spec`, where it has them."""
    appearance = " ".join(filter(None, (spec.colour, spec.emblem)))
    texts = [
        f"Desire: {spec.desire}" if spec.desire else "",
        f"Backstory: {spec.backstory}" if spec.backstory else "",
        f"From the past: {spec.past.name}, {spec.past.relation}" if spec.past else "",
        f"Emblem: {appearance}" if spec.emblem else "",
    ]
    return [LogLine(text, tone="quiet") for text in texts if text]


def format_sheet_summary_lines(
    content: CampaignContent, hero: Hero, *, shows_properties: bool = False
) -> list[LogLine]:
    """Return the sheet without its Semblance: the identity, the weapon and each group of stats."""
    spec = hero.spec
    temperament_name = content.temperaments[spec.temperament].name if spec.temperament else ""
    identity_parts = [spec.pronouns, spec.faunus and f"Faunus ({spec.faunus})", temperament_name, spec.desire]
    stat_texts = [
        f"{group}: " + " · ".join(f"{name} {value}" for name, value in stats.items())
        for group, stats in content.campaign_rules.format_sheet_stats(hero.sheet, spec.weapon).items()
    ]
    return [
        LogLine(" · ".join(filter(None, identity_parts)), tone="quiet"),
        format_weapon_line(spec.weapon),
        *(format_weapon_family_lines(content, hero) if shows_properties else ()),
        *(LogLine(text, tone="quiet") for text in stat_texts),
    ]


def format_semblance_ability_lines(content: CampaignContent, hero: Hero) -> list[LogLine]:
    loadout = build_hero_combatant(content, hero).loadout
    assert loadout
    abilities = (loadout.semblance.weak, loadout.semblance.strong) if loadout.semblance else ()
    return [
        LogLine(f"  {ability.name}: {format_ability_details(ability)}", tone="quiet") for ability in abilities
    ]


def format_sheet_lines(
    content: CampaignContent, hero: Hero, *, shows_properties: bool = False
) -> list[LogLine]:
    lines = format_sheet_summary_lines(content, hero, shows_properties=shows_properties)
    if semblance := hero.spec.semblance:
        lines.append(LogLine(f"{semblance.name}: {semblance.about}", tone="quiet"))
    return lines + format_semblance_ability_lines(content, hero) + format_perk_lines(content, hero)


def format_perk_lines(content: CampaignContent, hero: Hero) -> list[LogLine]:
    return [
        LogLine(f"{perk.name} ({perk.kind} perk): {format_perk_effect(perk)}", PERK_RULE_ID, "quiet")
        for perk in (content.perks[perk_id] for perk_id in hero.perk_ids)
    ]
