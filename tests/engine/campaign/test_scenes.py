"""Story scenes: checks, requirements, consequences and placeholders."""

from functools import partial

import pytest
from attrs import evolve

from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.presentation.templates import iter_placeholder_errors
from engine.model.actions import IllegalActionError
from engine.model.events import RollEvent
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    RULESET_IDS,
    advance_to_question,
    build_scene_toml,
    conclude_fight,
    find_menu_item,
    get_page_text,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)

TALK_APPROACH_TOML = """{ label = "Talk", verb = "convince", skill = "influence", fits = ["glory"],
    success = { text = "{actor} does it.", lien = 30, set = ["friend"],
        fight = { ambush = "team", foes = -1 } },
    failure = { text = "No.", aura = -50, threat = 1, fight = { ambush = "foes", map = "dust-mine" } } }"""
TALK_APPROACH_TOML = " ".join(TALK_APPROACH_TOML.split())


def configure_member(hero_index, draft):
    """Give hero 2 the best social stats and the only "glory" drive, and hero 3 the only Dust."""
    d6, roc = draft.sheets["d6"], draft.sheets["roc"]
    scores = [(0, 3, 1, -1), (-1, 0, 3, 1), (3, -1, 0, 1), (1, -1, 3, 0)][hero_index]
    d6 = evolve(
        d6, faunus=None, **dict(zip(("leadership", "knowledge", "agility", "power"), scores, strict=True))
    )
    names = ("strength", "agility", "willpower", "perception")
    roc = evolve(roc, **dict(zip(names, (0, 1, 5, 4) if hero_index == 2 else (5, 4, 0, 1), strict=True)))
    roc = evolve(roc, endurance=3, discipline=2, dust=("ice",) if hero_index == 3 else (), specializations=())
    d6 = evolve(d6, loaded={"ice": 1} if hero_index == 3 else {}, carried={})
    spec = evolve(draft.spec, name=f"H{hero_index}", drive="glory" if hero_index == 2 else "home")
    return evolve(draft, spec=spec, sheets={"d6": d6, "roc": roc})


def start_scene(rules, *approaches):
    runner = start_campaign_at_camp(rules, build_scene_toml(*approaches), transform_member=configure_member)
    select_by_labels(runner, "Set out")
    return runner


def list_foes(scenario):
    return [member for member in scenario.participants if member.side]


@pytest.mark.parametrize(("rules", "sides", "dice", "bonus"), [("d6", 6, 1, 3), ("roc", 10, 2, 9)])
def test_best_hero_rolls_at_the_previewed_odds(rules, sides, dice, bonus):
    runner = start_scene(rules, TALK_APPROACH_TOML)
    item, threshold = (
        find_menu_item(runner.build_menu(), "Talk"),
        runner.campaign.content.config.difficulties["fair"],
    )
    outcomes = [[a, b][:dice] for a in range(1, sides + 1) for b in range(1, sides + 1)]
    assert item.odds == pytest.approx(
        sum(sum(faces) + bonus >= threshold for faces in outcomes) / len(outcomes)
    )
    assert item.outcome.startswith("H2: ")
    assert "Success: +30 Lien, you strike first, -1 foe. Failure: H2 -50% Aura, threat +1" in item.detail
    (roll_event,) = [event for event in select_by_labels(runner, "Talk") if isinstance(event, RollEvent)]
    assert (roll_event.actor, roll_event.chance, roll_event.roll.threshold) == (2, item.odds, threshold)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_success_modifies_only_the_next_fight(rules):
    runner = start_scene(rules, TALK_APPROACH_TOML)
    runner.dice.faces = [6, 9]
    select_by_labels(runner, "Talk")
    assert "H2 does it." in get_page_text(runner)
    assert (runner.campaign.lien, runner.campaign.flags) == (130, ("friend",))
    fight = open_pending_fight(runner).fight
    assert (fight.turn_order[0], len(fight.monsters)) == (0, 2)
    assert runner.build_scenario().momentum == (rules == "roc")
    conclude_fight(runner)
    advance_to_question(runner, "fight")
    assert (runner.build_scenario().ambush_side, runner.build_scenario().momentum) == (None, 0)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_failure_applies_consequences_before_the_fight(rules):
    runner = start_scene(rules, TALK_APPROACH_TOML)
    runner.dice.faces = [1, 2]
    select_by_labels(runner, "Talk")
    scenario, aura = runner.build_scenario(), runner.campaign.build_hero_gauges(2)[0]
    assert (runner.question_kind, runner.campaign.threat, scenario.ambush_side, scenario.momentum) == (
        "fight",
        1,
        1,
        0,
    )
    assert scenario.board == runner.campaign.content.catalog.maps["dust-mine"].board
    assert scenario.participants[2].aura == aura.value == aura.maximum - round(aura.maximum / 2)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_check_difficulty_scales_with_level(rules):
    runner = start_scene(rules, TALK_APPROACH_TOML)
    odds = find_menu_item(runner.build_menu(), "Talk").odds
    runner.campaign.level = 5
    assert find_menu_item(runner.build_menu(), "Talk").odds < odds


