"""Random character sheets, and the settings that the character builder offers."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from random import Random
from typing import Any

from attrs import evolve

from engine.d6.config import RulesConfig
from engine.d6.dust import format_dust_name
from engine.d6.stats import ATTRIBUTES, Attribute, CharacterSheet, DustKind, WeaponMode
from engine.definitions.campaign_config import CampaignConfig
from engine.definitions.campaign_rules import SheetChoice, SheetSetting
from engine.setup.encounter_generator import choose_random, shuffle_items

WEAPON_RANGES = (30, 45, 60, 90, 120)
WEAPON_MODES: tuple[WeaponMode, ...] = ("melee", "ranged")
ATTRIBUTE_DESCRIPTIONS = frozendict(
    {
        "leadership": "Convince, lie, perform. Adds to healing, and to the Aura gained at each level.",
        "knowledge": "Notice, inspect, recall. Stabilizes the dying.",
        "agility": "Maneuver, hide, manipulate. Adds to dodge and to speed.",
        "power": "Force, restrain, resist. Adds to leaps.",
    }
)
_DUST_DESCRIPTIONS = frozendict(
    {
        "fire": "More damage on a hit.",
        "ice": "A wall that blocks movement and sight.",
        "wind": "Throws a foe and its neighbours back.",
        "electricity": "Takes a foe's next actions away.",
        "gravity": "Pins a foe where it is, and grounds a flyer.",
        "hard-light": "A platform to stand on for a round.",
    }
)


def get_dust_description(config: RulesConfig, kind: DustKind) -> str:
    return config.dust[kind].does if kind in config.dust else _DUST_DESCRIPTIONS.get(kind, "")


def update_character_sheet(sheet: CharacterSheet, **changes: Any) -> CharacterSheet:
    """Apply `changes` to `sheet`. A rolled `aura` includes leadership, so it is adjusted to match."""
    updated_sheet = evolve(sheet, **changes)
    leadership_change = updated_sheet.scores.leadership - sheet.scores.leadership
    return updated_sheet if sheet.aura is None else evolve(updated_sheet, aura=sheet.aura + leadership_change)


def find_attribute_scored_zero(sheet: CharacterSheet) -> Attribute | None:
    return next((name for name in ATTRIBUTES if getattr(sheet, name) == 0), None)


def _find_attribute_with_score(sheet: CharacterSheet, attribute: str, score: int) -> str:
    return next((name for name in (attribute, *ATTRIBUTES) if getattr(sheet, name) == score), attribute)


def assign_attribute_score(sheet: CharacterSheet, attribute: str, score: int) -> CharacterSheet:
    """Set `attribute` to `score`, swapping with the attribute that had `score`."""
    swapped_attribute = _find_attribute_with_score(sheet, attribute, score)
    return update_character_sheet(
        sheet, **{swapped_attribute: getattr(sheet, attribute)} | {attribute: score}
    )


def make_zero_attributes_distinct(sheets: Sequence[CharacterSheet], fixed_index: int) -> list[CharacterSheet]:
    """Return `sheets` with distinct zero attributes, and with the one at `fixed_index` unchanged.

    Each other sheet may swap its zero with another score. The sum of the squares of those scores is minimal.
    """
    zero_attributes = [find_attribute_scored_zero(sheet) for sheet in sheets]
    if None in zero_attributes or len(set(zero_attributes)) == len(sheets):
        return list(sheets)
    best_attributes = min(
        (
            names
            for names in permutations(ATTRIBUTES, len(sheets))
            if names[fixed_index] == zero_attributes[fixed_index]
        ),
        key=lambda names: sum(getattr(sheet, name) ** 2 for sheet, name in zip(sheets, names, strict=True)),
    )
    return [
        assign_attribute_score(sheet, name, 0) for sheet, name in zip(sheets, best_attributes, strict=True)
    ]


def _build_attribute_score_choice(sheet: CharacterSheet, attribute: str, score: int) -> SheetChoice:
    swapped_attribute = _find_attribute_with_score(sheet, attribute, score)
    summary = f"swaps with {swapped_attribute}" if swapped_attribute != attribute else ""
    return SheetChoice(f"{score:+}", assign_attribute_score(sheet, attribute, score), summary=summary)


def list_cartridges(sheet: CharacterSheet) -> tuple[DustKind, ...]:
    return tuple((Counter(sheet.loaded) + Counter(sheet.carried)).elements())


def split_dust_into_loaded_and_carried(
    config: RulesConfig, sheet: CharacterSheet, dust: Sequence[str]
) -> CharacterSheet:
    """Split `dust` into `loaded` and `carried`, loading one of each kind before a second of any."""
    ranked_kinds = [(rank, kind) for kind in config.dust_kinds for rank in range(dust.count(kind))]
    interleaved_kinds = [kind for _, kind in sorted(ranked_kinds, key=lambda ranked_kind: ranked_kind[0])]
    loaded, carried = interleaved_kinds[: config.loaded], interleaved_kinds[config.loaded :][: config.carried]
    return evolve(sheet, loaded=dict(Counter(loaded)), carried=dict(Counter(carried)))


def generate_sheet(
    config: RulesConfig, campaign_config: CampaignConfig, rng: Random, teammates: Sequence[CharacterSheet]
) -> CharacterSheet:
    """Generate a random sheet whose highest and zero attributes differ from `teammates`' where possible."""
    used_zero_attributes = [find_attribute_scored_zero(teammate) for teammate in teammates]
    zero_attribute = choose_random(
        rng, [name for name in ATTRIBUTES if name not in used_zero_attributes] or ATTRIBUTES
    )
    highest_score = max(config.attributes)
    nonzero_attributes = shuffle_items(rng, [name for name in ATTRIBUTES if name != zero_attribute])
    nonzero_attributes.sort(
        key=lambda name: any(getattr(teammate, name) == highest_score for teammate in teammates)
    )
    ordered_scores = sorted(config.attributes, key=lambda score: (score == 0, -score))
    scores = dict(zip([*nonzero_attributes, zero_attribute], ordered_scores, strict=True))
    keen_mode = choose_random(rng, WEAPON_MODES)
    weapon_range = choose_random(
        rng, [feet for feet in WEAPON_RANGES if feet <= config.longest_range] or [config.longest_range]
    )
    sheet = CharacterSheet(
        leadership=scores["leadership"],
        knowledge=scores["knowledge"],
        agility=scores["agility"],
        power=scores["power"],
        keen=keen_mode,
        range=weapon_range,
    )
    return split_dust_into_loaded_and_carried(
        config, sheet, ["fire", *shuffle_items(rng, config.dust_kinds)][: campaign_config.starting_dust]
    )


