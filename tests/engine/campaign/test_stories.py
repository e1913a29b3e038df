"""The built-in campaigns and campaign validation."""

import json
from random import Random
from typing import get_args

import pytest
from attrs import evolve

from content.factories import campaigns
from content.library import ContentError, load_builtin_library
from content.validation.story import MAX_APPROACHES
from engine.campaign.builder.hero_generator import generate_team_draft
from engine.campaign.camp import ScavengeDecision, StartMissionDecision, list_unlocked_camp_scenes
from engine.campaign.decisions import get_decision_error
from engine.campaign.fights import AcceptDefeatDecision, StartFightDecision
from engine.campaign.leveling import AcceptLevelUpsDecision
from engine.campaign.recruitment import RecruitDecision
from engine.campaign.runner import CampaignRunner
from engine.campaign.scenes import ApproachDecision
from engine.campaign.team_selection import SelectHeroDecision
from engine.definitions.story_schema import ApproachSkill, ApproachVerb
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    RULESET_IDS,
    build_scene_toml,
    build_story_library,
    play_random_decision,
)
from tui.cli.main import main

MAX_PLAYTHROUGHS = 150
DEFAULT_DECISIONS = {
    "fight": StartFightDecision(),
    "defeat": AcceptDefeatDecision(),
    "recruiting": RecruitDecision(0),
    "levelling": AcceptLevelUpsDecision(),
}


@pytest.mark.parametrize("name", load_builtin_library().campaigns)
def test_builtin_campaign_passes_validation(name):
    assert campaigns.validate_campaign(load_builtin_library(), name) == []


def test_main_campaign_meets_content_minimums():
    content = campaigns.build_campaign_content(
        load_builtin_library(), "d6", campaigns.find_longest_campaign_id(load_builtin_library())
    )
    scenes = [scene for act in content.acts for scene in act.scenes.values() if not scene.unlock]
    approaches = [approach for scene in scenes for approach in scene.approaches]
    assert {approach.verb for approach in approaches} >= set(get_args(ApproachVerb))
    assert {approach.skill for approach in approaches} >= set(get_args(ApproachSkill))
    assert len({act for act, _ in content.missions}) >= 3
    assert (len(content.missions) >= 12, len(scenes) >= 40, len(content.endings) >= 2) == (True,) * 3


def play_random_campaign(runner, rng):
    """Play random decisions to an ending and return the visited scene, fight and ending ids."""
    campaign, visited_ids = runner.campaign, set()
    fights = {id(story_fight): name for name, story_fight in campaign.content.fights.items()}
    runner.apply_decision(SelectHeroDecision(actor=rng.randrange(4)))
    while not campaign.ending:
        question = campaign.question
        if runner.question_kind == "camp":
            decisions = [
                *list_unlocked_camp_scenes(campaign),
                *([ScavengeDecision()] if rng.random() < 0.3 else []),
                StartMissionDecision(),
            ]
            runner.apply_decision(
                next(decision for decision in decisions if not get_decision_error(campaign, decision))
            )
        elif runner.question_kind == "scene":
            visited_ids.add(question.scene)
            decisions = [ApproachDecision(index) for index in range(MAX_APPROACHES)]
            runner.apply_decision(
                rng.choice([decision for decision in decisions if not get_decision_error(campaign, decision)])
            )
        elif runner.question_kind in DEFAULT_DECISIONS and not runner.is_fighting:
            runner.apply_decision(DEFAULT_DECISIONS[runner.question_kind])
        else:
            visited_ids.update([fights[id(question.story_fight)]] if runner.is_fighting else [])
            play_random_decision(runner, rng)
    return visited_ids | {campaign.ending}


