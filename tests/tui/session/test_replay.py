"""Replay files of both formats, opened as the screens open them."""

import json
import zlib
from base64 import b64decode, b64encode
from random import Random

import pytest
from attrs import evolve

from ai.campaign_policy import suggest_campaign_decision
from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.policies.defaults import DEFAULT_POLICY
from content.factories import campaigns
from content.library import load_builtin_library
from engine import flow
from engine.campaign.runner import CampaignRunner
from engine.model.events import Event
from engine.model.statuses import Status
from engine.serialization.converter import converter
from engine.serialization.tagged import Tagged
from saves import replays
from saves.checksum import add_document_checksum, compute_checksum
from saves.format import SaveError, SessionState, deserialize_fight, serialize_fight
from tests.bench.replays import extract_replays, get_stop_reason
from tests.support.app_fixture import (
    RULESET_IDS,
    play_suggestions,
    run_async_test,
    run_headless_app,
    start_test_fight,
)
from tui.session.replay import ReplayCursor
from tui.session.skirmish_launcher import create_skirmish_session, start_skirmish_from_scenario

both_rulesets = pytest.mark.parametrize("rules", RULESET_IDS)


@pytest.fixture(scope="module")
def format_1_paths(tmp_path_factory):
    return extract_replays(tmp_path_factory.mktemp("format-1"))


@pytest.fixture
def open_document(tmp_path):
    def open_document(document, **options):
        path = tmp_path / "replay.json"
        path.write_text(json.dumps(document, **options).replace("\n", "\r\n"), "utf-8-sig")
        return replays.read_replay(path)

    return open_document


def record_drill(services, rules="d6"):
    play_suggestions(session := start_test_fight(services, rules))
    return replays.build_replay(session.runner, session.state)


def dump_frames(frames):
    """Each state is dumped as JSON text, so that a comparison includes the order of keys."""
    return [
        (
            json.dumps(converter.unstructure(frame.fight)),
            frame.roll_count,
            frame.events,
            frame.caption,
            frame.action,
        )
        for frame in frames
    ]


def decompress_replay(replay):
    document = json.loads(replays.serialize_replay(replay))
    return document | {"frames": json.loads(zlib.decompress(b64decode(document["frames"])))}


def compress_replay(document):
    frames = b64encode(zlib.compress(json.dumps(document["frames"]).encode())).decode()
    return add_document_checksum(document | {"frames": frames})


def edit_format_1(path, edit):
    document = json.loads(path.read_text())
    edit(document["fight"])
    return document | {"checksum": compute_checksum(document["fight"])}


def corrupt_fingerprint_20(fight):
    fingerprints = fight["prints"].split()
    fight["prints"] = " ".join([*fingerprints[:20], "x", *fingerprints[21:]])


def test_event_tags_are_stable():
    tags = {tag for tag, cls in Tagged.classes_by_tag.items() if issubclass(cls, Event)}
    names = "round_began turn_began roll used harmed healed moved afflicted spent aura_broke fell arrived"
    names += " noted ended part_broken cool_changed"
    names += " declared spoiled construct"
    assert tags == {"event", *(f"event.{name}" for name in names.split())}


@both_rulesets
def test_a_reformatted_replay_is_shown_without_applying_an_action(
    services, open_document, monkeypatch, rules
):
    replay = record_drill(services, rules)
    monkeypatch.delattr(flow, "apply_action")
    monkeypatch.delattr(flow, "start_fight")
    loaded = open_document(json.loads(replays.serialize_replay(replay)), indent=2, sort_keys=True)
    assert dump_frames(loaded.frames) == dump_frames(replay.frames)
    cursor = ReplayCursor(loaded, services)
    cursor.seek_by_steps(len(cursor.step_indexes))
    assert cursor.session.log[-1].text == cursor.session.fight.outcome.reason


@both_rulesets
def test_a_campaign_fight_has_a_replay(open_document, rules):
    campaign_runner = CampaignRunner.start_campaign(
        campaigns.build_campaign_content(
            load_builtin_library(), rules, campaigns.find_longest_campaign_id(load_builtin_library())
        ),
        1,
    )
    while not campaign_runner.is_fighting:
        campaign_runner.apply_decision(suggest_campaign_decision(campaign_runner.campaign))
    scenario = campaign_runner.build_scenario()
    runner = play_automated_fight(
        campaign_runner.campaign.content.rules,
        scenario,
        campaign_runner.fight_seed,
        controllers=assign_policies(scenario, DEFAULT_POLICY, DEFAULT_POLICY),
    )
    campaign_runner.conclude_fight(runner, scenario)
    replay = open_document(
        json.loads(replays.serialize_replay(replays.build_replay(runner, SessionState(scenario))))
    )
    assert (replay.notice, replay.actions) == ("", tuple(runner.action_history))


