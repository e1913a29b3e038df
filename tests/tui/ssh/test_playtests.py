"""How `remnant playtests` groups results, and results written by version 0.1.0."""

import json
from pathlib import Path

from attrs import evolve

from content.factories import campaigns
from content.library import ContentSources, load_builtin_library
from content.loading.packs import load_library
from engine.campaign.content import CampaignContent
from engine.serialization.converter import converter
from engine.setup.skirmish_config import SkirmishConfig
from saves import replays
from saves.store import SaveStore
from tests.support.app_fixture import play_suggestions
from tui.session.replay import build_replay_cursor
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import resume_skirmish, start_skirmish
from tui.ssh.content_version import hash_packs, is_campaign_content_current
from tui.ssh.playtests import PlaytestRecorder, format_playtest_summary, load_playtest_results

PACK_TEXT = Path(__file__).with_name("draft.toml").read_text()
RELEASED_RESULTS = Path(__file__).with_name("playtests-0.1.0")
SKIRMISH_CONFIG = SkirmishConfig("d6", seed=1, encounter="wisp-hunt")


def build_recording_services(directory, pack_text=PACK_TEXT):
    (directory / "draft.toml").write_text(pack_text)
    library = load_library(ContentSources(pack_paths=(directory / "draft.toml",)), strict=True)
    recorder = PlaytestRecorder(directory / "results" / "id", "ada", quota_bytes=1 << 24, library=library)
    return GameServices(PlayOptions(library, recorder=recorder), SaveStore(directory))


def count_fights_by_row(directory):
    """Map (encounter, level, content version) to the Fights column."""
    lines = format_playtest_summary(load_playtest_results(directory)).partition("\n\n")[0].splitlines()[1:]
    rows = [line.rsplit(maxsplit=10) for line in lines]
    return {(row[0], row[3], row[4]): int(row[5]) for row in rows}


def test_rows_are_split_by_level_content_version_and_takeover(tmp_path):
    services = build_recording_services(tmp_path)
    first_version = f"{replays.get_game_version()}+{hash_packs([tmp_path / 'draft.toml'])}"
    play_suggestions(finished := start_skirmish(services, SKIRMISH_CONFIG))
    play_suggestions(start_skirmish(services, evolve(SKIRMISH_CONFIG, level=2)))
    build_replay_cursor(services, finished).fork_as_skirmish()
    services = build_recording_services(tmp_path, f"# Only a comment differs.\n{PACK_TEXT}")
    play_suggestions(resume_skirmish(services, services.get_latest_save().slot))
    play_suggestions(start_skirmish(services, SKIRMISH_CONFIG))
    start_skirmish(services, SKIRMISH_CONFIG)
    services = build_recording_services(tmp_path, PACK_TEXT.replace("d6.health = 1", "d6.health = 2"))
    second_version = f"{replays.get_game_version()}+{hash_packs([tmp_path / 'draft.toml'])}"
    play_suggestions(resume_skirmish(services, services.get_latest_save().slot))
    play_suggestions(start_skirmish(services, SKIRMISH_CONFIG))
    assert count_fights_by_row(tmp_path / "results") == {
        ("wisp-hunt", "1", first_version): 2,
        ("wisp-hunt", "2", first_version): 1,
        ("wisp-hunt (taken over)", "1", first_version): 1,
        ("wisp-hunt", "1", "earlier"): 1,
        ("wisp-hunt", "1", second_version): 1,
    }


def test_reloaded_campaign_content_is_current_until_a_foe_changes(tmp_path):
    library = load_builtin_library()
    content = campaigns.build_campaign_content(library, "d6", next(iter(library.campaigns)))
    content = converter.structure(json.loads(json.dumps(converter.unstructure(content))), CampaignContent)
    assert is_campaign_content_current(library, content)
    edited_library = build_recording_services(tmp_path, "[foes.beowolf]\nd6.health = 2\n").options.library
    assert not is_campaign_content_current(edited_library, content)


def test_results_written_by_version_0_1_0_keep_every_field():
    results = load_playtest_results(RELEASED_RESULTS)
    for result in results:
        stored = json.loads(Path(result.replay.replace(".replay.", ".result.")).read_text())
        loaded = json.loads(json.dumps(converter.unstructure(evolve(result, replay=""))))
        assert {name: loaded[name] for name in stored} == stored
        assert replays.read_replay(Path(result.replay)).rules == result.rules
    assert '"très quick"' in format_playtest_summary(results)
    assert count_fights_by_row(RELEASED_RESULTS) == {
        ("first-blood", "1", "unknown"): 1,
        ("first-blood", "3", "unknown"): 1,
    }
