from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge
from engine.d6.movement import MoveAction
from engine.dice.amount import Amount
from engine.grid.bitboard import encode_square
from engine.model.abilities import Ability
from engine.offers import build_action_menu_item
from engine.presentation.entity_text import build_intent_preview
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction, get_ability_readiness_error
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

POUNCE = Ability("pounce", damage=Amount(2), windup=True, every=2)
SLAM = Ability("slam", radius=5, damage=Amount(3), windup=True, every=3)


def build_fight_with_intent(ability, map_text="..A.a....B"):
    combatants = {
        "A": build_hero(loaded={"gravity": 1}),
        "B": build_hero("Bay"),
        "a": build_grimm("Wolf", CLAW, ability),
    }
    fixture = build_fight(map_text, combatants, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=2, ability=1, target=0))
    return fixture


def test_intents_are_prompted_before_the_heroes_act():
    assert build_fight("A.a", intents=True).fight.question.kind == "intent"


def test_unreachable_intent_is_rejected():
    fixture = build_fight("A........a", intents=True)
    assert (
        fixture.get_action_error(DeclareIntentAction(actor=1, ability=0, target=0))
        == "it cannot reach its target"
    )


def test_intent_preview_includes_odds():
    preview = build_intent_preview(build_fight_with_intent(POUNCE).fight, monster_id=2)
    assert (preview.verb, preview.target, round(preview.odds, 3), preview.is_windup) == (
        "pounce",
        0,
        0.833,
        True,
    )


def test_monster_can_only_execute_its_declared_intent():
    fixture = build_fight_with_intent(POUNCE)
    fixture.end_side_turn()
    for other_action in (
        EndTurnAction(actor=2),
        MonsterAbilityAction(actor=2, ability=0, target=0, approach_square=encode_square(3, 0)),
        MonsterAbilityAction(actor=2, ability=1, target=1, approach_square=encode_square(8, 0)),
    ):
        assert fixture.get_action_error(other_action) == "it must hold to its intent"
    fixture.apply_action(
        MonsterAbilityAction(actor=2, ability=1, target=0, approach_square=encode_square(3, 0)),
        dice=[6, 1, 1],
    )
    assert fixture.fight.aura[0] == 10


def test_spoiled_intent_leaves_only_the_basic_attack():
    fixture = build_fight_with_intent(POUNCE)
    hold_action = UseDustAction(actor=0, dust=(Cartridge("gravity", 2),))
    assert "spoils wo" in build_action_menu_item(fixture.fight, hold_action).badges
    fixture.apply_action(hold_action, dice=[6])
    fixture.end_side_turn()
    assert fixture.log_text.endswith("Wolf's pounce is spoiled: it cannot reach its target.")
    assert get_ability_readiness_error(fixture.fight, monster_id=2, ability_index=1)
    assert not get_ability_readiness_error(fixture.fight, monster_id=2, ability_index=0)


def test_area_intent_keeps_its_aim_square():
    fixture = build_fight_with_intent(SLAM, "A.a...B..\n.........")
    fixture.apply_action(MoveAction(actor=1, to=encode_square(3, 0)))
    assert not build_action_menu_item(fixture.fight, MoveAction(actor=0, to=encode_square(1, 0))).badges
    fixture.end_side_turn()
    assert fixture.fight.due.aim_square == 0
    fixture.apply_action(fixture.fight.due, dice=[6, 1, 1, 1])
    assert (fixture.fight.aura[0], fixture.fight.aura[1]) == (9, 12)


def test_area_intent_preview_targets_an_entity_still_in_the_area():
    fixture = build_fight_with_intent(SLAM, "A.a...B..\n.........")
    fixture.apply_action(MoveAction(actor=1, to=encode_square(0, 1)))
    assert build_intent_preview(fixture.fight, monster_id=2).target == 0
    fixture.apply_action(MoveAction(actor=0, to=encode_square(5, 1)))
    preview = build_intent_preview(fixture.fight, monster_id=2)
    assert (preview.target, preview.spoiled_reason) == (1, "")


def test_leaving_the_area_spoils_the_intent():
    fixture = build_fight_with_intent(SLAM)
    assert build_action_menu_item(fixture.fight, MoveAction(actor=0, to=0)).badges == ("spoils wo",)
    fixture.apply_action(MoveAction(actor=0, to=0))
    fixture.end_side_turn()
    assert "no one is left in the area" in fixture.log_text


def test_undeclared_windup_is_rejected():
    fixture = build_fight("Aa", {"a": build_grimm("Wolf", CLAW, POUNCE)}, ambush_side=1)
    assert (
        fixture.get_action_error(MonsterAbilityAction(actor=1, ability=1, target=0))
        == "must be declared a turn ahead"
    )


def test_ability_cannot_be_declared_during_its_cooldown():
    fixture = build_fight_with_intent(POUNCE)
    fixture.end_side_turn()
    fixture.apply_action(fixture.fight.due, dice=[1])
    fixture.end_side_turn()
    assert (
        fixture.get_action_error(DeclareIntentAction(actor=2, ability=1, target=0)) == "not ready again yet"
    )
    fixture.apply_action(DeclareIntentAction(actor=2, ability=None, target=0))
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert fixture.get_action_error(DeclareIntentAction(actor=2, ability=1, target=0)) is None
