"""Saving, loading, copying and exporting a campaign's slot."""

import errno
import json
from random import Random

import pytest

from ai.policy_dispatcher import PolicyDispatcher
from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.runner import CampaignRunner
from engine.campaign.team_selection import SelectHeroDecision
from engine.serialization.converter import converter
from saves.campaigns import CampaignSave
from saves.checksum import add_document_checksum
from saves.export import export_save, import_save
from saves.format import SaveError, SessionState
from saves.store import SaveSlot, SaveStore, SlotOwnershipError
from tests.support.campaign_fixture import (
    RULESET_IDS,
    advance_to_question,
    conclude_fight,
    open_pending_fight,
    play_random_decision,
)
from tests.support.save_files import (
    capture_state,
    create_campaign_save,
    fail_writes,
    reload_campaign,
    select_and_save,
)


@pytest.fixture
def store(tmp_path):
    return SaveStore(tmp_path / "home")


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_load_restores_the_saved_state(store, rules):
    content = campaigns.build_campaign_content(load_builtin_library(), rules, "milk-run")
    campaign_save = create_campaign_save(
        store, runner=CampaignRunner.start_campaign(content, 3, content.premade_teams[0])
    )
    campaign_save.runner.apply_decision(SelectHeroDecision())
    rng = Random(1)
    for _ in range(40):
        play_random_decision(campaign_save.runner, rng)
        campaign_save.save_progress()
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert (capture_state(reloaded), reloaded.runner.build_page(), notice) == (
        capture_state(campaign_save),
        campaign_save.runner.build_page(),
        "",
    )
    assert reloaded.read_journal()
    assert [reloaded.runner.dice.roll_die(1000) for _ in range(3)] == [
        campaign_save.runner.dice.roll_die(1000) for _ in range(3)
    ]


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_saved_fight_resumes_within_its_campaign(store, rules):
    campaign_save = create_campaign_save(store, rules)
    fight_runner = open_pending_fight(campaign_save.runner)
    session_state = SessionState(campaign_save.runner.build_scenario())

    def play_step(fight_runner):
        controller, question = fight_runner.get_pending_question()
        fight_runner.apply_action(
            PolicyDispatcher(fight_runner.fight, 0)
            .choose_idea(controller, fight_runner.fight, question)
            .action
        )

    for _ in range(6):
        play_step(fight_runner)
        campaign_save.save_progress(fight_runner, session_state)
    reloaded = reload_campaign(campaign_save.slot)[0]
    resumed, session_state = reloaded.fight
    assert converter.unstructure(resumed.fight) == converter.unstructure(fight_runner.fight)
    while resumed.get_pending_question():
        play_step(resumed)
    reloaded.runner.conclude_fight(resumed, session_state.scenario)
    reloaded.save_progress()
    assert reload_campaign(campaign_save.slot)[0].fight is None
    assert sum(hero.felled for hero in reloaded.runner.campaign.heroes) > 0


def test_the_content_is_written_only_once(store):
    campaign_save = create_campaign_save(store)
    initial_mtime = (campaign_save.slot.directory / "book.json").stat().st_mtime_ns
    select_and_save(campaign_save, "Set out")
    assert (campaign_save.slot.directory / "book.json").stat().st_mtime_ns == initial_mtime


def test_a_load_does_not_need_the_campaign_in_the_library(store):
    campaign_save = create_campaign_save(store)
    select_and_save(campaign_save, "Set out")
    assert "test" not in load_builtin_library().campaigns
    runner = reload_campaign(campaign_save.slot)[0].runner
    assert runner.build_page().title == "Start"
    assert converter.unstructure(runner.campaign.content) == converter.unstructure(
        campaign_save.runner.campaign.content
    )


