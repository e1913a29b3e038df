"""Level-ups at milestones, and weapon and Semblance upgrades."""

from typing import Annotated, ClassVar, Literal

from attrs import evolve, frozen
from cattrs import override

from engine.campaign.content import CampaignContent
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.heroes import SEMBLANCE_UPGRADES, Hero, build_hero_combatant
from engine.campaign.perks import add_perk, build_perk_preview, format_perk_description, list_offered_perk_ids
from engine.campaign.presentation.hero_text import (
    format_perk_lines,
    format_semblance_ability_lines,
    format_sheet_lines,
    format_weapon_line,
    list_hero_stat_changes,
)
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.state import CampaignState
from engine.definitions.campaign_rules import SheetChoice, SheetSetting, format_stat_changes
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview, Step
from engine.model.components import Stats
from engine.model.events import Event
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu
from engine.systems.monster_abilities import format_ability_details

MAX_WEAPON_HIT_BONUS, MAX_WEAPON_DAMAGE_BONUS, MAX_UPGRADES_PER_KIND = 2, 4, 2

type UpgradesByName = dict[str, tuple[Hero, str]]  # the upgraded hero and a description


@frozen
class MilestoneStep(Step[CampaignState]):
    """Raise the level, then prompt for the player's hero and for the teammates' level-ups."""

    tag: ClassVar[str] = "campaign.milestone"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.level += 1
        previous_sheets = tuple(hero.sheet for hero in campaign.heroes)
        campaign.push_steps(
            HeroLevelUpPrompt(0, previous_sheets[0]), TeamLevelUpPrompt(previous_sheets, (0,))
        )


@frozen
class HeroLevelUpPrompt(CampaignPrompt):
    """One hero's level-up, one `SheetSetting` at a time."""

    tag: ClassVar[str] = "campaign.growing"
    question_kind: ClassVar[str] = "growing"
    hero_index: Annotated[int, override(rename="who")]
    previous_sheet: Annotated[Stats, override(rename="before")]
    decided_settings: Annotated[tuple[str, ...], override(rename="decided")] = ()

    def get_next_undecided_level_up_setting(self, campaign: CampaignState) -> SheetSetting | None:
        return campaign.campaign_rules.get_next_level_up_setting(
            self.previous_sheet, campaign.heroes[self.hero_index].sheet, self.decided_settings
        )

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        hero = campaign.heroes[self.hero_index]
        changes = list_hero_stat_changes(campaign, self.hero_index, self.previous_sheet, after=hero.sheet)
        lines = [LogLine(f"So far: {format_stat_changes(changes)}", tone="good")] if changes else []
        title = f"{hero.name} reaches level {campaign.level}"
        return title, format_sheet_lines(campaign.content, hero) + lines

    def build_menu(self, campaign: CampaignState) -> Menu:
        setting = self.get_next_undecided_level_up_setting(campaign)
        assert setting
        return build_menu_with_hotkeys(
            setting.name,
            *(
                build_decision_menu_item(campaign, LevelUpDecision(choice.label))
                for choice in setting.choices
            ),
        )


@frozen
class LevelUpDecision(Decision):
    question_kind: ClassVar[str] = "growing"
    label: str

    def find_choice(self, campaign: CampaignState) -> SheetChoice | None:
        return self._get_pending_level_up_setting(campaign).find_choice(self.label)

    def _get_pending_level_up_setting(self, campaign: CampaignState) -> SheetSetting:
        setting = campaign.get_prompt(HeroLevelUpPrompt).get_next_undecided_level_up_setting(campaign)
        assert setting
        return setting

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        choice = self.find_choice(campaign)
        return choice.disabled_reason if choice else "not on offer"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt, choice = campaign.get_prompt(HeroLevelUpPrompt), self.find_choice(campaign)
        setting = self._get_pending_level_up_setting(campaign)
        assert choice
        sheet, faces = choice.roll_and_resolve_sheet(context)
        campaign.apply_leveled_sheet(prompt.hero_index, sheet)
        context.emit_event(Event(setting.rule))
        if faces:
            emit_rules_message(
                campaign,
                context,
                setting.rule,
                text=f"{campaign.heroes[prompt.hero_index].name} rolls {list(faces)}.",
            )
        campaign.replace_prompt(evolve(prompt, decided_settings=(*prompt.decided_settings, setting.name)))
        if not campaign.get_prompt(HeroLevelUpPrompt).get_next_undecided_level_up_setting(campaign):
            campaign.pop_step()

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        choice = self.find_choice(campaign)
        if choice is None:
            return ActionPreview(self.label)
        hero_index, setting = (
            campaign.get_prompt(HeroLevelUpPrompt).hero_index,
            self._get_pending_level_up_setting(campaign),
        )
        sheet = campaign.heroes[hero_index].sheet
        changes = list_hero_stat_changes(campaign, hero_index, sheet, after=choice.sheet)
        secondary_changes = f"{format_stat_changes(changes[1:])}." if changes[1:] else ""
        detail = " ".join(filter(None, (secondary_changes, choice.description or setting.description)))
        return ActionPreview(
            self.label, setting.rule, outcome=choice.format_sheet_choice_outcome(changes), detail=detail
        )


