"""The team files and settings that version 0.1.0 wrote load completely."""

import tomllib

import pytest

from content.factories import campaigns
from content.library import ContentSources
from content.loading import packs, team_files
from tests.saves.record_fixtures import FIXTURES_DIRECTORY
from tests.support.save_files import assert_contains
from tui.session.settings import Settings, SettingsStore

DATA_DIRECTORY = FIXTURES_DIRECTORY / "format-1" / "user-files"


@pytest.mark.parametrize(("team_id", "name"), [("moss", "Moss"), ("zoe", "Zoë 霧")])
def test_a_released_team_file_loads_with_every_value(team_id, name):
    library = packs.load_library(ContentSources(DATA_DIRECTORY))
    assert not library.skipped_pack_messages
    assert team_id in team_files.list_saved_team_ids(library, DATA_DIRECTORY)
    team_draft = campaigns.build_team_draft(library, team_id)
    assert team_draft.name == name
    expected = tomllib.loads(team_files.get_team_path(DATA_DIRECTORY, team_id).read_text("utf-8"))
    assert_contains(tomllib.loads(team_files.format_team_toml(team_draft, team_id)), expected)


def test_released_settings_load_with_every_value():
    settings_store = SettingsStore(DATA_DIRECTORY)
    expected = Settings(
        theme="day", pace="fast", animation=False, units="metres", ascii=True, keys={"undo": "U"}
    )
    assert (settings_store.current, settings_store.error_message) == (expected, "")
