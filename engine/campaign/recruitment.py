"""Scars, and recruiting a replacement for a dead hero."""

from random import Random
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.campaign.builder.hero_generator import generate_hero_draft
from engine.campaign.content import HeroDraft
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.heroes import Bond, create_hero
from engine.campaign.perks import list_hero_perk_ids
from engine.campaign.personal.arcs import assign_personal_arc
from engine.campaign.personal.fight_highlights import record_deed
from engine.campaign.personal.history import HeroDeed
from engine.campaign.personal.story_line_selection import (
    build_hero_pair_story_subject,
    create_story_rng,
    render_story_line,
)
from engine.campaign.presentation.hero_text import format_sheet_summary_lines, list_hero_stat_changes
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.campaign_rules import format_stat_changes
from engine.definitions.story_schema import MOURNING_FLAG
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview, Step
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu
from engine.setup.encounter_generator import choose_random

CANDIDATE_COUNT = 3
MAX_SEED = 1 << 30


def derive_rng_from_dice(context: ActionContext) -> Random:
    """Return a `Random` seeded from `context.dice`, for choices that no rule assigns dice to."""
    return Random(context.dice.roll_die(MAX_SEED))


def apply_scar(campaign: CampaignState, context: ActionContext, hero_index: int, fight_name: str) -> None:
    hero, scars = campaign.heroes[hero_index], campaign.content.creation_options.scars
    unused = [scar_text for scar_text in scars if scar_text not in hero.scars]
    scar_text = choose_random(derive_rng_from_dice(context), unused or scars or ("a scar",))
    sheet = campaign.campaign_rules.apply_scar_penalty(hero.sheet)
    cost = format_stat_changes(list_hero_stat_changes(campaign, hero_index, hero.sheet, after=sheet))
    campaign.update_hero(hero_index, sheet=sheet, scars=tuple(dict.fromkeys((*hero.scars, scar_text))))
    record_deed(campaign, hero_index, HeroDeed("scar", fight_name, detail=scar_text))
    emit_rules_message(
        campaign,
        context,
        "house.scars",
        text=f"{hero.name} is brought back, with {scar_text}. {cost}".strip(),
        tone="bad",
    )


@frozen
class GenerateRecruitsStep(Step[CampaignState]):
    """Generate candidates for `hero_index`. It is a step so that they also fit any earlier recruit."""

    tag: ClassVar[str] = "campaign.vacancy"
    hero_index: Annotated[int, override(rename="place")]
    inherits_weapon: bool = False

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        content, rng = campaign.content, derive_rng_from_dice(context)
        drafts = [HeroDraft(hero.spec, {content.rules_id: hero.initial_sheet}) for hero in campaign.heroes]
        teammates = drafts[: self.hero_index] + drafts[self.hero_index + 1 :]
        names = {drafts[self.hero_index].spec.name, *(hero.name for hero in campaign.fallen_heroes)}
        candidates: list[HeroDraft] = []
        for _ in range(CANDIDATE_COUNT * 4):
            draft = generate_hero_draft(content, rng, teammates)
            if self.inherits_weapon:
                draft = evolve(draft, spec=evolve(draft.spec, weapon=drafts[self.hero_index].spec.weapon))
            if draft.spec.name not in names:
                names.add(draft.spec.name)
                candidates.append(draft)
        candidates = candidates or [draft]  # a name is reused only if the content has no other
        campaign.last_dead_hero_name = campaign.heroes[self.hero_index].name
        campaign.flags = tuple(dict.fromkeys((*campaign.flags, MOURNING_FLAG)))
        campaign.push_steps(
            RecruitPrompt(self.hero_index, tuple(candidates[:CANDIDATE_COUNT]), self.inherits_weapon)
        )


@frozen
class FillVacanciesStep(Step[CampaignState]):
    """Start recruitment for each dead hero of the team."""

    tag: ClassVar[str] = "campaign.vacancies"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(
            *(
                GenerateRecruitsStep(index, campaign.heroes[index].history.is_weapon_reserved)
                for index in campaign.dead_hero_indexes
            )
        )


