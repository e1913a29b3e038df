"""The interface through which a campaign uses a ruleset between fights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, ClassVar, Literal

from attrs import frozen

from engine.definitions.campaign_config import CampaignConfig
from engine.definitions.hero_concept import HeroConcept
from engine.definitions.story_schema import Approach, CheckDifficulty
from engine.dice.rolls import Roll
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.components import MaxVitals, Stats, Weapon
from engine.model.entities import EntityId
from engine.model.ruleset import Ruleset
from engine.model.state import FightState
from engine.model.weapons import WeaponFamily

BuilderSection = Literal["Attributes", "Weapon", "Semblance", "Dust", "Story"]


@frozen
class StatChange:
    """A stat of `CampaignRules.format_sheet_stats` whose displayed value differs between two sheets."""

    name: str
    old_value: str
    new_value: str

    def format_stat_change(self, *, is_estimate: bool = False) -> str:
        return f"{self.name} {self.old_value} → {'about ' if is_estimate else ''}{self.new_value}"


def format_stat_changes(changes: Sequence[StatChange]) -> str:
    return ", ".join(change.format_stat_change() for change in changes)


@frozen
class SheetChoice:
    """One possible change to a sheet.

    If `dice_count` is not 0, `sheet` is a typical result and `build_rolled_sheet` builds the actual one from
    the dice total. `label_stat_name` names the stat, if any, whose change `label` already states.
    """

    label: str
    sheet: Stats
    description: str = ""
    disabled_reason: str | None = None
    price: int = 0
    dice_count: int = 0
    build_rolled_sheet: Callable[[int], Stats] | None = None
    summary: str = ""
    label_stat_name: str = ""

    def format_sheet_choice_outcome(self, changes: Sequence[StatChange]) -> str:
        """Return `summary`, or else the first of `changes`, marked as an estimate if dice are rolled."""
        if self.summary or not changes:
            return self.summary
        return changes[0].format_stat_change(is_estimate=self.dice_count > 0)

    def roll_and_resolve_sheet(self, context: ActionContext) -> tuple[Stats, tuple[int, ...]]:
        """Roll any dice, and return the new sheet and the rolled faces."""
        faces = context.roll_d6s(self.dice_count)
        return self.build_rolled_sheet(sum(faces)) if self.build_rolled_sheet else self.sheet, faces


@frozen
class SheetSetting:
    """A selectable property of a sheet. `value` is its current value and `section` its builder page.

    With `is_set_by_family`, the builder offers it only to a hero whose ranged form has no family.
    """

    name: str
    value: str
    rule: str
    choices: tuple[SheetChoice, ...]
    description: str = ""
    section: BuilderSection = "Attributes"
    is_set_by_family: bool = False

    def find_choice(self, label: str) -> SheetChoice | None:
        return next((choice for choice in self.choices if choice.label == label), None)


class CampaignRules[StateT: FightState = Any, SheetT: Stats = Any](ABC):
    """A ruleset's campaign rules.

    A `dust` argument lists a hero's consumables by their keys in `CampaignConfig.prices`.
    """

    heroes_can_die: ClassVar[bool]
    dust_unit_name: ClassVar[str]  # the display name of one item of `dust`
    check_rule: ClassVar[str]
    advancement_rule: ClassVar[str]
    rest_rule: ClassVar[str]
    supply_rule: ClassVar[str]
    fight_setup_rules: ClassVar[tuple[str, ...]] = ()  # ids of the rules applied before every fight
    in_character_rule: ClassVar[str] = ""  # id of the rule that rewards acting in character, if any
    momentum_label: ClassVar[str] = ""  # in the header, before the team's momentum
    momentum_mark: ClassVar[str] = ""  # on a choice that earns momentum
    momentum_note: ClassVar[str] = ""  # when momentum is earned
    has_team_constraints: ClassVar[bool] = False  # whether a sheet restricts those of teammates
    rests_after_missions: ClassVar[bool] = False
    consumes_equipped_dust: ClassVar[bool] = False  # whether a fight uses up all `dust` taken into it

    def __init__(self, rules: Ruleset, campaign_config: CampaignConfig) -> None:
        self.rules, self.rules_config, self.campaign_config = rules, rules.config, campaign_config

    # Creation

    @abstractmethod
    def generate_random_sheet(self, rng: Random, teammates: Sequence[SheetT]) -> Stats:
        """Return a viable new sheet that is legal in a team with the level-1 sheets `teammates`."""

    @abstractmethod
    def list_character_creation_settings(self, sheet: SheetT) -> list[SheetSetting]:
        """Return the settings that can be chosen for the new `sheet`."""

    @staticmethod
    @abstractmethod
    def extract_hero_concept(sheet: SheetT) -> HeroConcept: ...

    @abstractmethod
    def derive_sheets_from_concepts(
        self, concepts: Sequence[HeroConcept], teammates: Sequence[SheetT]
    ) -> Sequence[Stats]:
        """Return a level-1 sheet for each of `concepts`, legal in a team with the sheets `teammates`."""

    def keep_rolled_sheet_values(self, sheet: SheetT, previous_sheet: SheetT) -> Stats:
        """Return `sheet` with whatever was rolled for `previous_sheet`, because a roll stands."""
        unchanged_sheet: Stats = sheet
        return unchanged_sheet

    @staticmethod
    def fit_sheet_to_weapon_family(sheet: SheetT, ranged_family: WeaponFamily | None) -> Stats:
        """Return `sheet` with the range of `ranged_family`, if the sheet holds a range."""
        unchanged_sheet: Stats = sheet
        return unchanged_sheet

    @staticmethod
    def apply_faunus_bonus(sheet: SheetT, favored_attribute: str | None) -> Stats:
        """Return `sheet` with the Faunus bonus on `favored_attribute`: any if empty, none if None."""
        unchanged_sheet: Stats = sheet
        return unchanged_sheet

    def reconcile_team_sheets(self, sheets: Sequence[SheetT], changed_index: int) -> list[Stats]:
        """Return `sheets` with the others adjusted to stay legal after a change at `changed_index`."""
        return list(sheets)

    def find_leader_index(self, sheets: Sequence[SheetT]) -> int:
        return 0

    def mark_as_leader(self, sheet: SheetT) -> Stats:
        """Return `sheet` marked as the leader's for a fight, regardless of later milestones."""
        unchanged_sheet: Stats = sheet
        return unchanged_sheet

    @abstractmethod
    def list_creation_rule_ids(self, sheet: SheetT) -> list[str]:
        """Return the ids of the creation rules that apply to `sheet`."""

    @abstractmethod
    def format_sheet_stats(self, sheet: SheetT, weapon: Weapon) -> dict[str, dict[str, str]]:
        """Return derived stats, including odds against a typical foe, as {line label: {name: value}}."""

    def limit_semblance_ability(self, ability: Ability) -> Ability:
        """Return `ability` with the limits that the ruleset puts on every use of a Semblance."""
        return ability

    @abstractmethod
    def format_semblance_cost(self, sheet: SheetT, ability: Ability, *, strong: bool) -> str:
        """Return the cost or the check of `ability`, the strong or weak one of a hero with `sheet`."""

    @abstractmethod
    def get_max_vitals(self, sheet: SheetT) -> MaxVitals: ...

    # Scenes

    def get_check_difficulty(self, challenge: CheckDifficulty, level: int) -> int:
        campaign_config = self.campaign_config
        return campaign_config.difficulties[challenge] + min(
            campaign_config.most_growth, int(campaign_config.growth * (level - 1))
        )

    @abstractmethod
    def get_skill_check_name(self, approach: Approach) -> str:
        """Return the display name of the roll that `approach` requires."""

    @abstractmethod
    def build_check_roll(self, sheet: SheetT, approach: Approach, difficulty: int, momentum: int) -> Roll: ...

    # Dust

    @property
    @abstractmethod
    def max_carried_dust(self) -> int:
        """The maximum number of `dust` items that one hero can carry."""

    @abstractmethod
    def describe_shop_item(self, name: str) -> tuple[str, str]:
        """Return the display name and the description of the shop item `name`."""

    def get_starting_dust(self, sheet: SheetT) -> tuple[str, ...]:
        return ()

    def list_unlimited_dust_kinds(self, sheet: SheetT) -> tuple[str, ...]:
        """Return the Dust kinds that `sheet` can use without limit."""
        return ()

    def list_refit_settings(self, sheet: SheetT) -> list[SheetSetting]:
        """Return the changes to `sheet` that the shop sells."""
        return []

    @abstractmethod
    def equip_dust(self, sheet: SheetT, dust: Sequence[str]) -> Stats:
        """Return `sheet` equipped with `dust` for a fight."""

    @abstractmethod
    def get_remaining_dust(
        self, fight: StateT, entity_id: EntityId, dust: Sequence[str]
    ) -> tuple[str, ...]: ...

    # After a fight

    @abstractmethod
    def apply_post_fight_rules(
        self, fight: StateT, context: ActionContext, hero_ids: Sequence[EntityId]
    ) -> None:
        """Apply the ruleset's post-fight rules for `hero_ids` to the finished `fight`, in place."""

    def apply_scar_penalty(self, sheet: SheetT) -> Stats:
        """Return `sheet` with the penalty for a hero who is scarred instead of killed."""
        unchanged_sheet: Stats = sheet
        return unchanged_sheet

    @abstractmethod
    def get_next_level_up_setting(
        self, previous_sheet: SheetT, sheet: SheetT, decided_settings: Sequence[str]
    ) -> SheetSetting | None:
        """Return the next milestone setting not in `decided_settings`, or None.

        Its first choice is the recommended one.
        """
