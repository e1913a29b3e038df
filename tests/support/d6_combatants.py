"""Combatants for Test Chamber tests, with fixed stats that do not depend on the built-in pack."""

from engine.d6.stats import CharacterSheet, StatBlock
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from tests.support.fight_fixture import FightFixture, build_character, build_monster

CLAW = Ability("claw", damage=Amount(1))


def build_hero(name="Ash", scores=(0, 1, -1, 3), weak=None, strong=None, temperament=None, **sheet):
    """By default: Aura 12, dodge 4, 25 ft, a rifle at +3 for 1d6 and a blade at +1 for 2d6."""
    sheet = {"keen": "ranged", "range": 60} | sheet
    profile = {"temperament": temperament} if temperament else {}
    return build_character(name, CharacterSheet(*scores, **sheet), weak, strong=strong, **profile)


def build_grimm(name="Wolf", *abilities, health=20, agility=0, power=2, **monster_options):
    """By default: dodge 5, 30 ft, a claw at +2 for 1d6."""
    return build_monster(
        name, StatBlock(health, agility=agility, power=power), *(abilities or (CLAW,)), **monster_options
    )


def build_status_ability(status, amount=0, target="foe", lasts="next", **ability_fields):
    effect = Effect("status", Amount(0, amount), status, lasts=lasts)
    return Ability(status, target, **{"reach": 30} | ability_fields, effects=(effect,))


def build_fight(map_text, combatants=None, **options):
    """Build a fight from `map_text`. `A` and `a` default to a hero and a Grimm if not in `combatants`."""
    combatants = {"A": build_hero()} | (combatants or {})
    if "a" in map_text:
        combatants.setdefault("a", build_grimm())
    return FightFixture("d6", map_text, dict(sorted(combatants.items())), **options)
