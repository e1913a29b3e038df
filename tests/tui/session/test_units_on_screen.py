"""With `units` set to metres, no screen shows a distance in feet."""

import re

import pytest

from tests.support.app_fixture import RULESET_IDS, run_async_test, run_headless_app, start_test_fight
from tests.support.session_fixture import build_campaign_services, start_campaign_session

FEET_PATTERN = re.compile(r".*\d[ -](?:ft|feet|foot)\b.*")


async def list_lines_in_feet(tester, keys):
    lines = FEET_PATTERN.findall(tester.screen_text)
    for key in keys:
        await tester.press_keys(key)
        lines += FEET_PATTERN.findall(tester.screen_text)
    return lines


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_fight_screens_show_no_feet(rules, services):
    keys = [
        "x",
        "escape",
        "m",
        "up",
        "?",
        "escape",
        "enter",
        "v",
        "escape",
        "?",
        "escape",
        "q",
        "h",
        "escape",
    ]
    async with run_headless_app(services, start_test_fight(services, rules), units="metres") as tester:
        await tester.wait_for_question()
        assert await list_lines_in_feet(tester, keys) == []


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_campaign_screens_show_no_feet(rules, tmp_path):
    services = build_campaign_services(tmp_path)
    session = start_campaign_session(services, rules)
    async with run_headless_app(services, session, units="metres") as tester:
        assert await list_lines_in_feet(tester, ["x", "escape", "v", "escape", "s", "down", "?"]) == []
