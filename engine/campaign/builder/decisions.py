"""The team builder's state and decisions. Every decision leaves the team legal."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.campaign.builder.derived_sheets import approve_derived_sheets, remove_stale_builtin_sheets
from engine.campaign.builder.hero_generator import (
    MAX_TEAM_NAME_LENGTH,
    assign_map_symbol,
    generate_hero_draft,
    generate_team_draft,
    get_character_spec_error,
    get_team_creation_error,
    suggest_team_names,
)
from engine.campaign.content import CampaignContent, HeroDraft, TeamDraft
from engine.campaign.decisions import CampaignPrompt, Decision
from engine.campaign.presentation.hero_text import list_stat_changes
from engine.campaign.recruitment import derive_rng_from_dice
from engine.campaign.state import CampaignState, TeamBuiltEvent
from engine.definitions.campaign_rules import (
    BuilderSection,
    SheetChoice,
    SheetSetting,
    StatChange,
    format_stat_changes,
)
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.components import Stats
from engine.presentation.event_text import LogLine
from engine.registry import DEFINITIONS
from engine.serialization.player_text_validation import get_player_text_error
from engine.setup.character_spec import CharacterSpec

BUILDER_SECTIONS: tuple[BuilderSection, ...] = ("Attributes", "Weapon", "Semblance", "Dust", "Story")


@frozen
class TeamReceiverPrompt(CampaignPrompt):
    """Base class of a prompt that opens the team builder and receives the finished `team_draft`."""

    team_draft: Annotated[TeamDraft | None, override(rename="lineup")] = None


@frozen
class TeamBuilderState(CampaignPrompt):
    """The fields of `TeamBuilderPrompt`, which adds the menus.

    The page is the team's if `hero_index` is None, and otherwise that hero's or their `section`.
    `has_custom_name` is set once the player names the team. `previous_team_draft` undoes a randomization.
    While `is_practising`, the hero's practice fight is pending.
    """

    team_draft: Annotated[TeamDraft, override(rename="lineup")]
    has_custom_name: Annotated[bool, override(rename="named")] = False
    hero_index: Annotated[int | None, override(rename="who")] = None
    section: BuilderSection | None = None
    previous_team_draft: Annotated[TeamDraft | None, override(rename="replaced")] = None
    is_practising: bool = False

    def get_team_members_error(self, content: CampaignContent, members: Sequence[HeroDraft]) -> str | None:
        """Return why `members` cannot replace those of `team_draft`, or None."""
        return get_team_creation_error(content, members)


def get_team_draft(campaign: CampaignState) -> TeamDraft:
    return campaign.get_prompt(TeamBuilderState).team_draft


def get_draft_sheet(campaign: CampaignState, hero_index: int) -> Stats:
    return get_team_draft(campaign).members[hero_index].sheets[campaign.content.rules_id]


def replace_team_member_sheet(
    content: CampaignContent, members: Sequence[HeroDraft], hero_index: int, sheet: Stats
) -> list[HeroDraft]:
    sheets = [
        sheet if index == hero_index else draft.sheets[content.rules_id]
        for index, draft in enumerate(members)
    ]
    reconciled = zip(members, content.campaign_rules.reconcile_team_sheets(sheets, hero_index), strict=True)
    updated = [evolve(draft, sheets=draft.sheets | {content.rules_id: new}) for draft, new in reconciled]
    extract_concept = content.campaign_rules.extract_hero_concept
    if extract_concept(sheet) == extract_concept(members[hero_index].sheets[content.rules_id]):
        return updated
    return remove_stale_builtin_sheets(content.rules_id, updated, hero_index)


def _list_hero_draft_changes(content: CampaignContent, old: HeroDraft, new: HeroDraft) -> list[StatChange]:
    rules_id = content.rules_id
    return list_stat_changes(content, old.spec.weapon, old.sheets[rules_id], after=new.sheets[rules_id])


def format_teammate_changes(campaign: CampaignState, members: Sequence[HeroDraft], hero_index: int) -> str:
    """Describe how `members` differ from the draft's members, apart from the one at `hero_index`."""
    return " ".join(
        f"{old.spec.name} makes way: {format_stat_changes(changes[:2])}."
        for index, (old, new) in enumerate(zip(get_team_draft(campaign).members, members, strict=True))
        if index != hero_index and (changes := _list_hero_draft_changes(campaign.content, old, new))
    )