def test_the_live_state_does_not_grow_with_play(store):
    campaign_save, sizes = create_campaign_save(store), []
    for _ in range(40):
        advance_to_question(campaign_save.runner, "camp")
        if not campaign_save.runner.campaign.next_mission:
            campaign_save.save_progress()
            sizes.append((campaign_save.slot.directory / "live.json").stat().st_size)
        conclude_fight(campaign_save.runner)
    assert max(sizes) < sizes[0] * 1.1
    assert (campaign_save.slot.directory / "journal.jsonl").stat().st_size > sizes[-1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "",
        lambda text: "[" * 100_000,
        lambda text: text.replace('"scene":"start"', '"scene":"nowhere"'),
    ],
)
def test_a_damaged_live_file_is_quarantined_in_favour_of_the_backup(store, damage):
    campaign_save = create_campaign_save(store)
    earlier_state, live_path = capture_state(campaign_save), campaign_save.slot.directory / "live.json"
    select_and_save(campaign_save, "Set out")
    live_path.write_text(damaged_text := damage(live_path.read_text()))
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert (capture_state(reloaded), "backup" in notice) == (earlier_state, True)
    select_and_save(reloaded, "Set out")
    assert [path.read_text() for path in campaign_save.slot.directory.glob("damaged-*")] == [damaged_text]
    assert reload_campaign(campaign_save.slot)[0].read_journal() == campaign_save.read_journal()


def test_damaged_content_is_read_from_its_backup(store):
    campaign_save = create_campaign_save(store)
    (campaign_save.slot.directory / "book.json").write_text("{")
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert (capture_state(reloaded), "book.json is damaged" in notice) == (capture_state(campaign_save), True)
    reloaded.save_progress()
    assert reload_campaign(campaign_save.slot)[1] == ""
    assert [path.read_text() for path in campaign_save.slot.directory.glob("damaged-*")] == ["{"]


def test_a_journal_with_crlf_line_endings_stays_usable(store):
    campaign_save = create_campaign_save(store)
    select_and_save(campaign_save, "Set out")
    path = campaign_save.slot.directory / "journal.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    reloaded, notice = reload_campaign(campaign_save.slot)
    assert (reloaded.read_journal(), notice) == (campaign_save.read_journal(), "")
    select_and_save(reloaded, "Wait")
    journal = reloaded.read_journal()
    assert reload_campaign(campaign_save.slot)[0].read_journal() == journal
    assert len(journal) > len(campaign_save.read_journal())


def test_a_truncated_journal_produces_a_notice(store):
    campaign_save = create_campaign_save(store)
    select_and_save(campaign_save, "Set out")
    (campaign_save.slot.directory / "journal.jsonl").write_text("")
    assert "journal.jsonl was cut short" in reload_campaign(campaign_save.slot)[1]


def test_a_save_that_failed_to_load_is_never_overwritten(store):
    campaign_save = create_campaign_save(store)
    directory = campaign_save.slot.directory
    (directory / "live.json").write_text("junk")
    (directory / "owner").unlink()
    slot = SaveSlot(directory)
    with pytest.raises(SaveError, match="no good backup"):
        CampaignSave.load_from_slot(slot)
    with pytest.raises(SaveError):
        CampaignSave(slot, campaign_save.runner).save_progress()
    assert (directory / "live.json").read_text() == "junk"
    assert "damaged" in store.list_saves()[0].error_message


def test_a_newer_format_is_rejected_without_fallback_to_the_backup(store):
    campaign_save = create_campaign_save(store)
    select_and_save(campaign_save, "Set out")
    live_path = campaign_save.slot.directory / "live.json"
    live_path.write_text(
        newer := json.dumps(add_document_checksum(json.loads(live_path.read_text()) | {"format": 7}))
    )
    with pytest.raises(SaveError, match="save format 7"):
        reload_campaign(campaign_save.slot)
    with pytest.raises(SaveError, match="save format 7"):
        import_save(store, live_path)
    assert live_path.read_text() == newer


def test_a_save_after_a_disk_full_error_writes_the_pending_state(store, monkeypatch):
    campaign_save = create_campaign_save(store)
    earlier_state = capture_state(campaign_save)
    with monkeypatch.context() as patch:
        fail_writes(patch, errno.ENOSPC)
        with pytest.raises(SaveError, match="No space left"):
            select_and_save(campaign_save, "Set out")
    assert (
        capture_state(
            campaign_save.slot.load_read_only(
                lambda _, game: CampaignSave.from_save_payload(
                    campaign_save.slot, game, campaign_save.runner.campaign.content
                )
            )
        )
        == earlier_state
    )
    select_and_save(campaign_save, "Wait")
    assert capture_state(reload_campaign(campaign_save.slot)[0]) == capture_state(campaign_save)
    assert [entry.text for entry in campaign_save.read_journal()].count("First") == 1


