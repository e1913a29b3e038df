"""Casting, chains and vows, and the invariants of whole runs."""

import json
from random import Random

import pytest
from attrs import evolve

from engine.campaign.decisions import ContinueDecision, NoticePrompt
from engine.campaign.fights import RetryMissionDecision
from engine.campaign.frontier.events import PlayEventStep
from engine.campaign.frontier.placeholders import list_required_story_roles
from engine.campaign.frontier.region_prompt import PassWeekDecision, TravelDecision
from engine.campaign.frontier.state import Sequel
from engine.campaign.frontier.story_roles import build_default_story_cast
from engine.campaign.presentation import story_rendering
from engine.campaign.scenes import ApproachDecision, ScenePrompt
from engine.campaign.state import CampaignState
from engine.serialization.converter import converter
from tests.support.campaign_fixture import conclude_fight, get_page_text, play_random_decision
from tests.support.frontier_fixture import (
    advance_to_region,
    build_frontier_content,
    set_fear,
    set_offers,
    start_first_week,
    start_frontier_run,
    take_job,
)


def build_event_toml(event_id, when, text="Text.", effects="", fields=""):
    """Return an event whose first approach has the region `effects`."""
    return (
        f'[events.{event_id}]\nwhen = "{when}"\ntitle = "T"\ntext = "{text}"\n{fields}\napproaches = ['
        f'{{ label = "Act", success.region = {{ {effects} }} }}, {{ label = "Wait", success = {{}} }}]\n'
    )


def play_event_slot(runner, when, site_index=0):
    """Run one event slot, and return the id of the event that opens, or None."""
    runner.campaign.push_steps(NoticePrompt(""), PlayEventStep((when,), site_index))
    runner.apply_decision(ContinueDecision())
    question = runner.campaign.question
    return question.scene if isinstance(question, ScenePrompt) else None


def pass_quiet_week(runner):
    set_offers(runner)
    runner.campaign.threat = 0
    runner.apply_decision(PassWeekDecision())


def test_event_plays_at_most_once_when_its_conditions_are_met():
    events = build_event_toml(
        "ruin", "arrival", "{person} mourns {ruin}.", fields="needs.region.min_fear = 2"
    )
    runner = start_first_week(events_toml=events)
    campaign = runner.campaign
    set_fear(runner, 0, 2)
    assert play_event_slot(runner, "arrival") is None
    campaign.frontier = campaign.region.replace_site(1, status="fallen")
    set_fear(runner, 0, 1)
    assert play_event_slot(runner, "arrival") is None
    set_fear(runner, 0, 2)
    assert play_event_slot(runner, "arrival") == "ruin"
    person = campaign.region.people[campaign.region.cast.person_index]
    assert (person.home_index, get_page_text(runner)) == (
        0,
        f"{person.name} mourns {campaign.region.sites[1].name}.",
    )
    runner.apply_decision(ApproachDecision(0))
    assert play_event_slot(runner, "arrival") is None


@pytest.mark.parametrize(("dies", "expected_event_id"), [(False, "later"), (True, None)])
def test_sequel_plays_only_with_its_original_person(dies, expected_event_id):
    runner = start_first_week(
        events_toml=build_event_toml("first", "arrival", effects='regard = 1, sequel = "later"')
        + build_event_toml("later", "sequel", "{person} calls.")
    )
    campaign = runner.campaign
    play_event_slot(runner, "arrival")
    person_index = campaign.region.cast.person_index
    runner.apply_decision(ApproachDecision(0))
    assert play_event_slot(runner, "sequel") is None
    campaign.update_region(week=2)
    campaign.frontier = campaign.region.replace_person(person_index, status="dead" if dies else "present")
    assert play_event_slot(runner, "sequel", site_index=3) == expected_event_id
    assert dies or get_page_text(runner) == f"{campaign.region.people[person_index].name} calls."


@pytest.mark.parametrize(("week", "expected_event_id"), [(5, "first"), (6, None)])
def test_chain_does_not_start_if_its_sequel_would_be_due_after_the_last_job(week, expected_event_id):
    runner = start_first_week(
        events_toml=build_event_toml("first", "arrival", effects='sequel = "later", weeks = 2')
        + build_event_toml("later", "sequel")
    )
    runner.campaign.update_region(week=week)
    assert play_event_slot(runner, "arrival") == expected_event_id


def test_return_event_plays_on_arrival_at_its_place():
    runner = start_first_week(
        events_toml=build_event_toml("first", "arrival", effects='sequel = "back", weeks = 0')
        + build_event_toml("back", "return")
    )
    play_event_slot(runner, "arrival")
    runner.apply_decision(ApproachDecision(0))
    set_offers(runner)
    runner.apply_decision(TravelDecision(1))
    assert runner.question_kind == "camp"
    runner.apply_decision(TravelDecision(0))
    assert runner.campaign.question == ScenePrompt("back")


def test_region_effects_persist():
    effects = 'fear = 2, fate = "gone", rival = 1, scar = "a burn", '
    effects += 'legacy = "{person}", advantage = "a map", job = "deserters-tip"'
    runner = start_first_week(events_toml=build_event_toml("all", "arrival", effects=effects))
    campaign = runner.campaign
    play_event_slot(runner, "arrival")
    runner.apply_decision(ApproachDecision(0))
    region, person = campaign.region, campaign.region.people[campaign.region.cast.person_index]
    assert (region.sites[0].fear, region.sites[0].legacies, person.status) == (3, (person.name,), "gone")
    assert (region.rival_standing, region.advantages, campaign.heroes[campaign.actor].scars) == (
        1,
        ("a map",),
        ("a burn",),
    )
    pass_quiet_week(runner)
    assert advance_to_region(runner).campaign.region.offers[0].job_id == "deserters-tip"


