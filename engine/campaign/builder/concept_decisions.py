"""Builder decisions that replace a hero's whole sheet with one derived from a concept."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.builder.decisions import (
    TeamBuilderState,
    format_teammate_changes,
    get_team_draft,
    replace_team_member_sheet,
    set_team_members,
)
from engine.campaign.builder.derived_sheets import (
    DERIVED_SHEET_RULE_ID,
    extract_sheet_concept,
    find_other_ruleset_with_sheet,
    fit_sheet_to_character_spec,
)
from engine.campaign.content import HeroDraft
from engine.campaign.decisions import Decision
from engine.campaign.state import CampaignState
from engine.definitions.campaign_config import Archetype
from engine.definitions.hero_concept import HeroConcept
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.registry import RULESETS


@frozen
class _DeriveSheetDecision(Decision):
    question_kind: ClassVar[str] = "building"

    def find_draft_and_concept(self, campaign: CampaignState) -> tuple[HeroDraft, HeroConcept] | None:
        """Return the hero `actor` with any change to their spec, and the concept for their new sheet."""
        raise NotImplementedError

    def build_updated_team_members(self, campaign: CampaignState) -> list[HeroDraft]:
        """Teammates' sheets change only if the concept's two best aptitudes would not survive otherwise."""
        selection, content = self.find_draft_and_concept(campaign), campaign.content
        assert selection
        (draft, concept), members, rules = (
            selection,
            list(get_team_draft(campaign).members),
            content.campaign_rules,
        )
        del members[self.actor]
        teammates = [member.sheets[content.rules_id] for member in members]
        members.insert(self.actor, draft)
        candidates = []
        for fixed_sheets in (teammates, []):
            derived_sheet = rules.derive_sheets_from_concepts([concept], fixed_sheets)[0]
            sheet = fit_sheet_to_character_spec(
                rules,
                rules.keep_rolled_sheet_values(derived_sheet, draft.sheets[content.rules_id]),
                draft.spec,
                options=content.creation_options,
                families=content.weapon_families,
            )
            candidates.append(replace_team_member_sheet(content, members, self.actor, sheet=sheet))
            if rules.extract_hero_concept(derived_sheet).aptitudes[:2] == concept.aptitudes[:2]:
                break
        is_rejected = campaign.get_prompt(TeamBuilderState).get_team_members_error(content, candidates[-1])
        return candidates[0 if is_rejected else -1]

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if self.find_draft_and_concept(campaign) is None:
            return "not on offer"
        prompt = campaign.get_prompt(TeamBuilderState)
        return prompt.get_team_members_error(campaign.content, self.build_updated_team_members(campaign))

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        previous_draft = get_team_draft(campaign)
        set_team_members(campaign, self.build_updated_team_members(campaign))
        campaign.replace_prompt(
            evolve(campaign.get_prompt(TeamBuilderState), previous_team_draft=previous_draft)
        )

    def build_sheet_preview(self, campaign: CampaignState, label: str, description: str) -> ActionPreview:
        if self.find_draft_and_concept(campaign) is None:
            return ActionPreview(label)
        members = self.build_updated_team_members(campaign)
        draft = members[self.actor]
        groups = campaign.campaign_rules.format_sheet_stats(
            draft.sheets[campaign.content.rules_id], draft.spec.weapon
        )
        scores = ", ".join(f"{name} {value}" for name, value in next(iter(groups.values())).items())
        return ActionPreview(
            label,
            DERIVED_SHEET_RULE_ID,
            detail=f"{description} Attributes: {scores}.".strip(),
            warning=format_teammate_changes(campaign, members, self.actor),
        )


@frozen
class ApplyArchetypeDecision(_DeriveSheetDecision):
    """Give the hero `actor` the weapon and the concept of `archetype`."""

    archetype: Archetype

    def find_draft_and_concept(self, campaign: CampaignState) -> tuple[HeroDraft, HeroConcept] | None:
        if self.archetype not in campaign.content.creation_options.archetypes:
            return None
        draft, weapon = get_team_draft(campaign).members[self.actor], self.archetype.weapon
        options = campaign.content.creation_options
        ready_weapons = (*options.weapons, *(archetype.weapon for archetype in options.archetypes))
        if all(draft.spec.weapon.name != ready_weapon.name for ready_weapon in ready_weapons):
            weapon = evolve(weapon, name=draft.spec.weapon.name)
        return evolve(draft, spec=evolve(draft.spec, weapon=weapon)), self.archetype.concept

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return self.build_sheet_preview(campaign, self.archetype.name, self.archetype.about)


@frozen
class MatchOtherSheetDecision(_DeriveSheetDecision):
    """Derive the sheet of the hero `actor` again from their sheet for another ruleset."""

    def find_sheet_source_ruleset_id(self, campaign: CampaignState) -> str | None:
        return find_other_ruleset_with_sheet(
            get_team_draft(campaign).members[self.actor], campaign.content.rules_id
        )

    def find_draft_and_concept(self, campaign: CampaignState) -> tuple[HeroDraft, HeroConcept] | None:
        draft, source_id = (
            get_team_draft(campaign).members[self.actor],
            self.find_sheet_source_ruleset_id(campaign),
        )
        return (draft, extract_sheet_concept(source_id, draft.sheets[source_id])) if source_id else None

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        name = RULESETS[self.find_sheet_source_ruleset_id(campaign) or campaign.content.rules_id].name
        return self.build_sheet_preview(campaign, f"As in {name}", f"Follows the hero's {name} sheet.")
