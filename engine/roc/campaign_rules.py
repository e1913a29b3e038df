"""Rule of Cool campaign rules: character creation, checks, supplies and leveling."""

from collections.abc import Sequence
from random import Random

from attrs import evolve

from engine.definitions.campaign_rules import CampaignRules, SheetChoice, SheetSetting
from engine.definitions.hero_concept import HeroConcept
from engine.definitions.story_schema import Approach
from engine.dice.rolls import Roll, format_percent
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.components import MaxVitals, Stats, Weapon
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.roc import character_creation, character_sheets
from engine.roc import hero_concepts as sheet_concepts
from engine.roc.character_creation import format_specialization_slot_name
from engine.roc.checks import build_campaign_check_roll
from engine.roc.config import RulesConfig
from engine.roc.semblance import limit_ability_to_one_turn
from engine.roc.state import RocFightState
from engine.roc.stats import ATTRIBUTE_ABBREVIATIONS, ATTRIBUTES, AttributePair, CharacterSheet, MilestoneGain

TYPICAL_THRESHOLD = 20
GAIN_CHOICE, ATTRIBUTE_CHOICE, SLOT_CHOICE = "Gain", "Attribute", "New slot"


class RocCampaignRules(CampaignRules[RocFightState, CharacterSheet]):
    """Dust is unlimited, so heroes carry spare cells instead. Each gives +1 Capacity for one fight."""

    heroes_can_die = False
    dust_unit_name = "spare cell"
    check_rule = "roc.skills"
    advancement_rule = "house.growth"
    rest_rule = "roc.recovery"
    supply_rule = "house.shop"
    in_character_rule = "roc.cool.role-play"
    momentum_label = "Cool"
    momentum_mark = "+Cool"
    momentum_note = "In character! The team gains a Cool."
    rests_after_missions = True
    consumes_equipped_dust = True
    rules_config: RulesConfig

    def generate_random_sheet(self, rng: Random, teammates: Sequence[CharacterSheet]) -> CharacterSheet:
        return character_creation.generate_sheet(self.rules_config, rng)

    def list_character_creation_settings(self, sheet: CharacterSheet) -> list[SheetSetting]:
        return character_creation.list_sheet_creation_settings(self.rules_config, sheet)

    extract_hero_concept = staticmethod(sheet_concepts.extract_hero_concept)

    def derive_sheets_from_concepts(
        self, concepts: Sequence[HeroConcept], teammates: Sequence[CharacterSheet]
    ) -> Sequence[Stats]:
        return [sheet_concepts.derive_sheet_from_concept(self.rules_config, concept) for concept in concepts]

    def list_creation_rule_ids(self, sheet: CharacterSheet) -> list[str]:
        rule_ids = ["roc.attributes", "roc.styles"]
        return (
            [*rule_ids, "roc.slots"]
            if character_creation.list_dust_and_specialization_slots(sheet)
            else rule_ids
        )

    def format_sheet_stats(self, sheet: CharacterSheet, weapon: Weapon) -> dict[str, dict[str, str]]:
        config, threshold = self.rules_config, TYPICAL_THRESHOLD

        def format_odds(pair: AttributePair, difficulty: int) -> str:
            return format_percent(build_campaign_check_roll(sheet, pair, difficulty, cool=0).chance)

        accuracy_threshold = threshold + 1 - weapon.aim  # Accuracy loses a tie
        return {
            "Attributes": {ATTRIBUTE_ABBREVIATIONS[name]: str(getattr(sheet, name)) for name in ATTRIBUTES},
            "Body": {
                "Aura": str(character_sheets.get_max_aura(config, sheet)),
                "Health": str(sheet.health),
                "Capacity": str(sheet.capacity),
                "slots": str(sheet.slots),
                "with": ", ".join(
                    map(
                        format_specialization_slot_name,
                        character_creation.list_dust_and_specialization_slots(sheet),
                    )
                )
                or "nothing",
            },
            f"Against {threshold}, no Cool": {
                "melee": format_odds(config.styles[sheet.melee], accuracy_threshold),
                "ranged": format_odds(config.styles[sheet.ranged], accuracy_threshold),
                "defense": format_odds(max(config.defenses.values(), key=sheet.sum_attributes), threshold),
                "Semblance": format_odds(("willpower", sheet.semblance), threshold),
            },
        }

    def limit_semblance_ability(self, ability: Ability) -> Ability:
        return limit_ability_to_one_turn(ability)

    def format_semblance_cost(self, sheet: CharacterSheet, ability: Ability, *, strong: bool) -> str:
        roll = build_campaign_check_roll(sheet, ("willpower", sheet.semblance), ability.difficulty, cool=0)
        return f"Difficulty {ability.difficulty}: {format_percent(roll.chance)}"

    def get_max_vitals(self, sheet: CharacterSheet) -> MaxVitals:
        return MaxVitals(character_sheets.get_max_aura(self.rules_config, sheet), sheet.health)

    def get_skill_check_name(self, approach: Approach) -> str:
        return (approach.skill or "").replace("-", " ")

    def build_check_roll(
        self, sheet: CharacterSheet, approach: Approach, difficulty: int, momentum: int
    ) -> Roll:
        return build_campaign_check_roll(
            sheet, self.rules_config.skills[approach.skill or ""], difficulty, cool=momentum
        )

    @property
    def max_carried_dust(self) -> int:
        return self.campaign_config.house["cells"]

    def describe_shop_item(self, name: str) -> tuple[str, str]:
        return self.dust_unit_name, "+1 Capacity in the next fight, which uses it up."

    def list_unlimited_dust_kinds(self, sheet: CharacterSheet) -> tuple[str, ...]:
        return sheet.dust

    def list_refit_settings(self, sheet: CharacterSheet) -> list[SheetSetting]:
        price = self.campaign_config.house["refit"]
        return [
            character_creation.build_specialization_slot_setting(self.rules_config, sheet, index, price=price)
            for index in range(sheet.slots)
        ]

    def equip_dust(self, sheet: CharacterSheet, dust: Sequence[str]) -> CharacterSheet:
        cells: list[MilestoneGain] = ["capacity" for _ in dust]
        return evolve(sheet, gains=(*sheet.gains, *cells))

    def get_remaining_dust(
        self, fight: RocFightState, entity_id: EntityId, dust: Sequence[str]
    ) -> tuple[str, ...]:
        return ()

    def apply_post_fight_rules(
        self, fight: RocFightState, context: ActionContext, hero_ids: Sequence[EntityId]
    ) -> None:
        for entity_id in hero_ids:
            limits = fight.limits[entity_id]
            fight.aura[entity_id] = limits.aura
            fight.health[entity_id] = min(limits.health, fight.health[entity_id] + 1)
        context.emit_event(
            MessageEvent("roc.recovery", "The Scene ends: Aura refills, and the hurt regain 1 Health.")
        )

    def get_next_level_up_setting(
        self, previous_sheet: CharacterSheet, sheet: CharacterSheet, decided_settings: Sequence[str]
    ) -> SheetSetting | None:
        config = self.rules_config
        if GAIN_CHOICE not in decided_settings:
            first_index = len(sheet.gains) % len(character_sheets.MILESTONE_GAINS)
            choices = [
                SheetChoice(
                    f"+1 {gain.capitalize()}",
                    character_sheets.apply_milestone(config, sheet, gain, attribute=None),
                )
                for gain in character_sheets.MILESTONE_GAINS[first_index:]
                + character_sheets.MILESTONE_GAINS[:first_index]
            ]
            return SheetSetting(GAIN_CHOICE, "", "roc.advance", choices=tuple(choices))
        if ATTRIBUTE_CHOICE not in decided_settings and len(sheet.gains) % config.attribute_every == 0:
            style = max(config.styles[sheet.melee], config.styles[sheet.ranged], key=sheet.sum_attributes)
            choices = [
                SheetChoice(
                    f"+1 {name}",
                    evolve(sheet, **{name: getattr(sheet, name) + 1}),
                    character_creation.OPTION_DESCRIPTIONS[name],
                )
                for name in dict.fromkeys((*style, "perception", *ATTRIBUTES))
                if getattr(sheet, name) < config.highest_attribute
            ]
            if choices:
                return SheetSetting(ATTRIBUTE_CHOICE, "", "roc.advance", choices=tuple(choices))
        filled_slot_count = len(character_creation.list_dust_and_specialization_slots(sheet))
        if (
            filled_slot_count < sheet.slots
            and decided_settings.count(SLOT_CHOICE) < sheet.slots - previous_sheet.slots
        ):
            return evolve(
                character_creation.build_specialization_slot_setting(config, sheet, filled_slot_count),
                name=SLOT_CHOICE,
            )
        return None