def _fit_sheets_to_character_spec(
    content: CampaignContent, draft: HeroDraft, previous_spec: CharacterSpec
) -> HeroDraft:
    """Apply a changed ranged family or Faunus trait to the hero's sheet for every ruleset."""
    spec, sheets = draft.spec, dict(draft.sheets)
    for rules_id in sheets:
        rules_type = DEFINITIONS[rules_id].campaign_rules_type
        if spec.weapon.ranged_family != previous_spec.weapon.ranged_family:
            family = content.weapon_families.get(spec.weapon.ranged_family)
            sheets[rules_id] = rules_type.fit_sheet_to_weapon_family(sheets[rules_id], family)
        if spec.faunus != previous_spec.faunus:
            attributes = (
                option.suits for option in content.creation_options.faunus if option.trait == spec.faunus
            )
            attribute = next(attributes, "") if spec.faunus else None
            sheets[rules_id] = rules_type.apply_faunus_bonus(sheets[rules_id], attribute)
    return evolve(draft, sheets=sheets)


def set_team_members(campaign: CampaignState, members: Sequence[HeroDraft]) -> None:
    """Replace the members. Unless `has_custom_name`, a renamed member also renames the team."""
    prompt = campaign.get_prompt(TeamBuilderState)
    team_draft = evolve(prompt.team_draft, members=tuple(members))
    old_names = [member.spec.name for member in prompt.team_draft.members]
    if not prompt.has_custom_name and [member.spec.name for member in members] != old_names:
        team_draft = evolve(team_draft, name=suggest_team_names(campaign.content, members)[0][0])
    campaign.replace_prompt(evolve(prompt, team_draft=team_draft, previous_team_draft=None))


@frozen
class OpenPageDecision(Decision):
    """Open the team's page, the page of `hero_index`, or that hero's `section`."""

    question_kind: ClassVar[str] = "building"
    hero_index: int | None = None
    section: BuilderSection | None = None

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        hero_exists = (
            self.hero_index in range(len(get_team_draft(campaign).members))
            if self.section or self.hero_index
            else True
        )
        return None if hero_exists and self.section in (None, *BUILDER_SECTIONS) else "no such page"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt = campaign.get_prompt(TeamBuilderState)
        campaign.replace_prompt(evolve(prompt, hero_index=self.hero_index, section=self.section))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if self.section:
            return ActionPreview(f"{self.section}…")
        if self.hero_index is None or campaign.get_prompt(TeamBuilderState).section:
            return ActionPreview("Done")
        spec = get_team_draft(campaign).members[self.hero_index].spec
        return ActionPreview(
            f"{spec.name}…", outcome=spec.weapon.name, detail="Change anything about this hero."
        )


@frozen
class EditCharacterDecision(Decision):
    """Replace the `CharacterSpec` of the hero `actor`. A Faunus trait or family may update the sheets."""

    question_kind: ClassVar[str] = "building"
    spec: CharacterSpec

    def build_updated_team_members(self, campaign: CampaignState) -> list[HeroDraft]:
        content, members, spec = campaign.content, list(get_team_draft(campaign).members), self.spec
        old_draft = members.pop(self.actor)
        if spec.name != old_draft.spec.name:
            spec = assign_map_symbol(spec, [teammate.spec for teammate in members])
        members.insert(
            self.actor, _fit_sheets_to_character_spec(content, evolve(old_draft, spec=spec), old_draft.spec)
        )
        return members

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        previous_spec = get_team_draft(campaign).members[self.actor].spec
        return get_character_spec_error(
            campaign.content, self.spec, previous_spec
        ) or get_team_creation_error(campaign.content, self.build_updated_team_members(campaign))

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        set_team_members(campaign, self.build_updated_team_members(campaign))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        content = campaign.content
        new_sheet = self.build_updated_team_members(campaign)[self.actor].sheets[content.rules_id]
        changes = list_stat_changes(
            content, self.spec.weapon, get_draft_sheet(campaign, self.actor), after=new_sheet
        )
        return ActionPreview(
            self.spec.name, outcome=format_stat_changes(changes[:1]), detail=format_stat_changes(changes)
        )


