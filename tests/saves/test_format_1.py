"""Slots and exports that release 0.1.0 wrote. `slots.tar.xz` holds them, and is never rewritten."""

import json
import os
import shutil
import tarfile
from itertools import count

import pytest
from attrs import field, fields, make_class

from engine.definitions.story_schema import CampaignSpec
from engine.serialization.converter import converter
from saves.campaigns import CampaignSave
from saves.export import import_save
from saves.files import read_json
from saves.format import (
    SAVE_FORMAT_VERSION,
    UNVERIFIED_NOTICE,
    SaveError,
    deserialize_fight,
    parse_save_envelope,
)
from saves.format_1.schema_traversal import read_json_resource, transform_saved_game_data
from saves.store import BACKUP_NOTICE, SaveSlot, SaveStore
from tests.saves.record_fixtures import FIXTURES_DIRECTORY
from tests.support.save_files import assert_contains, replace_bytes, sort_keys, sort_slot_keys
from tests.support.saved_game_playback import finish_fight, play_campaign_decision

CAMPAIGN_SLOTS = [
    "campaign-d6-act-1-scene",
    "campaign-d6-act-2-mid-action",
    "campaign-d6-act-3-camp",
    "campaign-roc-act-1-scene",
    "campaign-roc-act-2-mid-action",
    "campaign-roc-act-3-scene",
]
SKIRMISH_SLOTS = ["skirmish-d6-mid-action", "skirmish-roc-mid-action"]


@pytest.fixture(scope="module")
def archive_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format-1")
    with tarfile.open(FIXTURES_DIRECTORY / "format-1" / "slots.tar.xz") as archive:
        archive.extractall(directory)
    return directory


@pytest.fixture
def copy_slot(archive_directory, tmp_path):
    indexes = count()
    return lambda name: shutil.copytree(archive_directory / "saves" / name, tmp_path / str(next(indexes)))


def load_campaign(directory):
    return CampaignSave.load_from_slot(SaveSlot(directory))


def serialize_campaign(campaign_save):
    campaign = campaign_save.runner.campaign
    return json.dumps(
        [*map(converter.unstructure, (campaign, campaign.content, campaign_save.read_journal()))]
    )


def assert_fully_loaded(instance, expected):
    assert_contains(json.loads(json.dumps(converter.unstructure(instance))), expected)


def finish_fight_as_brawler(runner):
    runner.controllers.update(dict.fromkeys(runner.controllers, "brawler"))
    return finish_fight(runner)


def play_decisions(campaign_save, decision_count):
    runner = campaign_save.runner
    if campaign_save.fight:
        runner.conclude_fight(
            finish_fight_as_brawler(campaign_save.fight[0]), campaign_save.fight[1].scenario
        )
    for _ in range(decision_count):
        play_campaign_decision(runner)


def test_the_packaged_shape_is_the_released_one():
    assert read_json_resource("shape.json") == read_json(FIXTURES_DIRECTORY / "format-1" / "shape.json")


@pytest.mark.parametrize("name", CAMPAIGN_SLOTS)
def test_a_campaign_slot_is_migrated_without_data_loss(name, copy_slot):
    directory = copy_slot(name)
    game, book = (
        parse_save_envelope(read_json(directory / file_name))[1] for file_name in ("live.json", "book.json")
    )
    entries = [json.loads(line) for line in (directory / "journal.jsonl").read_bytes().splitlines()]
    campaign_save, notice = load_campaign(directory)
    assert (notice, bool(campaign_save.fight)) == ("", name.endswith("mid-action"))
    assert f"act-{campaign_save.runner.campaign.act_index + 1}" in name
    assert_fully_loaded(campaign_save.runner.campaign, game["progress"]["campaign"])
    assert_fully_loaded(campaign_save.runner.campaign.content, book["book"])
    assert_fully_loaded(campaign_save.read_journal(), entries)
    if campaign_save.fight:
        assert_fully_loaded(campaign_save.fight[0].fight, game["fight"]["now"]["fight"])
    play_decisions(campaign_save, decision_count=4)
    campaign_save.save_progress()
    reloaded, notice = load_campaign(directory)
    assert (serialize_campaign(reloaded), notice) == (serialize_campaign(campaign_save), "")
    assert len(reloaded.read_journal()) > len(entries)
    assert read_json(directory / "live.json")["format"] == SAVE_FORMAT_VERSION


