"""What the menus and the crash message report about the state of a save."""

import errno
import io
import os

import pytest

from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SaveError
from saves.store import SaveStore, SlotOwnershipError
from tests.saves.test_campaign_saves import fail_writes
from tests.support.app_fixture import build_services, load_test_library
from tests.support.save_files import replace_bytes
from tui import launcher
from tui.menus.game import build_game_menu
from tui.menus.saves import build_saved_games_menu
from tui.session.campaign import CampaignSession
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish

CONFIG = SkirmishConfig("d6", 1, "drill")


@pytest.fixture
def campaign_services(tmp_path):
    return GameServices(PlayOptions(load_builtin_library()), SaveStore(tmp_path))


def get_quit_item(services, game):
    return build_game_menu(services, game, title="Menu", quit_game=print, show_title=print).options[0]


def test_the_quit_menu_says_saved_only_after_a_successful_write(campaign_services, monkeypatch):
    campaign_session = CampaignSession.start_campaign(campaign_services, "d6", "milk-run")
    assert get_quit_item(campaign_services, campaign_session).detail == "There is nothing to save yet."
    with monkeypatch.context() as patch:
        fail_writes(patch, errno.ENOSPC)
        campaign_session.save_game()
        item = get_quit_item(campaign_services, campaign_session)
        assert (item.detail, "No space left" in item.warning) == ("", True)
    assert get_quit_item(campaign_services, campaign_session).detail.startswith("Every decision is saved")


def test_a_save_error_is_remembered_after_another_game_starts(services, monkeypatch):
    with monkeypatch.context() as patch:
        fail_writes(patch, errno.ENOSPC)
        unsaved_session = start_skirmish(services, CONFIG)
    assert start_skirmish(services, CONFIG).autosave.is_on_disk
    assert (unsaved_session.autosave.is_on_disk, "No space left" in services.get_save_error()) == (
        False,
        True,
    )
    unsaved_session.save_game()
    assert services.get_save_error() == ""


def test_a_game_deleted_by_another_copy_counts_as_unsaved(services, tmp_path):
    session = start_skirmish(services, CONFIG)
    build_services(tmp_path).get_latest_save().slot.delete_slot_files()
    with pytest.raises(SlotOwnershipError):
        session.save_game()
    assert ("deleted" in services.get_save_error(), services.store.list_saves()) == (True, [])


@pytest.mark.parametrize("is_disk_full", [False, True])
def test_the_crash_message_states_whether_the_game_is_on_disk(is_disk_full, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    monkeypatch.setattr("sys.stdin", io.StringIO("e\n"))
    monkeypatch.setattr("engine.systems.common_actions.EndTurnAction.execute_action", lambda *_: 1 / 0)
    if is_disk_full:
        fail_writes(monkeypatch, errno.ENOSPC)
    assert launcher.launch_skirmish(launcher.PlayOptions(load_test_library(), plain=True), CONFIG) == 1
    message = capsys.readouterr().err
    assert ("are lost" in message, "is intact" in message) == (is_disk_full, not is_disk_full)


def test_continue_skips_a_damaged_newest_slot(services):
    start_skirmish(services, CONFIG)
    older_slot = services.get_latest_save().slot
    os.utime(older_slot.directory / "live.json", (0, 0))
    start_skirmish(services, CONFIG)
    (services.get_latest_save().slot.directory / "live.json").write_text("{")
    assert services.get_latest_save().slot.id == older_slot.id
    older_slot.delete_slot_files()
    with pytest.raises(SaveError, match="no good backup"):
        services.get_latest_save()


def test_an_export_from_the_menu_reports_damage(campaign_services, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CampaignSession.start_campaign(campaign_services, "d6", "milk-run").save_game()
    replace_bytes(campaign_services.get_latest_save().slot.directory / "book-backup.json", b"Milk", b"Silk")
    messages = []
    items = (
        build_saved_games_menu(campaign_services, print, messages.append).options[0].open_submenu().options
    )
    next(item for item in items if item.key == "e").open_submenu().options[0].on_select()
    assert messages[0].endswith("milk-run.json. book-backup.json is damaged, but book.json is intact.")
