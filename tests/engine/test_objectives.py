import pytest

from engine.d6.attack import AttackAction
from engine.d6.interaction import InteractAction
from engine.d6.movement import MoveAction
from engine.dice.amount import Amount
from engine.grid.board import Prop
from engine.model.abilities import Ability
from engine.model.scenario import Objective, Participant, Side
from engine.systems.common_actions import RetreatAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero


def get_result(fixture):
    return fixture.fight.outcome and fixture.fight.outcome.result


def skip_rounds(fixture, rounds):
    for _ in range(2 * rounds):
        assert get_result(fixture) is None
        fixture.end_side_turn()


def test_hold_objective_is_won_when_its_last_round_ends():
    fixture = build_fight("A.a", objective=Objective("hold", rounds=2))
    skip_rounds(fixture, rounds=2)
    assert get_result(fixture) == "Victory"


def test_fight_is_a_draw_after_thirty_rounds():
    fixture = build_fight("A.a")
    skip_rounds(fixture, rounds=30)
    assert get_result(fixture) == "Draw"


def test_pending_wave_delays_victory():
    fixture = build_fight(
        "A.ab", {"a": build_grimm(health=1), "b": Participant(build_grimm(), side=1, square=0, round=2)}
    )
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 1])
    fixture.end_side_turn()
    assert (get_result(fixture), fixture.fight.round, fixture.fight.is_active(2)) == (None, 2, True)


def test_escape_requires_every_active_hero_on_an_exit():
    fixture = build_fight("EEAB.a", {"B": build_hero("Bay")}, objective=Objective("escape"))
    fixture.apply_action(MoveAction(actor=0, to=0))
    assert get_result(fixture) is None
    fixture.apply_action(MoveAction(actor=1, to=1))
    assert get_result(fixture) == "Victory"


def test_exit_counts_only_from_its_opening_round():
    fixture = build_fight("EA.a", objective=Objective("escape", rounds=2))
    fixture.apply_action(MoveAction(actor=0, to=0))
    skip_rounds(fixture, rounds=1)
    assert get_result(fixture) == "Victory"


def build_escort_fight(**options):
    combatants = {"B": Participant(build_hero("Ward"), side=0, square=0, aura=0)}
    return build_fight("E.ABa", combatants, objective=Objective("escort", protected_entity=1), **options)


def test_escort_is_won_when_the_protected_entity_reaches_the_exit():
    fixture = build_escort_fight()
    fixture.apply_action(MoveAction(actor=1, to=0))
    assert get_result(fixture) == "Victory"


def test_escort_is_lost_when_the_protected_entity_is_defeated():
    fixture = build_escort_fight(ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=2, ability=0, target=1), dice=[6, 1])
    assert get_result(fixture) == "Defeat"


def build_rescue_fight():
    return build_fight(
        "@..ABa", {"B": build_hero("Ward")}, objective=Objective("rescue", rounds=2, protected_entity=1)
    )


def test_rescue_is_won_when_the_freed_captive_reaches_the_start():
    fixture = build_rescue_fight()
    fixture.apply_action(InteractAction(actor=0, interactable=1), dice=[4])
    assert "bound" in fixture.fight.statuses[1]
    fixture.apply_action(InteractAction(actor=0, interactable=1), dice=[5])
    skip_rounds(fixture, rounds=1)
    fixture.apply_action(MoveAction(actor=1, to=0))
    assert get_result(fixture) == "Victory"


def test_captive_cannot_be_attacked():
    fixture = build_rescue_fight()
    fixture.end_side_turn()
    assert (
        fixture.get_action_error(MonsterAbilityAction(actor=2, ability=0, target=1))
        == "nothing can affect it now"
    )


def test_rescue_is_lost_at_its_deadline():
    fixture = build_rescue_fight()
    skip_rounds(fixture, rounds=1)
    skip_rounds(fixture, rounds=1)
    assert get_result(fixture) == "Defeat"


def test_retreat_is_a_defeat():
    fixture = build_fight("Aa")
    fixture.apply_action(RetreatAction(actor=0))
    assert (get_result(fixture), fixture.fight.outcome.reason) == ("Defeat", "The team retreats.")


def test_retreat_ends_the_fight_while_two_other_factions_remain():
    combatants = {"a": build_grimm("Wolf", CLAW), "b": Participant(build_hero("Rival"), side=2, square=0)}
    fixture = build_fight(
        "Aab", combatants, sides=(Side("Us", 0), Side("Grimm", 1), Side("Them", 2)), opening=(6, 1, 2)
    )
    fixture.apply_action(RetreatAction(actor=0))
    assert fixture.fight.outcome.reason == "The team retreats."


def test_three_factions_are_mutual_enemies_in_initiative_order():
    combatants = {"a": build_grimm("Wolf", CLAW), "b": Participant(build_hero("Rival"), side=2, square=0)}
    fixture = build_fight(
        "Aab", combatants, sides=(Side("Us", 0), Side("Grimm", 1), Side("Them", 2)), opening=(2, 1, 6)
    )
    assert fixture.fight.turn_order == (2, 0, 1)
    assert fixture.get_action_error(AttackAction(actor=2, target=0)) is None
    assert fixture.get_action_error(AttackAction(actor=2, target=1)) is None


def test_scenery_blocks_its_square_until_it_is_triggered():
    interaction = Ability("topple", radius=10, damage=Amount(2), roll="power", difficulty=5)
    fixture = build_fight(
        "AP.ab", {"b": build_grimm()}, props=(Prop("scenery", "pillar", 1, interaction=interaction),)
    )
    assert fixture.get_action_error(MoveAction(actor=0, to=1))
    fixture.apply_action(InteractAction(actor=0, interactable=3), dice=[2, 3, 4])
    assert (fixture.fight.health[1], fixture.fight.health[2], fixture.fight.aura[0]) == (13, 20, 12)
    assert fixture.get_action_error(MoveAction(actor=0, to=1)) is None


@pytest.mark.parametrize(
    ("objective", "rounds", "expected_result"),
    [(Objective("hold", rounds=2), 2, "Victory"), (Objective(), 30, "Draw")],
)
def test_round_limit_applies_while_all_foes_are_pending(objective, rounds, expected_result):
    fixture = build_fight(
        "A..a", {"a": Participant(build_grimm(), side=1, square=0, round=99)}, objective=objective
    )
    assert fixture.fight.round == rounds
    fixture.end_side_turn()
    assert fixture.fight.outcome.result == expected_result
