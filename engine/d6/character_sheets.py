"""Character sheet validation, derived stats and milestones."""

from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from engine.d6.config import RulesConfig
from engine.d6.state import WeaponStats
from engine.d6.stats import ATTRIBUTES, Attribute, CharacterSheet, WeaponMode
from engine.dice.rolls import Modifier
from engine.model.components import Combatant, Role, Weapon
from engine.model.weapons import WeaponFamily

MAX_TEAM_SIZE = 4


def get_sheet(hero: Combatant) -> CharacterSheet:
    assert isinstance(hero.stats, CharacterSheet)
    return hero.stats


def get_max_aura(config: RulesConfig, sheet: CharacterSheet) -> int:
    return config.aura + sheet.scores.leadership if sheet.aura is None else sheet.aura


def rank_attributes(sheet: CharacterSheet) -> list[Attribute]:
    scores = sheet.scores
    return sorted(ATTRIBUTES, key=lambda attribute: -scores.get_attribute_score(attribute))


def build_weapon_modes(
    config: RulesConfig, sheet: CharacterSheet, weapon: Weapon, melee_family: WeaponFamily | None = None
) -> dict[WeaponMode, WeaponStats]:
    keen_modifier, heavy_modifier = (
        Modifier(
            f"{name} and weapon" if weapon.aim else name, sheet.scores.get_attribute_score(name) + weapon.aim
        )
        for name in rank_attributes(sheet)[:2]
    )
    melee_reach = max(config.melee_reach, melee_family.reach if melee_family else 0)
    reaches: dict[WeaponMode, int] = {"melee": melee_reach, "ranged": sheet.range}
    return {
        mode: WeaponStats(keen_modifier, config.keen_dice, reach, damage_bonus=weapon.bite)
        if mode == sheet.keen
        else WeaponStats(heavy_modifier, config.heavy_dice, reach, damage_bonus=weapon.bite)
        for mode, reach in reaches.items()
    }


def list_character_creation_errors(config: RulesConfig, team: Sequence[Combatant]) -> list[str]:
    errors = [f"a team has at most {MAX_TEAM_SIZE} members"] if len(team) > MAX_TEAM_SIZE else []
    hero_by_zero_attribute: dict[str, str] = {}
    for hero in team:
        sheet, name = get_sheet(hero), hero.profile.name
        base_scores = {attribute: getattr(sheet, attribute) for attribute in ATTRIBUTES}
        if Counter(base_scores.values()) != Counter(config.attributes):
            expected = ", ".join(f"{score:+}" for score in config.attributes)
            errors.append(f"{name}'s attributes must be {expected}, one each")
        for attribute, score in base_scores.items():
            if score == 0 and hero_by_zero_attribute.setdefault(attribute, name) != name:
                teammate_name = hero_by_zero_attribute[attribute]
                errors.append(
                    f"{name} and {teammate_name} both have 0 {attribute}: teammates' zeros must differ"
                )
        if not config.melee_reach < sheet.range <= config.longest_range:
            errors.append(
                f"{name}'s range must be over {config.melee_reach} and at most {config.longest_range} ft"
            )
        for location, dust, capacity in (
            ("loaded", sheet.loaded, config.loaded),
            ("carried", sheet.carried, config.carried),
        ):
            if sum(dust.values()) > capacity or min(dust.values(), default=0) < 0:
                errors.append(f"{name} can have 0 to {capacity} cartridges {location}")
        if sheet.faunus and not hero.profile.faunus:
            errors.append(f"{name} has a Faunus bonus but no Faunus trait")
    return errors


def apply_milestone(
    config: RulesConfig, sheet: CharacterSheet, points: Sequence[Attribute], aura_gain: int
) -> CharacterSheet:
    """Return `sheet` after one milestone. `aura_gain` is the fixed or rolled gain, before leadership."""
    previous_aura = get_max_aura(config, sheet)
    total_gain = max(0, aura_gain + sheet.scores.leadership)
    sheet = evolve(
        sheet,
        aura=previous_aura + total_gain,
        first_aura=sheet.first_aura or previous_aura,
        first_leadership=sheet.level_1_leadership,
    )
    for attribute in points:
        sheet = evolve(sheet, **{attribute: getattr(sheet, attribute) + 1})
    return sheet


def choose_milestone_points(config: RulesConfig, sheet: CharacterSheet) -> list[Attribute]:
    """Assign a milestone's points: one to each of the two highest attributes, the rest to the lowest.

    Attributes at `config.highest_attribute` are skipped, and a point that none can take is dropped.
    """
    scores, ranked_attributes = sheet.scores, rank_attributes(sheet)
    points: list[Attribute] = []
    for point_index in range(config.milestone_points):
        candidates = [
            name for name in ranked_attributes if scores.get_attribute_score(name) < config.highest_attribute
        ]
        if not candidates:
            break
        if point_index < 2 and ranked_attributes[point_index] in candidates:
            points.append(ranked_attributes[point_index])
        else:
            points.append(min(candidates, key=scores.get_attribute_score))
        scores = scores.increase_attribute_score(points[-1])
    return points


def advance_sheet_to_level(config: RulesConfig, sheet: CharacterSheet, level: int) -> CharacterSheet:
    """Apply the default milestones from level 1 to `level`."""
    for _ in range(level - 1):
        sheet = apply_milestone(
            config, sheet, choose_milestone_points(config, sheet), aura_gain=config.milestone_aura
        )
    return sheet


def advance_to_level(config: RulesConfig, hero: Combatant, level: int) -> Combatant:
    return evolve(hero, stats=advance_sheet_to_level(config, get_sheet(hero), level))


def adapt_hero_to_fight_role(config: RulesConfig, hero: Combatant, role: Role) -> Combatant:
    """Return `hero` with the reduced maximum Aura of a non-player `role`."""

    def scale_aura(aura: int) -> int:
        if role == "player":
            return aura
        return max(1, aura - 1 if role in ("teammate", "rival") else aura * 2 // 3)

    sheet = get_sheet(hero)
    max_aura = get_max_aura(config, sheet)
    return evolve(
        hero,
        stats=evolve(sheet, aura=scale_aura(max_aura), first_aura=scale_aura(sheet.first_aura or max_aura)),
    )
