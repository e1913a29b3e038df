"""The lobby, the fight and the result of a table, on a headless screen beside a second player's client."""

import pytest

from engine.systems.common_actions import EndTurnAction, RetreatAction
from tests.support.app_fixture import build_services, run_async_test, run_headless_app, start_test_fight
from tests.support.table_fixture import ASH, GRIMM, TABLE_CODE, build_setup, send_request
from tui.screens.messages import ShowTitle
from tui.screens.multiplayer_fight import TableFightScreen
from tui.screens.multiplayer_lobby import TableResultScreen, TableScreen
from tui.screens.title import TitleScreen
from tui.table import messages as msg

pytestmark = pytest.mark.usefixtures("deterministic_screens")
MARKUP_TEXT = "[/x [@click=app.quit]10 ft[/]"


def run_player_app(table, tmp_path, **options):
    table.plays_policies = True
    client = table.create_client("bo")
    (tmp_path / "bo").mkdir()
    return run_headless_app(build_services(tmp_path / "bo", guest=True, table_client=client, **options))


def host_lobby(table, rules="d6"):
    ada = table.connect_client("ada")
    assert not send_request(ada, msg.SetUpFight(build_setup(rules)))
    return ada


async def join_table(tester):
    tester.queue_keys("j", *TABLE_CODE.lower(), "enter")
    await tester.wait_until(lambda: not isinstance(tester.app.screen, TitleScreen))


async def wait_for_text(tester, text):
    await tester.wait_until(lambda: text in tester.screen_text)


def submit_action(client, action):
    client.receive_updates()
    client.session.apply_urgent_updates()
    client.session.submit_action(action)


@run_async_test
async def test_joining_playing_and_rematch(table, tmp_path, assert_snapshot):
    ada = host_lobby(table)
    async with run_player_app(table, tmp_path) as bo:
        await join_table(bo)
        await bo.press_keys("enter", "enter")  # the second does nothing
        send_request(ada, msg.SetName("[b]ada"))
        send_request(ada, msg.SendChat(MARKUP_TEXT))
        await wait_for_text(bo, MARKUP_TEXT)
        assert_snapshot(bo, "table-lobby")

        send_request(ada, msg.StartFight())
        await bo.wait_for_question()
        await bo.press_keys("m", "right")
        cursor = bo.app.screen.menu_controller.navigator.current_menu_level.cursor
        submit_action(ada, EndTurnAction(0))
        await bo.wait_until(lambda: 0 not in bo.app.screen.session.fight.ready_entities)
        assert bo.app.screen.menu_controller.navigator.current_menu_level.cursor == cursor

        await bo.press_keys("@", "escape")
        bo.queue_keys(":", *"go", "enter")
        await wait_for_text(bo, "bo: go")
        assert [(line.author, line.square) for line in table.authority.state.chat[-2:]] == [
            ("bo", cursor),
            ("bo", None),
        ]
        assert_snapshot(bo, "table-fight")

        await bo.press_keys("y", "y")
        await bo.wait_until(lambda: isinstance(bo.app.screen, TableResultScreen))
        assert "Defeat" in bo.screen_text
        assert "[b]ada starts it" in bo.screen_text
        send_request(ada, msg.StartFight())
        await bo.wait_until(lambda: isinstance(bo.app.screen, TableFightScreen))

        send_request(ada, msg.RemoveMember(table.clients["bo"].member_id))
        await wait_for_text(bo, "The host has removed you from the table.")
        assert "Return to your table" not in bo.screen_text


@run_async_test
async def test_hosting_the_featured_encounter_and_returning(table, tmp_path):
    async with run_player_app(table, tmp_path, featured_encounter_id="drill") as bo:
        assert [item.label for item in bo.app.screen.navigator.menu.options[:3]] == [
            "Drill",
            "Drill",
            "Quick fight",
        ]
        await bo.press_keys("a")
        assert f"Code: {TABLE_CODE}" in bo.screen_text
        await bo.press_keys("e", "r", "r", "f", "p", "enter", "left", "k")
        assert isinstance(bo.app.screen, TableScreen)
        config = table.authority.setup.config
        assert (config.encounter, config.rules) == ("drill", "roc")
        assert table.authority.state.options == msg.TableOptions(is_locked=True, prompt_timeout_seconds=10)
        await bo.press_keys("escape")
        assert bo.app.screen.navigator.highlighted_item.label == "Return to your table"
        await bo.press_keys("enter", "enter")
        await bo.wait_for_question()
        assert bo.app.screen.session.active_human_ids == [0]
        await bo.press_keys("q", "t")
        start_test_fight(bo.app.services)
        await bo.send_message(ShowTitle())
        assert bo.app.screen.navigator.highlighted_item.label == "Continue"


@run_async_test
async def test_taking_a_seat_undoing_while_waiting_and_keeping_a_menu_open(table, tmp_path):
    (ada,) = table.start_fight({"ada": [ASH]})
    async with run_player_app(table, tmp_path) as bo:
        await join_table(bo)
        await bo.press_keys("enter")
        await bo.wait_for_question()
        await bo.press_keys("e")
        await wait_for_text(bo, "Waiting for ada")
        await bo.press_keys("u", "o")
        assert table.fight.ready_entities == (0, 1)
        submit_action(ada, EndTurnAction(0))
        await bo.wait_until(lambda: bo.app.screen.session.fight.ready_entities == (1,))
        assert bo.app.screen.menu_controller.navigator.menu.title == "Orders for everyone"


@run_async_test
async def test_game_master_wins_while_a_player_reads_the_log(table, tmp_path):
    (ada,) = table.start_fight({"ada": [ASH]})
    async with run_player_app(table, tmp_path) as bo:
        await join_table(bo)
        assert "Waiting for ada" in bo.screen_text
        session = bo.app.screen.session
        await bo.press_keys("#", "s", "g", "escape", "v")
        assert [seat.id for seat in table.clients["bo"].own_seats] == [GRIMM]
        submit_action(ada, EndTurnAction(0))
        await wait_for_text(bo, "Esc goes back to the fight.")
        assert session.fight.active_side == 1
        table.play_suggestions(until=lambda: ada.session.human_question and not table.fight.stack)
        submit_action(ada, RetreatAction(0))
        await bo.press_keys("escape")
        await bo.wait_until(lambda: isinstance(bo.app.screen, TableResultScreen))
        assert "Victory" in bo.screen_text