def build_default_level_up(campaign: CampaignState, previous_sheet: Stats) -> tuple[Stats, str]:
    """Level up `previous_sheet` with each setting's first choice. Return the sheet and the rule id."""
    sheet, decided_settings, rule = previous_sheet, list[str](), ""
    while setting := campaign.campaign_rules.get_next_level_up_setting(
        previous_sheet, sheet, decided_settings
    ):
        sheet, rule = setting.choices[0].sheet, rule or setting.rule
        decided_settings.append(setting.name)
    return sheet, rule


@frozen
class TeamLevelUpPrompt(CampaignPrompt):
    """The team's level-ups. Heroes not in `decided_hero_indexes` are shown with the default choices."""

    tag: ClassVar[str] = "campaign.levelling"
    question_kind: ClassVar[str] = "levelling"
    previous_sheets: Annotated[tuple[Stats, ...], override(rename="before")]
    decided_hero_indexes: Annotated[tuple[int, ...], override(rename="settled")]

    def format_hero_stat_changes(self, campaign: CampaignState, hero_index: int) -> str:
        hero, before = campaign.heroes[hero_index], self.previous_sheets[hero_index]
        after = (
            hero.sheet
            if hero_index in self.decided_hero_indexes
            else build_default_level_up(campaign, before)[0]
        )
        changes = list_hero_stat_changes(campaign, hero_index, before, after=after)
        return f"{hero.name}: {format_stat_changes(changes)}"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        lines = [
            LogLine(
                self.format_hero_stat_changes(campaign, hero_index),
                tone="good" if hero_index in self.decided_hero_indexes else "quiet",
            )
            for hero_index in campaign.hero_indexes
        ]
        return f"Milestone: level {campaign.level}", lines

    def build_menu(self, campaign: CampaignState) -> Menu:
        customize_items = [
            build_decision_menu_item(campaign, CustomizeLevelUpDecision(actor=hero_index))
            for hero_index in campaign.hero_indexes
            if hero_index not in self.decided_hero_indexes
        ]
        return build_menu_with_hotkeys(
            "", build_decision_menu_item(campaign, AcceptLevelUpsDecision(), "a"), *customize_items
        )


@frozen
class AcceptLevelUpsDecision(Decision):
    question_kind: ClassVar[str] = "levelling"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt = campaign.pop_prompt(TeamLevelUpPrompt)
        for hero_index in campaign.hero_indexes:
            sheet, rule = build_default_level_up(campaign, prompt.previous_sheets[hero_index])
            summary = f"Level {campaign.level}. {prompt.format_hero_stat_changes(campaign, hero_index)}."
            emit_rules_message(campaign, context, rule, text=summary)
            if hero_index not in prompt.decided_hero_indexes:
                campaign.apply_leveled_sheet(hero_index, sheet)
        campaign.result_lines = ()  # the prompt's page already showed these lines

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Accept", detail="Teammates take what is shown.")