@pytest.mark.parametrize(("rules", "expected_error"), [("d6", "needs ice Dust"), ("roc", None)])
def test_dust_requirement_consumes_only_limited_dust(rules, expected_error):
    freeze = '{ label = "Freeze", needs.dust = ["ICE"], success.text = "{actor} freezes it." }'
    runner = start_scene(rules, freeze)
    scene = runner.campaign.question
    select_by_labels(runner, "Freeze")
    assert "H3 freezes it." in get_page_text(runner)
    runner.campaign.push_steps(scene)
    assert find_menu_item(runner.build_menu(), "Freeze").disabled_reason == expected_error


def test_unmet_requirement_disables_an_approach_but_unset_flag_hides_it():
    runner = start_scene(
        "d6",
        '{ label = "Bribe", needs.lien = 500, success.set = ["paid"] }',
        '{ label = "Roam", needs.drives = ["freedom"], success = {} }',
        '{ label = "Secret", needs.flags = ["paid"], success = {} }',
    )
    errors_by_label = {item.label: item.disabled_reason for item in runner.build_menu().options}
    assert errors_by_label == {"Wait": None, "Bribe": "needs 500 Lien", "Roam": "needs a desire for freedom"}
    with pytest.raises(IllegalActionError):
        select_by_labels(runner, "Bribe")


def test_allies_do_not_change_the_foes():
    alone, helped = (
        start_scene("d6", '{ label = "Call", success.fight.allies = ["farmhand"] }') for _ in "ab"
    )
    select_by_labels(alone, "Wait")
    select_by_labels(helped, "Call")
    assert [member.combatant for member in list_foes(alone.build_scenario())] == [
        member.combatant for member in list_foes(helped.build_scenario())
    ]
    assert sum(not member.side for member in helped.build_scenario().participants) == 5


def test_fights_ahead_follows_the_selected_branch():
    fork = '{ label = "Fork", success = { set = ["x"], branches = [{ needs.flags = ["x"], go = "side" }] } }'
    story = build_scene_toml(fork) + FIGHT_TOML_TEMPLATE.format(name="side") + 'victory.go = "brawl"'
    runner = start_campaign_at_camp("d6", story)
    select_by_labels(runner, "Set out")
    select_by_labels(runner, "Fork")
    assert runner.build_scenario().fights_ahead == 1
    conclude_fight(runner)
    advance_to_question(runner, "fight")
    assert runner.build_scenario().fights_ahead == 0


def test_consequences_clamp_aura_lien_and_dust():
    runner = start_scene("d6", '{ label = "Ruin", success = { team_aura = -100, lien = -999, dust = -9 } }')
    select_by_labels(runner, "Ruin")
    assert [(hero.aura, hero.dust) for hero in runner.campaign.heroes] == [(1, ())] * 4
    assert runner.campaign.lien == 0


def test_placeholders_are_filled_in_one_pass_with_matching_pronouns():
    identities = [("{team}", "they"), ("Bo", "She/her"), ("Xi", "xe/xem/xyr/xyrs/xemself"), ("[/", "he")]

    def rename_member(hero_index, draft):
        return evolve(
            draft, spec=evolve(draft.spec, name=identities[hero_index][0], pronouns=identities[hero_index][1])
        )

    render = partial(render_story_text, start_campaign_at_camp(transform_member=rename_member).campaign)
    assert render("{hero}: {hero.They} {hero:is/are} in {team}.") == "{team}: They are in SAGE."
    assert render("{second.they} {second:is/are} {third.their} {fourth.them} {fourth}") == "she is xyr him [/"


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("{heor}", "did you mean hero"),
        ("{hero.hat}", "'hat'"),
        ("{team.they}", "no suffix"),
        ("a {hero", "is no"),
    ],
)
def test_invalid_placeholder_is_reported(text, expected_error):
    assert expected_error in " ".join(iter_placeholder_errors(text))


@pytest.mark.parametrize(("rules", "difficulty"), [("d6", "standard"), ("roc", "deadly")])
def test_fight_difficulty_can_be_set_per_ruleset(rules, difficulty):
    baseline, varied = (
        start_campaign_at_camp(rules, FIGHT_TOML_TEMPLATE.format(name="start") + extra_toml)
        for extra_toml in ("", 'under.roc = "deadly"')
    )
    for runner in (baseline, varied):
        select_by_labels(runner, "Set out")
    assert f"defeat every foe, {difficulty}." in get_page_text(varied)
    assert (baseline.build_scenario() == varied.build_scenario()) == (rules == "d6")
