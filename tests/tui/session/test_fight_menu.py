"""The fight menu's opening row, hints, toggles, target and labels."""

import json
from itertools import islice

import pytest

from engine.d6.dust import Cartridge
from engine.setup.skirmish_config import SkirmishConfig
from tests.support import d6_combatants, roc_combatants
from tests.support.app_fixture import RULESET_IDS, run_async_test, run_headless_app, start_test_fight
from tests.support.flow_fixture import (
    create_scripted_flow,
    iterate_questions,
    open_next_question,
    start_skirmish_flow,
)
from tui.menus.fight_flow import FightFlow
from tui.session.settings import Settings, SettingsStore
from tui.session.tutorial import TUTORIAL_ENCOUNTER_ID


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_turn_opens_on_the_plain_attack_with_no_suggestion(rules, services):
    menu_controller = open_next_question(FightFlow(start_test_fight(services, rules), Settings()))
    assert (menu_controller.navigator.highlighted_item.key, menu_controller.suggestion) == ("a", None)


def test_a_hint_compares_the_figures_of_the_highlighted_suggestion(services):
    flow = FightFlow(start_test_fight(services), Settings())
    menu_controller = open_next_question(flow)
    plain_item, hint = menu_controller.navigator.highlighted_item, flow.run_command("hint").message
    item = menu_controller.navigator.highlighted_item
    assert item.action == menu_controller.suggestion.idea.action != plain_item.action
    assert f"{item.odds:.0%} {item.outcome}, against {plain_item.odds:.0%} {plain_item.outcome}" in hint
    assert menu_controller.suggestion.idea.format_reason(menu_controller.fight) in hint


@pytest.mark.parametrize(("encounter", "hints"), [(None, "always"), (TUTORIAL_ENCOUNTER_ID, "request")])
def test_the_hints_setting_and_the_guided_fight_open_on_the_suggestion(encounter, hints):
    menu_controller = open_next_question(start_skirmish_flow(SkirmishConfig("d6", 1, encounter), hints=hints))
    assert menu_controller.navigator.highlighted_item.action == menu_controller.suggestion.idea.action


def toggle_row(flow, menu_controller, command):
    assert flow.run_command(command).message == ""
    return menu_controller.navigator.highlighted_item


def test_roc_dust_and_boost_toggle_independently():
    flow = create_scripted_flow(roc_combatants.build_fight(A=roc_combatants.build_hero("fire", strength=5)))
    menu_controller = open_next_question(flow)
    plain_item = menu_controller.navigator.highlighted_item
    dust_item = toggle_row(flow, menu_controller, "dust")
    assert (dust_item.key, dust_item.action.element, dust_item.odds) == ("a", "fire", plain_item.odds)
    assert dust_item.outcome != plain_item.outcome
    boosted_item = toggle_row(flow, menu_controller, "boost")
    assert (boosted_item.action.element, boosted_item.action.boost) == ("fire", True)
    assert boosted_item.odds > plain_item.odds
    toggle_row(flow, menu_controller, "dust")
    assert toggle_row(flow, menu_controller, "boost") == plain_item


def test_an_unaffordable_toggle_keeps_the_row_with_a_reason():
    fixture = roc_combatants.build_fight()
    fixture.fight.capacity[0] = 0
    flow = create_scripted_flow(fixture)
    menu_controller = open_next_question(flow)
    assert "Capacity" in flow.run_command("boost").message
    assert flow.run_command("dust").message == "No loaded Dust goes with this row."
    assert not menu_controller.navigator.highlighted_item.action.boost


def test_d6_toggles_select_the_cartridges():
    fixture = d6_combatants.build_fight("Aa")
    fixture.fight.loaded[0] = ("fire", "ice", "fire", "gravity")
    flow = create_scripted_flow(fixture)
    menu_controller = open_next_question(flow)
    fire, gravity = Cartridge("fire", 1), Cartridge("gravity", 1)
    for command, expected_dust in (
        ("dust", (fire,)),
        ("boost", (fire, fire)),
        ("dust", (gravity,)),
        ("dust", ()),
    ):
        assert toggle_row(flow, menu_controller, command).action.dust == expected_dust


@run_async_test
async def test_the_hint_and_boost_keys_work_on_the_screen(services, deterministic_screens):
    async with run_headless_app(services, start_test_fight(services, "roc")) as tester:
        await tester.wait_for_question()
        assert "Hint: " not in tester.screen_text
        await tester.press_keys("+")
        assert tester.app.screen.menu_controller.navigator.highlighted_item.action.boost
        await tester.press_keys("*")
        assert "Hint: " in tester.screen_text


def test_an_older_binding_keeps_a_key_that_a_new_command_defaults_to(tmp_path):
    (tmp_path / "settings.json").write_text(json.dumps({"keys": {"help": "/", "undo": "+"}}))
    store = SettingsStore(tmp_path)
    assert store.error_message == ""
    assert [store.current.find_command_for_key(key) for key in "/+*"] == ["help", "undo", "hint"]
    assert (store.current.hints, store.current.prompts) == ("request", "few")


@run_async_test
async def test_an_older_binding_keeps_its_key_on_the_screen(services, deterministic_screens):
    session = start_test_fight(services, "roc")
    async with run_headless_app(services, session, keys={"undo": "+"}) as tester:
        await tester.wait_for_question()
        await tester.press_keys("+")
        assert "Nothing to undo" in tester.screen_text


def assert_labels_are_unique(navigator, depth):
    labels = [item.label for item in navigator.menu.options]
    assert len(labels) == len(set(labels)), labels
    for item in navigator.menu.options if depth else ():
        if item.open_submenu and not item.action and not item.disabled_reason:
            navigator.select_menu_item(item)
            assert_labels_are_unique(navigator, depth - 1)
            navigator.go_back()


def assert_target_is_legal(menu_controller):
    """If the attack row is unavailable, it must be so against every foe."""

    def has_attack():
        return any(
            item.key == "a" and not item.disabled_reason for item in menu_controller.navigator.menu.options
        )

    if menu_controller.is_turn_question and not has_attack():
        for foe in menu_controller.fight.get_enemies(menu_controller.actor):
            menu_controller.select_target(foe)
            assert not has_attack()
        menu_controller.select_actor(menu_controller.actor)


@pytest.mark.parametrize(
    "config",
    [
        SkirmishConfig("roc", 5, "the-rider", difficulty="hard"),
        *(SkirmishConfig(rules, seed, level=1 + 4 * seed) for rules in RULESET_IDS for seed in range(2)),
    ],
    ids=lambda config: f"{config.rules}-{config.seed}",
)
def test_menus_have_distinct_rows_aimed_at_a_legal_target(config):
    flow = start_skirmish_flow(config, hints="always")
    for index, menu_controller in enumerate(islice(iterate_questions(flow), 14)):
        assert_target_is_legal(menu_controller)
        assert_labels_are_unique(menu_controller.navigator, depth=2 if index % 4 == 0 else 0)
        menu_controller.select_actor(menu_controller.actor)
        assert menu_controller.navigator.highlighted_item.action == menu_controller.suggestion.item.action
