"""Naturals on a scene's check change the Cool that the next fight starts with."""

import pytest

from engine.campaign.camp import StartMissionDecision
from engine.campaign.scenes import ApproachDecision
from tests.support.campaign_fixture import build_scene_toml, start_campaign_at_camp

CHECK = '{ label = "Leap", verb = "maneuver", skill = "jump", success = {}, failure = {} }'


@pytest.mark.parametrize(("cool", "face", "expected"), [(1, 10, 2), (1, 1, 0), (0, 1, 0)])
def test_scene_natural_changes_cool_by_one(cool, face, expected):
    runner = start_campaign_at_camp("roc", build_scene_toml(CHECK))
    runner.apply_decision(StartMissionDecision())
    runner.campaign.momentum, runner.dice.faces = cool, [face, face]
    runner.apply_decision(ApproachDecision(0))
    assert runner.build_scenario().momentum == expected
