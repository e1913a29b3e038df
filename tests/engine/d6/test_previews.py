"""Previews equal results."""

from itertools import product
from random import Random
from statistics import fmean

import pytest

from engine import flow
from engine.d6.attack import AttackAction
from engine.d6.character_action import UseDustAction
from engine.d6.combo import ComboAction, ComboPartner, JoinComboAction
from engine.d6.dust import Cartridge
from engine.d6.dust_menus import DustSelection
from engine.d6.semblance import SemblanceAction
from engine.d6.transform_attack import TransformAndAttackAction
from engine.dice.amount import Amount
from engine.dice.rolls import format_percent
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.events import DamageEvent, RollEvent
from engine.model.statuses import NEVER_EXPIRES
from engine.systems.status_effects import set_status
from tests.support.d6_combatants import build_fight, build_grimm, build_hero, build_status_ability
from tests.support.fight_fixture import ScriptedDice

COMBO = ComboAction(actor=0, target=2, partners=(ComboPartner(1),))
FIRE = Cartridge("fire", target=1)


def test_dust_odds_include_expose_from_same_action():
    hero = build_hero(weak=build_status_ability("weakened", amount=3), loaded={"fire": 1})
    fixture = build_fight("A.a", {"A": hero, "a": build_grimm(agility=2)})
    expose = SemblanceAction(actor=0, strong=False, target=1)
    assert DustSelection(fixture.fight, expose, 1, ()).list_dust_menu_items()[0].odds == 1
    action = SemblanceAction(actor=0, strong=False, target=1, dust=(FIRE,))
    assert action.build_preview(fixture.fight).detail.endswith("+2d6 100%")
    fixture.apply_action(action, dice=[1, 2, 2])
    assert fixture.fight.health[1] == 16


def test_strike_odds_include_earlier_effect_of_same_ability():
    effects = (Effect("status", Amount(0, 3), "weakened"), Effect("strike", Amount(0, 1)))
    hero = build_hero(weak=Ability("feint", effects=effects))
    fight = build_fight("A.a", {"A": hero, "a": build_grimm(agility=2)}).fight
    assert SemblanceAction(actor=0, strong=False, target=1).build_preview(fight).odds == 1


def test_dust_alone_shows_damage_of_all_fire_cartridges():
    fight = build_fight("A.a", {"A": build_hero(loaded={"fire": 2})}).fight
    assert UseDustAction(0, dust=(FIRE, FIRE)).build_preview(fight).outcome == "+4d6"


def test_combo_on_last_aura_point_shows_incapacitation():
    fixture = build_fight("AB.a", {"B": build_hero("Bay"), "a": build_hero("Rival", aura=1)})
    assert COMBO.build_preview(fixture.fight).outcome == "2d6 down 100%"
    fixture.apply_action(COMBO)
    fixture.apply_action(JoinComboAction(1), dice=[1, 1, 1, 1])
    assert fixture.fight.defeat_states[2] == "down"


def build_random_duel(rng):
    agility, vitals = rng.randrange(4), rng.choice([1, 2, 4, 7, 30])
    traits = rng.choice([{}, {"armoured": 2}, {"swarm": 3}, {"bulletproof": 3}, {"bladeproof": 3}])
    foe = rng.choice(
        [build_hero("Rival", (0, 0, agility, 0)), build_grimm(health=vitals, agility=agility, traits=traits)]
    )
    fight = build_fight("AaB", {"B": build_hero("Bay", keen="melee", mode="melee"), "a": foe}).fight
    if not fight.is_monster(2):
        fight.aura[2] = min(vitals - 1, 12)
    for status in rng.sample(["shielded", "cover", "weakened"], rng.randrange(3)):
        set_status(fight, 2, status, until=NEVER_EXPIRES, amount=2)
    return fight


def play_with_faces(fight, action, faces):
    fight, context = fight.clone_state(), ActionContext(ScriptedDice())
    context.dice.faces.extend(faces)
    flow.apply_action(fight, action, context)
    if action is COMBO:
        flow.apply_action(fight, JoinComboAction(1), context)
    return {
        "hit": next(event.result.success for event in context.events if isinstance(event, RollEvent)),
        "avg": sum(event.amount for event in context.events if isinstance(event, DamageEvent)),
        "break": not fight.aura[2],
        "down": 2 in fight.defeat_states,
        "kill": 2 in fight.defeat_states,
    }


@pytest.mark.parametrize("seed", range(36))
def test_preview_equals_mean_over_all_dice(seed):
    fight = build_random_duel(Random(seed))
    action, die_count = [(AttackAction(0, 2), 2), (TransformAndAttackAction(0, 2), 3), (COMBO, 4)][seed % 3]
    results = [play_with_faces(fight, action, faces) for faces in product(range(1, 7), repeat=die_count)]
    means = {key: fmean(result[key] for result in results) for key in results[0]}
    preview = action.build_preview(fight)
    assert preview.odds == pytest.approx(means["hit"])
    if preview.outcome == "takes them down":
        assert means["down"] == means["hit"]
        return
    _, measure, value = preview.outcome.split()
    if measure == "avg":
        assert float(value) == pytest.approx(means["avg"], abs=0.051)
    else:
        assert value in {format_percent(means[measure] + error) for error in (-1e-9, 0, 1e-9)}
    assert measure in ("down", "kill") or means["down"] < 0.05