def test_a_chosen_leader_is_within_the_limits(services, open_document):
    scenario = start_test_fight(services, "d6").state.scenario
    hero, *others = scenario.participants
    hero = evolve(hero, combatant=evolve(hero.combatant, stats=evolve(hero.combatant.stats, leader=True)))
    scenario = evolve(scenario, participants=(hero, *others))
    session = start_skirmish_from_scenario(
        services, SessionState(scenario), "d6", seed=1, controllers=services.assign_controllers(scenario)
    )
    replay = open_document(
        json.loads(replays.serialize_replay(replays.build_replay(session.runner, session.state)))
    )
    assert replay.frames[0].fight.leader_ranks == session.fight.leader_ranks


def test_unknown_actions_events_and_steps_do_not_prevent_playback(services, open_document):
    document = decompress_replay(replay := record_drill(services))
    step = document["frames"]["steps"][1]
    step["action"] = {"type": "removed"}
    step["events"].append({"type": "event.removed"})
    step["changes"]["stack"] = [{"type": "removed"}]
    cursor = ReplayCursor(open_document(compress_replay(document)), services)
    assert [frame.events for frame in cursor.replay.frames] == [frame.events for frame in replay.frames]
    cursor.seek_frame(1)
    with pytest.raises(SaveError, match="take control at another"):
        cursor.fork_as_skirmish()


def test_damaged_and_excessive_files_are_refused(services, open_document, tmp_path):
    replay = record_drill(services)
    document = json.loads(replays.serialize_replay(replay))

    def add_event(event):
        unpacked = decompress_replay(replay)
        unpacked["frames"]["steps"][0]["events"].append(event)
        return compress_replay(unpacked)

    oversized = b64encode(zlib.compress(b" " * (17 << 20))).decode()
    for invalid_document, message in (
        (document | {"fight": document["fight"] | {"seed": 99}}, "changed or damaged"),
        (document | {replays.REPLAY_FORMAT_KEY: 3}, "upgrade the game"),
        (add_document_checksum(document | {"frames": oversized}), "16 MB"),
        (add_document_checksum(document | {"frames": "AAAA"}), "cannot read it"),
        (document | {"padding": " " * (4 << 20)}, "4 MB"),
        (add_event({"type": "event.roll", "roll": {"sides": 10, "base": 50}}), "more dice"),
        (add_event({"type": "event.noted", "rule": "", "text": "{actor:999999999}"}), "cannot read it"),
        ([], "not a replay"),
    ):
        with pytest.raises(SaveError, match=message):
            open_document(invalid_document)
    for text in ("", "[" * 9999):
        (tmp_path / "text.json").write_text(text)
        with pytest.raises(SaveError, match="not a replay"):
            replays.read_replay(tmp_path / "text.json")


@both_rulesets
def test_a_mutated_replay_is_refused_or_can_be_stepped_through(services, open_document, rules):
    text, rng, refused_count = json.dumps(decompress_replay(record_drill(services, rules))), Random(1), 0
    for _ in range(40):
        document = json.loads(text)
        container, key = document, rng.choice(("fight", "frames", "frames"))
        while isinstance(child := container[key], dict | list) and child:
            container, key = child, rng.choice(list(child) if isinstance(child, dict) else range(len(child)))
        container[key] = rng.choice((None, -1, 0, 7, 10**9, "x", "", [], {}, True))
        try:
            cursor = ReplayCursor(open_document(compress_replay(document)), services)
        except SaveError:
            refused_count += 1
        else:
            for _ in cursor.step_indexes:
                cursor.seek_by_steps(1)
            assert cursor.frame_index == len(cursor.replay.frames) - 1
    assert refused_count > 10


@pytest.mark.parametrize("is_diverged", [False, True])
def test_a_resumed_fight_has_every_step_that_is_known_to_be_true(services, open_document, is_diverged):
    cursor = ReplayCursor(record_drill(services), services)
    cursor.seek_by_steps(3)
    session = cursor.fork_as_skirmish()
    session.fight.aura[0] -= is_diverged
    runner, session_state = deserialize_fight(
        json.loads(json.dumps(serialize_fight(session.runner, session.state)))
    )
    play_suggestions(create_skirmish_session(services, runner, session_state))
    replay = open_document(json.loads(replays.serialize_replay(replays.build_replay(runner, session_state))))
    assert replay.actions == tuple(runner.action_history[cursor.frame_index * is_diverged :])
    assert ("begun under other rules" in replay.notice) == is_diverged
    assert replay.frames[-1].fight.outcome == runner.fight.outcome


