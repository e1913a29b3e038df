"""Sheets derived from a hero's concept, for a ruleset that the hero was not built under."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from engine.campaign.content import CampaignContent, HeroDraft, TeamDraft
from engine.definitions.campaign_config import CreationOptions
from engine.definitions.campaign_rules import CampaignRules
from engine.definitions.hero_concept import HeroConcept
from engine.model.components import Stats
from engine.model.weapons import WeaponFamily
from engine.presentation.event_text import LogLine
from engine.registry import DEFINITIONS, RULESETS
from engine.setup.character_spec import CharacterSpec

DERIVED_SHEET_RULE_ID = "house.derived-sheets"


def extract_sheet_concept(rules_id: str, sheet: Stats) -> HeroConcept:
    return DEFINITIONS[rules_id].campaign_rules_type.extract_hero_concept(sheet)


def find_other_ruleset_with_sheet(draft: HeroDraft, rules_id: str) -> str | None:
    """Return the first ruleset other than `rules_id` for which `draft` has a sheet."""
    return next((source_id for source_id in draft.sheets if source_id != rules_id), None)


def fit_sheet_to_character_spec(
    campaign_rules: CampaignRules,
    sheet: Stats,
    spec: CharacterSpec,
    *,
    options: CreationOptions,
    families: Mapping[str, WeaponFamily],
) -> Stats:
    """Return `sheet` with the Faunus bonus and the weapon range that `spec` implies."""
    attribute = next((option.suits for option in options.faunus if option.trait == spec.faunus), "")
    sheet = campaign_rules.apply_faunus_bonus(sheet, attribute if spec.faunus else None)
    return campaign_rules.fit_sheet_to_weapon_family(sheet, families.get(spec.weapon.ranged_family))


def derive_missing_sheets(
    campaign_rules: CampaignRules,
    members: Sequence[HeroDraft],
    *,
    options: CreationOptions,
    families: Mapping[str, WeaponFamily],
) -> tuple[HeroDraft, ...]:
    """Return `members`, each with a sheet for the ruleset of `campaign_rules`. It uses no dice."""
    rules_id, completed = campaign_rules.rules.id, list(members)
    concepts = {
        index: extract_sheet_concept(*next(iter(member.sheets.items())))
        for index, member in enumerate(members)
        if member.sheets and rules_id not in member.sheets
    }
    if concepts:
        teammates = [member.sheets[rules_id] for member in members if rules_id in member.sheets]
        sheets = campaign_rules.derive_sheets_from_concepts(list(concepts.values()), teammates)
        for index, derived_sheet in zip(concepts, sheets, strict=True):
            draft = members[index]
            sheet = fit_sheet_to_character_spec(
                campaign_rules, derived_sheet, draft.spec, options=options, families=families
            )
            completed[index] = evolve(
                draft, sheets=draft.sheets | {rules_id: sheet}, derived_rules_id=rules_id
            )
    return tuple(completed)


def has_unapproved_sheets(team_draft: TeamDraft) -> bool:
    return any(member.derived_rules_id for member in team_draft.members)


def approve_derived_sheets(team_draft: TeamDraft) -> TeamDraft:
    return evolve(
        team_draft, members=tuple(evolve(member, derived_rules_id="") for member in team_draft.members)
    )


def remove_unapproved_sheets(team_draft: TeamDraft) -> TeamDraft:
    """Return `team_draft` as it was before `derive_missing_sheets`."""
    members = [
        evolve(
            member,
            sheets={key: sheet for key, sheet in member.sheets.items() if key != member.derived_rules_id},
        )
        for member in team_draft.members
    ]
    return approve_derived_sheets(evolve(team_draft, members=tuple(members)))


def remove_stale_builtin_sheets(
    rules_id: str, members: Sequence[HeroDraft], changed_index: int
) -> list[HeroDraft]:
    """Remove the built-in sheets for rulesets other than `rules_id`, after a hero's concept has changed.

    A ruleset whose sheets constrain each other loses those of the whole team, so that the new concept fits.
    """

    def is_stale(index: int, other_id: str) -> bool:
        is_affected = index == changed_index or DEFINITIONS[other_id].campaign_rules_type.has_team_constraints
        return other_id != rules_id and members[index].has_stock_sheets and is_affected

    return [
        evolve(
            member, sheets={key: sheet for key, sheet in member.sheets.items() if not is_stale(index, key)}
        )
        for index, member in enumerate(members)
    ]


def format_derived_sheets_notice(team_draft: TeamDraft) -> str:
    """Return a sentence that names the heroes whose sheets are derived, or an empty string."""
    derived = [member for member in team_draft.members if member.derived_rules_id]
    if not derived:
        return ""
    rules_id = derived[0].derived_rules_id
    source_name = RULESETS[find_other_ruleset_with_sheet(derived[0], rules_id) or rules_id].name
    names = ", ".join(member.spec.name for member in derived)
    subject = f"Team {team_draft.name}" if len(derived) == len(team_draft.members) else names
    return f"The {RULESETS[rules_id].name} sheets for {subject} are derived from the {source_name} ones."


def format_derived_sheet(content: CampaignContent, draft: HeroDraft) -> tuple[str, list[str]]:
    """Return the concept that the derived sheet of `draft` follows, and that sheet's groups of stats."""
    source_id = find_other_ruleset_with_sheet(draft, content.rules_id) or content.rules_id
    groups = content.campaign_rules.format_sheet_stats(draft.sheets[content.rules_id], draft.spec.weapon)
    texts = [" · ".join(f"{name} {value}" for name, value in stats.items()) for stats in groups.values()]
    return extract_sheet_concept(source_id, draft.sheets[source_id]).format_summary(), texts


def format_sheet_approval_lines(content: CampaignContent, team_draft: TeamDraft) -> list[LogLine]:
    lines = [LogLine(format_derived_sheets_notice(team_draft), DERIVED_SHEET_RULE_ID, "loud")]
    for draft in team_draft.members:
        if draft.derived_rules_id:
            concept_text, stat_texts = format_derived_sheet(content, draft)
            lines.append(LogLine(f"{draft.spec.name} · {concept_text}", tone="heading"))
            lines += [LogLine(f"  {text}", tone="quiet") for text in stat_texts[:2]]
    return lines
