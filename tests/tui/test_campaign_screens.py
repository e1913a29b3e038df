"""The campaign, team builder, saves and teams screens."""

import errno
import json
import os
from pathlib import Path

import pytest
from attrs import evolve
from textual import events

from content.factories import campaigns
from tests.support.app_fixture import RULESET_IDS, run_async_test, run_headless_app
from tests.support.campaign_fixture import conclude_fight, open_pending_fight
from tests.support.session_fixture import (
    EDGE_CASE_NAMES,
    accept_default_choice,
    backdate_saves,
    build_campaign_services,
    build_scene_chain_library,
    read_latest_save,
    start_campaign_session,
)
from tui.screens.messages import OpenGame, ShowTitle
from tui.screens.result import ResultScreen
from tui.session.campaign import CampaignSession, resume_saved_game
from tui.session.team_repository import list_saved_teams, save_team

pytestmark = pytest.mark.usefixtures("deterministic_screens")


@pytest.fixture
def services(tmp_path, monkeypatch):
    """Services with the campaign library. The working directory is empty."""
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    monkeypatch.setattr("tui.session.campaign.generate_seed", lambda: 7)
    return build_campaign_services(tmp_path / "home")


async def submit_text(tester, text):
    tester.queue_keys(*text)
    await tester.press_keys("enter")


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_campaign_screen_snapshots(rules, services, assert_snapshot):
    async with run_headless_app(services, start_campaign_session(services, rules)) as tester:
        for name, keys in {
            "camp": (),
            "hero": ("x", "right"),
            "shop": ("escape", "s"),
            "scene": ("escape", "m"),
        }.items():
            await tester.press_keys(*keys)
            assert_snapshot(tester, f"{rules}-{name}")
        await tester.send_message(OpenGame(lambda: resume_saved_game(services, services.get_latest_save())))
        assert_snapshot(tester, f"{rules}-recap")
        await tester.press_keys(*(["enter"] if tester.app.screen.page_view.has_next_page else []), "p")
        assert all(text in tester.screen_text for text in ("─ Pay ─", "quieter path", "Against ", "f Fight"))
        await tester.press_keys("v")
        assert_snapshot(tester, f"{rules}-journal")
        session = tester.app.screen.session
        conclude_fight(session.runner)
        session.load_current_page()
        while session.runner.question_kind != "levelling":
            accept_default_choice(session)
        await tester.send_message(OpenGame(lambda: session))
        assert_snapshot(tester, f"{rules}-milestone")


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_team_builder_snapshots(rules, services, assert_snapshot):
    async with run_headless_app(
        services, CampaignSession.open_team_builder(services, rules, "sage")
    ) as tester:
        assert_snapshot(tester, f"{rules}-builder-team")
        await tester.press_keys("down", "enter")
        assert_snapshot(tester, f"{rules}-builder-hero")
        await tester.press_keys("a", "down", "enter")
        assert_snapshot(tester, f"{rules}-builder-attribute")
        await tester.press_keys("escape", "escape", "escape", "escape")
        assert "New team" in tester.screen_text
        assert (list_saved_teams(services), services.store.list_saves()) == ([], [])


@run_async_test
async def test_campaign_fight_returns_to_campaign_screen(services):
    async with run_headless_app(
        services, start_campaign_session(services, question_kind="fight"), size=(80, 23)
    ) as tester:
        await tester.press_keys("enter")
        assert "Round 1" in tester.screen_text
        while not isinstance(tester.app.screen, ResultScreen):
            await tester.press_keys("enter")
        assert "Rematch" not in tester.screen_text
        await tester.press_keys("enter")
        assert " in round " in tester.screen_text
        assert not read_latest_save(services).runner.is_fighting


@run_async_test
async def test_long_scene_is_paginated_before_accepting_choice(tmp_path):
    words = [f"word{index}" for index in range(330)]
    services = build_campaign_services(
        tmp_path, build_scene_chain_library(2, " ".join(words[:300]) + "\\n\\n" + " ".join(words[300:]))
    )
    session = start_campaign_session(services, campaign="test", question_kind="scene")
    async with run_headless_app(services, session, size=(80, 23)) as tester:
        displayed_text = tester.screen_text
        while "read on" in tester.screen_text:
            await tester.press_keys("t")
            displayed_text += tester.screen_text
        assert [word for word in displayed_text.split() if word.startswith("word")] == words
        assert session.page.title == "Step 1."
        await tester.press_keys("left")
        assert "Success" not in tester.screen_text
        await tester.pilot.resize_terminal(120, 50)
        await tester.wait_for_idle()
        assert all(text in tester.screen_text for text in ("word0 ", "word329", "Success", "The team"))
        await tester.press_keys("t")
        assert session.page.title == "Step 2."


