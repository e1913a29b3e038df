"""Saves of every format load and can be played to the end."""

import json
from contextlib import suppress
from random import Random

import pytest

from engine.serialization.converter import converter
from saves import format as save_format
from saves.campaigns import CampaignSave
from saves.checksum import add_document_checksum, compute_checksum
from saves.export import build_export_payload, export_save, import_save
from saves.format import MIGRATIONS, SAVE_FORMAT_VERSION, SaveError, deserialize_fight
from saves.store import SaveStore
from tests.saves.record_fixtures import FIXTURES_DIRECTORY, LAST_RELEASED_FORMAT, extract_fixture
from tests.support.save_shape import build_save_shape
from tests.support.saved_game_playback import finish_fight, play_campaign_decision


def parametrize_fixtures(kind):
    paths = sorted(FIXTURES_DIRECTORY.glob(f"*/{kind}-*.json*"))
    ids = [f"{path.parent.name}/{path.name}" for path in paths]
    return pytest.mark.parametrize("path", paths, ids=ids, indirect=True)


@pytest.fixture
def path(request, tmp_path):
    (directory := tmp_path / request.param.parent.name).mkdir()
    return extract_fixture(request.param, directory)


def extract_current_fixture(name, directory):
    return extract_fixture(
        FIXTURES_DIRECTORY / f"format-{SAVE_FORMAT_VERSION}" / f"{name}.json.xz", directory
    )


def load_skirmish(path, data_directory):
    return import_save(SaveStore(data_directory), path).load_and_claim_slot(
        lambda _, game: deserialize_fight(game)
    )[0]


def test_saved_classes_match_the_recorded_shape():
    recorded = json.loads(
        (FIXTURES_DIRECTORY / f"format-{SAVE_FORMAT_VERSION}" / "shape.json").read_text("utf-8")
    )
    instructions = (
        f"format {SAVE_FORMAT_VERSION} is released: increment SAVE_FORMAT_VERSION and add a migration"
        if SAVE_FORMAT_VERSION <= LAST_RELEASED_FORMAT
        else "run `python -m tests.saves.record_fixtures`. If a field was removed, renamed or retyped, or is "
        f"new and has no default that suits old saves, also extend MIGRATIONS[{SAVE_FORMAT_VERSION - 1}]"
    )
    assert build_save_shape() == recorded, f"a saved class has changed: {instructions} (see docs/saves.md)"


def test_every_older_format_has_a_migration():
    assert set(MIGRATIONS) == set(range(1, SAVE_FORMAT_VERSION))


def test_every_format_has_fixtures():
    for version in range(1, SAVE_FORMAT_VERSION + 1):
        assert len(list(FIXTURES_DIRECTORY.glob(f"format-{version}/*-*.json*"))) >= 4


@parametrize_fixtures("skirmish")
def test_a_skirmish_saved_in_mid_action_plays_to_its_end(path, tmp_path):
    runner, _ = load_skirmish(path, tmp_path)
    assert runner.fight.stack or path.parent.name != f"format-{SAVE_FORMAT_VERSION}"
    assert finish_fight(runner).fight.outcome


@parametrize_fixtures("skirmish")
def test_an_unreadable_pending_step_resumes_at_the_start_of_its_action(path, tmp_path):
    data = json.loads(path.read_text("utf-8"))
    data["game"]["now"]["fight"]["stack"][-1]["type"] = "from-another-release"
    data = (
        data | {"checksum": compute_checksum(data["game"])}
        if data["format"] == 1
        else add_document_checksum(data)
    )
    (changed := tmp_path / "changed.json").write_text(json.dumps(data))
    runner, _ = load_skirmish(changed, tmp_path)
    assert (runner.fight.stack, runner.dice.roll_count) == ((), data["game"]["boundary"]["rolls"])


@parametrize_fixtures("*")
def test_a_flipped_bit_never_changes_an_imported_payload(path, tmp_path):
    data, rng, store = path.read_bytes(), Random(1), SaveStore(tmp_path)
    game, damaged = build_export_payload(import_save(store, path))[1], tmp_path / "damaged.json"
    for offset in rng.sample(range(len(data)), 40):
        damaged.write_bytes(
            data[:offset] + bytes([data[offset] ^ 1 << rng.randrange(3)]) + data[offset + 1 :]
        )
        with suppress(SaveError):
            assert build_export_payload(import_save(store, damaged))[1] == game


@parametrize_fixtures("*")
def test_a_reformatted_export_imports_unchanged(path, tmp_path):
    store, reformatted_path = SaveStore(tmp_path), tmp_path / "tidied.json"
    text = json.dumps(json.loads(path.read_bytes()), indent=2, ensure_ascii=False)
    reformatted_path.write_text(text, "utf-8-sig", newline="\r\n")
    assert build_export_payload(import_save(store, reformatted_path)) == build_export_payload(
        import_save(store, path)
    )


@parametrize_fixtures("campaign")
def test_a_campaign_plays_on_to_an_ending(path, tmp_path):
    saved, notice = CampaignSave.load_from_slot(import_save(SaveStore(tmp_path), path))
    runner, initial_entry_count = saved.runner, len(saved.read_journal())
    if saved.fight:
        runner.conclude_fight(finish_fight(saved.fight[0]), saved.fight[1].scenario)
    while not runner.campaign.ending:
        play_campaign_decision(runner)
    saved.save_progress()
    assert (notice, 0 < initial_entry_count < len(saved.read_journal())) == ("", True)


def test_a_migration_runs_on_the_live_state_and_on_the_content(tmp_path, monkeypatch):
    slot = import_save(SaveStore(tmp_path), extract_current_fixture("campaign-roc", tmp_path))

    def migrate_document(data):
        game = data["game"]
        if "book" in game:
            game["book"]["premise"]["name"] = "Migrated"
        if "progress" in game:
            game["progress"]["campaign"]["lien"] = 12345
        return data

    monkeypatch.setattr(save_format, "SAVE_FORMAT_VERSION", SAVE_FORMAT_VERSION + 1)
    monkeypatch.setitem(MIGRATIONS, SAVE_FORMAT_VERSION, migrate_document)
    campaign = CampaignSave.load_from_slot(slot)[0].runner.campaign
    assert (campaign.content.spec.name, campaign.lien) == ("Migrated", 12345)


def test_a_skirmish_round_trip_leaves_a_campaign_slot_unchanged(tmp_path):
    store, skirmish_path = SaveStore(tmp_path), extract_current_fixture("skirmish-d6", tmp_path)
    campaign = import_save(store, extract_current_fixture("campaign-d6", tmp_path))
    files = {path: path.read_bytes() for path in campaign.directory.iterdir()}
    slot = import_save(store, skirmish_path)
    export_save(slot, tmp_path / "out.json")
    runners = [load_skirmish(path, tmp_path / "other")[0] for path in (tmp_path / "out.json", skirmish_path)]
    assert converter.unstructure(runners[0].fight) == converter.unstructure(runners[1].fight)
    slot.load_and_claim_slot(lambda summary, _: summary)
    slot.delete_slot_if_owned()
    assert [listing.slot.id for listing in store.list_saves()] == [campaign.id]
    assert {path: path.read_bytes() for path in campaign.directory.iterdir()} == files
