"""Fixtures for the tests of `tui`."""

from pathlib import Path

import pytest

from tests.support.app_fixture import build_services


@pytest.fixture
def services(tmp_path):
    return build_services(tmp_path)


@pytest.fixture
def deterministic_screens(monkeypatch):
    """Remove the screens' input delays, and fix the skirmish form's seed."""
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("tui.screens.fight.INPUT_DELAY_SECONDS", 0)
    monkeypatch.setattr("tui.screens.result.INPUT_DELAY_SECONDS", 0)
    monkeypatch.setattr("tui.menus.skirmish_setup.generate_seed", lambda: 7)


@pytest.fixture
def assert_snapshot(snapshot):
    snapshot.snapshot_dir = Path(__file__).with_name("snapshots")
    return lambda tester, name: snapshot.assert_match(tester.screen_text, f"{name}.txt")
