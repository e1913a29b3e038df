"""Interactions between rules: grapples, Dust, counters, tier picks and cleansing."""

from attrs import evolve

from engine.model.abilities import Ability, Effect
from engine.offers import menu_for
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.cool import PunAction
from engine.roc.defense import DefendAction
from engine.roc.defense_reaction import ReactAction
from engine.roc.empower import EmpowerAction
from engine.roc.grapple import GrappleAction, ReleaseGrappleAction
from engine.roc.movement import MoveAction
from engine.roc.semblance import SemblanceAction
from engine.systems.monster_abilities import MonsterAbilityAction
from engine.systems.status_effects import set_status
from tests.support.roc_combatants import build_fight, build_foe, build_hero, get_health_lost

FREEZE = AttackAction(actor=0, target=1, attack_type="melee", element="ice", form="crystal")


def find_menu_item(menu, label_prefix):
    return next(option for option in menu.options if option.label.startswith(label_prefix))


def reach_counter_prompt(**combatants):
    fixture = build_fight(**combatants)
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    fixture.apply_action(DefendAction(actor=0, defense_type="dust"), dice=[9, 9])
    return fixture


def test_counter_grapple_holds_immediately():
    fixture = reach_counter_prompt()
    fixture.apply_action(ReactAction(actor=0, action=GrappleAction(actor=0, target=1)), dice=[6, 6])
    assert fixture.get_action_error(MoveAction(actor=1, to=3)) == "held in place"


def test_counter_can_use_a_phial_effect():
    fixture = reach_counter_prompt(A=build_hero("ice"))
    submenu = find_menu_item(menu_for(fixture.fight, 0), "Something else").open_submenu()
    assert find_menu_item(submenu, "Ice phial: freeze").disabled_reason is None


def test_freeze_on_a_grappled_foe_outlasts_the_grapple():
    fixture = build_fight(A=build_hero("ice"))
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[6, 6])
    fixture.apply_action(FREEZE, dice=[5, 5, 1])
    fixture.apply_action(ReleaseGrappleAction(actor=0))
    fixture.end_side_turn()
    assert fixture.get_action_error(MoveAction(actor=1, to=3)) == "held in place"
    fixture.end_side_turn()
    assert "held" not in fixture.fight.statuses[1]


def test_held_from_another_source_keeps_its_expiry_after_release():
    fixture = build_fight()
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[6, 6])
    set_status(fixture.fight, 1, "held", until=fixture.fight.get_next_turn(1))
    fixture.apply_action(ReleaseGrappleAction(actor=0))
    fixture.end_side_turn()
    assert fixture.get_action_error(MoveAction(actor=1, to=3)) == "held in place"
    fixture.end_side_turn()
    assert "held" not in fixture.fight.statuses[1]


def test_frozen_foe_stays_held_when_it_breaks_a_grapple_in_its_own_turn():
    fixture = build_fight(A=build_hero("ice"))
    fixture.apply_action(FREEZE, dice=[5, 5, 1])
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[6, 6])
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[2, 2])
    assert fixture.fight.grapples == {}
    assert fixture.get_action_error(MoveAction(actor=1, to=3)) == "held in place"


def test_dispatch_does_not_maximize_collision_damage():
    fixture = build_fight("b..Aa", cool=1, a=build_foe(defense=5))
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[6, 6, 1])
    fixture.apply_action(
        AttackAction(actor=0, target=1, attack_type="throw", collision_target=2), dice=[9, 9, 9]
    )
    for pick in ("dispatch", "cripple", "stagger"):
        fixture.apply_action(PickTierAction(actor=0, pick=pick))
    fixture.apply_action(PickTierAction(actor=0, pick="confuse"), dice=[1, 2])
    assert get_health_lost(fixture, entity_id=2) == 1 + 2 + 3


def test_boost_menu_offers_the_throw():
    fixture = build_fight(cool=1)
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[6, 6, 1])
    menu = menu_for(fixture.fight, 0)
    assert find_menu_item(find_menu_item(menu, "Boost").open_submenu(), "Throw").action == AttackAction(
        actor=0, target=1, attack_type="throw", boost=True
    )


def test_charge_menu_offers_the_throw():
    fixture = build_fight(cool=1)
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[6, 6, 1])
    menu = menu_for(fixture.fight, 0)
    submenu = find_menu_item(find_menu_item(menu, "Charge").open_submenu(), "Others at 2").open_submenu()
    assert find_menu_item(submenu, "Throw").action == AttackAction(
        actor=0, target=1, attack_type="throw", charge=2
    )


def test_cleanse_does_not_recover_a_thrown_weapon():
    fixture = build_fight(
        "A...a", A=build_hero(power=Ability("Mend", "self", effects=(Effect("cleanse"),), difficulty=10))
    )
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="thrown"), dice=[2, 2])
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0), dice=[5, 5])
    assert "disarmed" in fixture.fight.statuses[0]


def test_success_by_empowering_allows_a_pun_if_pun_margin_is_zero():
    fixture = build_fight()
    fixture.fight.config = evolve(fixture.fight.config, pun_margin=0)
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0), dice=[2, 2])
    assert fixture.fight.question.kind == "empower"
    fixture.apply_action(EmpowerAction(actor=0, spends_aura=True), dice=[9])
    assert fixture.get_action_error(PunAction(actor=0, text="Aura we there yet?")) is None
