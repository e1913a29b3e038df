"""Damaged, reordered and deleted slots in the current format."""

import errno
import json

import pytest

from engine.campaign.presentation.journal import format_journal_markdown
from engine.serialization.converter import converter
from saves.campaigns import CONTENT_FILE_NAMES, JOURNAL_DAMAGED, JOURNAL_TRUNCATED
from saves.export import build_export_payload
from saves.format import SaveError, SessionState, serialize_fight
from saves.journal_file import DAMAGED_ENTRY, TRUNCATED_ENTRY
from saves.store import BACKUP_NOTICE, SaveSlot, SaveStore, SlotOwnershipError
from tests.saves.record_fixtures import advance_to_mid_action
from tests.support.campaign_fixture import RULESET_IDS, open_pending_fight
from tests.support.save_files import (
    capture_state,
    create_campaign_save,
    fail_writes,
    read_directory,
    reload_campaign,
    replace_bytes,
    select_and_save,
    sort_slot_keys,
)


@pytest.fixture
def campaign_save(tmp_path):
    campaign_save = create_campaign_save(SaveStore(tmp_path))
    select_and_save(campaign_save, "Set out")
    return campaign_save


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"kind":"campaign"', b'"kind":"campaigm"'),
        (b'"name":"Test"', b'"name":"Tesu"'),
        *((b'"format":2', b'"format":%d' % version) for version in (0, 1, 3, 9)),
    ],
)
def test_a_damaged_header_falls_back_to_the_backup(old, new, campaign_save):
    replace_bytes(campaign_save.slot.directory / "live.json", old, new)
    summary = campaign_save.slot.read_save_listing().summary
    assert (summary.kind, summary.name) == ("campaign", "Test")
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert (reloaded.runner.question_kind, notice) == ("camp", BACKUP_NOTICE)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_key_sorted_slot_loads_with_every_table_in_its_original_order(rules, tmp_path):
    campaign_save = create_campaign_save(SaveStore(tmp_path), rules)
    runner = advance_to_mid_action(open_pending_fight(campaign_save.runner))
    session_state = SessionState(campaign_save.runner.build_scenario())
    runner.fight.at = dict(reversed(runner.fight.at.items()))
    campaign_save.save_progress(runner, session_state)
    sort_slot_keys(campaign_save.slot.directory)
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert (json.dumps(serialize_fight(*reloaded.fight)), notice) == (
        json.dumps(serialize_fight(runner, session_state)),
        "",
    )
    actual, expected = (
        json.dumps(converter.unstructure(save.runner.campaign.content)) for save in (reloaded, campaign_save)
    )
    assert actual == expected


@pytest.mark.parametrize("name", CONTENT_FILE_NAMES)
@pytest.mark.parametrize("is_missing", [False, True])
def test_a_load_repairs_a_damaged_content_file_with_a_notice(name, is_missing, campaign_save):
    path = campaign_save.slot.directory / name
    if is_missing:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:100])
    build_export_payload(campaign_save.slot, notices := set())
    assert [notice.split()[0] for notice in notices] == [name]
    notice = reload_campaign(campaign_save.slot)[1]
    assert (notice.startswith(f"{name} is damaged"), "replaced" in notice) == (True, True)
    assert (reload_campaign(campaign_save.slot)[1], len(list(path.parent.glob("damaged-*")))) == (
        "",
        int(not is_missing),
    )


def test_the_next_save_retries_a_failed_repair(campaign_save, monkeypatch):
    (campaign_save.slot.directory / CONTENT_FILE_NAMES[1]).write_text("{")
    with monkeypatch.context() as patch:
        fail_writes(patch, errno.ENOSPC)
        reloaded, notice = reload_campaign(campaign_save.slot)
    assert notice == "book-backup.json is damaged, but book.json is intact."
    reloaded.save_progress()
    assert reload_campaign(campaign_save.slot)[1] == ""


@pytest.mark.parametrize("new", [b'"text": "x', b'"text": ', b'"text":\n"', b'"text": "\xff'])
def test_a_damaged_journal_line_is_replaced_by_a_placeholder(new, campaign_save):
    expected = campaign_save.read_journal()[1:]
    replace_bytes(campaign_save.slot.directory / "journal.jsonl", b'"text": "', new)
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert notice == JOURNAL_DAMAGED
    assert [entry for entry in reloaded.read_journal() if entry != DAMAGED_ENTRY] == expected
    assert "An entry is missing here" in format_journal_markdown("Test", reloaded.read_journal())
    select_and_save(reloaded, "Wait")
    game = build_export_payload(campaign_save.slot, notices := set())[1]
    assert (game["journal"][0]["text"], notices) == (DAMAGED_ENTRY.text, {JOURNAL_DAMAGED})
    assert capture_state(reload_campaign(campaign_save.slot)[0]) == capture_state(reloaded)


def test_a_truncated_journal_keeps_a_note_of_the_gap(campaign_save):
    (campaign_save.slot.directory / "journal.jsonl").write_text("")
    reload_campaign(campaign_save.slot)[0].save_progress()
    reloaded, notice = reload_campaign(campaign_save.slot)
    build_export_payload(campaign_save.slot, notices := set())
    assert (reloaded.read_journal(), notice, notices) == ([TRUNCATED_ENTRY], "", {JOURNAL_TRUNCATED})


@pytest.mark.parametrize("remove_slot", [SaveSlot.delete_slot_if_owned, SaveSlot.delete_slot_files])
def test_a_slot_deleted_by_another_owner_is_never_recreated(remove_slot, campaign_save):
    remove_slot(reload_campaign(campaign_save.slot)[0].slot)
    for write in (campaign_save.save_progress, campaign_save.slot.delete_slot_if_owned):
        with pytest.raises(SlotOwnershipError, match="finished or deleted somewhere else"):
            write()
    with pytest.raises(SaveError, match="could not be renamed"):
        campaign_save.slot.rename_slot("Mine")
    with pytest.raises(SaveError, match="finished or deleted"):
        reload_campaign(campaign_save.slot)
    assert not list(campaign_save.slot.directory.parent.iterdir())


def test_a_previous_owner_cannot_delete_a_slot(campaign_save):
    reload_campaign(campaign_save.slot)
    expected = read_directory(campaign_save.slot.directory)
    with pytest.raises(SlotOwnershipError, match="opened somewhere else"):
        campaign_save.slot.delete_slot_if_owned()
    assert read_directory(campaign_save.slot.directory) == expected
