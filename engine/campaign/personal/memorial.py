"""A hero's death: their last words, the memorial, and who inherits their weapon."""

from typing import ClassVar

from attrs import frozen

from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    NoticePrompt,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.leveling import UpgradePrompt
from engine.campaign.personal.fight_highlights import record_deed
from engine.campaign.personal.history import HeroDeed
from engine.campaign.personal.story_line_selection import (
    build_hero_pair_story_subject,
    create_story_rng,
    render_story_line,
)
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.personal_schema import LineOccasion
from engine.definitions.story_schema import BEREAVED_FLAG, MOURNING_FLAG
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview, Step
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu

MAX_FALLEN_HEROES = 12  # earlier deaths are dropped, so that the state does not grow with play time


def _render_line_with_closest_survivor(
    campaign: CampaignState, hero_index: int, occasion: LineOccasion
) -> list[LogLine]:
    subject = build_hero_pair_story_subject(
        campaign, hero_index, campaign.find_closest_bonded_hero_index(hero_index)
    )
    return render_story_line(campaign, create_story_rng(campaign, occasion), occasion, [subject])


def record_deaths(campaign: CampaignState, context: ActionContext, hero_indexes: list[int]) -> None:
    """Mark the heroes at `hero_indexes` as dead, and emit their last words."""
    for hero_index in hero_indexes:
        campaign.update_hero_history(hero_index, is_dead=True)
    for hero_index in hero_indexes:
        hero = campaign.heroes[hero_index]
        lines = _render_line_with_closest_survivor(campaign, hero_index, "last-words")
        campaign.result_lines += tuple(lines)
        emit_journal_entries(context, "text", *(line.text for line in lines))
        emit_rules_message(campaign, context, "", text=f"{hero.name} has died.", tone="loud")
        campaign.fallen_heroes = (*campaign.fallen_heroes, hero)[-MAX_FALLEN_HEROES:]
        campaign.last_dead_hero_name, campaign.death_outing_number = hero.name, campaign.missions_done
        campaign.flags = tuple(dict.fromkeys((*campaign.flags, MOURNING_FLAG)))
        for survivor_index in campaign.living_hero_indexes:
            flags = dict.fromkeys((*campaign.heroes[survivor_index].history.flags, BEREAVED_FLAG))
            campaign.update_hero_history(survivor_index, flags=tuple(flags))


def push_memorial_pages(campaign: CampaignState) -> None:
    """Push a memorial for each dead hero who has not had one."""
    indexes = [
        index for index in campaign.dead_hero_indexes if not campaign.heroes[index].history.has_memorial
    ]
    for hero_index in indexes:
        campaign.update_hero_history(hero_index, has_memorial=True)
    campaign.push_steps(*map(MemorialStep, indexes))


def _list_weapon_heir_indexes(campaign: CampaignState, dead_index: int) -> list[int]:
    """Return the survivors, closest first, then `dead_index` for the recruit unless the finale is over."""
    indexes = sorted(
        campaign.living_hero_indexes, key=lambda index: -campaign.get_bond(dead_index, index).strength
    )
    return indexes if campaign.is_ending_pending else [*indexes, dead_index]


@frozen
class MemorialStep(Step[CampaignState]):
    tag: ClassVar[str] = "campaign.memorial"
    hero_index: int

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        lines = _render_line_with_closest_survivor(campaign, self.hero_index, "memorial")
        if not lines:  # the campaign has no story lines
            return
        title = f"For {campaign.heroes[self.hero_index].name}"
        emit_journal_entries(context, "scene", title)
        emit_journal_entries(context, "text", *(line.text for line in lines))
        campaign.push_steps(
            MemorialPrompt(self.hero_index, title, tuple(lines))
            if _list_weapon_heir_indexes(campaign, self.hero_index)
            else NoticePrompt(title, tuple(lines))
        )


@frozen
class MemorialPrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.heir"
    question_kind: ClassVar[str] = "memorial"
    hero_index: int
    title: str
    lines: tuple[LogLine, ...]

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        return self.title, list(self.lines)

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys(
            f"Who takes {campaign.heroes[self.hero_index].spec.weapon.name}?",
            *(
                build_decision_menu_item(campaign, InheritWeaponDecision(actor=heir_index))
                for heir_index in _list_weapon_heir_indexes(campaign, self.hero_index)
            ),
        )


@frozen
class InheritWeaponDecision(Decision):
    """Give the dead hero's weapon to the survivor `actor` or, if `actor` is the dead hero, to the recruit."""

    question_kind: ClassVar[str] = "memorial"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        heir_indexes = _list_weapon_heir_indexes(campaign, campaign.get_prompt(MemorialPrompt).hero_index)
        return None if self.actor in heir_indexes else "that hero is dead"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        dead_index = campaign.pop_prompt(MemorialPrompt).hero_index
        dead_hero, heir = campaign.heroes[dead_index], campaign.heroes[self.actor]
        weapon_name = dead_hero.spec.weapon.name
        if self.actor == dead_index:
            campaign.update_hero_history(dead_index, is_weapon_reserved=True)
            emit_rules_message(
                campaign, context, "house.recruits", f"{weapon_name} is kept for whoever comes next."
            )
            return
        record_deed(campaign, self.actor, HeroDeed("heirloom", teammate=dead_hero.name, detail=weapon_name))
        text = f"{heir.name} inherits {weapon_name}, and builds it into {heir.spec.weapon.name}."
        emit_rules_message(campaign, context, "house.recruits", text)
        if (prompt := UpgradePrompt(self.actor, "weapon")).list_upgrades(campaign):
            campaign.push_steps(prompt)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        dead_index = campaign.get_prompt(MemorialPrompt).hero_index
        weapon, heir = campaign.heroes[dead_index].spec.weapon, campaign.heroes[self.actor]
        if self.actor == dead_index:
            detail = f"The recruit, who joins in camp, gets {weapon.name} with its improvements."
            return ActionPreview("Whoever comes next", "house.recruits", detail=detail)
        return ActionPreview(
            heir.name,
            "house.recruits",
            outcome=f"bond {campaign.get_bond(dead_index, self.actor).strength}",
            detail=f"{weapon.name} is built into {heir.spec.weapon.name}, which improves.",
        )
