"""The built-in campaign: its size, its variety, and pages that fit the screen."""

from typing import get_args

import pytest

from content.factories import combatants
from content.factories.campaigns import validate_campaign
from content.library import load_builtin_library
from content.validation.story import iter_story_node_results
from engine.definitions.story_schema import ApproachSkill, ApproachVerb, Requirements
from engine.model.scenario import ObjectiveKind
from engine.setup.character_spec import DRIVES

LIBRARY = load_builtin_library()
CAMPAIGN_ID = "grey-salt"
ACTS = [act for name in LIBRARY.campaigns[CAMPAIGN_ID].acts if (act := LIBRARY.acts[name]).missions]
MISSIONS = [mission for act in ACTS for mission in act.missions.values()]
SCENES = {name: scene for act in ACTS for name, scene in act.scenes.items()}
FIGHTS = [fight for act in ACTS for fight in act.fights.values()]
ENDINGS = [ending for act in ACTS for ending in act.endings.values()]
APPROACHES = [approach for scene in SCENES.values() for approach in scene.approaches]
RESULTS = [result for node in (*SCENES.values(), *FIGHTS) for _, result in iter_story_node_results(node)]


def test_the_story_has_no_problems():
    assert validate_campaign(LIBRARY, CAMPAIGN_ID) == []


def test_the_story_has_the_minimum_length_on_every_path():
    assert len(ACTS) == 3
    assert sum(mission.needs == Requirements() for mission in MISSIONS) >= 12
    assert len(SCENES) >= 40
    assert len(ENDINGS) >= 3


def test_every_verb_and_skill_is_used_at_least_twice():
    verbs, skills = [approach.verb for approach in APPROACHES], [approach.skill for approach in APPROACHES]
    assert [verb for verb in get_args(ApproachVerb) if verbs.count(verb) < 2] == []
    assert [skill for skill in get_args(ApproachSkill) if skills.count(skill) < 2] == []


def test_character_options_unlock_approaches():
    needs = [approach.needs for approach in APPROACHES]
    for field in ("dust", "effects", "drives"):
        assert sum(bool(getattr(need, field)) for need in needs) >= 3, field
    assert any(need.faunus for need in needs)
    assert {fit for approach in APPROACHES for fit in approach.fits} >= set(DRIVES)


def test_results_use_every_fight_modifier():
    fight_modifiers = [result.fight for result in RESULTS]
    assert {modifiers.ambush for modifiers in fight_modifiers} == {None, "team", "foes"}
    assert (
        min(modifiers.foes for modifiers in fight_modifiers)
        < 0
        < max(modifiers.foes for modifiers in fight_modifiers)
    )
    assert any(modifiers.map for modifiers in fight_modifiers)
    assert any(modifiers.allies for modifiers in fight_modifiers)


def test_results_use_every_improvement():
    assert {result.improve for result in RESULTS} == {None, "weapon", "semblance"}


def test_some_missions_are_conditional():
    assert sum(mission.needs != Requirements() for mission in MISSIONS) >= 4


def test_every_flag_that_is_set_is_tested():
    pages = [
        scene for name in LIBRARY.campaigns[CAMPAIGN_ID].acts for scene in LIBRARY.acts[name].scenes.values()
    ]
    asides = [aside for page in (*pages, *ENDINGS) for aside in page.asides]
    asides += [aside for act in ACTS for aside in act.ending_asides]
    branches = [branch for result in RESULTS for branch in result.branches]
    conditional_parts = (*MISSIONS, *pages, *APPROACHES, *asides, *branches)
    tested_flags = {
        flag
        for part in conditional_parts
        for flag in part.needs.flags + part.needs.without + part.needs.personal
    }
    assert {flag for result in RESULTS for flag in result.set} - tested_flags == set()


def test_the_threat_changes_the_last_act():
    nodes = (*ACTS[-1].scenes.values(), *ACTS[-1].fights.values())
    threats = [
        branch.needs.threat
        for node in nodes
        for _, result in iter_story_node_results(node)
        for branch in result.branches
    ]
    assert 0 < max(threats) <= LIBRARY.campaigns[CAMPAIGN_ID].clock


def test_the_story_fights_have_the_required_variety():
    assert {fight.objective for fight in FIGHTS} == set(get_args(ObjectiveKind))
    foe_ids = {wave.id for fight in FIGHTS for wave in fight.foes}
    assert {name for name in foe_ids if LIBRARY.foes[name].rank == "boss"} == {
        "death-stalker", "queen-lancer", "nuckelavee", "petra-gigas", "paladin", "ringleader",
    }  # fmt: skip
    assert len({fight.map for fight in FIGHTS}) >= 12
    assert len({party.team for fight in FIGHTS if fight.objective == "bout" for party in fight.teams}) >= 3


@pytest.mark.parametrize("rules", LIBRARY.rules)
def test_allies_and_wards_are_legal(rules):
    ally_ids = {ally for result in RESULTS for ally in result.fight.allies}
    for name in ally_ids | {fight.ward for fight in FIGHTS if fight.ward}:
        assert (
            LIBRARY.rules[rules].list_character_creation_errors([combatants.build_hero(LIBRARY, name, rules)])
            == []
        ), name


def test_pages_are_short_enough_for_a_small_screen():
    assert [name for name, scene in SCENES.items() if len(scene.text.split()) > 100] == []
    assert [result.text for result in RESULTS if len(result.text.split()) > 50] == []
    assert [approach.label for approach in APPROACHES if len(approach.label) > 44] == []
