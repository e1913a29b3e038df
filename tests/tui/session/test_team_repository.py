"""Editing, deleting, restoring, importing and exporting the files in `teams/`."""

import errno
import tomllib

import pytest
from attrs import evolve

from content.factories import campaigns
from content.library import ContentError, ContentSources, load_builtin_library
from content.loading import packs, team_files
from content.loading.toml_editing import edit_toml
from saves.format import SaveError
from tests.support.app_fixture import run_async_test, run_headless_app
from tests.support.session_fixture import build_campaign_services, press_campaign_keys
from tui.plain.app import PlainApp
from tui.session.campaign import CampaignSession
from tui.session.team_repository import (
    delete_team,
    import_teams,
    list_saved_teams,
    list_team_backups,
    save_team,
)

EFFECT = """
# Tuned on Tuesday.
[effects.squall]
like = "repel"
name = "Squall"  # not Gale
"""
COMPACT_TEAM = """\
[Teams.Mine]
Name = 'MINE' # short
members = [
  "ace", # the leader
  "alder", "garnet", "edel",
]
[heroes]
ace = { like = "sable", name = "Ace" }
"""


def render_team(team_id="mine", name="MINE"):
    draft = evolve(campaigns.build_team_draft(load_builtin_library(), "sage"), name=name)
    text = team_files.format_team_toml(draft, team_id)
    return text.replace('weak = "expose"', 'weak = "squall"').replace('"Sable"', '"Sable"  # after Gran')


def install_team(data_directory, text):
    path = data_directory / "teams" / "mine.toml"
    path.parent.mkdir()
    path.write_bytes(text.encode())
    return load_services(data_directory), path


def load_services(data_directory):
    library = packs.load_library(ContentSources(data_directory))
    assert not library.skipped_pack_messages
    return build_campaign_services(data_directory, library)


def get_team_draft(services, team_id="mine"):
    return campaigns.build_team_draft(services.options.library, team_id)


def get_team_names(services):
    return sorted(services.options.library.teams[team_id].name for team_id in list_saved_teams(services))


def change_member_spec(draft, index, **changes):
    members = list(draft.members)
    members[index] = evolve(members[index], spec=evolve(members[index].spec, **changes))
    return evolve(draft, members=tuple(members))


