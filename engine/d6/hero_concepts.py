"""Conversion between Test Chamber sheets and `HeroConcept`."""

from collections.abc import Sequence
from itertools import cycle, islice, permutations

from engine.d6.character_creation import (
    find_attribute_scored_zero,
    list_cartridges,
    split_dust_into_loaded_and_carried,
)
from engine.d6.character_sheets import rank_attributes
from engine.d6.config import RulesConfig
from engine.d6.stats import ATTRIBUTES, Attribute, CharacterSheet
from engine.definitions.hero_concept import Aptitude, HeroConcept

APTITUDES_BY_ATTRIBUTE: frozendict[Attribute, Aptitude] = frozendict(
    {"leadership": "presence", "knowledge": "wits", "agility": "agility", "power": "power"}
)
DEFAULT_RANGE_FEET = 60


def extract_hero_concept(sheet: CharacterSheet) -> HeroConcept:
    """The preferred form is the one that deals more damage."""
    return HeroConcept(
        tuple(APTITUDES_BY_ATTRIBUTE[name] for name in rank_attributes(sheet)),
        "melee" if sheet.keen == "ranged" else "ranged",
        tuple(dict.fromkeys(list_cartridges(sheet))),
    )


def _assign_attribute_scores(
    config: RulesConfig, concept: HeroConcept, zero_attribute: Attribute
) -> dict[Attribute, int]:
    """Give `zero_attribute` the score 0, and the other attributes their scores in the order of `concept`."""
    others = [name for name in ATTRIBUTES if name != zero_attribute]
    others.sort(key=lambda name: -concept.get_aptitude_weight(APTITUDES_BY_ATTRIBUTE[name]))
    scores = sorted(config.attributes, key=lambda score: (score == 0, -score))
    return dict(zip([*others, zero_attribute], scores, strict=True))


def _measure_concept_fit(config: RulesConfig, concept: HeroConcept, zero_attribute: Attribute) -> float:
    scores = _assign_attribute_scores(config, concept, zero_attribute)
    return sum(
        score * concept.get_aptitude_weight(APTITUDES_BY_ATTRIBUTE[name]) ** 2
        for name, score in scores.items()
    )


def derive_sheets_from_concepts(
    config: RulesConfig,
    concepts: Sequence[HeroConcept],
    teammates: Sequence[CharacterSheet],
    cartridge_count: int,
) -> list[CharacterSheet]:
    """Return a sheet for each of `concepts`, with the distinct zero attributes that fit the team best."""
    used_zero_attributes = [find_attribute_scored_zero(teammate) for teammate in teammates]
    free_attributes = [name for name in ATTRIBUTES if name not in used_zero_attributes]
    zero_attributes = max(
        permutations(free_attributes if len(free_attributes) >= len(concepts) else ATTRIBUTES, len(concepts)),
        key=lambda names: sum(
            _measure_concept_fit(config, *pair) for pair in zip(concepts, names, strict=True)
        ),
    )
    sheets = []
    for concept, zero_attribute in zip(concepts, zero_attributes, strict=True):
        scores = _assign_attribute_scores(config, concept, zero_attribute)
        sheet = CharacterSheet(
            leadership=scores["leadership"],
            knowledge=scores["knowledge"],
            agility=scores["agility"],
            power=scores["power"],
            keen="melee" if concept.form == "ranged" else "ranged",
            range=min(DEFAULT_RANGE_FEET, config.longest_range),
        )
        kinds = concept.list_dust_kinds(config.dust_kinds) or ["fire"]
        sheets.append(
            split_dust_into_loaded_and_carried(config, sheet, list(islice(cycle(kinds), cartridge_count)))
        )
    return sheets
