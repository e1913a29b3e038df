import pytest

from engine.d6.attack import AttackAction
from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from engine.model.components import MonsterPhase
from engine.model.scenario import Participant
from engine.systems.monster_abilities import MonsterAbilityAction, plan_ability_action
from engine.systems.status_effects import set_status
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero


def build_effect_ability(verb, amount=0, **ability):
    return Ability(verb, **{"reach": 60} | ability, effects=(Effect(verb, Amount(0, amount)),))


@pytest.mark.parametrize(
    ("traits", "face", "health"), [({"armoured": 2}, 5, 17), ({"armoured": 2}, 1, 19), ({"swarm": 3}, 6, 17)]
)
def test_mitigating_trait_reduces_damage(traits, face, health):
    fixture = build_fight("Aa", {"a": build_grimm(traits=traits)})
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, face])
    assert fixture.fight.health[1] == health


@pytest.mark.parametrize(("sheet", "faces", "aura"), [({"mode": "melee"}, (6, 1, 1), 10), ({}, (6, 1), 12)])
def test_spines_damage_only_melee_attackers(sheet, faces, aura):
    fixture = build_fight("Aa", {"A": build_hero(**sheet), "a": build_grimm(traits={"spined": 2})})
    fixture.apply_action(AttackAction(actor=0, target=1), dice=faces)
    assert fixture.fight.aura[0] == aura


def test_pack_trait_adds_to_hit_when_an_ally_is_adjacent():
    fixture = build_fight("aAb", {"a": build_grimm(traits={"pack": 1}), "b": build_grimm()}, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[1, 3])
    assert "+1 pack = 4 vs dodge 4, hit" in fixture.log_text


def test_attack_is_usable_once_per_round():
    fixture = build_fight("Aa", ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[1])
    assert (
        fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0)) == "not ready again yet"
    )


def test_rush_extends_the_approach_distance():
    fixture = build_fight(
        "A.........a",
        {"a": build_grimm("Boar", CLAW, Ability("charge", damage=Amount(1), rush=15))},
        ambush_side=1,
    )
    assert plan_ability_action(fixture.fight, monster_id=1, ability_index=0, target=0) is None
    assert plan_ability_action(fixture.fight, monster_id=1, ability_index=1, target=0).approach_square == 1


def test_melee_attack_grounds_a_flyer_until_its_next_turn():
    fixture = build_fight("Aa", {"a": build_grimm(traits={"flying": 0})}, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[1])
    fixture.end_side_turn()
    assert not fixture.fight.is_flying(1)
    fixture.end_side_turn()
    assert fixture.fight.is_flying(1)


def test_relentless_monster_cannot_be_stunned_in_consecutive_turns():
    fixture = build_fight(
        "Aa", {"A": build_hero(loaded={"electricity": 3}), "a": build_grimm(traits={"relentless": 0})}
    )
    stunned = []
    for _ in range(3):
        fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("electricity", 1),)), dice=[1])
        stunned.append("stunned" in fixture.fight.statuses[1])
        fixture.end_side_turn()
        fixture.end_side_turn()
    assert stunned == [True, False, True]


def test_phase_effects_apply_at_the_health_threshold():
    phase = MonsterPhase(50, "It howls.", (Effect("summon"), Effect("shed", status="armoured")))
    combatants = {
        "a": build_grimm(health=12, traits={"armoured": 1}, phases=(phase,)),
        "b": Participant(build_grimm("Cub"), side=1, square=0, summoner=1),
    }
    fixture = build_fight("A..a.b", combatants)
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 6])
    assert 2 not in fixture.fight.at
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 2])
    assert (fixture.fight.is_active(2), fixture.fight.statuses[1]) == (True, {})


def test_puppet_effect_damages_the_nearest_ally():
    fixture = build_fight(
        "AB..D.a",
        {
            "B": build_hero("Bay"),
            "D": build_hero("Dell"),
            "a": build_grimm("Geist", build_effect_ability("puppet", amount=4)),
        },
        ambush_side=1,
    )
    fixture.apply_action(MonsterAbilityAction(actor=3, ability=0, target=0), dice=[6])
    assert [fixture.fight.aura[entity_id] for entity_id in range(3)] == [12, 8, 12]


def test_pull_stops_adjacent_to_the_user():
    fixture = build_fight(
        "A....a", {"a": build_grimm("Eel", build_effect_ability("pull", amount=60))}, ambush_side=1
    )
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[6])
    assert fixture.fight.at[0] == 4


def test_steady_monster_is_not_pushed():
    fixture = build_fight(
        "Aa...", {"A": build_hero(loaded={"wind": 1}), "a": build_grimm(traits={"steady": 0})}
    )
    fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("wind", 1),)), dice=[1])
    assert fixture.fight.at[1] == 1


@pytest.mark.parametrize("order", [1, -1])
def test_short_strong_status_decays_to_the_long_weak_one(order):
    fixture = build_fight("A.........a")
    current_turn = fixture.fight.turn
    for until, amount in [(current_turn + 2, 1), (current_turn, 5)][::order]:
        set_status(fixture.fight, 1, "armoured", until=until, amount=amount)
    amounts = []
    for _ in range(4):
        amounts.append(getattr(fixture.fight.statuses[1].get("armoured"), "amount", 0))
        fixture.end_side_turn()
    assert amounts == [5, 1, 1, 0]
