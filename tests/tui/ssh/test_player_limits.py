"""A remote player's menus, quotas, session slots and playtest records, tested without a server."""

import asyncio
from pathlib import Path

import pytest
from attrs import evolve

from saves import replays
from saves.format import SaveError
from saves.store import SaveStore
from tests.support.app_fixture import (
    RULESET_IDS,
    build_services,
    load_test_library,
    play_suggestions,
    start_test_fight,
)
from tui.menus.navigator import MenuNavigator
from tui.menus.saves import build_saved_games_menu
from tui.menus.teams import build_teams_menu
from tui.session.services import GameServices
from tui.ssh.config import PlayerIdentity, ServerConfig, SessionRejectedError
from tui.ssh.player_process import QuotaLimitedStore
from tui.ssh.playtests import MAX_COMMENTS, PlaytestRecorder, format_playtest_summary, load_playtest_results
from tui.ssh.session_registry import SessionRegistry


def submit_comment(services, session, text):
    navigator = MenuNavigator(services.build_playtest_comment_menu_items(session)[0].open_submenu)
    navigator.current_menu_level.input_text = text
    return navigator.handle_key("enter")


def test_a_guest_is_offered_no_import_or_export(tmp_path):
    def get_transfer_labels(*, guest):
        arguments = build_services(tmp_path, guest=guest), print, print
        rows = build_saved_games_menu(*arguments).options + build_teams_menu(*arguments).options
        submenu_items = [item for row in rows if row.open_submenu for item in row.open_submenu().options]
        return {row.label for row in (*rows, *submenu_items)} & {"Import…", "Export…"}

    start_test_fight(build_services(tmp_path))
    assert (len(get_transfer_labels(guest=False)), get_transfer_labels(guest=True)) == (2, set())


def test_each_fight_is_recorded_once_with_its_comments(tmp_path, caplog):
    services = build_services(
        tmp_path,
        recorder=PlaytestRecorder(
            tmp_path / "kept" / "id", "ada", quota_bytes=1 << 20, library=load_test_library()
        ),
    )
    for rules in RULESET_IDS:
        play_suggestions(session := start_test_fight(services, rules))
        session.save_game()
    assert submit_comment(services, session, "\x1b[2J") is None
    for number in range(MAX_COMMENTS):
        submit_comment(services, session, f"thought {number}").on_select()
    assert services.build_playtest_comment_menu_items(session)[0].disabled_reason
    (tmp_path / "kept" / "id" / "torn.result.json").write_text("{")
    fights = load_playtest_results(tmp_path / "kept")
    assert "torn.result.json is damaged" in caplog.text
    assert sorted(replays.read_replay(Path(result.replay)).rules for result in fights) == sorted(RULESET_IDS)
    first = evolve(fights[0], rules="d6", result="Victory", rounds=2, content_version="v", comments=("fun",))
    lines = format_playtest_summary(
        [first, evolve(first, player="bo", result="Defeat", rounds=5, comments=())]
    ).splitlines()
    assert lines[1].split() == ["drill", "d6", "standard", "1", "v", "2", "1", "1", "0", "3.5", "2"]
    assert lines[4:6] == ['  "fun"', f"  remnant replay {first.replay}"]
    assert [len(result.comments) for result in fights if result.rules == RULESET_IDS[-1]] == [MAX_COMMENTS]


def test_the_recorder_stops_at_its_quota(tmp_path):
    services = build_services(
        tmp_path,
        recorder=PlaytestRecorder(
            tmp_path / "kept" / "id", "ada", quota_bytes=100, library=load_test_library()
        ),
    )
    for _ in range(2):
        play_suggestions(session := start_test_fight(services))
    assert len(load_playtest_results(tmp_path / "kept")) == 1
    assert "no room" in services.build_playtest_comment_menu_items(session)[0].disabled_reason


def test_the_storage_quota_blocks_new_games_until_one_ends(tmp_path, monkeypatch):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    services = GameServices(build_services(tmp_path).options, QuotaLimitedStore(quota_bytes=100))
    session = start_test_fight(services)
    with pytest.raises(SaveError, match="delete one"):
        start_test_fight(services)
    play_suggestions(session)
    start_test_fight(services)
    assert len(SaveStore().list_saves()) == 1


class FakeAuthorizedKeys:
    players = (PlayerIdentity("a", "ada"),)


def build_registry(directory):
    return SessionRegistry(
        ServerConfig(
            directory,
            directory,
            "",
            port=0,
            allows_guests=True,
            packs=(),
            max_players=4,
            login_timeout_seconds=1,
            idle_timeout_seconds=1,
            quota_bytes=10,
            guest_quota_bytes=100,
        ),
        FakeAuthorizedKeys(),
    )


def create_guest(registry):
    return registry.guest_store.identify_guest(None, "127.0.0.1")


def test_a_slot_is_reserved_for_an_authorized_key(tmp_path):
    async def fill_slots(registry):
        async with (
            registry.acquire_player_slot(create_guest(registry), print),
            registry.acquire_player_slot(create_guest(registry), print),
            registry.acquire_player_slot(create_guest(registry), print),
        ):
            with pytest.raises(SessionRejectedError, match="every seat"):
                await registry.acquire_player_slot(create_guest(registry), print).__aenter__()
            async with registry.acquire_player_slot(FakeAuthorizedKeys.players[0], print) as data_directory:
                assert data_directory.is_dir()

    asyncio.run(fill_slots(build_registry(tmp_path)))


def test_crash_reports_are_collected_after_a_quota_rejection(tmp_path):
    async def exceed_quota(registry):
        async with registry.acquire_player_slot(guest := create_guest(registry), print) as data_directory:
            await registry.check_storage_quota(guest, data_directory)
            (data_directory / "crashes").mkdir()
            (data_directory / "crashes" / "report.json").write_text("x" * 21)
            await registry.check_storage_quota(guest, data_directory)

    with pytest.raises(SessionRejectedError, match="ask the host"):
        asyncio.run(exceed_quota(build_registry(tmp_path)))
    assert len(list(tmp_path.glob("crashes/*.json"))) == 1