@pytest.mark.parametrize("name", SKIRMISH_SLOTS)
def test_a_skirmish_slot_resumes_in_mid_action(name, copy_slot):
    directory = copy_slot(name)
    (runner, _), notice = SaveSlot(directory).load_and_claim_slot(lambda _, game: deserialize_fight(game))
    assert (bool(runner.fight.stack), notice) == (True, "")
    assert_fully_loaded(
        runner.fight, parse_save_envelope(read_json(directory / "live.json"))[1]["now"]["fight"]
    )
    assert finish_fight_as_brawler(runner).fight.outcome


@pytest.mark.parametrize(
    "name", [*SKIRMISH_SLOTS, *(slot_name for slot_name in CAMPAIGN_SLOTS if "act-1" not in slot_name)]
)
def test_an_export_imports_as_the_slot_that_it_came_from(name, archive_directory, copy_slot, tmp_path):
    imported = import_save(SaveStore(tmp_path), archive_directory / "exports" / f"{name}.json").directory

    def serialize_slot(directory):
        if name in SKIRMISH_SLOTS:
            return SaveSlot(directory).load_read_only(lambda _, game: game)
        # An import omits fields that equal their defaults, so format 1's weight of 1 returns as 1.0.
        data = json.loads(serialize_campaign(load_campaign(directory)[0]), parse_int=float)
        return json.dumps(data), SaveSlot(directory).read_save_listing().summary

    assert serialize_slot(imported) == serialize_slot(copy_slot(name))


def test_a_changed_default_does_not_change_a_format_1_book(archive_directory):
    document = read_json(archive_directory / "saves" / CAMPAIGN_SLOTS[0] / "book.json")
    stored = document["game"]["book"]["premise"]
    assert "threat_step" not in stored
    changed_spec_type = make_class(
        "ChangedPremise",
        {
            attribute.name: field(
                type=attribute.type, default=99 if attribute.name == "threat_step" else attribute.default
            )
            for attribute in fields(CampaignSpec)
        },
        kw_only=True,
    )
    assert converter.structure(stored, changed_spec_type).threat_step == 99
    assert (
        converter.structure(
            parse_save_envelope(document)[1]["book"]["premise"], changed_spec_type
        ).threat_step
        == 3
    )


@pytest.mark.parametrize("name", [CAMPAIGN_SLOTS[0], CAMPAIGN_SLOTS[-1]])
def test_the_migration_leaves_no_field_of_a_book_to_its_default(name, archive_directory):
    migrated = parse_save_envelope(read_json(archive_directory / "saves" / name / "book.json"))[1]
    omitted_names = set()

    def collect_omitted_names(instance, class_shape):
        omitted_names.update(class_shape.keys() - instance.keys() if instance is not migrated else ())
        return instance

    transform_saved_game_data(migrated, collect_omitted_names)
    assert not omitted_names


class SimulatedKill(BaseException):
    pass