@pytest.mark.parametrize(("prefix", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_an_edit_changes_only_the_edited_value(prefix, newline, tmp_path):
    text = prefix + (render_team() + EFFECT).replace("\n", newline)
    services, path = install_team(tmp_path, text)
    save_team(services, change_member_spec(get_team_draft(services), 0, name="Jet"), "mine")
    assert path.read_bytes().decode() == text.replace('"Sable"', '"Jet"')
    assert [backup.path.read_bytes().decode() for backup in list_team_backups(services)] == [text]
    assert get_team_draft(services).members[1].spec.semblance.weak == "squall"


def test_finishing_without_a_change_writes_nothing(tmp_path):
    services, path = install_team(tmp_path, text := render_team() + EFFECT)
    press_campaign_keys(CampaignSession.open_team_builder(services, "d6", "mine", replace=True), "f")
    assert (path.read_text(), list_team_backups(services), list_saved_teams(services)) == (text, [], ["mine"])


def test_a_manual_edit_made_while_the_builder_is_open_survives(tmp_path):
    services, path = install_team(tmp_path, text := render_team() + EFFECT)
    campaign_session = CampaignSession.open_team_builder(services, "d6", "mine", replace=True)
    path.write_text(text := text.replace('"Footnote"', '"Erratum"') + "# Added later.\n")
    press_campaign_keys(campaign_session, "n", *"Fern", "enter", "f")
    assert path.read_text() == text.replace('"MINE"', '"Fern"')


def test_a_file_that_became_invalid_is_not_written(tmp_path):
    services, path = install_team(tmp_path, text := render_team() + EFFECT)
    campaign_session = CampaignSession.open_team_builder(services, "d6", "mine", replace=True)
    path.write_text(text + "[oops")
    press_campaign_keys(campaign_session, "n", *"Fern", "enter", "f")
    assert not campaign_session.is_closed
    assert "this is not TOML" in campaign_session.pop_notice()
    with pytest.raises(ContentError, match="not TOML"):
        delete_team(services, "mine")
    assert path.read_text() == text + "[oops"


@pytest.mark.parametrize("text", [render_team() + EFFECT, COMPACT_TEAM], ids=["generated", "compact"])
@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_random_teams_are_stored_exactly_around_comments(text, rules, tmp_path, monkeypatch):
    services, path = install_team(tmp_path, text)
    for seed in range(2):
        monkeypatch.setattr("tui.session.campaign.generate_seed", lambda seed=seed: seed)
        press_campaign_keys(
            campaign_session := CampaignSession.open_team_builder(services, rules, "mine", replace=True), "r"
        )
        expected = campaign_session.runner.campaign.question.team_draft
        press_campaign_keys(campaign_session, "f")
        assert campaign_session.is_closed, campaign_session.pop_notice()
        assert get_team_draft(services).members == expected.members
    comments = [line.partition("#")[2] for line in text.splitlines()]
    assert all(comment in path.read_text() for comment in comments)
    assert get_team_draft(services, "sage") == campaigns.build_team_draft(load_builtin_library(), "sage")


def test_a_shared_hero_survives_changes_to_one_team(tmp_path):
    other_team_toml = '[teams.other]\nname = "OTHER"\nmembers = ["mine-1", "alder", "garnet", "edel"]\n'
    services, path = install_team(tmp_path, render_team() + EFFECT + other_team_toml)
    save_team(services, change_member_spec(get_team_draft(services), 0, name="Jet"), "mine")
    assert [get_team_draft(services, entry_id).members[0].spec.name for entry_id in ("mine", "other")] == [
        "Jet",
        "Sable",
    ]
    delete_team(services, "mine")
    assert list(tomllib.loads(path.read_text())["heroes"]) == ["mine-1"]
    assert EFFECT.strip() in path.read_text()
    assert list_saved_teams(services) == ["other"]


def test_deleting_the_only_team_removes_its_file(tmp_path):
    services = load_services(tmp_path)
    path = team_files.get_team_path(tmp_path, save_team(services, get_team_draft(services, "sage")))
    delete_team(services, path.stem)
    assert not path.exists()


def test_a_failed_backup_prevents_the_deletion(tmp_path, monkeypatch):
    services = load_services(tmp_path)
    path = team_files.get_team_path(tmp_path, save_team(services, get_team_draft(services, "sage")))

    def fail_fsync(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail_fsync)
        with pytest.raises(SaveError, match="No space"):
            delete_team(services, path.stem)
    assert path.exists()


@run_async_test
async def test_a_deleted_team_is_restored_from_the_teams_screen(tmp_path, deterministic_screens):
    services, _ = install_team(tmp_path, render_team() + EFFECT)
    expected = get_team_draft(services)
    async with run_headless_app(services) as tester:
        await tester.press_keys("m", "down", "enter", "d", "y")
        assert "Deleted Team MINE. Restore, under Teams" in tester.screen_text
        await tester.press_keys("r")
        assert "before it was deleted" in tester.screen_text
        await tester.press_keys("enter")
        assert "Added Team MINE." in tester.screen_text
    assert [get_team_draft(services, team_id) for team_id in list_saved_teams(services)] == [expected]


def test_a_replaced_team_is_restored_in_plain_mode(tmp_path, monkeypatch, capsys):
    services, _ = install_team(tmp_path, render_team() + EFFECT)
    expected = get_team_draft(services)
    save_team(services, change_member_spec(expected, 0, faunus="fox's tail"), "mine")
    lines = iter(["m", "r", "", "q"])
    monkeypatch.setattr("builtins.input", lambda: next(lines))
    PlainApp(services, []).run_main_loop(None)
    assert "Added Team MINE 2." in capsys.readouterr().out
    assert get_team_draft(services, "mine-2").members == expected.members


def test_every_team_is_imported_with_its_effects_and_a_distinct_name(tmp_path):
    services, path = load_services(tmp_path), tmp_path / "shared.toml"
    pair_toml = '[teams.pair]\nname = "PAIR"\nmembers = ["sable", "alder"]\n'
    path.write_text(render_team() + render_team("yours", "YOURS") + EFFECT + pair_toml)
    assert import_teams(services, path) == (
        "Added Team MINE, Team YOURS; teams.pair was not imported: a team has 4 members, and this one has 2."
    )
    path.write_text(path.read_text().replace("Squall", "Gale"))
    import_teams(services, path)
    services = load_services(tmp_path)
    assert get_team_names(services) == ["MINE", "MINE 2", "YOURS", "YOURS 2"]
    effect_ids = [
        get_team_draft(services, entry_id).members[1].spec.semblance.weak for entry_id in ("mine", "mine-2")
    ]
    assert [services.options.library.effects[entry_id].name for entry_id in effect_ids] == ["Squall", "Gale"]


def test_an_export_includes_the_teams_own_effects(tmp_path, monkeypatch):
    services, _ = install_team(tmp_path, render_team() + EFFECT)
    lines = iter(["m", "#2", "t", str(tmp_path / "out.toml"), "q"])
    monkeypatch.setattr("builtins.input", lambda: next(lines))
    PlainApp(services, []).run_main_loop(None)
    layer = packs.apply_pack(load_builtin_library(), tmp_path / "out.toml")
    assert (layer.problems, layer.library.effects["squall"].name) == ([], "Squall")


@pytest.mark.parametrize(
    ("team_id", "keys", "expected_names"),
    [
        ("sage", [], ["MINE"]),
        ("mine", [], ["MINE"]),
        ("mine", ["n", *"Fern", "enter"], ["Fern"]),
        ("sage", ["n", *"Fern", "enter"], ["Fern", "MINE"]),
    ],
)
def test_change_this_team_makes_no_duplicate(team_id, keys, expected_names, tmp_path):
    services, _ = install_team(tmp_path, render_team() + EFFECT)
    campaign_session = CampaignSession.start_campaign(services, "d6", "milk-run")
    items = campaign_session.navigator.menu.options
    campaign_session.submit_decision(
        next(item.action for item in items if item.label == f"Team {team_id.upper()}")
    )
    press_campaign_keys(campaign_session, "c", *keys, "f")
    assert (campaign_session.runner.question_kind, get_team_names(services)) == ("muster", expected_names)


@pytest.mark.parametrize(
    "text",
    [
        "[a.b]\nc.x = 1 # one\nc.y = 2\nd = 3\n",
        "[A]\nB = {c = {x = 1, y = 2}, d = 3} # one\n",
        "[a.b]\nd\xa0= 3\n[other]\n[a.b.c]\ny = 2\nx = 1\n# one\n",
        "a.b.c.x = 1 # one\r\na.b.c.y = 2\na.b.d = 3",
    ],
)
def test_each_toml_table_syntax_is_edited_in_place(text):
    edited = edit_toml(text, {("a", "b", "c", "x"): None, ("a", "b", "c", "z"): {"k": 4}, ("a", "b", "d"): 5})
    assert tomllib.loads(edited.lower())["a"] == {"b": {"c": {"y": 2, "z": {"k": 4}}, "d": 5}}
    assert "# one" in edited


def test_a_chain_of_files_that_each_depend_on_a_later_one_loads(tmp_path):
    (directory := tmp_path / "teams").mkdir()
    (directory / "a.toml").write_text(render_team())
    (directory / "b.toml").write_text(EFFECT.replace("repel", "breeze"))
    (directory / "c.toml").write_text(EFFECT.replace("squall", "breeze"))
    assert list_saved_teams(load_services(tmp_path)) == ["mine"]


@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_backups_have_the_permission_bits_of_the_team_file(mode, tmp_path):
    services, path = install_team(tmp_path, render_team() + EFFECT)
    path.chmod(mode)
    save_team(services, change_member_spec(get_team_draft(services), 0, name="Jet"), "mine")
    delete_team(services, "mine")
    assert [backup.path.stat().st_mode & 0o777 for backup in list_team_backups(services)] == [mode, mode]


def test_new_campaign_offers_the_players_own_team_first(tmp_path):
    services, _ = install_team(tmp_path, render_team() + EFFECT)
    content = CampaignSession.start_campaign(services, "d6", "milk-run").runner.campaign.content
    assert content.premade_teams[0].name == services.options.library.teams["mine"].name