def test_a_fight_taken_over_keeps_the_steps_that_other_rules_played(services):
    replay = record_drill(services)
    cursor = ReplayCursor(
        evolve(replay, seed=replay.seed + 1), services
    )  # with another seed, its actions no longer reproduce its frames
    cursor.seek_by_steps(4)
    play_suggestions(session := cursor.fork_as_skirmish())
    continued = replays.build_replay(session.runner, session.state)
    assert dump_frames(continued.frames[: cursor.frame_index + 1]) == dump_frames(
        replay.frames[: cursor.frame_index + 1]
    )
    assert (continued.notice, continued.frames[-1].fight.outcome) == ("", session.fight.outcome)


@pytest.mark.parametrize("index", [9, 18, 36, 117, 144, 180])
def test_a_format_1_replay_converts_to_its_end(format_1_paths, open_document, index):
    path = format_1_paths[index]
    assert get_stop_reason(path) == ""
    replay = replays.read_replay(path)
    assert dump_frames(open_document(json.loads(replays.serialize_replay(replay))).frames) == dump_frames(
        replay.frames
    )
    reordered = open_document(json.loads(path.read_text()), indent=1, sort_keys=True)
    assert reordered.actions == replay.actions


def test_an_edited_format_1_replay_is_refused(format_1_paths, open_document):
    document = json.loads(format_1_paths[9].read_text())
    document["fight"]["seed"] += 1
    with pytest.raises(SaveError, match="changed or damaged"):
        open_document(document)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (corrupt_fingerprint_20, "give it another outcome"),
        (lambda fight: fight["answers"][19].update(actor=99), r"do not allow it (not theirs to decide now)"),
        (lambda fight: fight["answers"][19].update(type="removed"), "have no such action"),
    ],
)
def test_a_format_1_replay_stops_at_a_changed_rule(services, format_1_paths, open_document, edit, reason):
    document = edit_format_1(format_1_paths[9], edit)
    answer_count = len(document["fight"]["answers"])
    replay = open_document(json.loads(replays.serialize_replay(open_document(document))))
    assert (len(replay.actions), len(replay.remaining_decisions)) == (19, answer_count - 19)
    cursor = ReplayCursor(replay, services)
    assert f"stops before decision 20 of {answer_count}: the current rules {reason}" in cursor.notice
    cursor.seek_by_steps(len(cursor.step_indexes))
    assert (
        tuple(line.text.strip() for line in cursor.session.log[19 - answer_count :])
        == replay.remaining_decisions
    )
    play_suggestions(session := cursor.fork_as_skirmish())
    assert session.fight.outcome


def test_a_content_migration_restores_the_meaning_of_a_value(format_1_paths, open_document, monkeypatch):
    document = edit_format_1(format_1_paths[9], lambda fight: fight["numbers"].update(dodge=50))
    assert "another outcome" in open_document(document).notice
    monkeypatch.setattr(
        replays.format_1, "CONTENT_MIGRATIONS", [lambda fight: fight["numbers"].update(dodge=5)]
    )
    assert open_document(document).notice == ""


def test_fingerprints_ignore_later_statuses_and_entities(services):
    frame = record_drill(services).frames[0]
    member_count = len(frame.fight.profiles)
    expected = replays.format_1.compute_state_fingerprint(frame, member_count)
    frame.fight.statuses[0] = frame.fight.statuses[0] | {"added": Status(0, 1)}
    frame.fight.at[50], frame.fight.statuses[50] = 0, {}
    assert replays.format_1.compute_state_fingerprint(frame, member_count) == expected
    frame.fight.statuses[0] = frame.fight.statuses[0] | {"held": Status(0, 1)}
    assert replays.format_1.compute_state_fingerprint(frame, member_count) != expected


@run_async_test
async def test_the_replay_screen_shows_the_stop_reason(services, format_1_paths, open_document):
    replay = open_document(edit_format_1(format_1_paths[9], corrupt_fingerprint_20))
    async with run_headless_app(services, ReplayCursor(replay, services)) as tester:
        await tester.press_keys("end")
        assert "stops before decision 20" in tester.screen_text
        await tester.press_keys("v")
        assert replay.remaining_decisions[-1] in tester.screen_text