def test_the_first_format_2_save_is_atomic_at_every_write(copy_slot, monkeypatch):
    states = []
    for kill_index in count():
        directory = copy_slot(CAMPAIGN_SLOTS[0])
        campaign_save = load_campaign(directory)[0]
        before = serialize_campaign(campaign_save)
        play_decisions(campaign_save, decision_count=1)
        after, call_indexes = serialize_campaign(campaign_save), count()

        def wrap_system_call(function, call_indexes=call_indexes, kill_index=kill_index):
            def call_then_kill(*arguments):
                function(*arguments)
                if next(call_indexes) == kill_index:
                    raise SimulatedKill

            return call_then_kill

        with monkeypatch.context() as patch:
            for name in ("fsync", "replace"):
                patch.setattr(os, name, wrap_system_call(getattr(os, name)))
            try:
                campaign_save.save_progress()
                break
            except SimulatedKill:
                pass
        reloaded, notice = load_campaign(directory)
        states.append(([before, after].index(serialize_campaign(reloaded)), notice))
    assert states == [(0, ""), (0, ""), (0, ""), (1, "")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"kind":"campaign"', b'"kind":"campaigm"'),
        (b'"lien":', b'"lien":1'),
        *((b'"format":1', b'"format":%d' % version) for version in (0, 2, 7)),
    ],
)
def test_a_damaged_header_or_value_falls_back_to_the_backup(old, new, copy_slot):
    directory = copy_slot(CAMPAIGN_SLOTS[0])
    replace_bytes(directory / "live.json", old, new)
    assert SaveSlot(directory).read_save_listing().summary.kind == "campaign"
    assert load_campaign(directory)[1] == BACKUP_NOTICE


@pytest.mark.parametrize("name", [slot_name for slot_name in CAMPAIGN_SLOTS if "mid-action" not in slot_name])
def test_a_key_sorted_campaign_is_restored_exactly(name, copy_slot):
    sort_slot_keys(directory := copy_slot(name))
    campaign_save, notice = load_campaign(directory)
    assert (serialize_campaign(campaign_save), notice) == (
        serialize_campaign(load_campaign(copy_slot(name))[0]),
        "",
    )


@pytest.mark.parametrize(
    "name", [slot_name for slot_name in (*CAMPAIGN_SLOTS, *SKIRMISH_SLOTS) if "mid-action" in slot_name]
)
def test_a_key_sorted_fight_has_a_notice_only_if_its_order_is_lost(name, copy_slot):
    directory = copy_slot(name)
    expected = SaveSlot(directory).load_read_only(lambda _, game: game)
    sort_keys(directory / "live.json")
    game, notice = SaveSlot(directory).load_and_claim_slot(lambda _, game: game)
    assert game == expected
    assert notice == ("" if json.dumps(game) == json.dumps(expected) else UNVERIFIED_NOTICE)
    assert not list(directory.glob("damaged-*"))


def test_a_key_sorted_save_with_a_changed_value_is_never_accepted_silently(copy_slot):
    live_path = copy_slot(CAMPAIGN_SLOTS[0]) / "live.json"
    replace_bytes(live_path, b'"lien":', b'"lien":1')
    sort_keys(live_path)
    with pytest.raises(ValueError, match="checksum"):
        parse_save_envelope(read_json(live_path))
    assert load_campaign(live_path.parent)[1] == UNVERIFIED_NOTICE


def test_a_key_sorted_book_with_unknown_missions_is_refused_with_the_cause(copy_slot):
    directory = copy_slot(CAMPAIGN_SLOTS[0])
    for path in directory.glob("book*.json"):
        document = read_json(path)
        missions = document["game"]["book"]["acts"][0]["missions"]
        missions["homebrew"] = next(iter(missions.values()))
        path.write_text(json.dumps(document, sort_keys=True))
    with pytest.raises(SaveError, match="order of its missions"):
        load_campaign(directory)


@pytest.mark.parametrize("name", [*SKIRMISH_SLOTS, *CAMPAIGN_SLOTS])
def test_the_migration_derives_fields_from_display_text(name, archive_directory):
    document = read_json(archive_directory / "saves" / name / "live.json")
    summary, game = parse_save_envelope(document)
    assert summary.act_and_location == document["summary"]["place"]
    assert bool(summary.act) == (name in CAMPAIGN_SLOTS)
    fight = game if name in SKIRMISH_SLOTS else game["fight"]
    log = deserialize_fight(fight)[1].log if fight else ()
    assert [line.is_consequence for line in log] == [line.text.startswith("  ") for line in log]
