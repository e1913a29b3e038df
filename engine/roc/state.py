"""The fight state and components specific to Rule of Cool."""

from typing import Annotated, ClassVar, Literal, Self

from attrs import Factory, define, field, frozen
from cattrs import override

from engine.grid.bitboard import Square
from engine.model.actions import Prompt
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.ruleset import CombatRules
from engine.model.state import FightState
from engine.roc.config import RulesConfig
from engine.roc.range_bands import RangeBands, get_cached_range_bands
from engine.roc.stats import DEFENSE_TYPES, CharacterSheet, DefenseType, Element, StatBlock

CoolSource = Literal["tandem", "role-play", "crossfire", "lateral", "vertical", "desire", "pun"]


@frozen
class Grapple:
    """`hold` records whether Cool was below ("ride"), equal to ("hold") or above ("master") the Threat."""

    target: EntityId
    hold: Literal["ride", "hold", "master"]


@frozen
class DustStatuses:
    """The `statuses` applied by the latest Dust effect on an entity. They last through the turn `until`."""

    statuses: tuple[str, ...]
    until: int


@define(slots=False, kw_only=True, eq=False)
class RocFightState(FightState):
    """Every combatant has a stat block. A character's is used only if another character attacks them.

    `majors_used` counts this turn's major actions and is empty between turns. `turn_start_squares` holds
    where each entity began its latest turn. `earned_cool_sources` lists the Cool sources earned so far, the
    latest in `last_cool_round`, and `cool_earners` who earned each in this fight.
    `tandem_setups` maps each foe to the allies that set it up in this round.
    `vaulted_entities` jumped or climbed in this turn, and the latest action of `pun_eligible_entities`
    allows a pun.
    """

    tag: ClassVar[str] = "roc"
    config: Annotated[RulesConfig, override(rename="numbers")]
    cool: int = 0
    earned_cool_sources: Annotated[tuple[CoolSource, ...], override(rename="earned")] = ()
    cool_earners: tuple[EntityId, ...] = ()
    last_cool_round: Annotated[int, override(rename="earned_in")] = 0
    vaulted_entities: Annotated[tuple[EntityId, ...], override(rename="airborne")] = ()
    pun_eligible_entities: Annotated[tuple[EntityId, ...], override(rename="smug")] = ()
    used_puns: Annotated[tuple[str, ...], override(rename="puns")] = ()
    sheets: dict[EntityId, CharacterSheet] = Factory(dict)
    stat_blocks: Annotated[dict[EntityId, StatBlock], override(rename="blocks")] = Factory(dict)
    capacity: dict[EntityId, int] = Factory(dict)
    loaded: dict[EntityId, tuple[Element, ...]] = Factory(dict)
    majors_used: Annotated[dict[EntityId, int], override(rename="majors")] = Factory(dict)
    turn_start_squares: Annotated[dict[EntityId, Square], override(rename="stood")] = Factory(dict)
    dropped_weapon_squares: Annotated[dict[EntityId, Square], override(rename="dropped")] = Factory(dict)
    grapples: Annotated[dict[EntityId, Grapple], override(rename="grips")] = Factory(dict)
    dust_statuses: Annotated[dict[EntityId, DustStatuses], override(rename="dusted")] = Factory(dict)
    tandem_setups: Annotated[dict[EntityId, tuple[EntityId, ...]], override(rename="primed")] = Factory(dict)

    # Derived, so never saved. `ranked_defenses` lists each character's defenses, highest bonus first.
    range_bands: RangeBands = field(init=False, repr=False)
    ranked_defenses: dict[EntityId, list[DefenseType]] = field(init=False, repr=False)

    def attach_ruleset(self, rules: CombatRules[Self]) -> None:
        super().attach_ruleset(rules)
        config = self.config
        self.range_bands = get_cached_range_bands(config.ranges, config.increment)
        self.ranked_defenses = {
            entity_id: sorted(
                DEFENSE_TYPES, key=lambda defense: -sheet.sum_attributes(config.defenses[defense])
            )
            for entity_id, sheet in self.sheets.items()
        }

    def get_prompt[P: Prompt](self, prompt_type: type[P], *, pop: bool = False) -> P:
        """Return the pending prompt, which must be a `prompt_type`. With `pop`, remove it from the stack."""
        prompt = self.pop_step() if pop else self.stack[-1]
        assert isinstance(prompt, prompt_type)
        return prompt

    def get_cool(self, entity_id: EntityId) -> int:
        """Return the party's Cool if `entity_id` is in the player faction, else 0."""
        return self.cool if self.cool and self.get_faction(entity_id) == PLAYER_FACTION else 0

    def _count_unused_major_actions(self, entity_id: EntityId) -> int:
        extra_count = self.get_status_amount(entity_id, "quick")
        return self.config.majors + extra_count - self.majors_used.get(entity_id, 0)

    def count_major_actions_left(self, entity_id: EntityId) -> int:
        return min(self.count_actions_left(entity_id), self._count_unused_major_actions(entity_id))

    def get_action_cost_error(self, entity_id: EntityId, majors: int, minors: int = 0) -> str | None:
        actions_left = self.count_actions_left(entity_id)
        if majors + minors > actions_left:
            if self.is_restricted_by_status(entity_id, "stunned"):
                return "stunned"
            return f"needs {majors + minors} actions" if actions_left else "no actions left"
        majors_left = self._count_unused_major_actions(entity_id)
        if majors > majors_left:
            return f"needs {majors} major actions" if majors_left else "no major actions left"
        return None

    def spend_actions(self, entity_id: EntityId, majors: int, minors: int = 0) -> None:
        self.actions_used[entity_id] = self.actions_used.get(entity_id, 0) + majors + minors
        if majors:
            self.majors_used[entity_id] = self.majors_used.get(entity_id, 0) + majors
