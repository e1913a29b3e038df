"""The damage of a boss rises in a long fight, under both rulesets."""

import pytest
from attrs import evolve

from content.factories import combatants
from content.library import load_builtin_library
from engine.dice.amount import Amount
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.state import FightState
from engine.presentation.monster_text import list_monster_description_lines
from engine.serialization.converter import converter
from engine.systems.damage_escalation import escalate_monster_damage
from tests.support import d6_combatants as d6
from tests.support import roc_combatants as roc

FOE = 1
ABILITIES = (
    Ability("claw", damage=Amount(1, 1)),
    Ability("burst", damage=Amount(0, 4), radius=5, trigger="death"),
)


def add_escalation(foe):
    return evolve(foe, monster=evolve(foe.monster, abilities=ABILITIES, escalation_round=3))


def build_d6_fixture():
    return d6.build_fight("A.a", {"a": add_escalation(d6.build_grimm())})


def build_roc_fixture():
    return roc.build_fight("A.a", a=add_escalation(roc.build_foe()))


@pytest.mark.parametrize("build_fixture", [build_d6_fixture, build_roc_fixture])
def test_damage_rises_each_round_from_the_escalation_round(build_fixture):
    fixture, damages = build_fixture(), []
    fight, snapshot = fixture.fight, fixture.fight.clone_state()
    assert "From round 3: its attacks deal 50% more every round" in list_monster_description_lines(fight, FOE)
    for _ in range(3):
        fight.turn += len(fight.turn_order)
        escalate_monster_damage(fight, ActionContext(fixture.dice))
        damages.append(fight.monsters[FOE].abilities[0].damage)
    assert damages == [Amount(1, 1), Amount(1, 3), Amount(1, 6)]
    assert fight.monsters[FOE].abilities[1] == ABILITIES[1]
    assert snapshot.monsters[FOE].abilities == ABILITIES
    assert (
        converter.structure(converter.unstructure(fight, FightState), FightState).monsters == fight.monsters
    )


def test_escalation_happens_as_a_round_starts():
    fixture = build_d6_fixture()
    while fixture.fight.round < 3:
        fixture.end_side_turn()
    assert "hits 50% harder" in fixture.log_text
    assert fixture.fight.monsters[FOE].abilities[0].damage == Amount(1, 3)


@pytest.mark.parametrize(
    ("rank", "escalation_round", "expected_round"),
    [("boss", None, 5), ("elite", None, 0), ("boss", 0, 0), ("elite", 7, 7)],
)
def test_only_a_boss_escalates_by_default(rank, escalation_round, expected_round):
    library = load_builtin_library()
    entry = evolve(library.foes["ursa"], rank=rank, escalation_round=escalation_round)
    foe = combatants.build_foe(evolve(library, foes={"ursa": entry}), "ursa", "d6")
    assert foe.monster.escalation_round == expected_round
