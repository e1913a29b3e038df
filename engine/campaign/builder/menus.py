"""The team builder's pages and menus."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.builder import hero_pages
from engine.campaign.builder.decisions import (
    BUILDER_SECTIONS,
    FinishTeamDecision,
    OpenPageDecision,
    RandomizeDecision,
    RenameTeamDecision,
    TeamBuilderState,
    UndoRandomizeDecision,
    get_draft_sheet,
)
from engine.campaign.builder.derived_sheets import DERIVED_SHEET_RULE_ID, format_derived_sheets_notice
from engine.campaign.builder.hero_form import HeroForm
from engine.campaign.builder.hero_generator import suggest_team_names
from engine.campaign.builder.semblance_descriptions import format_semblance_workshop_lines
from engine.campaign.builder.semblance_workshop import build_semblance_workshop_menu_items
from engine.campaign.content import TeamDraft
from engine.campaign.decisions import Decision, build_decision_menu_item, build_menu_with_hotkeys
from engine.campaign.heroes import create_hero
from engine.campaign.identity_defaults import fill_draft_identity_defaults
from engine.campaign.presentation.hero_text import (
    format_backstory_lines,
    format_sheet_lines,
    format_sheet_summary_lines,
)
from engine.campaign.shop import format_dust_counts
from engine.campaign.state import CampaignState
from engine.model.hero_identity import prefix_name_with_emblem
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem, TextInput

SECTION_KEYS = frozendict({"Attributes": "a", "Weapon": "e", "Semblance": "s", "Dust": "d", "Story": "t"})


@frozen
class TeamBuilderPrompt(TeamBuilderState):
    """Builds the page and menu for the team, a hero or a section of a hero."""

    tag: ClassVar[str] = "campaign.building"
    question_kind: ClassVar[str] = "building"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        content = campaign.content
        if self.hero_index is None:
            notice = format_derived_sheets_notice(self.team_draft)
            lines = [LogLine(notice, DERIVED_SHEET_RULE_ID, "loud")] if notice else []
            return f"Team {self.team_draft.name}", lines + format_team_summary(campaign, self.team_draft)
        drafts = fill_draft_identity_defaults(content.creation_options, self.team_draft.members)
        hero = create_hero(content, drafts[self.hero_index])
        title = prefix_name_with_emblem(hero.spec.emblem, hero.name)
        if self.section == "Story":
            return title, format_backstory_lines(hero.spec)
        if self.section == "Semblance":
            return title, format_semblance_workshop_lines(content, hero.sheet, hero.spec.semblance)
        if self.section == "Weapon":
            return title, format_sheet_summary_lines(content, hero, shows_properties=True)
        lines = format_sheet_lines(content, hero)
        if hero.dust:
            lines.append(LogLine(f"Dust: {format_dust_counts(campaign, hero.dust)}", tone="quiet"))
        return title, lines

    def build_menu(self, campaign: CampaignState) -> Menu:
        undo = (
            [build_decision_menu_item(campaign, UndoRandomizeDecision())] if self.previous_team_draft else []
        )
        if self.hero_index is None:
            return build_menu_with_hotkeys("", *self._build_team_menu_items(campaign), *undo)
        form = HeroForm(campaign, self.hero_index, self.team_draft.members[self.hero_index].spec)
        if self.section is None:
            sections = [
                build_decision_menu_item(
                    campaign, OpenPageDecision(self.hero_index, section), SECTION_KEYS.get(section, "")
                )
                for section in BUILDER_SECTIONS
            ]
            back = build_decision_menu_item(campaign, OpenPageDecision(), "b")
            randomize = build_decision_menu_item(campaign, RandomizeDecision(actor=self.hero_index), "r")
            name = form.build_hero_field_menu_item(
                "Name", form.spec.name, lambda text: evolve(form.spec, name=text)
            )
            concept, appearance = (
                hero_pages.build_hero_concept_menu_items(form),
                hero_pages.build_appearance_menu_items(form),
            )
            return build_menu_with_hotkeys("", back, name, *concept, *appearance, *sections, randomize, *undo)
        family = campaign.content.weapon_families.get(form.spec.weapon.ranged_family)
        settings = [
            setting
            for setting in campaign.campaign_rules.list_character_creation_settings(
                get_draft_sheet(campaign, self.hero_index)
            )
            if setting.section == self.section and not (setting.is_set_by_family and family and family.range)
        ]
        spec_items = []
        if self.section == "Weapon":
            spec_items = hero_pages.build_weapon_menu_items(form)
        elif self.section == "Story":
            spec_items = hero_pages.build_hero_story_menu_items(form)
        elif self.section == "Semblance":
            spec_items = build_semblance_workshop_menu_items(form)
        return build_menu_with_hotkeys(
            self.section,
            build_decision_menu_item(campaign, OpenPageDecision(self.hero_index), "b"),
            *spec_items,
            *map(form.build_sheet_setting_menu_item, settings),
        )

    def _build_team_menu_items(self, campaign: CampaignState) -> tuple[MenuItem, ...]:
        def build_name_menu() -> Menu:
            items = [
                evolve(
                    build_decision_menu_item(campaign, RenameTeamDecision(name)),
                    outcome=f'say "{colour}"' if colour else "",
                )
                for name, colour in suggest_team_names(campaign.content, self.team_draft.members)
            ]
            text_input = TextInput(
                "Or type a name",
                lambda text: build_decision_menu_item(campaign, RenameTeamDecision(text.strip())),
            )
            return Menu("From the initials", tuple(items), text_input=text_input)

        return (
            build_decision_menu_item(campaign, FinishTeamDecision(), "f"),
            *(
                build_decision_menu_item(campaign, OpenPageDecision(hero_index))
                for hero_index in range(len(self.team_draft.members))
            ),
            MenuItem("Team name…", key="n", outcome=self.team_draft.name, open_submenu=build_name_menu),
            build_decision_menu_item(campaign, RandomizeDecision(whole_team=True), "r"),
        )

    def get_decision_for_going_back(self, campaign: CampaignState) -> Decision | None:
        return (
            None if self.hero_index is None else OpenPageDecision(self.hero_index if self.section else None)
        )


def format_team_summary(campaign: CampaignState, team_draft: TeamDraft) -> list[LogLine]:
    """Return two lines for each hero: their identity and their attributes."""
    content, lines = campaign.content, []
    sheets = [draft.sheets[content.rules_id] for draft in team_draft.members]
    for hero_index, (draft, sheet) in enumerate(zip(team_draft.members, sheets, strict=True)):
        spec = draft.spec
        is_leader = hero_index == content.campaign_rules.find_leader_index(sheets)
        identity_parts = [
            f"{spec.name} (leader)" if is_leader else spec.name,
            spec.temperament,
            f"{spec.weapon.melee} and {spec.weapon.ranged}",
            spec.semblance.name if spec.semblance else "",
        ]
        scores = next(iter(content.campaign_rules.format_sheet_stats(sheet, spec.weapon).values()))
        lines.append(LogLine(" · ".join(filter(None, identity_parts)), tone="heading"))
        lines.append(
            LogLine("  " + " · ".join(f"{name} {value}" for name, value in scores.items()), tone="quiet")
        )
    return lines
