"""Animation and the recap in the fight and replay screens."""

import pytest

from tests.support.app_fixture import (
    advance_to_human_question,
    play_suggestions,
    run_async_test,
    run_headless_app,
    start_test_fight,
)
from tui.session.replay import build_replay_cursor


@pytest.fixture
def frozen_animation(monkeypatch):
    """Stretch every timeline so far that only a key ends it."""
    monkeypatch.setattr("tui.widgets.map_animator.PACE_SECONDS", {"normal": 1, "slow": 1e6, "instant": 0})


async def move_one_square(player):
    await player.press_keys("m", "right", "enter")


@pytest.mark.usefixtures("frozen_animation")
@run_async_test
async def test_key_that_ends_the_players_animation_reaches_the_menu(services):
    session = start_test_fight(services)
    advance_to_human_question(session)
    async with run_headless_app(services, session, animation=True, pace="slow") as player:
        await move_one_square(player)
        screen = player.app.screen
        assert screen.animator.is_playing
        await player.press_keys("m")
        assert not screen.animator.is_playing
        assert screen.map_view.animated_scene is None
        assert screen.menu_controller.navigator.menu.square_picker


@pytest.mark.usefixtures("frozen_animation")
@pytest.mark.parametrize(("animation", "pace"), [(False, "slow"), (True, "instant")])
@run_async_test
async def test_settings_turn_the_animation_off(services, animation, pace):
    session = start_test_fight(services)
    advance_to_human_question(session)
    origin = session.fight.at[0]
    async with run_headless_app(services, session, animation=animation, pace=pace) as player:
        await move_one_square(player)
        assert session.fight.at[0] != origin
        assert not player.app.screen.animator.is_playing


@pytest.mark.usefixtures("frozen_animation")
@run_async_test
async def test_key_skips_the_animation_of_npc_actions(services):
    session = start_test_fight(services, ambush_side=1)
    async with run_headless_app(services, session, animation=True, pace="slow") as player:
        await player.wait_until(lambda: player.app.screen.animator.is_playing)
        await player.press_keys("enter")
        await player.wait_for_question()
        assert player.app.screen.map_view.animated_scene is None


@pytest.mark.usefixtures("frozen_animation")
@run_async_test
async def test_replay_animates_a_step_forward_only(services):
    session = start_test_fight(services)
    play_suggestions(session)
    cursor = build_replay_cursor(services, session)
    async with run_headless_app(services, cursor, animation=True, pace="slow") as player:
        await player.press_keys("end", "left")
        assert not player.app.screen.animator.is_playing
        await player.press_keys("right")
        assert player.app.screen.animator.is_playing


@run_async_test
async def test_recap_shows_until_the_player_acts(services):
    session = start_test_fight(services, ambush_side=1)
    advance_to_human_question(session)
    async with run_headless_app(services, session) as player:
        assert len(session.recap.lines) == 3
        assert all(line[:20] in player.screen_text for line in session.recap.lines)
        await move_one_square(player)
        assert "The foes' turn" not in player.screen_text
