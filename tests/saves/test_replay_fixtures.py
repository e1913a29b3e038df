"""The recorded replay fixtures can be viewed from start to end."""

import json
import zlib
from base64 import b64decode

import pytest

from saves.replays import read_replay
from tests.saves.record_fixtures import FIXTURES_DIRECTORY, extract_fixture
from tests.support.app_fixture import RULESET_IDS, build_services
from tui.session.replay import ReplayCursor


@pytest.fixture(params=RULESET_IDS)
def replay_path(request, tmp_path):
    return extract_fixture(FIXTURES_DIRECTORY / "format-2" / "replays" / f"{request.param}.json.xz", tmp_path)


def test_every_recorded_event_is_readable(replay_path):
    encoded_frames = json.loads(replay_path.read_bytes())["frames"]
    steps = json.loads(zlib.decompress(b64decode(encoded_frames)))["steps"]
    actual_tags = [[event.tag for event in frame.events] for frame in read_replay(replay_path).frames]
    assert actual_tags == [[event["type"] for event in step["events"]] for step in steps]


def test_every_frame_can_be_viewed(replay_path, tmp_path):
    replay = read_replay(replay_path)
    cursor = ReplayCursor(replay, build_services(tmp_path))
    for index, frame in enumerate(replay.frames):
        cursor.seek_frame(index)
        assert cursor.session.fight.at == frame.fight.at
    assert cursor.session.fight.outcome