@pytest.mark.parametrize(("returns", "expected_status"), [(True, "kept"), (False, "broken")])
def test_vow_to_return_needs_a_later_job(returns, expected_status):
    runner = start_first_week(events_toml=build_event_toml("vow", "arrival", effects='vow = "return"'))
    take_job(runner, "night-howls")
    runner.apply_decision(ApproachDecision(0))
    advance_to_region(runner)
    for _ in range(2):
        pass_quiet_week(runner)
        advance_to_region(runner)
    assert runner.campaign.region.vows[0].status == "open"
    if returns:
        take_job(runner, "night-howls")
    else:
        pass_quiet_week(runner)
    assert advance_to_region(runner).campaign.region.vows[0].status == expected_status


@pytest.mark.parametrize(("week", "expected_text"), [(2, "by week 7"), (3, "by the end")])
def test_vow_names_no_week_after_the_run(week, expected_text):
    runner = start_first_week(events_toml=build_event_toml("vow", "arrival", effects='vow = "protect"'))
    runner.campaign.update_region(week=week)
    play_event_slot(runner, "arrival")
    assert expected_text in runner.build_menu().options[0].detail


def test_player_hero_inherits_the_vow_of_a_hero_who_is_gone():
    runner = start_first_week(events_toml=build_event_toml("vow", "arrival", effects='vow = "protect"'))
    campaign = runner.campaign
    play_event_slot(runner, "arrival")
    runner.apply_decision(ApproachDecision(0))
    campaign.update_region(vows=(evolve(campaign.region.vows[0], hero_name="Nobody"),))
    pass_quiet_week(runner)
    assert advance_to_region(runner).campaign.region.vows[0].hero_name == campaign.heroes[0].name


@pytest.mark.parametrize(("is_sequel", "is_replayed"), [(False, False), (True, True)])
def test_retry_replays_only_a_pending_sequel(is_sequel, is_replayed):
    runner = start_first_week(events_toml=build_event_toml("well", "return" if is_sequel else "arrival"))
    campaign = runner.campaign
    if is_sequel:
        sequel = Sequel("well", build_default_story_cast(campaign.region, 0), campaign.heroes[0].name, 0)
        campaign.update_region(sequels=(sequel,))
    take_job(runner, "night-howls")
    assert runner.campaign.question.scene == "well"
    conclude_fight(runner, won=False)
    runner.apply_decision(RetryMissionDecision())
    take_job(runner, "night-howls")
    assert isinstance(runner.campaign.question, ScenePrompt) == is_replayed


def record_miscast_roles(monkeypatch):
    """Return a list that receives each `{person}` filled with someone absent, or `{lost}` with the living."""
    miscast_roles, get_value = [], story_rendering._get_placeholder_value

    def get_checked_value(campaign, role, actor):
        if role in ("person", "lost"):
            cast = campaign.region.cast
            index, status = (cast.person_index, "present") if role == "person" else (cast.lost_index, "dead")
            if index is None or campaign.region.people[index].status != status:
                miscast_roles.append((role, campaign.region.played_event_ids[-1:], campaign.region.week))
        return get_value(campaign, role, actor)

    monkeypatch.setattr(story_rendering, "_get_placeholder_value", get_checked_value)
    return miscast_roles


def check_scene_cast(campaign, scene_id):
    """Assert that the event's `{person}` is alive and where the event says that they are."""
    region, event = campaign.region, campaign.content.frontier.events[scene_id]
    assert campaign.actor in campaign.living_hero_indexes
    if "person" in list_required_story_roles(event):
        person = region.people[region.cast.person_index]
        assert person.status == "present", scene_id
        if event.when in ("opening", "arrival", "victory", "defeat", "finale", "return"):
            assert person.home_index == region.team_index, scene_id
    if "lost" in list_required_story_roles(event):
        assert region.people[region.cast.lost_index].status == "dead", scene_id


@pytest.mark.parametrize(
    ("rules", "length", "seed"),
    [
        *(("d6", "short", seed) for seed in range(4)),
        ("roc", "short", 4),
        ("roc", "short", 5),
        ("d6", "long", 6),
    ],
)
def test_random_run_ends_with_no_repeat_absent_speaker_or_unfilled_placeholder(
    rules, length, seed, monkeypatch
):
    miscast_roles = record_miscast_roles(monkeypatch)
    content = build_frontier_content(rules)
    runner, rng, event_ids = start_frontier_run(content, seed, length), Random(seed), []
    for step_index in range(3000):
        campaign = runner.campaign
        if campaign.ending and runner.question_kind == "camp":
            break
        if isinstance(campaign.question, ScenePrompt) and campaign.question.scene in content.frontier.events:
            check_scene_cast(campaign, campaign.question.scene)
            event_ids.append(campaign.question.scene)
            assert "{" not in "".join(item.label + item.detail for item in runner.build_menu().options)
        if step_index % 25 == 0:
            runner.campaign = converter.structure(
                json.loads(json.dumps(converter.unstructure(campaign))), CampaignState
            )
            runner.campaign.content = content
            assert runner.campaign.frontier == campaign.frontier
        runner.campaign.is_ironman = True  # a retry would play a sequel again
        play_random_decision(runner, rng)
    assert runner.campaign.ending
    assert miscast_roles == []
    assert len(event_ids) == len(set(event_ids)) >= 2
    assert [entry.text for entry in runner.unsaved_journal_entries if "{" in entry.text] == []
