"""A large save appends its changes instead of being rewritten, and loses nothing by it."""

import json
import os
from random import Random

import pytest

from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from saves.export import import_save
from saves.format import SaveError, SaveSummary, SessionState, deserialize_fight, serialize_fight
from saves.json_delta import apply_json_delta, compute_json_delta
from saves.store import (
    BACKUP_NOTICE,
    CHANGE_LOG_NOTICE,
    ORPHANED_LOG_NOTICE,
    SaveSlot,
    SaveStore,
    SlotOwnershipError,
)
from tests.support.fight_fixture import play_policy_action

SUMMARY = SaveSummary("skirmish", "Crowd", "d6", "Team", "Round 1")
PADDING = "x" * 200_000


def generate_value(rng, depth=0):
    kind = rng.randrange(4 if depth < 3 else 1)
    if kind == 0:
        return rng.choice([0, 1, 1.0, True, None, None, "a"])
    if kind == 1:
        return [generate_value(rng, depth + 2) for _ in range(rng.randrange(4))]
    return {key: generate_value(rng, depth + 1) for key in rng.sample(["a", "b", 3], rng.randrange(1, 4))}


def load_payload(directory):
    return SaveSlot(directory).load_and_claim_slot(lambda _, payload: payload)


def save_counts(slot, counts, text_length=0):
    for count in counts:
        slot.save_payload(SUMMARY, {"padding": PADDING, "count": count, "text": str(count) * text_length})


def test_a_delta_restores_values_types_and_key_order():
    rng = Random(1)
    pairs = [(generate_value(rng), generate_value(rng)) for _ in range(500)]
    pairs += [({"a": {"x": 1, "y": 2}}, {"a": {"y": 2, "x": 1}}), ([[1]], [[True]]), ([1, 2, 3], [2, 3, 4])]
    for old, new in pairs:
        parsed_old, parsed_delta = json.loads(json.dumps([old, compute_json_delta(old, new)]))
        assert json.dumps(apply_json_delta(parsed_old, parsed_delta)) == json.dumps(new)


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_an_answer_in_a_large_fight_reloads_exactly_from_a_small_write(tmp_path, rules):
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, SkirmishConfig(rules, 1, "the-pack", size=40))
    controllers = dict.fromkeys(range(len(scenario.participants)), "brawler")
    runner, _ = FightRunner.start_fight(library.rules[rules], scenario, 1, controllers)
    slot, session_state = SaveSlot(tmp_path), SessionState(scenario)
    slot.save_payload(SUMMARY, serialize_fight(runner, session_state))
    live_bytes = (tmp_path / "live.json").read_bytes()
    for _ in range(8):
        play_policy_action(runner)
        slot.save_payload(SUMMARY, payload := serialize_fight(runner, session_state))
    (log_path,) = tmp_path.glob("changes-*.log")
    assert (tmp_path / "live.json").read_bytes() == live_bytes
    assert max(map(len, log_path.read_bytes().splitlines())) < len(live_bytes) / 10
    loaded, notice = load_payload(tmp_path)
    assert (json.dumps(serialize_fight(*deserialize_fight(loaded))), notice) == (json.dumps(payload), "")
    log_path.write_bytes(b"x" + log_path.read_bytes())
    import_save(SaveStore(tmp_path / "other"), tmp_path / "live.json", notices := set())
    assert notices == {CHANGE_LOG_NOTICE}


def test_a_damaged_line_unlike_an_interrupted_one_is_reported(tmp_path):
    save_counts(SaveSlot(tmp_path), range(4))
    (log_path,) = tmp_path.glob("changes-*.log")
    data = log_path.read_bytes()
    for damaged_data, expected in (
        (data[:-5], (2, "")),
        (data.replace(b"\n", b"\r\n"), (3, "")),
        (data.replace(b'"value",2', b'"value",7'), (1, CHANGE_LOG_NOTICE)),
    ):
        log_path.write_bytes(damaged_data)
        payload, notice = load_payload(tmp_path)
        assert (payload["count"], notice) == expected


def test_a_full_log_starts_a_new_save_whose_backup_is_one_decision_older(tmp_path):
    save_counts(SaveSlot(tmp_path), range(10), text_length=150_000)  # three changes fill a log
    assert len(list(tmp_path.glob("changes-*.log"))) == 2
    assert load_payload(tmp_path)[0]["count"] == 9
    (tmp_path / "live.json").write_text("{")
    payload, notice = load_payload(tmp_path)
    assert (payload["count"], notice) == (7, f"{BACKUP_NOTICE} {ORPHANED_LOG_NOTICE}")


@pytest.mark.parametrize("damaged_pattern", ["live.json", "changes-*.log"])
def test_an_unusable_log_outlives_later_saves(tmp_path, damaged_pattern):
    SaveSlot(tmp_path).save_payload(SUMMARY, {})
    (slot := SaveSlot(tmp_path)).load_and_claim_slot(lambda *_: None)
    save_counts(slot, range(3))
    (damaged_path,), (log_path,) = tmp_path.glob(damaged_pattern), tmp_path.glob("changes-*.log")
    damaged_path.write_bytes(b"x" + damaged_path.read_bytes())
    expected = log_path.read_bytes()
    for count in (7, 8):
        slot.load_and_claim_slot(lambda *_: None)
        save_counts(slot, [count])
    assert [path.read_bytes() for path in tmp_path.glob("damaged-*.log")] == [expected]
    assert load_payload(tmp_path) == ({"padding": PADDING, "count": 8, "text": ""}, "")


def test_a_state_that_recurs_does_not_inherit_its_old_log(tmp_path):
    save_counts(SaveSlot(tmp_path), [0, 1])
    slot = SaveSlot(tmp_path)
    slot.load_and_claim_slot(lambda *_: None)
    save_counts(slot, [0])
    assert load_payload(tmp_path)[0]["count"] == 0


def test_the_save_after_a_failed_append_is_whole(tmp_path, monkeypatch):
    def raise_disk_full(_descriptor):
        raise OSError(28, "No space left on device")

    slot = SaveSlot(tmp_path)
    save_counts(slot, [0, 1])
    with monkeypatch.context() as patch, pytest.raises(SaveError, match="No space"):  # noqa: PT012
        patch.setattr(os, "fsync", raise_disk_full)
        save_counts(slot, [2])
    save_counts(slot, [3])
    assert json.loads((tmp_path / "live.json").read_text())["game"]["count"] == 3
    assert load_payload(tmp_path)[0]["count"] == 3


def test_a_superseded_owner_appends_nothing(tmp_path):
    slot = SaveSlot(tmp_path)
    save_counts(slot, [0, 1])
    load_payload(tmp_path)
    with pytest.raises(SlotOwnershipError):
        save_counts(slot, [2])
    assert load_payload(tmp_path)[0]["count"] == 1