def _build_aura_setting(
    config: RulesConfig, campaign_config: CampaignConfig, sheet: CharacterSheet
) -> SheetSetting:
    dice, leadership = campaign_config.house["aura_dice"], sheet.scores.leadership
    disabled_reason = None if sheet.aura is None else "the dice have been rolled"
    choices = (
        SheetChoice(f"Fixed {config.aura}", sheet, disabled_reason=disabled_reason),
        SheetChoice(
            f"Roll {dice}d6",
            evolve(sheet, aura=round(3.5 * dice) + leadership),
            f"From {dice} to {6 * dice}, and the roll stands. The figures are for an average one.",
            disabled_reason=disabled_reason,
            dice_count=dice,
            build_rolled_sheet=lambda total: evolve(sheet, aura=max(1, total + leadership)),
        ),
    )
    value = f"fixed {config.aura}" if sheet.aura is None else f"rolled {sheet.aura - leadership}"
    return SheetSetting(
        "Aura", value, "d6.aura", choices=choices, description="Leadership is added either way."
    )


def _build_dust_setting(
    config: RulesConfig, campaign_config: CampaignConfig, sheet: CharacterSheet, kind: DustKind
) -> SheetSetting:
    other_cartridges = [other_kind for other_kind in list_cartridges(sheet) if other_kind != kind]
    max_count = min(campaign_config.starting_dust, config.loaded + config.carried)
    current_count = list_cartridges(sheet).count(kind)
    choices = tuple(
        SheetChoice(
            str(count),
            split_dust_into_loaded_and_carried(config, sheet, other_cartridges + [kind] * count),
            disabled_reason=f"{max_count} in all to start with"
            if count > max(current_count, max_count - len(other_cartridges))
            else None,
        )
        for count in range(max_count + 1)
    )
    return SheetSetting(
        format_dust_name(kind).capitalize(),
        str(current_count),
        "d6.dust.carry",
        choices=choices,
        description=get_dust_description(config, kind),
        section="Dust",
    )


def list_sheet_creation_settings(
    config: RulesConfig, campaign_config: CampaignConfig, sheet: CharacterSheet
) -> list[SheetSetting]:
    settings = [
        SheetSetting(
            name.capitalize(),
            f"{getattr(sheet, name):+}",
            "d6.attributes",
            choices=tuple(_build_attribute_score_choice(sheet, name, score) for score in config.attributes),
            description=ATTRIBUTE_DESCRIPTIONS[name],
        )
        for name in ATTRIBUTES
    ]
    if sheet.faunus:
        choices = tuple(
            SheetChoice(name, update_character_sheet(sheet, faunus=name), label_stat_name=name)
            for name in ATTRIBUTES
        )
        settings.append(
            SheetSetting(
                "Faunus +1",
                sheet.faunus,
                "d6.faunus",
                choices=choices,
                description="Whichever suits the trait.",
            )
        )
    leader_labels = {False: "if highest leadership", True: "yes"}
    heavy_mode_text = f"The other hits with the second highest, for {config.heavy_dice}d6."
    return [
        *settings,
        _build_aura_setting(config, campaign_config, sheet),
        SheetSetting(
            "Leader",
            leader_labels[sheet.leader],
            "d6.leader",
            choices=tuple(
                SheetChoice(label, evolve(sheet, leader=is_leader))
                for is_leader, label in leader_labels.items()
            ),
            description="The leader rolls the team's initiative.",
        ),
        SheetSetting(
            "Accurate form",
            sheet.keen,
            "d6.weapon",
            choices=tuple(
                SheetChoice(mode, evolve(sheet, keen=mode), label_stat_name=mode) for mode in WEAPON_MODES
            ),
            description=f"It hits with the highest attribute, for {config.keen_dice}d6. {heavy_mode_text}",
            section="Weapon",
        ),
        SheetSetting(
            "Range",
            f"{sheet.range} ft",
            "d6.weapon",
            choices=tuple(
                SheetChoice(f"{feet} ft", evolve(sheet, range=feet), label_stat_name="range")
                for feet in WEAPON_RANGES
            ),
            description="Of the ranged form.",
            section="Weapon",
            is_set_by_family=True,
        ),
        SheetSetting(
            "Starts in",
            sheet.mode,
            "d6.weapon",
            choices=tuple(SheetChoice(mode, evolve(sheet, mode=mode)) for mode in WEAPON_MODES),
            description="The form in hand when a fight begins. Changing it takes an action.",
            section="Weapon",
        ),
        *(_build_dust_setting(config, campaign_config, sheet, kind=kind) for kind in config.dust_kinds),
    ]