@frozen
class EditSheetDecision(Decision):
    """Apply the choice `label` of the setting `setting_name` to the sheet of the hero `actor`."""

    question_kind: ClassVar[str] = "building"
    setting_name: str
    label: str

    def find_setting_and_choice(self, campaign: CampaignState) -> tuple[SheetSetting, SheetChoice] | None:
        for setting in campaign.campaign_rules.list_character_creation_settings(
            get_draft_sheet(campaign, self.actor)
        ):
            if setting.name == self.setting_name and (choice := setting.find_choice(self.label)):
                return setting, choice
        return None

    def build_updated_team_members(self, campaign: CampaignState, sheet: Stats) -> list[HeroDraft]:
        return replace_team_member_sheet(
            campaign.content, get_team_draft(campaign).members, self.actor, sheet=sheet
        )

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if (selection := self.find_setting_and_choice(campaign)) is None:
            return "not on offer"
        _, choice = selection
        return choice.disabled_reason or campaign.get_prompt(TeamBuilderState).get_team_members_error(
            campaign.content, self.build_updated_team_members(campaign, choice.sheet)
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        selection = self.find_setting_and_choice(campaign)
        assert selection
        setting, choice = selection
        warning = self.build_preview(campaign).warning
        sheet, faces = choice.roll_and_resolve_sheet(context)
        if message := (f"Rolled {list(faces)}: {sum(faces)}." if faces else warning):
            campaign.result_lines += (LogLine(message, setting.rule, "loud"),)
        set_team_members(campaign, self.build_updated_team_members(campaign, sheet))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if (selection := self.find_setting_and_choice(campaign)) is None:
            return ActionPreview(self.label)
        setting, choice = selection
        old_members = get_team_draft(campaign).members
        new_members = self.build_updated_team_members(campaign, choice.sheet)
        actor_changes = _list_hero_draft_changes(
            campaign.content, old_members[self.actor], new_members[self.actor]
        )
        side_effects = [change for change in actor_changes if change.name != choice.label_stat_name]
        is_current = self.label == setting.value
        summary = f"{format_stat_changes(actor_changes)}." if actor_changes else ""
        return ActionPreview(
            self.label[0].upper() + self.label[1:],
            setting.rule,
            outcome=choice.format_sheet_choice_outcome(side_effects[-1:]) or ("now" if is_current else ""),
            is_initial=is_current,
            detail=" ".join(filter(None, (summary, choice.description))) or setting.description,
            warning=format_teammate_changes(campaign, new_members, self.actor),
        )


@frozen
class RandomizeDecision(Decision):
    """Replace the hero `actor`, or with `whole_team` every hero, by a random legal one."""

    question_kind: ClassVar[str] = "building"
    whole_team: bool = False

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        content, rng, members = (
            campaign.content,
            derive_rng_from_dice(context),
            list(get_team_draft(campaign).members),
        )
        previous_draft = get_team_draft(campaign)
        if self.whole_team:
            prompt, team_draft = campaign.get_prompt(TeamBuilderState), generate_team_draft(content, rng)
            campaign.replace_prompt(evolve(prompt, team_draft=team_draft, has_custom_name=False))
        else:
            del members[self.actor]
            members.insert(self.actor, generate_hero_draft(content, rng, members))
            set_team_members(campaign, remove_stale_builtin_sheets(content.rules_id, members, self.actor))
        campaign.replace_prompt(
            evolve(campaign.get_prompt(TeamBuilderState), previous_team_draft=previous_draft)
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if self.whole_team:
            return ActionPreview("Random team", warning="This replaces all four heroes.")
        return ActionPreview(
            "Random hero", warning=f"This replaces {get_team_draft(campaign).members[self.actor].spec.name}."
        )


@frozen
class UndoRandomizeDecision(Decision):
    """Restore the team as it was before the last random choice or concept."""

    question_kind: ClassVar[str] = "building"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if campaign.get_prompt(TeamBuilderState).previous_team_draft else "nothing to take back"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt = campaign.get_prompt(TeamBuilderState)
        assert prompt.previous_team_draft
        campaign.replace_prompt(
            evolve(prompt, team_draft=prompt.previous_team_draft, previous_team_draft=None)
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            "Take that back", detail="Returns to how it was before the last random choice or concept."
        )


@frozen
class RenameTeamDecision(Decision):
    question_kind: ClassVar[str] = "building"
    name: str

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return get_player_text_error("a team's name", self.name, MAX_TEAM_NAME_LENGTH)

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        prompt = campaign.get_prompt(TeamBuilderState)
        team_draft = evolve(prompt.team_draft, name=self.name.strip())
        campaign.replace_prompt(evolve(prompt, team_draft=team_draft, has_custom_name=True))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(f"Team {self.name}")


@frozen
class FinishTeamDecision(Decision):
    """Close the builder and pass the team to the `TeamReceiverPrompt` below it, if there is one."""

    question_kind: ClassVar[str] = "building"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return get_team_creation_error(campaign.content, get_team_draft(campaign).members)

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        team_draft = approve_derived_sheets(campaign.pop_prompt(TeamBuilderState).team_draft)
        context.emit_event(TeamBuiltEvent("", team_draft))
        if campaign.stack:
            campaign.replace_prompt(evolve(campaign.get_prompt(TeamReceiverPrompt), team_draft=team_draft))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            f"Finish Team {get_team_draft(campaign).name}", detail="The team is kept, for skirmishes too."
        )