@frozen
class CustomizeLevelUpDecision(Decision):
    question_kind: ClassVar[str] = "levelling"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return (
            "already decided"
            if self.actor in campaign.get_prompt(TeamLevelUpPrompt).decided_hero_indexes
            else None
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt = campaign.get_prompt(TeamLevelUpPrompt)
        campaign.replace_prompt(
            evolve(prompt, decided_hero_indexes=(*prompt.decided_hero_indexes, self.actor))
        )
        campaign.push_steps(HeroLevelUpPrompt(self.actor, campaign.heroes[self.actor].sheet))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(f"Choose for {campaign.heroes[self.actor].name}")


def _list_weapon_upgrades(hero: Hero) -> UpgradesByName:
    weapon = hero.spec.weapon
    return {
        name: (evolve(hero, spec=evolve(hero.spec, weapon=upgraded)), description)
        for name, description, upgraded in (
            ("Heavier", "+1 damage on every hit.", evolve(weapon, bite=weapon.bite + 1)),
            ("Truer", "+1 to hit, in both forms.", evolve(weapon, aim=weapon.aim + 1)),
        )
        if upgraded.aim <= MAX_WEAPON_HIT_BONUS and upgraded.bite <= MAX_WEAPON_DAMAGE_BONUS
    }


def _list_semblance_abilities(content: CampaignContent, hero: Hero) -> list[Ability]:
    loadout = build_hero_combatant(content, hero).loadout
    return [loadout.semblance.weak, loadout.semblance.strong] if loadout and loadout.semblance else []


def _format_ability_upgrade(old: Ability, new: Ability) -> str:
    difficulty = f", difficulty {new.difficulty}" if new.difficulty != old.difficulty else ""
    return f"{new.name}: {format_ability_details(new)}{difficulty}."


def _list_semblance_upgrades(content: CampaignContent, hero: Hero) -> UpgradesByName:
    upgrades: UpgradesByName = {}
    old_abilities = _list_semblance_abilities(content, hero)
    for upgrade in SEMBLANCE_UPGRADES:
        upgraded_hero = evolve(hero, semblance_upgrades=(*hero.semblance_upgrades, upgrade))
        ability_pairs = zip(old_abilities, _list_semblance_abilities(content, upgraded_hero), strict=True)
        description = " ".join(_format_ability_upgrade(old, new) for old, new in ability_pairs if new != old)
        if description and hero.semblance_upgrades.count(upgrade) < MAX_UPGRADES_PER_KIND:
            upgrades[upgrade.capitalize()] = upgraded_hero, description
    return upgrades


@frozen
class UpgradePrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.improving"
    question_kind: ClassVar[str] = "improving"
    hero_index: Annotated[int, override(rename="who")]
    upgrade_kind: Annotated[Literal["weapon", "semblance"], override(rename="what")]

    def list_upgrades(self, campaign: CampaignState) -> UpgradesByName:
        """Return the offered perks by id or, for content with no perks, the numeric upgrades by name."""
        hero = campaign.heroes[self.hero_index]
        if perks := campaign.content.perks:
            return {
                perk_id: (add_perk(hero, perk_id), format_perk_description(perks[perk_id]))
                for perk_id in list_offered_perk_ids(campaign, self.hero_index, self.upgrade_kind)
            }
        if self.upgrade_kind == "weapon":
            return _list_weapon_upgrades(hero)
        return _list_semblance_upgrades(campaign.content, hero)

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        hero = campaign.heroes[self.hero_index]
        perk_lines = format_perk_lines(campaign.content, hero)
        if self.upgrade_kind == "weapon":
            return f"{hero.name}'s weapon improves", [format_weapon_line(hero.spec.weapon), *perk_lines]
        return f"{hero.name}'s Semblance grows", format_semblance_ability_lines(
            campaign.content, hero
        ) + perk_lines

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys(
            "",
            *(
                build_decision_menu_item(campaign, UpgradeDecision(name))
                for name in self.list_upgrades(campaign)
            ),
        )


@frozen
class UpgradeDecision(Decision):
    question_kind: ClassVar[str] = "improving"
    name: str

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return (
            None
            if self.name in campaign.get_prompt(UpgradePrompt).list_upgrades(campaign)
            else "not on offer"
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt = campaign.pop_prompt(UpgradePrompt)
        hero, description = prompt.list_upgrades(campaign)[self.name]
        campaign.replace_hero(prompt.hero_index, hero)
        subject = "weapon" if prompt.upgrade_kind == "weapon" else "Semblance"
        perk = campaign.content.perks.get(self.name)
        change = f"gains {perk.name}" if perk else f"is now {self.name.lower()}"
        text = f"{hero.name}'s {subject} {change}. {description}"
        emit_rules_message(
            campaign, context, campaign.campaign_rules.advancement_rule, text=text, tone="good"
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if self.name in campaign.content.perks:
            return build_perk_preview(campaign.content, self.name)
        description = campaign.get_prompt(UpgradePrompt).list_upgrades(campaign).get(self.name, (None, ""))[1]
        return ActionPreview(self.name, campaign.campaign_rules.advancement_rule, detail=description)
