"""The challenge's effect on fights and scenes, and Ironman."""

import pytest

from engine.campaign.fights import RetryMissionDecision
from engine.model.actions import IllegalActionError
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    RULESET_IDS,
    advance_to_question,
    build_scene_toml,
    conclude_fight,
    find_menu_item,
    open_pending_fight,
    start_campaign_at_camp,
)

OVERRIDE_TOML_TEMPLATE = """
[campaigns.test.challenges.{rules}]
standard = {{}}
hard = {{ {fields} }}
"""


def start_with_hard_challenge(rules, fields, challenge="hard", story=None):
    story = story or FIGHT_TOML_TEMPLATE.format(name="start")
    return start_campaign_at_camp(
        rules, story + OVERRIDE_TOML_TEMPLATE.format(rules=rules, fields=fields), challenge=challenge
    )


def measure_foes(runner):
    """Return the total health and total mean ability damage of the pending fight's foes."""
    advance_to_question(runner, "fight")
    foes = [member.combatant for member in runner.build_scenario().participants if member.combatant.monster]
    damage = sum(ability.damage.mean for foe in foes for ability in foe.monster.abilities)
    return sum(foe.stats.health for foe in foes), damage


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_campaigns_own_multipliers_apply_by_kind_of_fight(rules):
    standard, hard = (
        start_with_hard_challenge(rules, "health = 2, damage = 3, finale = 2", challenge)
        for challenge in ("standard", "hard")
    )
    for multiplier in (1, 2):
        health, damage = measure_foes(standard)
        assert measure_foes(hard) == (
            2 * multiplier * health,
            pytest.approx(3 * multiplier * damage, rel=0.1),
        )
        for runner in (standard, hard):
            conclude_fight(runner)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_the_built_in_challenges_are_in_order(rules):
    story, standard, hard = (
        measure_foes(start_campaign_at_camp(rules, challenge=name)) for name in ("story", "standard", "hard")
    )
    assert story[0] < standard[0] < hard[0]
    assert story[1] <= standard[1] <= hard[1]


def test_check_raises_the_target_number_of_a_scene():
    story = build_scene_toml('{ label = "Lift", verb = "force", skill = "lift", success = {}, failure = {} }')
    chances = []
    for challenge in ("standard", "hard"):
        runner = start_with_hard_challenge("d6", "check = 1", challenge, story)
        advance_to_question(runner, "scene")
        chances.append(find_menu_item(runner.build_menu(), "Lift").odds)
    assert chances[0] - chances[1] == pytest.approx(1 / 6)


def test_ironman_stores_no_checkpoint_to_retry():
    runner = start_campaign_at_camp(is_ironman=True)
    conclude_fight(runner, won=False, fight=open_pending_fight(runner).fight)
    assert runner.campaign.checkpoint is None
    with pytest.raises(IllegalActionError, match="Ironman"):
        runner.apply_decision(RetryMissionDecision())


def test_finale_aim_applies_only_to_the_finale():
    runners = [start_with_hard_challenge("roc", "finale_aim = 4", name) for name in ("standard", "hard")]
    for expected_gain in (0, 4):
        attacks = []
        for runner in runners:
            advance_to_question(runner, "fight")
            attacks.append(runner.build_scenario().participants[-1].combatant.stats.attack)
            conclude_fight(runner)
        assert attacks[1] - attacks[0] == expected_gain
