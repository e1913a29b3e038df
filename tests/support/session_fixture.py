"""Helpers that start and advance a `CampaignSession` in a data directory."""

import os
from datetime import datetime
from functools import cache

from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.runner import CampaignRunner
from saves.campaigns import CAMPAIGN_SAVE_KIND, CampaignSave, read_campaign_content
from saves.store import SaveStore
from tests.support.app_fixture import play_suggestions
from tests.support.campaign_fixture import FIGHT_TOML_TEMPLATE, build_story_library
from tui.session.campaign import CampaignSession
from tui.session.services import GameServices, PlayOptions

EDGE_CASE_NAMES = ("Zoë [/x", "../../up", "李小龍", "🦊[@click=app.quit]")
SCENE_TOML_TEMPLATE = """
[acts.test.scenes.{name}]
title = "Step {number}."
text = "{text}"
go = "{next}"
[[acts.test.scenes.{name}.approaches]]
label = "Try"
verb = "force"
skill = "lift"
success = {{ text = "It opens.", lien = 3 }}
failure = {{ text = "It sticks.", lien = 1 }}
[[acts.test.scenes.{name}.approaches]]
label = "Wait"
success = {{}}
"""


@cache
def build_scene_chain_library(count, text="A door."):
    """Return a library whose campaign `test` has `count` numbered scenes and then a fight."""
    names = ["start", *(f"step-{number}" for number in range(2, count + 1)), "brawl"]
    steps = [
        SCENE_TOML_TEMPLATE.format(name=names[index], number=index + 1, next=names[index + 1], text=text)
        for index in range(count)
    ]
    return build_story_library("".join(steps) + FIGHT_TOML_TEMPLATE.format(name="brawl"))


def build_campaign_services(data_directory, library=None, **options):
    return GameServices(PlayOptions(library or load_builtin_library(), **options), SaveStore(data_directory))


def start_campaign_session(services, rules="d6", campaign="milk-run", question_kind="camp", lineup=None):
    lineup = lineup or campaigns.build_team_draft(services.options.library, "sage")
    runner = CampaignRunner.start_campaign(
        campaigns.build_campaign_content(services.options.library, rules, campaign), 1, lineup
    )
    return advance_session_to(
        CampaignSession(services, CampaignSave(services.store.create_slot(CAMPAIGN_SAVE_KIND), runner)),
        question_kind,
    )


def accept_default_choice(campaign_session):
    """Press Enter once, or play a pending fight to its end on the suggestions."""
    if campaign_session.runner.is_fighting:
        fight_session = campaign_session.open_fight()
        play_suggestions(fight_session)
        campaign_session.conclude_fight(fight_session)
    elif selected_item := campaign_session.navigator.handle_key("enter"):
        campaign_session.submit_decision(selected_item.action)


def advance_session_to(session, question_kind):
    for _ in range(60):
        if session.runner.question_kind == question_kind:
            return session
        accept_default_choice(session)
    raise AssertionError(f"expected question_kind {question_kind!r}, got {session.runner.question_kind!r}")


def press_campaign_keys(session, *keys):
    for key in keys:
        if selected_item := session.navigator.handle_key(key):
            session.submit_decision(selected_item.action)


def read_latest_save(services):
    """Load the latest save without claiming its slot."""
    slot = services.get_latest_save().slot
    return slot.load_read_only(
        lambda _, game: CampaignSave.from_save_payload(slot, game, read_campaign_content(slot.directory))
    )


def backdate_saves(services):
    """Give the saves fixed modification times in their present order, for snapshots."""
    for hour, listing in enumerate(reversed(services.store.list_saves())):
        timestamp = datetime(2026, 3, 1, hour).timestamp()
        for path in listing.slot.directory.iterdir():
            os.utime(path, (timestamp, timestamp))
