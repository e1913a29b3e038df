"""Story scenes: the acting hero, the check and the result of each approach."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.consequences import format_story_result_effects
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.heroes import Hero
from engine.campaign.mission_flow import apply_result_and_advance_story
from engine.campaign.presentation.story_rendering import (
    emit_rules_message,
    record_scene_start,
    render_story_paragraphs,
    render_story_text,
)
from engine.campaign.requirements import (
    find_required_dust,
    get_requirement_error_by_hero_index,
    meets_story_requirements,
    render_text_with_asides,
)
from engine.campaign.shop import get_insufficient_lien_error, remove_one_dust
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.story_schema import Approach, StoryResult
from engine.dice.rolls import Roll, format_roll_modifiers
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.events import RollEvent
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu

IN_CHARACTER_ODDS_BONUS = 0.15  # added to a hero's odds during selection if they can earn momentum


def _is_approach_in_character(campaign: CampaignState, approach: Approach, hero_index: int) -> bool:
    spec, requirements = campaign.heroes[hero_index].spec, approach.needs
    return bool(
        requirements.drives or requirements.effects or {spec.drive, spec.temperament} & set(approach.fits)
    )


def can_earn_in_character_bonus(campaign: CampaignState, approach: Approach, hero_index: int) -> bool:
    return (
        bool(campaign.campaign_rules.in_character_rule)
        and not campaign.momentum
        and _is_approach_in_character(campaign, approach, hero_index)
    )


def build_scene_approach_roll(campaign: CampaignState, approach: Approach, hero_index: int) -> Roll | None:
    if approach.failure is None:
        return None
    difficulty = campaign.campaign_rules.get_check_difficulty(approach.difficulty, campaign.level)
    difficulty += campaign.challenge.check + sum(project.check for project in campaign.built_town_projects)
    return campaign.campaign_rules.build_check_roll(
        campaign.heroes[hero_index].sheet, approach, difficulty, momentum=campaign.total_momentum
    )


def select_acting_hero(campaign: CampaignState, approach: Approach) -> int:
    """Return the index of the hero who meets the requirements with the best odds.

    Ties go to a hero other than `campaign.actor` if there is a roll, and to `campaign.actor` otherwise.
    """
    fixed_candidates = {"hero": 0, "leader": campaign.leader_index, "actor": campaign.actor}
    if approach.who in fixed_candidates:
        return campaign.find_living_substitute_index(fixed_candidates[approach.who])

    def rank_hero(hero_index: int) -> tuple[bool, float, bool]:
        roll = build_scene_approach_roll(campaign, approach, hero_index)
        odds = roll.chance if roll else 1
        if can_earn_in_character_bonus(campaign, approach, hero_index):
            odds += IN_CHARACTER_ODDS_BONUS
        return (
            not get_requirement_error_by_hero_index(campaign, hero_index, approach.needs),
            odds,
            (hero_index == campaign.actor) == (not roll),
        )

    return max(campaign.living_hero_indexes, key=rank_hero)


def _is_scene_approach_visible(campaign: CampaignState, approach: Approach) -> bool:
    """Return False if a flag or threat condition fails, or if the acting hero lacks a personal flag."""
    if not meets_story_requirements(campaign, approach.needs):
        return False
    return not approach.needs.personal or set(approach.needs.personal) <= set(
        campaign.heroes[select_acting_hero(campaign, approach)].history.flags
    )


def _select_result_text_for_semblance(
    campaign: CampaignState, result: StoryResult, approach: Approach, hero: Hero
) -> StoryResult:
    """Return `result` with the entry of `effect_texts` for the effect with which `hero` qualified, if any."""
    semblance, effects = hero.spec.semblance, campaign.content.semblance_effects
    for effect_id in (semblance.weak, semblance.strong) if semblance and result.effect_texts else ():
        names = (effect_id, effects[effect_id].resembles, effects[effect_id].kind)
        if set(names) & set(approach.needs.effects):
            texts = (result.effect_texts[name] for name in names if name in result.effect_texts)
            return evolve(result, text=next(texts, result.text))
    return result


@frozen
class ScenePrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.scene"
    question_kind: ClassVar[str] = "scene"
    scene: str

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        scene = campaign.content.scenes[self.scene]
        lines = render_text_with_asides(campaign, scene.text, scene.asides)
        voice = scene.voices.get(campaign.heroes[campaign.actor].spec.temperament, "")
        return render_story_text(campaign, scene.title), lines + render_story_paragraphs(campaign, voice)

    def build_menu(self, campaign: CampaignState) -> Menu:
        approaches = campaign.content.scenes[self.scene].approaches
        items = [
            build_decision_menu_item(campaign, ApproachDecision(index))
            for index, approach in enumerate(approaches)
            if _is_scene_approach_visible(campaign, approach)
        ]
        return build_menu_with_hotkeys("", *sorted(items, key=lambda item: bool(item.disabled_reason)))


@frozen
class ApproachDecision(Decision):
    question_kind: ClassVar[str] = "scene"
    index: int

    def get_scene_approach(self, campaign: CampaignState) -> Approach:
        return campaign.content.scenes[campaign.get_prompt(ScenePrompt).scene].approaches[self.index]

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        approaches = campaign.content.scenes[campaign.get_prompt(ScenePrompt).scene].approaches
        if not 0 <= self.index < len(approaches) or not _is_scene_approach_visible(
            campaign, approaches[self.index]
        ):
            return "no such approach"
        approach = self.get_scene_approach(campaign)
        requirement_error = get_requirement_error_by_hero_index(
            campaign, select_acting_hero(campaign, approach), approach.needs
        )
        return requirement_error or get_insufficient_lien_error(campaign, approach.needs.lien)

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        approach, campaign_rules = self.get_scene_approach(campaign), campaign.campaign_rules
        hero_index, preview = select_acting_hero(campaign, approach), self.build_preview(campaign)
        hero, roll = campaign.heroes[hero_index], build_scene_approach_roll(campaign, approach, hero_index)
        title, lines = campaign.get_prompt(ScenePrompt).build_page(campaign)
        scene = campaign.content.scenes[campaign.pop_prompt(ScenePrompt).scene]
        record_scene_start(campaign, context, title, lines)
        choice = f"{preview.label} ({preview.cost})" if preview.cost else preview.label
        is_punctuated = choice.rstrip("\"'”’").endswith((".", "?", "!", "…"))
        emit_journal_entries(context, "note", choice if is_punctuated else f"{choice}.")
        campaign.lien -= approach.needs.lien
        if kind := find_required_dust(campaign, hero_index, approach.needs):
            campaign.update_hero(hero_index, dust=remove_one_dust(hero.dust, kind))
        if campaign.partner == hero_index:
            campaign.partner = campaign.actor
        campaign.actor = hero_index
        earns_momentum = can_earn_in_character_bonus(campaign, approach, hero_index)
        success = roll is None or self._roll_check(
            campaign, context, roll, check_name=campaign_rules.get_skill_check_name(approach)
        )
        if success and earns_momentum:
            campaign.momentum = 1
            emit_rules_message(
                campaign,
                context,
                campaign_rules.in_character_rule,
                text=campaign_rules.momentum_note,
                tone="good",
            )
        result = _select_result_text_for_semblance(
            campaign, approach.results[0 if success else 1], approach, hero
        )
        apply_result_and_advance_story(campaign, context, result, default_target=scene.go)

    def _roll_check(
        self, campaign: CampaignState, context: ActionContext, roll: Roll, check_name: str
    ) -> bool:
        hero_index, rule = campaign.actor, campaign.campaign_rules.check_rule
        roll_result = context.resolve_roll(roll, hero_index)
        context.emit_event(
            RollEvent(
                rule,
                "check",
                hero_index,
                target=None,
                label=check_name,
                roll=roll,
                result=roll_result,
                chance=roll.chance,
                also=("house.scenes",),
            )
        )
        faces = f"[{','.join(map(str, roll_result.faces))}]"
        verdict = "success" if roll_result.success else "fails"
        calculation = f"{faces}{format_roll_modifiers(roll.modifiers)} = {roll_result.total}"
        text = f"{campaign.heroes[hero_index].name}, {check_name}: {calculation} {roll.threshold_text}"
        natural_note = {"": "", "high": " Natural 20!", "low": " Natural 2!"}[roll_result.natural]
        emit_rules_message(
            campaign,
            context,
            rule,
            text=f"{text}, {verdict}.{natural_note}",
            tone="good" if roll_result.success else "bad",
        )
        if roll_result.natural == "high":
            campaign.natural_momentum += 1
        elif roll_result.natural == "low" and campaign.total_momentum:
            campaign.natural_momentum -= 1
        return roll_result.success

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        approach = self.get_scene_approach(campaign)
        hero_index, requirements = select_acting_hero(campaign, approach), approach.needs
        hero, roll = campaign.heroes[hero_index], build_scene_approach_roll(campaign, approach, hero_index)
        kind = find_required_dust(campaign, hero_index, requirements)
        costs = [f"{requirements.lien} Lien"] if requirements.lien else []
        if kind in hero.dust:
            costs.append(f"1 {kind} Dust")

        def format_stakes(result: StoryResult) -> str:
            stakes = format_story_result_effects(campaign, result, hero_index)
            has_distinct_targets = len({other.go for other in approach.results}) > 1
            if has_distinct_targets and result.go in campaign.content.fights:
                stakes.append("a fight")
            return ", ".join(stakes) or "the story goes on"

        if roll and approach.failure:
            outcome = f"{hero.name}: {campaign.campaign_rules.get_skill_check_name(approach)}"
            success_stakes, failure_stakes = format_stakes(approach.success), format_stakes(approach.failure)
            detail = f"{roll}. Success: {success_stakes}. Failure: {failure_stakes}."
        else:
            outcome = ", ".join([hero.name, *costs] if requirements.has_hero_requirement else costs)
            detail = f"No roll: {format_stakes(approach.success)}."
        return ActionPreview(
            render_story_text(campaign, approach.label, hero_index),
            "house.scenes",
            cost=", ".join(costs),
            odds=roll.chance if roll else None,
            outcome=outcome,
            detail=detail,
            badges=(campaign.campaign_rules.momentum_mark,)
            if can_earn_in_character_bonus(campaign, approach, hero_index)
            else (),
        )
