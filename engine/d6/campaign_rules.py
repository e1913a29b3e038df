"""Test Chamber's campaign rules: character creation, checks, Dust supplies, recovery and leveling."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from attrs import evolve

from engine.d6 import character_creation, character_sheets
from engine.d6 import hero_concepts as sheet_concepts
from engine.d6.checks import build_attribute_roll
from engine.d6.config import RulesConfig
from engine.d6.dust import format_dust_name
from engine.d6.healing import HealAction, get_mean_healing
from engine.d6.state import D6FightState
from engine.d6.stats import ATTRIBUTES, Attribute, CharacterSheet
from engine.definitions.campaign_rules import CampaignRules, SheetChoice, SheetSetting
from engine.definitions.hero_concept import HeroConcept
from engine.definitions.story_schema import Approach
from engine.dice.amount import Amount
from engine.dice.rolls import Roll, format_percent
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.components import MaxVitals, Stats, Weapon
from engine.model.entities import EntityId
from engine.model.events import DefeatEvent, MessageEvent
from engine.model.weapons import WeaponFamily

ATTRIBUTE_VERBS: frozendict[Attribute, tuple[str, ...]] = frozendict(
    {
        "leadership": ("convince", "lie", "perform"),
        "knowledge": ("notice", "inspect", "recall"),
        "agility": ("maneuver", "hide", "manipulate"),
        "power": ("force", "restrain", "resist"),
    }
)
TYPICAL_DODGE = 6


class D6CampaignRules(CampaignRules[D6FightState, CharacterSheet]):
    heroes_can_die = True
    has_team_constraints = True
    dust_unit_name = "cartridge"
    check_rule = "d6.roll"
    advancement_rule = "d6.growth"
    rest_rule = "d6.rest"
    supply_rule = "d6.dust.carry"
    fight_setup_rules = ("d6.npc", "d6.budget")
    rules_config: RulesConfig

    def generate_random_sheet(self, rng: Random, teammates: Sequence[CharacterSheet]) -> CharacterSheet:
        return character_creation.generate_sheet(
            self.rules_config, self.campaign_config, rng, teammates=teammates
        )

    def list_character_creation_settings(self, sheet: CharacterSheet) -> list[SheetSetting]:
        return character_creation.list_sheet_creation_settings(self.rules_config, self.campaign_config, sheet)

    extract_hero_concept = staticmethod(sheet_concepts.extract_hero_concept)

    def derive_sheets_from_concepts(
        self, concepts: Sequence[HeroConcept], teammates: Sequence[CharacterSheet]
    ) -> Sequence[Stats]:
        return sheet_concepts.derive_sheets_from_concepts(
            self.rules_config, concepts, teammates, self.campaign_config.starting_dust
        )

    def keep_rolled_sheet_values(
        self, sheet: CharacterSheet, previous_sheet: CharacterSheet
    ) -> CharacterSheet:
        if previous_sheet.aura is None:
            return sheet
        return evolve(
            sheet, aura=previous_sheet.aura - previous_sheet.scores.leadership + sheet.scores.leadership
        )

    @staticmethod
    def fit_sheet_to_weapon_family(
        sheet: CharacterSheet, ranged_family: WeaponFamily | None
    ) -> CharacterSheet:
        if ranged_family is None or not ranged_family.range:
            return sheet
        return evolve(sheet, range=min(ranged_family.range, max(character_creation.WEAPON_RANGES)))

    @staticmethod
    def apply_faunus_bonus(sheet: CharacterSheet, favored_attribute: str | None) -> CharacterSheet:
        attribute = favored_attribute if favored_attribute in ATTRIBUTES else sheet.faunus or "agility"
        return character_creation.update_character_sheet(
            sheet, faunus=None if favored_attribute is None else attribute
        )

    def reconcile_team_sheets(self, sheets: Sequence[CharacterSheet], changed_index: int) -> list[Stats]:
        """Resolve the other sheets' conflicts with `sheets[changed_index]`.

        Zero attributes move so that the lowest scores are swapped, and only one sheet is `leader`.
        """
        is_leader_changed = sheets[changed_index].leader
        return [
            evolve(sheet, leader=False) if is_leader_changed and index != changed_index else sheet
            for index, sheet in enumerate(
                character_creation.make_zero_attributes_distinct(sheets, changed_index)
            )
        ]

    def mark_as_leader(self, sheet: CharacterSheet) -> CharacterSheet:
        return evolve(sheet, leader=True)

    def find_leader_index(self, sheets: Sequence[CharacterSheet]) -> int:
        return max(
            range(len(sheets)), key=lambda index: (sheets[index].leader, sheets[index].scores.leadership)
        )

    def list_creation_rule_ids(self, sheet: CharacterSheet) -> list[str]:
        rules = ["d6.teams", "d6.attributes", "d6.leader", "d6.aura", "d6.weapon", "d6.dust.carry"]
        return [*rules, "d6.faunus"] if sheet.faunus else rules

    def format_sheet_stats(self, sheet: CharacterSheet, weapon: Weapon) -> dict[str, dict[str, str]]:
        config, scores = self.rules_config, sheet.scores

        def format_odds(score: int, threshold: int) -> str:
            return format_percent(build_attribute_roll("", score, threshold).chance)

        return {
            "Attributes": {name: f"{scores.get_attribute_score(name):+}" for name in ATTRIBUTES},
            "Body": {
                "Aura": str(character_sheets.get_max_aura(config, sheet)),
                "dodge": str(config.dodge + scores.agility),
                "move": f"{config.move + config.move_per_agility * scores.agility} ft",
                "stabilize": format_odds(scores.knowledge, config.stabilize),
            },
            f"Against dodge {TYPICAL_DODGE}": {
                mode: f"{format_odds(weapon_stats.hit_modifier.value, TYPICAL_DODGE)} "
                f"{Amount(weapon_stats.dice, weapon_stats.damage_bonus)}"
                for mode, weapon_stats in character_sheets.build_weapon_modes(config, sheet, weapon).items()
            }
            | {"range": f"{sheet.range} ft"},
        }

    def format_semblance_cost(self, sheet: CharacterSheet, ability: Ability, *, strong: bool) -> str:
        return f"{self.rules_config.strong_cost if strong else self.rules_config.weak_cost} AP"

    def get_max_vitals(self, sheet: CharacterSheet) -> MaxVitals:
        return MaxVitals(character_sheets.get_max_aura(self.rules_config, sheet), 0)

    def get_skill_check_name(self, approach: Approach) -> str:
        return approach.verb or ""

    def build_check_roll(
        self, sheet: CharacterSheet, approach: Approach, difficulty: int, momentum: int
    ) -> Roll:
        attribute = next(name for name, verbs in ATTRIBUTE_VERBS.items() if approach.verb in verbs)
        return build_attribute_roll(attribute, sheet.scores.get_attribute_score(attribute), difficulty)

    @property
    def max_carried_dust(self) -> int:
        return self.rules_config.loaded + self.rules_config.carried

    def describe_shop_item(self, name: str) -> tuple[str, str]:
        return format_dust_name(name), character_creation.get_dust_description(self.rules_config, name)

    def get_starting_dust(self, sheet: CharacterSheet) -> tuple[str, ...]:
        return character_creation.list_cartridges(sheet)

    def equip_dust(self, sheet: CharacterSheet, dust: Sequence[str]) -> CharacterSheet:
        return character_creation.split_dust_into_loaded_and_carried(self.rules_config, sheet, dust)

    def get_remaining_dust(
        self, fight: D6FightState, entity_id: EntityId, dust: Sequence[str]
    ) -> tuple[str, ...]:
        return tuple(Counter(fight.loaded[entity_id] + fight.carried[entity_id]).elements())

    def apply_post_fight_rules(
        self, fight: D6FightState, context: ActionContext, hero_ids: Sequence[EntityId]
    ) -> None:
        """Roll stabilization once per remaining death timer turn, then let each conscious hero heal once."""
        conscious_ids = [
            entity_id for entity_id in hero_ids if fight.defeat_states.get(entity_id) not in ("down", "dead")
        ]
        for entity_id in hero_ids:
            if entity_id in fight.death_timers:
                self._roll_stabilization(fight, context, entity_id, active_heroes=conscious_ids)
        for healer in sorted(conscious_ids, key=lambda entity_id: -fight.scores[entity_id].leadership):
            patient = max(
                conscious_ids,
                key=lambda entity_id: (get_mean_healing(fight, healer, entity_id), -fight.aura[entity_id]),
            )
            if get_mean_healing(fight, healer, patient):
                HealAction(healer, patient).resolve_action_effect(fight, context)

    def _roll_stabilization(
        self,
        fight: D6FightState,
        context: ActionContext,
        entity_id: EntityId,
        active_heroes: Sequence[EntityId],
    ) -> None:
        knowledge = max(
            [
                self.campaign_config.house["medic"],
                *(fight.scores[hero_id].knowledge for hero_id in active_heroes),
            ]
        )
        roll = build_attribute_roll("knowledge", knowledge, self.rules_config.stabilize)
        attempts = range(fight.death_timers.pop(entity_id))
        if any(
            context.resolve_and_emit_roll(
                "d6.stabilize", "check", roll, actor=entity_id, target=None, label="is tended"
            ).success
            for _ in attempts
        ):
            context.emit_event(
                MessageEvent(
                    "d6.stabilize", "{actor} is stable.", entity_id, tone="good", is_consequence=True
                )
            )
        else:
            fight.defeat_states[entity_id] = "dead"
            context.emit_event(DefeatEvent("d6.death", entity_id, "dead"))

    def apply_scar_penalty(self, sheet: CharacterSheet) -> CharacterSheet:
        max_aura = character_sheets.get_max_aura(self.rules_config, sheet)
        return evolve(
            sheet,
            aura=max(1, max_aura - self.campaign_config.house["scar"]),
            first_aura=sheet.first_aura or max_aura,
        )

    def get_next_level_up_setting(
        self, previous_sheet: CharacterSheet, sheet: CharacterSheet, decided_settings: Sequence[str]
    ) -> SheetSetting | None:
        config, dice = self.rules_config, self.campaign_config.house["milestone_dice"]
        if not decided_settings:

            def add_aura(aura: int) -> CharacterSheet:
                return character_sheets.apply_milestone(config, sheet, (), aura_gain=aura)

            description = (
                f"From {dice} to {6 * dice}, and the roll stands. The figures are for a middling one."
            )
            choices: tuple[SheetChoice, ...] = (
                SheetChoice(f"Fixed +{config.milestone_aura}", add_aura(config.milestone_aura)),
                SheetChoice(
                    f"Roll {dice}d6",
                    add_aura(int(3.5 * dice)),
                    description,
                    dice_count=dice,
                    build_rolled_sheet=add_aura,
                ),
            )
            return SheetSetting(
                "Aura", "", "d6.milestone", choices=choices, description="Leadership is added either way."
            )
        default_points = character_sheets.choose_milestone_points(config, previous_sheet)[
            len(decided_settings) - 1 :
        ]
        if not default_points:
            return None
        choices = tuple(
            SheetChoice(
                f"+1 {name}",
                evolve(sheet, **{name: getattr(sheet, name) + 1}),
                character_creation.ATTRIBUTE_DESCRIPTIONS[name],
                disabled_reason="at the maximum"
                if sheet.scores.get_attribute_score(name) >= config.highest_attribute
                else None,
            )
            for name in sorted(ATTRIBUTES, key=lambda name: name != default_points[0])
        )
        choices = tuple(sorted(choices, key=lambda choice: bool(choice.disabled_reason)))
        return SheetSetting(
            f"Point {len(decided_settings)} of {config.milestone_points}", "", "d6.milestone", choices=choices
        )
