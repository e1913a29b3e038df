import pytest

from engine.d6.attack import AttackAction
from engine.d6.equipment import TransformAction
from engine.d6.movement import MoveAction
from engine.dice.sources import SeededDice
from engine.model.action_context import ActionContext
from engine.model.actions import IllegalActionError, Question
from engine.runner import HUMAN_CONTROLLER, FightRunner
from engine.systems.common_actions import EndTurnAction
from engine.systems.damage import incapacitate_entity
from tests.support.d6_combatants import build_fight, build_hero


@pytest.fixture
def runner():
    fight = build_fight("A.BD...a", {"B": build_hero("Bay"), "D": build_hero("Dell")}).fight
    return FightRunner(
        fight, SeededDice(1), {0: HUMAN_CONTROLLER, 1: "tactician", 2: "tactician", 3: "random"}
    )


def test_human_is_asked_first_unless_a_teammate_is_prioritized(runner):
    assert runner.get_pending_question() == (HUMAN_CONTROLLER, Question("turn", (0,)))
    runner.prioritized_teammates = (2,)
    assert runner.get_pending_question() == ("tactician", Question("turn", (2,)))
    runner.apply_action(EndTurnAction(actor=2))
    assert runner.get_pending_question()[0] == HUMAN_CONTROLLER
    runner.apply_action(EndTurnAction(actor=0))
    assert runner.get_pending_question() == ("tactician", Question("turn", (1,)))


def test_undo_stops_at_the_last_roll(runner):
    runner.apply_action(AttackAction(actor=0, target=3))
    runner.apply_action(MoveAction(actor=0, to=1))
    runner.apply_action(TransformAction(actor=0))
    assert [runner.undo_action() for _ in range(3)] == [True, True, False]
    assert (runner.fight.at[0], runner.fight.weapon_modes[0], runner.action_history) == (
        0,
        "ranged",
        [AttackAction(actor=0, target=3)],
    )


def test_illegal_action_changes_nothing(runner):
    with pytest.raises(IllegalActionError, match="not theirs"):
        runner.apply_action(EndTurnAction(actor=3))
    assert (runner.action_history, runner.dice.roll_count) == ([], 0)


def test_human_control_transfers_to_a_teammate_when_the_hero_is_defeated(runner):
    assert runner.transfer_human_control() is None
    incapacitate_entity(runner.fight, ActionContext(runner.dice), "d6.incapacitate", entity_id=0)
    assert (runner.transfer_human_control(), runner.controllers[1], runner.transfer_human_control()) == (
        1,
        HUMAN_CONTROLLER,
        None,
    )


def test_seeded_dice_resume_from_a_roll_count():
    dice = SeededDice(5)
    faces = [dice.roll_die(10) for _ in range(20)]
    resumed = SeededDice(5, roll_count=12)
    assert [resumed.roll_die(10) for _ in range(8)] == faces[12:]
