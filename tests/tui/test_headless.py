"""The public API in `tui.headless`, and its example in docs/policies.md."""

import re
from pathlib import Path

import pytest

from ai.playtest.autoplay import assign_policies, play_automated_fight
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from tui.headless import IllegalActionError, create_fight

both_rulesets = pytest.mark.parametrize("rules", ["d6", "roc"])


def play_first_candidates(fight, action_limit=10_000):
    events = []
    for _ in range(action_limit):
        if fight.result is None:
            events += fight.apply_action(fight.list_actions()[0])
    return events


def test_documented_example_plays_a_whole_fight(capsys):
    documentation = (Path(__file__).parents[2] / "docs/policies.md").read_text("utf-8")
    example = re.search(r"## Drive a fight from Python.*?```python\n(.*?)```", documentation, re.DOTALL)[1]
    exec(example, {})
    assert re.match(r"(Victory|Defeat|Draw) in round \d+$", capsys.readouterr().out.splitlines()[-1])


@both_rulesets
def test_first_candidate_plays_the_fight_that_the_simulator_plays(rules):
    fight, library = (
        create_fight("first-blood", rules=rules, seed=4, settings={"size": 2}),
        load_builtin_library(),
    )
    play_first_candidates(fight)
    scenario = build_skirmish_scenario(library, SkirmishConfig(rules, 4, "first-blood", size=2))
    expected = play_automated_fight(
        library.rules[rules], scenario, 4, assign_policies(scenario, "tactician", "tactician")
    ).fight
    assert (fight.result, fight.state.health, fight.state.at) == (
        expected.outcome.result,
        expected.health,
        expected.at,
    )
    assert (fight.question, fight.list_actions()) == (None, [])


@both_rulesets
def test_independent_clone_rolls_the_same_dice_unless_reseeded(rules):
    fight = create_fight("first-blood", rules=rules, seed=2, foe_ai="random", settings={"size": 2})
    play_first_candidates(fight, 5)
    combatants, clone, reseeded = fight.list_combatants(), fight.clone(), fight.clone(dice_seed=99)
    clone_events = play_first_candidates(clone, 15)
    assert fight.list_combatants() == combatants != clone.list_combatants()
    assert play_first_candidates(fight, 15) == clone_events != play_first_candidates(reseeded, 15)


def test_illegal_action_changes_nothing():
    fight = create_fight("first-blood", settings={"foes.beowolf.health": 77})
    combatants = fight.list_combatants()
    foe = next(combatant for combatant in combatants if combatant.name.startswith("Beowolf"))
    with pytest.raises(IllegalActionError, match="not theirs to decide"):
        fight.apply_action(EndTurnAction(foe.id))
    assert (fight.list_combatants(), foe.health) == (combatants, 77)
