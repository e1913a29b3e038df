"""Combatant and fight builders for Rule of Cool tests.

The default hero has melee +5, ranged +7, Semblance +6, unarmed +4 and grapple +3; the defenses parry +3,
dodge +2, resist +1, Semblance +4 and Dust +5; and 10 Aura, 2 Health and 6 Capacity.
"""

from engine.dice.amount import Amount
from engine.grid.bitboard import get_distance
from engine.model.abilities import Ability, Effect
from engine.roc.stats import CharacterSheet, StatBlock
from engine.systems.status_effects import set_status
from tests.support.fight_fixture import FightFixture, build_character, build_monster

CLAW = Ability("claw", damage=Amount(0, 4))
SPIT = Ability("spit", reach=60, damage=Amount(0, 4))
HOWL = Ability("howl", reach=60, damage=Amount(0, 2), roll="resolve")
RALLY = Ability("Rally", "ally", 30, effects=(Effect("status", status="inspired"),), difficulty=15)
DEFAULT_SCORES = {
    "strength": 3,
    "agility": 2,
    "endurance": 1,
    "willpower": 4,
    "perception": 0,
    "discipline": 5,
}
DEFAULT_STYLES = {"melee": "precise", "ranged": "accurate", "semblance": "agility"}


def build_hero(*dust, name="Hero", power=RALLY, profile=None, **sheet):
    return build_character(
        name, CharacterSheet(**DEFAULT_SCORES | DEFAULT_STYLES | sheet, dust=dust), power, **profile or {}
    )


def build_foe(*abilities, name="Foe", traits=None, **block):
    stats = {"health": 60, "speed": 12, "defense": 14, "attack": 15, "special": 15} | block
    return build_monster(name, StatBlock(**stats), *abilities or (CLAW,), traits=traits)


def build_fight(map_text="Aa..", cool=0, **options):
    """Build a fight on `map_text`, where A, B and D are heroes and a, b and c are foes.

    An option named for a letter replaces that default combatant; other `options` go to `FightFixture`.
    Entity ids follow the sorted letters, so heroes come first.
    """
    letters = sorted(set(map_text) & set("ABDabc"))
    combatants = {
        letter: options.pop(letter, None) or (build_hero if letter.isupper() else build_foe)(name=letter * 2)
        for letter in letters
    }
    fixture = FightFixture("roc", map_text, combatants, **options)
    fixture.fight.cool += cool
    return fixture


def give_status(fixture, entity_id, status, amount=0):
    """Set `status` on `entity_id` as if it had been applied in the previous turn."""
    fixture.fight.turn -= 1
    set_status(fixture.fight, entity_id, status, until=fixture.fight.turn + 2, amount=amount)
    fixture.fight.turn += 1


def get_entity_distance(fixture, first_id, second_id):
    return get_distance(fixture.fight.at[first_id], fixture.fight.at[second_id])


def get_health_lost(fixture, entity_id):
    return fixture.fight.limits[entity_id].health - fixture.fight.health[entity_id]
