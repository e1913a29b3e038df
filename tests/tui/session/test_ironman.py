"""Ironman in a session: no undo, even after a reload, and no copy of the save."""

import pytest

from engine.campaign.challenge_level import SetChallengeDecision, ToggleIronmanDecision
from tests.support.app_fixture import advance_to_human_question
from tests.support.campaign_fixture import find_menu_item
from tests.support.session_fixture import (
    accept_default_choice,
    advance_session_to,
    build_campaign_services,
    start_campaign_session,
)
from tui.menus.saves import build_saved_games_menu
from tui.session.campaign import resume_saved_game


@pytest.mark.parametrize("is_ironman", [False, True])
def test_ironman_removes_undo_copy_and_export_and_shows_on_the_row(tmp_path, is_ironman):
    services = build_campaign_services(tmp_path)
    session = start_campaign_session(services, question_kind="challenge")
    if is_ironman:
        session.submit_decision(ToggleIronmanDecision())
    session.submit_decision(SetChallengeDecision("hard"))
    accept_default_choice(advance_session_to(session, "fight"))
    session.open_fight()
    fight_session = resume_saved_game(services, services.store.list_saves()[0]).open_fight()
    advance_to_human_question(fight_session)
    fight = fight_session.fight
    destination = fight.rules.reachable(fight, 0).bit_length() - 1
    fight_session.submit_action(fight.rules.move(0, destination))
    assert fight_session.undo_action() is not is_ironman

    row = build_saved_games_menu(services, print, print).options[0]
    assert ("Hard, Ironman · " if is_ironman else "Hard · ") in row.outcome
    for label in ("Copy", "Export"):
        assert bool(find_menu_item(row.open_submenu(), label).disabled_reason) is is_ironman
