"""The hints of the guided fight."""

import pytest

from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from saves.store import SaveStore
from tests.support.app_fixture import (
    RULESET_IDS,
    advance_to_human_question,
    run_async_test,
    run_headless_app,
    select_by_keys,
)
from tui.session.services import GameServices, PlayOptions
from tui.session.settings import Settings
from tui.session.skirmish_launcher import resume_skirmish, start_skirmish
from tui.session.tutorial import TUTORIAL_ENCOUNTER_ID, show_tutorial_hint


@pytest.fixture
def services(tmp_path):
    return GameServices(PlayOptions(load_builtin_library()), SaveStore(tmp_path))


def list_hints(session):
    return [line.text for line in session.log if line.text.startswith("Hint: ")]


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_each_hint_appears_once_even_across_a_reload(services, rules):
    session, is_reloaded = start_skirmish(services, SkirmishConfig(rules, 1, TUTORIAL_ENCOUNTER_ID)), False
    while menu_controller := advance_to_human_question(session):
        show_tutorial_hint(menu_controller, Settings(keys={"undo": "b"}))
        select_by_keys(menu_controller, "enter")
        if not is_reloaded and len(list_hints(session)) == 2:
            session, is_reloaded = resume_skirmish(services, services.get_latest_save().slot), True
    assert len(list_hints(session)) == len(set(list_hints(session))) >= 5
    assert not any("{" in hint or "u undoes" in hint for hint in list_hints(session))


def test_other_fights_have_no_hints(services):
    session = start_skirmish(services, SkirmishConfig("d6", 1))
    show_tutorial_hint(advance_to_human_question(session), Settings())
    assert not list_hints(session)


@run_async_test
async def test_the_title_menu_starts_the_guided_fight(services):
    async with run_headless_app(services) as tester:
        await tester.press_keys("f", "enter")
        await tester.wait_for_question()
        assert tester.screen_text.count("Hint: You play ") == 1