@frozen
class RecruitPrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.recruiting"
    question_kind: ClassVar[str] = "recruiting"
    hero_index: Annotated[int, override(rename="place")]
    candidates: tuple[HeroDraft, ...]
    inherits_weapon: bool = False

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        player_note = " You will play whoever you choose." if self.hero_index == 0 else ""
        text = (
            f"{campaign.last_dead_hero_name} is dead, and a team is four. "
            f"These have asked to take the place.{player_note}"
        )
        return "An empty place", [LogLine(text, "house.recruits")]

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys(
            "Who joins?",
            *(
                build_decision_menu_item(campaign, RecruitDecision(index))
                for index in range(len(self.candidates))
            ),
            build_decision_menu_item(campaign, BuildRecruitDecision(), "b"),
        )


def get_dead_hero_indexes(campaign: CampaignState) -> list[int]:
    """Return the indexes in `campaign.heroes` of dead heroes who are not yet replaced."""
    # In a format-1 save, only the stack records a death.
    vacancies = {
        step.hero_index for step in campaign.stack if isinstance(step, GenerateRecruitsStep | RecruitPrompt)
    }
    return sorted(vacancies | set(campaign.dead_hero_indexes))


def add_recruit(campaign: CampaignState, context: ActionContext, draft: HeroDraft) -> None:
    """Answer the pending `RecruitPrompt`: replace its dead hero with a new hero made from `draft`."""
    prompt = campaign.pop_prompt(RecruitPrompt)
    hero_index, dead_hero = prompt.hero_index, campaign.heroes[prompt.hero_index]
    hero = create_hero(campaign.content, draft, campaign.level)
    campaign.replace_hero(hero_index, hero)
    campaign.bonds = tuple(
        Bond(bond.first, bond.second) if hero_index in (bond.first, bond.second) else bond
        for bond in campaign.bonds
    )
    if campaign.actor == hero_index:
        campaign.actor = campaign.find_closest_bonded_hero_index(hero_index)
    if prompt.inherits_weapon:
        perk_ids = [
            *list_hero_perk_ids(campaign.content, dead_hero, "weapon"),
            *list_hero_perk_ids(campaign.content, dead_hero, "mod"),
        ]
        campaign.replace_hero(hero_index, evolve(campaign.heroes[hero_index], perk_ids=tuple(perk_ids)))
        heirloom = HeroDeed("heirloom", teammate=dead_hero.name, detail=dead_hero.spec.weapon.name)
        record_deed(campaign, hero_index, heirloom)
    assign_personal_arc(campaign, hero_index)
    subject = build_hero_pair_story_subject(
        campaign,
        hero_index,
        campaign.find_closest_bonded_hero_index(hero_index),
        campaign.heroes[hero_index].history.deeds,
    )
    lines = render_story_line(campaign, create_story_rng(campaign, "arrival"), "arrival", [subject])
    campaign.result_lines += tuple(lines)
    emit_journal_entries(context, "text", *(line.text for line in lines))
    text = f"{hero.name} joins Team {campaign.team_name} in {dead_hero.name}'s place."
    emit_rules_message(campaign, context, "house.recruits", text=text, tone="loud")


@frozen
class RecruitDecision(Decision):
    question_kind: ClassVar[str] = "recruiting"
    index: int

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return (
            None
            if 0 <= self.index < len(campaign.get_prompt(RecruitPrompt).candidates)
            else "no such candidate"
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        add_recruit(campaign, context, campaign.get_prompt(RecruitPrompt).candidates[self.index])

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        hero = create_hero(
            campaign.content, campaign.get_prompt(RecruitPrompt).candidates[self.index], campaign.level
        )
        detail = ". ".join(
            line.text.strip().rstrip(".") for line in format_sheet_summary_lines(campaign.content, hero)
        )
        semblance = hero.spec.semblance
        return ActionPreview(
            hero.name, "house.recruits", outcome=semblance.name if semblance else "", detail=f"{detail}."
        )


@frozen
class OpenRecruitBuilderStep(Step[CampaignState]):
    """`CampaignRunner` executes it, because the builder imports this module."""

    tag: ClassVar[str] = "campaign.open_recruit_builder"


@frozen
class BuildRecruitDecision(Decision):
    question_kind: ClassVar[str] = "recruiting"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.push_steps(OpenRecruitBuilderStep())

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        detail = "Make the recruit in the builder. They join at the team's level."
        return ActionPreview("Build the recruit…", "house.recruits", detail=detail)
