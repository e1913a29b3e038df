"""Conversion between Rule of Cool sheets and `HeroConcept`."""

from engine.definitions.hero_concept import APTITUDES, Aptitude, HeroConcept
from engine.roc.character_creation import (
    assign_dust_and_specialization_slots,
    build_sheet_from_attribute_order,
)
from engine.roc.config import RulesConfig
from engine.roc.stats import ATTRIBUTES, Attribute, CharacterSheet

PREFERRED_FORM_WEIGHT = 0.15
MIN_PERCEPTION_WEIGHT = 0.55  # every defense adds Perception
MAX_LOADED_COLOURS = 2


def extract_hero_concept(sheet: CharacterSheet) -> HeroConcept:
    """Strength adds to every melee style and Agility to every ranged one, so they decide the form."""
    scores: dict[Aptitude, float] = {
        "power": max(sheet.strength, sheet.endurance - 1.5),
        "agility": sheet.agility,
        "wits": max(sheet.perception, sheet.discipline) - 1.25,
        "presence": sheet.willpower,
    }
    return HeroConcept(
        tuple(sorted(APTITUDES, key=lambda aptitude: -scores[aptitude])),
        "melee" if sheet.strength > sheet.agility else "ranged",
        sheet.dust,
    )


def _rank_attributes(concept: HeroConcept) -> list[Attribute]:
    """Rank the attributes in descending order. Dust needs a slot, and shooting needs Capacity."""
    is_melee, wits = concept.form == "melee", concept.get_aptitude_weight("wits")
    weights: dict[Attribute, float] = {
        "strength": concept.get_aptitude_weight("power") + (PREFERRED_FORM_WEIGHT if is_melee else 0),
        "agility": concept.get_aptitude_weight("agility") + (0 if is_melee else PREFERRED_FORM_WEIGHT),
        "endurance": 0.1 + 0.4 * concept.get_aptitude_weight("power"),
        "willpower": concept.get_aptitude_weight("presence"),
        "perception": max(MIN_PERCEPTION_WEIGHT, 0.9 * wits),
        "discipline": 0.2 + 0.6 * wits,
    }
    order = sorted(ATTRIBUTES, key=lambda name: -weights[name])
    min_discipline = (1 if concept.dust else 0) if is_melee else 2
    index = min(order.index("discipline"), len(order) - 1 - min_discipline)
    order.remove("discipline")
    order.insert(index, "discipline")
    return order


def derive_sheet_from_concept(config: RulesConfig, concept: HeroConcept) -> CharacterSheet:
    order = _rank_attributes(concept)
    sheet = build_sheet_from_attribute_order(
        config, order, next(name for name in order if name != "willpower")
    )
    colours = concept.list_dust_kinds(config.dust)
    if concept.dust and not colours:
        colours = [max(config.dust, key=lambda element: sheet.sum_attributes(config.dust[element].pair))]
    mixed_capacity = ["mixed-capacity"] if len(colours) >= MAX_LOADED_COLOURS else []
    contents = [*colours[:MAX_LOADED_COLOURS], "armor", *mixed_capacity, *colours[MAX_LOADED_COLOURS:]]
    return assign_dust_and_specialization_slots(config, sheet, [*contents, "martial-arts"])
