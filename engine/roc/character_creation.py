"""Generates character sheets and lists the settings for creating and refitting them."""

from collections.abc import Sequence
from random import Random
from typing import Any, get_args

from attrs import evolve

from engine.definitions.campaign_rules import SheetChoice, SheetSetting
from engine.roc.config import RulesConfig
from engine.roc.stats import (
    ATTRIBUTE_ABBREVIATIONS,
    ATTRIBUTES,
    Attribute,
    AttributePair,
    CharacterSheet,
    Specialization,
)
from engine.setup.encounter_generator import choose_random, shuffle_items

SPECIALIZATIONS: tuple[Specialization, ...] = get_args(Specialization)
STYLES = frozendict(
    {"melee": ("aggressive", "precise", "elegant"), "ranged": ("heavy", "accurate", "energy")}
)
EMPTY_SLOT = "empty"
OPTION_DESCRIPTIONS = frozendict(
    {
        "strength": "Every melee style, melee damage, and Parry.",
        "agility": "Every ranged style, and Dodge.",
        "endurance": "Health, and Resist.",
        "willpower": "The Semblance.",
        "perception": "Aura, and every defense.",
        "discipline": "Capacity, and slots for Dust.",
        "martial-arts": "Unarmed attacks roll STR+PER, for 1d6+STR.",
        "armor": "+1 Health.",
        "mixed-capacity": "Two colours are loaded at once.",
        EMPTY_SLOT: "",
    }
)


def format_attribute_pair(pair: AttributePair) -> str:
    return "+".join(ATTRIBUTE_ABBREVIATIONS[name] for name in pair)


def list_dust_and_specialization_slots(sheet: CharacterSheet) -> list[str]:
    return [*sheet.dust, *sheet.specializations]


def assign_dust_and_specialization_slots(
    config: RulesConfig, sheet: CharacterSheet, contents: list[str]
) -> CharacterSheet:
    contents = contents[: sheet.slots]
    dust = tuple(element for name in contents for element in config.dust if element == name)
    return evolve(
        sheet, dust=dust, specializations=tuple(name for name in SPECIALIZATIONS if name in contents)
    )


def _assign_attribute_score(
    config: RulesConfig, sheet: CharacterSheet, attribute: str, score: int
) -> CharacterSheet:
    """Set `attribute` to `score` by swapping with the attribute that has it, and drop excess slots."""
    swapped_attribute = next((name for name in ATTRIBUTES if getattr(sheet, name) == score), attribute)
    scores: dict[str, Any] = {swapped_attribute: getattr(sheet, attribute), attribute: score}
    sheet = evolve(sheet, **scores)
    return assign_dust_and_specialization_slots(config, sheet, list_dust_and_specialization_slots(sheet))


def build_sheet_from_attribute_order(
    config: RulesConfig, order: Sequence[str], semblance: Attribute
) -> CharacterSheet:
    """Assign the scores to `order`, highest first, and choose the styles with the best bonuses."""
    scores: dict[str, Any] = dict(zip(order, sorted(config.attributes, reverse=True), strict=True))
    for kind, styles in STYLES.items():
        scores[kind] = max(styles, key=lambda style: sum(scores[name] for name in config.styles[style]))
    return CharacterSheet(**scores, semblance=semblance)


def generate_sheet(config: RulesConfig, rng: Random) -> CharacterSheet:
    """Return a random sheet that is viable in combat.

    Strength or Agility is among its two highest attributes, and Perception among its three highest.
    """
    combat_attribute = choose_random(rng, ("strength", "agility"))
    first, *rest = shuffle_items(
        rng, [name for name in ATTRIBUTES if name not in (combat_attribute, "perception")]
    )
    order = [*shuffle_items(rng, (combat_attribute, first)), *rest]
    order.insert(choose_random(rng, (1, 2)) if order[0] == combat_attribute else 2, "perception")
    semblance_attributes = [name for name in order if name != "willpower"]
    semblance = choose_random(rng, [name for name in ATTRIBUTES if name in semblance_attributes[:2]])
    sheet = build_sheet_from_attribute_order(config, order, semblance)
    colours: list[str] = list(shuffle_items(rng, config.dust))
    return assign_dust_and_specialization_slots(
        config, sheet, [*colours[:2], "armor", colours[2], "mixed-capacity"]
    )


def format_specialization_slot_name(slot_content: str) -> str:
    return slot_content.replace("-", " ")


def build_specialization_slot_setting(
    config: RulesConfig, sheet: CharacterSheet, index: int, price: int = 0
) -> SheetSetting:
    """Return the setting for slot `index`. Dust colours are sorted by phial bonus, highest first."""
    contents = list_dust_and_specialization_slots(sheet)
    colours = sorted(config.dust.items(), key=lambda item: -sheet.sum_attributes(item[1].pair))
    descriptions: dict[str, str] = {
        element: f"Crystal: {dust.crystal.does}. Round: {dust.round.does}. "
        f"Phial: {format_attribute_pair(dust.pair)}."
        for element, dust in colours
    }
    descriptions |= {name: OPTION_DESCRIPTIONS[name] for name in (*SPECIALIZATIONS, EMPTY_SLOT)}
    choices = tuple(
        SheetChoice(
            format_specialization_slot_name(name),
            assign_dust_and_specialization_slots(
                config,
                sheet,
                [*contents[:index], *([] if name == EMPTY_SLOT else [name]), *contents[index + 1 :]],
            ),
            description,
            disabled_reason="already in a slot" if name in contents else None,
            price=price,
            label_stat_name="" if name == EMPTY_SLOT else "with",
        )
        for name, description in descriptions.items()
    )
    value = format_specialization_slot_name(contents[index]) if index < len(contents) else EMPTY_SLOT
    description = "A Dust colour or a specialization. The first is loaded."
    sorted_choices = tuple(sorted(choices, key=lambda choice: bool(choice.disabled_reason)))
    return SheetSetting(
        f"Slot {index + 1}",
        value,
        "roc.slots",
        choices=sorted_choices,
        description=description,
        section="Dust",
    )


def list_sheet_creation_settings(config: RulesConfig, sheet: CharacterSheet) -> list[SheetSetting]:
    settings = [
        SheetSetting(
            name.capitalize(),
            str(getattr(sheet, name)),
            "roc.attributes",
            choices=tuple(
                SheetChoice(str(score), _assign_attribute_score(config, sheet, name, score=score))
                for score in config.attributes
            ),
            description=OPTION_DESCRIPTIONS[name],
        )
        for name in ATTRIBUTES
    ]
    for kind, styles in STYLES.items():
        style_changes: list[dict[str, Any]] = [{kind: style} for style in styles]
        choices = tuple(
            SheetChoice(
                change[kind], evolve(sheet, **change), format_attribute_pair(config.styles[change[kind]])
            )
            for change in style_changes
        )
        description = "The two attributes that it adds to Accuracy."
        settings.append(
            SheetSetting(
                f"{kind.capitalize()} style",
                getattr(sheet, kind),
                "roc.styles",
                choices=choices,
                description=description,
                section="Weapon",
            )
        )
    choices = tuple(
        SheetChoice(name, evolve(sheet, semblance=name)) for name in ATTRIBUTES if name != "willpower"
    )
    description = "Added to Willpower when the Semblance is used."
    settings.append(
        SheetSetting(
            "Its attribute",
            sheet.semblance,
            "roc.semblance",
            choices=choices,
            description=description,
            section="Semblance",
        )
    )
    return settings + [
        build_specialization_slot_setting(config, sheet, index) for index in range(sheet.slots)
    ]
