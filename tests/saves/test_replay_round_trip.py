"""Writing, reading, viewing and taking control of replays of fights with each mechanic."""

from random import Random

import pytest
from attrs import evolve

from content.library import load_builtin_library
from engine.grid.board import Prop
from engine.model.body_parts import Part
from engine.model.replay_frames import Caption, Frame
from engine.model.scenario import MAX_COMBATANTS, Participant
from engine.serialization.converter import converter
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SaveError, SessionState
from saves.replays import build_replay, read_replay, write_replay
from saves.replays.codec import MAX_TABLE_SIZE, decode_replay_frames, encode_replay_frames
from tests.support.app_fixture import RULESET_IDS, build_services
from tests.support.d6_combatants import build_fight, build_grimm
from tests.support.soak import play_checked_fight
from tui.session.replay import ReplayCursor

LIBRARY = load_builtin_library()


def check_round_trip(config, data_directory):
    runner, scenario = play_checked_fight(LIBRARY, config, Random(config.seed))
    replay = build_replay(runner, SessionState(scenario))
    replay = read_replay(write_replay(replay, data_directory / "replay.json"))
    assert list(replay.actions) == list(runner.action_history)
    cursor = ReplayCursor(replay, build_services(data_directory))
    cursor.seek_frame(len(replay.frames) - 1)
    assert converter.unstructure(cursor.session.fight) == converter.unstructure(runner.fight)
    middle_index = len(replay.frames) // 2
    cursor.seek_frame(middle_index)
    fork = cursor.fork_as_skirmish().runner
    for action in replay.actions[len(fork.action_history) :]:
        fork.apply_action(action)
    assert converter.unstructure(fork.fight) == converter.unstructure(runner.fight)


@pytest.mark.parametrize(("seed", "encounter"), list(enumerate(LIBRARY.encounters)))
def test_named_encounter_resumes_from_its_replay_to_the_same_state(seed, encounter, tmp_path):
    check_round_trip(SkirmishConfig(RULESET_IDS[seed % 2], seed, encounter), tmp_path)


def test_parts_do_not_count_towards_the_combatant_limit():
    foe = build_grimm()
    foe = evolve(foe, monster=evolve(foe.monster, parts=(Part(name="tail", health_percent=20),)))
    marks = [chr(0x100 + index) for index in range(MAX_COMBATANTS // 2)]
    fight = build_fight("Aa" + "".join(marks), dict.fromkeys(marks, Participant(foe, 1, 0, round=9))).fight
    assert len(fight.profiles) > MAX_COMBATANTS
    assert decode_replay_frames(encode_replay_frames([Frame(fight, 0)]))[0].fight.parts == fight.parts


def test_prop_limit_is_the_same_for_writing_and_reading():
    fight = build_fight("A.a").fight

    def build_frame(start_id, prop_count):
        clone = fight.clone_state()
        clone.props = dict.fromkeys(range(start_id, start_id + prop_count), Prop("hazard", "fire", 1))
        return Frame(clone, 0)

    frames = [build_frame(2, MAX_TABLE_SIZE), build_frame(5000, MAX_TABLE_SIZE)]
    encoded_frames = encode_replay_frames([frames[0], evolve(frames[1], caption=Caption(0, "Wait"))])
    assert decode_replay_frames(encoded_frames)[1].fight.props == frames[1].fight.props
    with pytest.raises(SaveError, match="at most 1,200 hazards"):
        encode_replay_frames([build_frame(2, MAX_TABLE_SIZE + 1)])