def test_a_slot_loaded_from_a_read_only_disk_saves_once_writable(store, monkeypatch):
    slot = create_campaign_save(store).slot
    with monkeypatch.context() as patch:
        fail_writes(patch, errno.EROFS)
        campaign_save = reload_campaign(slot)[0]
        with pytest.raises(SaveError, match="Read-only"):
            select_and_save(campaign_save, "Set out")
    campaign_save.save_progress()
    assert reload_campaign(slot)[0].runner.question_kind == "scene"


def test_a_load_revokes_the_previous_owners_write_access(store):
    old = create_campaign_save(store)
    new = reload_campaign(old.slot)[0]
    files = {path: path.read_bytes() for path in old.slot.directory.iterdir()}
    with pytest.raises(SlotOwnershipError):
        select_and_save(old, "Set out")
    assert {path: path.read_bytes() for path in old.slot.directory.iterdir()} == files
    select_and_save(new, "Set out")


@pytest.mark.parametrize("name", ["Zoë's 物語 🌹", "../../up", "[/bold]", "CON"])
def test_a_slot_name_is_stored_as_literal_text(store, name):
    campaign_save = create_campaign_save(store)
    SaveSlot(campaign_save.slot.directory).rename_slot(f" {name} ")
    select_and_save(campaign_save, "Set out")
    (listing,) = store.list_saves()
    assert (listing.summary.name, listing.summary.team) == (name, "Team SAGE")
    assert (listing.summary.act, listing.summary.location) == ("Only Act", "First")
    assert [path.name for path in store.root.parent.iterdir()] == ["home"]


@pytest.mark.parametrize("name", ["", "  ", "a\x1b[31m", "two\nlines", "x" * 41, "\udc80"])
def test_an_invalid_slot_name_is_rejected(store, name):
    with pytest.raises(SaveError, match="a save's name"):
        create_campaign_save(store).slot.rename_slot(name)


def test_a_copied_slot_is_independent_of_the_original(store):
    campaign_save = create_campaign_save(store)
    copy = reload_campaign(store.copy_slot(store.list_saves()[0], "Before the brawl"))[0]
    assert capture_state(copy) == capture_state(campaign_save)
    select_and_save(campaign_save, "Set out")
    copy.save_progress()
    assert {listing.summary.name: listing.summary.location[-4:] for listing in store.list_saves()} == {
        "Test": "irst",
        "Before the brawl": "Camp",
    }
    campaign_save.slot.delete_slot_files()
    assert [listing.summary.name for listing in store.list_saves()] == ["Before the brawl"]


def test_an_export_round_trips_through_another_store(store, tmp_path):
    campaign_save, path = create_campaign_save(store), tmp_path / "out.json"
    campaign_save.save_progress(
        open_pending_fight(campaign_save.runner), SessionState(campaign_save.runner.build_scenario())
    )
    campaign_save.slot.rename_slot("Mine")
    export_save(campaign_save.slot, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    other_store = SaveStore(tmp_path / "elsewhere")
    reloaded = reload_campaign(import_save(other_store, path))[0]
    assert capture_state(reloaded) == capture_state(campaign_save)
    assert reloaded.fight
    assert other_store.list_saves()[0].summary.name == "Mine"


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 1, "summary": {}, "game": 3}', None])
def test_a_failed_import_creates_no_slot(store, tmp_path, text):
    path = tmp_path / "bad.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(SaveError, match=r"bad\.json"):
        import_save(store, path)
    assert not list(store.root.rglob("*.json"))


def test_an_export_never_replaces_a_file(store, tmp_path):
    slot, path = create_campaign_save(store).slot, tmp_path / "out.json"
    export_save(slot, path)
    with pytest.raises(SaveError, match="already exists"):
        export_save(slot, path)