@pytest.mark.parametrize(
    "name", [name for name, spec in load_builtin_library().campaigns.items() if not spec.region]
)
def test_play_reaches_every_scene_fight_and_ending(name):
    """Uses real decisions from the start of the campaign, with random fight outcomes."""
    contents = [
        evolve(campaigns.build_campaign_content(load_builtin_library(), rules, name), arcs={}, lines={})
        for rules in RULESET_IDS
    ]
    unvisited_ids = {*contents[0].scenes, *contents[0].fights, *contents[0].endings}
    # Later alternatives are rare in random play. test_personal_stories.py reaches each of them.
    unvisited_ids -= {scene_id for scene_id, scene in contents[0].scenes.items() if scene.again}
    if name != campaigns.find_longest_campaign_id(load_builtin_library()):
        # A short campaign does not unlock every camp scene.
        unvisited_ids -= load_builtin_library().acts["camp-life"].scenes.keys()
    for seed in range(MAX_PLAYTHROUGHS):
        content, rng = contents[seed % 2], Random(seed)
        runner = CampaignRunner.start_campaign(content, seed, generate_team_draft(content, rng))
        unvisited_ids -= play_random_campaign(runner, rng)
        if not unvisited_ids:
            return
    assert unvisited_ids == set()


@pytest.mark.parametrize(
    ("story", "key", "text"),
    [
        (
            build_scene_toml().replace('go = "brawl"', ""),
            "scenes.start.approaches[0].success",
            "leads nowhere",
        ),
        (
            build_scene_toml('{ label = "a", success.go = "brawll" }'),
            "approaches[0].success.go",
            "did you mean brawl",
        ),
        (build_scene_toml() + FIGHT_TOML_TEMPLATE.format(name="lost"), "fights.lost", "nothing leads here"),
        (
            build_scene_toml() + '[acts.test.endings.x]\ntitle = ""\ntext = ""',
            "endings.x",
            "nothing leads here",
        ),
        (build_scene_toml() + 'victory.go = "start"', "scenes.start", "back to itself"),
        (build_scene_toml('{ label = "{heor}", success = {} }'), "approaches[0].label", "did you mean hero"),
        (build_scene_toml('{ label = "a", needs.flags = ["x"], success = {} }'), "needs", "nothing sets"),
        (build_scene_toml('{ label = "a", verb = "lie", success = {} }'), "approaches[0]", "all of `verb`"),
        (build_scene_toml(*['{ label = "a", success = {} }'] * 3), "approaches", "two to four"),
        (build_scene_toml().replace("beowolf", "beowulf"), "fights.brawl.foes", "did you mean beowolf"),
        (build_scene_toml('{ label = "a", success.fight.map = "mine" }'), "fight.map", "unknown map"),
        (build_scene_toml().replace("count = 3", "count = 300"), "fights.brawl", "at most"),
        (
            build_scene_toml()
            + '[acts.test.missions.x]\nname = "{hero}"\nplace = ""\nabout = ""\nstart = "last"',
            "missions.x.name",
            "not filled here",
        ),
        (build_scene_toml() + FIGHT_TOML_TEMPLATE.format(name="good"), "endings.good", "already taken"),
    ],
)
def test_validation_reports_the_key_of_each_problem(story, key, text):
    library = build_story_library(story)
    assert [
        problem
        for problem in campaigns.validate_campaign(library, "test")
        if problem[0].endswith(key) and text in problem[1]
    ]
    with pytest.raises(ContentError, match=text):
        campaigns.build_campaign_content(library, "d6", "test")


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_sim_campaign_reports_rule_usage(rules, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    assert main(f"sim --campaign milk-run --runs 2 --jobs 1 --seed 1 --json --rules {rules}".split()) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["runs"], report["finished"], report["mean_missions"] >= 2) == (2, 2, True)
    assert report["wins"] == report["endings"].get("delivered", 0)
    expected = {
        "d6": "attributes aura leader milestone npc budget",
        "roc": "attributes styles advance recovery",
    }
    assert {f"{rules}.{name}" for name in expected[rules].split()} <= report["usage"].keys()
    assert report["usage"].keys() <= load_builtin_library().rulebook.keys()


def test_sim_campaign_generates_legal_teams_under_overridden_limits(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    dust_limit_flags = "--set rules.d6.loaded=1 --set rules.d6.carried=0"
    assert main(f"sim --campaign milk-run --runs 3 --jobs 1 --seed 1 --json {dust_limit_flags}".split()) == 0
    assert json.loads(capsys.readouterr().out)["finished"] == 3
