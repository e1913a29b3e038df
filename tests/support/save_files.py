"""Helpers that create campaign saves, and that inspect and edit the files of a slot."""

import errno
import json
import os

from engine.serialization.converter import converter
from saves.campaigns import CampaignSave
from saves.store import SaveSlot
from tests.support.campaign_fixture import build_scene_toml, select_by_labels, start_campaign_at_camp


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def replace_bytes(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new, 1))


def sort_keys(path):
    path.write_text(json.dumps(json.loads(path.read_bytes()), sort_keys=True, indent=1))


def sort_slot_keys(directory):
    for path in directory.glob("*.json"):
        sort_keys(path)


def create_campaign_save(store, rules="d6", runner=None):
    campaign_save = CampaignSave(
        store.create_slot("campaign"), runner or start_campaign_at_camp(rules, build_scene_toml())
    )
    campaign_save.save_progress()
    return campaign_save


def reload_campaign(slot):
    return CampaignSave.load_from_slot(SaveSlot(slot.directory))


def capture_state(campaign_save):
    return (
        converter.unstructure(campaign_save.runner.campaign),
        campaign_save.runner.dice.roll_count,
        campaign_save.read_journal(),
    )


def select_and_save(campaign_save, label):
    select_by_labels(campaign_save.runner, label)
    campaign_save.save_progress()


def fail_writes(monkeypatch, error_number):
    def raise_os_error(_):
        raise OSError(
            error_number,
            "No space left on device" if error_number == errno.ENOSPC else "Read-only file system",
        )

    monkeypatch.setattr(os, "fsync", raise_os_error)


def assert_contains(actual, expected):
    """Every value of `expected` is in `actual`, which may have more fields."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected
