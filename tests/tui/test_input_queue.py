"""Key handling: ordering, line editing, held keys and the player's bindings."""

from time import monotonic

import pytest
from attrs import evolve
from rich.cells import cell_len
from textual import events

from engine.campaign.builder.hero_generator import assign_map_symbol
from engine.grid.bitboard import encode_square
from engine.serialization.player_text_validation import get_player_text_error
from tests.support.app_fixture import (
    build_key_event,
    build_services,
    load_test_library,
    play_suggestions,
    run_async_test,
    run_headless_app,
    start_test_fight,
)
from tui.cli.parser import build_argument_parser
from tui.input_queue import wait_for_pending_messages
from tui.screens.result import ResultScreen
from tui.theme.map_cells import fit_map_symbol_width
from tui.theme.palettes import build_palette


@pytest.fixture
def services(tmp_path, monkeypatch):
    monkeypatch.setattr("tui.screens.fight.INPUT_DELAY_SECONDS", 0)
    monkeypatch.setattr("tui.screens.result.INPUT_DELAY_SECONDS", 0)
    return build_services(tmp_path)


async def hold_key(player, key):
    """Send a press of `key`, and after a delay of 0.5 s, 30 repeats a second."""
    start_time = monotonic()
    for offset in (0, *(0.5 + index / 30 for index in range(6))):
        event = build_key_event(key)
        event.time = start_time + offset
        player.app.post_message(event)
    await player.wait_for_idle()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ([*"Ane", "left", "n"], "Anne"),
        ([*"one two", "ctrl+w"], "one "),
        ([*"one two", "ctrl+u", "x"], "x"),
        (["a", "\u00a0", "b", "\u3000", "c", "left_shift"], "a b c"),
    ],
)
@run_async_test
async def test_typed_ahead_keys_edit_a_field_two_screens_away(services, keys, expected):
    async with run_headless_app(services) as player:
        player.queue_keys("g", "i", *keys)
        await player.wait_for_idle()
        assert player.app.screen.navigator.current_menu_level.input_text == expected


@run_async_test
async def test_pasted_whitespace_becomes_spaces(services):
    async with run_headless_app(services) as player:
        await player.press_keys("g", "i")
        await player.send_message(events.Paste("a\tb\r\nc\u00a0d"))
        assert player.app.focused.value == "a b c d"


@pytest.mark.parametrize("name", ["\u200b", "\u3164 \u2800", "\u0301"])
def test_an_invisible_name_is_rejected(name):
    assert get_player_text_error("a name", name, 16) == "a name cannot be empty"


@run_async_test
async def test_a_held_key_does_not_leave_the_result(services):
    play_suggestions(session := start_test_fight(services))
    async with run_headless_app(services, session) as player:
        await player.wait_until(lambda: isinstance(player.app.screen, ResultScreen))
        await player.press_keys("w")
        await hold_key(player, "escape")
        assert isinstance(player.app.screen, ResultScreen)


@run_async_test
async def test_a_key_that_bubbles_from_the_fight_does_not_leave_the_result(services, monkeypatch):
    monkeypatch.setattr("tui.screens.result.INPUT_DELAY_SECONDS", 60)
    play_suggestions(session := start_test_fight(services))
    async with run_headless_app(services, session) as player:
        await player.wait_until(lambda: isinstance(player.app.screen, ResultScreen))
        event = build_key_event("enter")
        event._set_forwarded()  # as it is once the fight screen has handled it
        player.app.post_message(event)
        await wait_for_pending_messages([player.app, player.app.screen, player.app])
        await player.wait_for_idle()
        assert isinstance(player.app.screen, ResultScreen)


@run_async_test
async def test_a_held_key_does_not_answer_a_confirmation(services):
    start_test_fight(services)
    async with run_headless_app(services) as player:
        await player.press_keys("g", "enter", "end")
        await hold_key(player, "enter")
        assert "Keep it" in player.screen_text


@run_async_test
async def test_modifier_keys_are_not_input(services):
    async with run_headless_app(services) as player:
        player.app.screen.show_notice("Any key clears this.")
        await player.press_keys("left_shift", "caps_lock", "ctrl+num_lock")
        assert player.app.screen.notice == "Any key clears this."


@run_async_test
async def test_navigation_keys_move_diagonally_on_the_map(services):
    async with run_headless_app(services, start_test_fight(services)) as player:
        await player.wait_for_question()
        await player.press_keys("x")
        panel = player.app.screen.examine_panel
        for key, expected in {"home": (1, 1), "end": (1, 3), "pageup": (3, 1), "pagedown": (3, 3)}.items():
            panel.square = encode_square(2, 2)
            await player.press_keys(key)
            assert panel.square == encode_square(*expected)


@run_async_test
async def test_a_row_whose_hotkey_is_bound_to_an_arrow_gets_another(services):
    async with run_headless_app(services, keys={"up": "k"}) as player:
        await player.press_keys("t", "k")
        item = player.app.screen.navigator.highlighted_item
        assert item.label == "Keys…"
        await player.press_keys(item.key)
        assert "Also up" in player.screen_text


@pytest.mark.parametrize(("bound_key", "pressed_key"), [(",", ","), ("l", "L")])
@run_async_test
async def test_a_rebound_command_uses_its_new_key(services, bound_key, pressed_key):
    async with run_headless_app(services, start_test_fight(services), keys={"log": bound_key}) as player:
        await player.wait_for_question()
        await player.press_keys(pressed_key)
        assert "its rule" in player.screen_text


@pytest.mark.parametrize(("mark", "expected"), [("白雪", "白"), ("狼3", "#3"), ("A", "A "), ("As", "As")])
def test_a_mark_is_drawn_two_cells_wide(mark, expected):
    assert fit_map_symbol_width(mark) == expected
    assert cell_len(expected) == 2


@pytest.mark.parametrize(("name", "expected"), [("白雪", "白"), ("Иван", "Ив"), ("Zoë", "Zo")])
def test_the_builder_takes_a_mark_from_the_name(name, expected):
    spec = evolve(next(iter(load_test_library().heroes.values())), name=name)
    assert assign_map_symbol(spec, []).mark == expected


def test_the_encounter_argument_is_normalized():
    assert build_argument_parser().parse_args(["skirmish", " First-Blood"]).encounter == "first-blood"


@pytest.mark.parametrize(("theme", "expected"), [("auto", "mono"), ("night", "night")])
def test_an_explicit_theme_overrides_no_color(theme, expected):
    assert build_palette(theme, "truecolor", no_color=True).name == expected
