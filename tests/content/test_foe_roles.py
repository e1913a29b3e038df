"""Foe roles in generated fights, and validation of foe mechanics."""

from random import Random

import pytest
from attrs import evolve

from content.factories import combatants
from content.library import load_builtin_library
from content.validation.foe_mechanics import validate_ability_mechanics, validate_dust_affinities
from engine.grid.board import Board
from engine.model.abilities import Ability, Effect
from engine.model.scenario import Participant
from engine.setup.encounter_generator import FORM_RESISTANCES, PAIRINGS, generate_foes
from engine.setup.foe_role_placement import position_foes_by_role

LIBRARY = load_builtin_library()


def generate_groups(kind):
    bestiary = [
        combatants.build_foe_species(LIBRARY, name, "d6")
        for name, foe in LIBRARY.foes.items()
        if foe.kind == kind and foe.rank != "boss"
    ]
    return [
        generate_foes(bestiary, LIBRARY.rules["d6"].get_foe_budget_cost, 16, "standard", Random(seed))
        for seed in range(60)
    ]


@pytest.mark.parametrize("kind", ["grimm", "machine", "criminal"])
def test_most_generated_fights_have_a_pairing_and_a_form_resistance(kind):
    tag_sets = [{tag for species in group for tag in species.tags} for group in generate_groups(kind)]
    assert sum(any(tags >= set(pairing) for pairing in PAIRINGS) for tags in tag_sets) >= 45
    assert sum("bulletproof" in tags for tags in tag_sets) >= 45
    assert sum(tags.issuperset(FORM_RESISTANCES) for tags in tag_sets) >= 30


def test_foe_without_a_role_joins_generated_fights():
    assert not LIBRARY.foes["gunner"].roles
    assert any(
        species.foe.profile.id == "gunner" for group in generate_groups("criminal") for species in group
    )


def test_sniper_starts_on_a_ledge():
    hero, sniper = (
        combatants.build_hero(LIBRARY, "courier", "d6"),
        combatants.build_foe(LIBRARY, "marksman", "d6"),
    )
    participants = [Participant(hero, 0, 0), Participant(sniper, 1, 9)]
    assert position_foes_by_role(Board("Ridge", ("@........x/2",)), (), participants)[1].square == 11


def test_every_common_foe_has_a_trick():
    assert all(foe.trick for foe in LIBRARY.foes.values())


@pytest.mark.parametrize(("rules", "element"), [("d6", "electricity"), ("roc", "lightning")])
def test_weakness_uses_the_element_name_of_the_ruleset(rules, element):
    assert combatants.build_foe(LIBRARY, "trooper", rules).monster.weaknesses == {element: 2}


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"shape": "cone"}, "shape"),
        ({"terrain": "pit"}, "terrain"),
        ({"tracks": True}, "tracks"),
        ({"interrupt": 30}, "interrupt"),
        ({"trigger": "round", "radius": 5}, "round"),
        ({"trigger": "death", "radius": 5, "effects": (Effect("swap"),)}, "trigger"),
    ],
)
def test_invalid_ability_fields_are_reported(fields, key):
    assert [path for path, _ in validate_ability_mechanics("a", Ability(**fields))] == [f"a.{key}"]


@pytest.mark.parametrize(("element", "expected"), [("lightning", "also in `weaknesses`"), ("fyre", "fire")])
def test_invalid_immunity_is_reported(element, expected):
    errors = validate_dust_affinities(LIBRARY, "f", evolve(LIBRARY.foes["trooper"], immunities=(element,)))
    assert expected in next(errors)[1]