@run_async_test
async def test_full_disk_warning_does_not_block_play(services, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with run_headless_app(services, start_campaign_session(services)) as tester:
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", raise_disk_full)
            await tester.press_keys("m")
            assert all(text in tester.screen_text for text in ("NOT SAVED", "No space left", "The Toll"))
            await tester.press_keys("q", "down")
            assert "will be lost" in tester.screen_text
        await tester.press_keys("escape", "p")
        assert "NOT SAVED" not in tester.screen_text
        assert read_latest_save(services).runner.question_kind == "fight"


@run_async_test
async def test_special_characters_in_names_are_displayed_and_exported_literally(services, tmp_path):
    team_draft = campaigns.build_team_draft(services.options.library, "sage")
    drafts = [
        evolve(draft, spec=evolve(draft.spec, name=name[:16]))
        for draft, name in zip(team_draft.members, EDGE_CASE_NAMES, strict=True)
    ]
    team_draft = evolve(team_draft, name="../[/é", members=tuple(drafts))
    team_id = save_team(services, team_draft)
    async with run_headless_app(
        services, start_campaign_session(services, lineup=team_draft), size=(100, 30)
    ) as tester:
        for keys in ("", "x", "xs", (*"bmv", "home")):
            await tester.press_keys(*keys)
            assert "Zoë [/x" in tester.screen_text
        await tester.press_keys("e", "enter", "escape", "p", "enter")
        await tester.wait_for_question()
        assert "../../up" in tester.screen_text
        await tester.press_keys("q", "t", "m")
        assert all(text in tester.screen_text for text in ("Team ../[/é", "李小龍", "🦊"))
        await tester.press_keys("down", "enter", "t", "enter", "escape", "g", "enter", "r")
        await submit_text(tester, "../[/b] 猫")
        await tester.press_keys("enter", "e", "enter")
        assert "../[/b] 猫" in tester.screen_text
    assert {path.name for path in tmp_path.iterdir()} == {"home", "cwd"}
    text_by_suffix = {path.suffix: path.read_text() for path in Path().iterdir()}
    assert r"Zoë \[/x" in text_by_suffix[".md"]
    assert 'name = "../../up"' in text_by_suffix[".toml"]
    assert json.loads(text_by_suffix[".json"])["summary"]["name"] == "../[/b] 猫"
    assert campaigns.build_team_draft(services.options.library, team_id).members[2].spec.name == "李小龍"


@run_async_test
async def test_text_inputs_strip_control_characters(services):
    start_campaign_session(services)
    async with run_headless_app(services) as tester:
        for keys in ("g\rr", "gi", "mn1n"):
            await tester.send_message(ShowTitle())
            await tester.press_keys(*("enter" if key == "\r" else key for key in keys))
            await tester.send_message(events.Paste("a\u202eb\x1b\x07c"))
            assert tester.app.focused.value == "abc"
    assert [listing.summary.name for listing in services.store.list_saves()] == ["Milk Run"]


@run_async_test
async def test_saves_screen_slot_lifecycle(services, assert_snapshot):
    for rules in RULESET_IDS:
        start_campaign_session(services, rules, question_kind="scene")
    backdate_saves(services)

    def list_names():
        return sorted(listing.summary.name for listing in services.store.list_saves())

    async with run_headless_app(services) as tester:
        await tester.press_keys("g")
        assert_snapshot(tester, "saved-games")
        await tester.press_keys("enter")
        assert_snapshot(tester, "saved-game")
        await tester.press_keys("r")
        await submit_text(tester, "Mine")
        await tester.press_keys("enter", "p", "enter")
        assert list_names() == ["Milk Run", "Mine", "Mine (copy)"]
        await tester.press_keys("home", "enter", "e")
        await submit_text(tester, "'mine.json'")
        await tester.press_keys("enter", "e")
        await submit_text(tester, "mine.json")
        assert "already exists" in tester.screen_text
        await tester.press_keys("escape", "escape", "d", "enter")
        assert len(list_names()) == 3
        await tester.press_keys("enter", "d", "y")
        previous_names = list_names()
        await tester.press_keys("i", "enter")
        assert len(list_names()) == len(previous_names) + 1 == 3
        Path("mine.json").write_text("{}")
        await tester.press_keys("i", "enter")
        assert "is not an exported save" in " ".join(tester.screen_text.split())
        await tester.press_keys("home", "enter", "enter")
        assert "The story so far" in tester.screen_text


@run_async_test
async def test_saves_screen_reports_unreadable_saves_without_modifying_them(services):
    directories = [start_campaign_session(services).campaign_save.slot.directory for _ in range(3)]
    for path in (directories[0] / "live.json", directories[0] / "backup.json", directories[2] / "live.json"):
        path.write_text("{")
    newer_document = json.loads((directories[1] / "live.json").read_text()) | {
        "format": 99,
        "game": {"new_key": 1},
    }
    (directories[1] / "live.json").write_text(json.dumps(newer_document))
    for timestamp, directory in enumerate(directories):
        for path in directory.iterdir():
            os.utime(path, (timestamp, timestamp))
    async with run_headless_app(services) as tester:
        await tester.press_keys("g", "down")
        assert "99" in tester.screen_text.split("Import")[1]
        await tester.press_keys("down")
        assert "is damaged" in tester.screen_text
        await tester.press_keys("enter", "enter", "home", "enter", "enter")
        assert "this is its backup" in tester.screen_text
    assert (directories[0] / "live.json").read_text() == "{"


@run_async_test
async def test_teams_screen_team_lifecycle(services, assert_snapshot):
    def list_names():
        return [services.options.library.teams[team_id].name for team_id in list_saved_teams(services)]

    async with run_headless_app(services) as tester:
        await tester.press_keys("m", "n", "1", "n")
        await submit_text(tester, "Moss")
        await tester.press_keys("f")
        assert_snapshot(tester, "teams")
        await tester.press_keys("down", "enter", "e", "2", "n")
        await submit_text(tester, "Fern")
        await tester.press_keys("f")
        assert list_names() == ["Fern"]
        await tester.press_keys("down", "enter", "t", "enter", "enter", "d", "y")
        assert list_names() == []
        await tester.press_keys("i", "enter")
        assert list_names() == ["Fern"]
        await tester.press_keys("escape", "s", "t", "end", "enter", "f")
        assert services.crash_context.fight_session.fight.sides[0].name == "Team Fern"


@run_async_test
async def test_guest_has_no_import_or_export(tmp_path):
    services = build_campaign_services(tmp_path, guest=True)
    async with run_headless_app(services, start_campaign_session(services)) as tester:
        for keys in (
            ("v", "e"),
            ("escape", "q", "t", "g"),
            ("enter",),
            ("escape",) * 2 + ("m",),
            ("down", "enter"),
        ):
            await tester.press_keys(*keys)
            assert not any(word in tester.screen_text.lower() for word in ("export", "import", "a path"))
        assert "Edit a copy" in tester.screen_text


@run_async_test
async def test_journal_scrolls_across_chapters(services):
    session = start_campaign_session(services)
    while not session.runner.campaign.ending:
        if session.runner.is_fighting:
            conclude_fight(session.runner)
            session.load_current_page()
        else:
            accept_default_choice(session)
    async with run_headless_app(services, session, size=(80, 23)) as tester:
        await tester.press_keys("v")
        last_word = session.runner.campaign.epilogues[-1].lines[-1].text.split()[-1]
        assert all(text in tester.screen_text for text in ("Chapter 4 of 4", last_word))
        await tester.press_keys("home", "up")
        assert "Chapter 3 of 4" in tester.screen_text
        await tester.press_keys("down")
        assert all(text in tester.screen_text for text in ("Chapter 4 of 4", "Tansy Ford"))


@run_async_test
async def test_team_builder_discards_changes_only_on_request(services):
    async with run_headless_app(
        services, CampaignSession.open_team_builder(services, "d6", "sage")
    ) as tester:
        await tester.press_keys("r", "escape", "enter")
        assert "Take that back" in tester.screen_text
        assert services.get_latest_save().summary.name == "Team builder"
        await tester.press_keys("q", "d")
        assert "New team" in tester.screen_text
        assert (list_saved_teams(services), services.store.list_saves()) == ([], [])


@run_async_test
async def test_accepting_hero_death_requires_confirmation(services):
    session = start_campaign_session(services)
    fight = open_pending_fight(session.runner).fight
    fight.defeat_states[1], fight.aura[1] = "dead", 0
    conclude_fight(session.runner, won=False, fight=fight)
    session.load_current_page()
    async with run_headless_app(services, session) as tester:
        assert all(text in tester.screen_text for text in ("Alder will stay dead", "DEAD"))
        assert "BROKEN" not in tester.screen_text
        await tester.press_keys("x")
        assert "· DEAD" not in tester.screen_text
        await tester.press_keys("right")
        assert "· DEAD" in tester.screen_text
        await tester.press_keys("escape")
        await tester.press_keys("enter")
        assert "Go on without Alder, for good?" in tester.screen_text
        assert (session.runner.question_kind, session.navigator.highlighted_item.label) == (
            "defeat",
            "No, retry the mission",
        )
        await tester.press_keys("y")
        assert session.runner.question_kind == "memorial"
