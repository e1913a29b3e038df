import re
import threading
from typing import get_args

import pytest
from attrs import evolve
from rich.text import Text

from ai.policies.baselines import TacticianPolicy
from engine.grid.bitboard import encode_square
from engine.grid.board import Board
from engine.model.body_parts import Part
from engine.model.components import Intent, OrderKind
from engine.model.goals import BonusGoal, MapEvent
from engine.model.scenario import Objective
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem
from engine.systems.map_events import format_map_event
from saves.format import SaveError
from tests.support.app_fixture import (
    RULESET_IDS,
    advance_to_human_question,
    build_services,
    get_log_text,
    play_suggestions,
    run_async_test,
    run_headless_app,
    start_test_fight,
)
from tui.menus.order_text import ORDER_DETAILS
from tui.screens.fight import FightScreen
from tui.screens.help import LEGEND_COLUMN_WIDTH
from tui.screens.menu import MenuDialog
from tui.screens.result import ResultScreen
from tui.theme.map_cells import MAP_LEGEND
from tui.widgets.menu_rows import MenuRowRenderer
from tui.widgets.roster import RosterPanel

pytestmark = pytest.mark.usefixtures("deterministic_screens")


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_fight_screens_match_snapshots(rules, services, assert_snapshot):
    async with run_headless_app(services, start_test_fight(services, rules)) as player:
        await player.wait_for_question()
        assert_snapshot(player, f"{rules}-battle")
        for name, keys in {
            "move": ("m", "up"),
            "examine": "x",
            "orders": "o",
            "menu": "q",
            "log": "v",
        }.items():
            await player.press_keys(*keys)
            assert_snapshot(player, f"{rules}-{name}")
            await player.press_keys("backspace")
        await player.press_keys("1", "?")
        assert "As written" in player.screen_text
        assert_snapshot(player, f"{rules}-rulebook")
        await player.press_keys("escape", "y", "y")
        await player.wait_until(lambda: "on this seed" in player.screen_text)
        assert_snapshot(player, f"{rules}-result")


@run_async_test
async def test_title_help_settings_and_setup_match_snapshots(services, assert_snapshot):
    async with run_headless_app(services) as player:
        assert_snapshot(player, "title")
        for name, key in {"help": "h", "settings": "t"}.items():
            await player.press_keys(key)
            assert_snapshot(player, name)
            await player.press_keys("escape")
        await player.press_keys("s", "e", "d")
        assert_snapshot(player, "d6-setup")
        await player.press_keys("r", "r")
        assert_snapshot(player, "roc-setup")


@run_async_test
async def test_large_terminal_scales_the_map(services, assert_snapshot):
    async with run_headless_app(services, start_test_fight(services), size=(120, 40)) as player:
        await player.wait_for_question()
        assert_snapshot(player, "d6-battle-120x40")


@run_async_test
async def test_setup_starts_the_configured_fight_only_from_valid_input(services):
    async with run_headless_app(services) as player:
        await player.press_keys("s", "e", "d", "h", "b", "n", "4", "x", "enter")
        assert "a seed is a whole" in player.screen_text
        await player.press_keys("backspace", "2", "enter", "b", "r", "f")
        assert "which a rescue needs" in " ".join(player.screen_text.split())
        await player.press_keys("b", "h", "s", "down", "left", "escape", "f")
        session = player.app.screen.session
        assert (session.runner.dice.seed, session.fight.get_name(0), session.fight.objective.kind) == (
            42,
            "Birch",
            "hold",
        )
        assert session.runner.controllers[1] != "tactician"
        assert "Hold out for" in player.screen_text


@run_async_test
async def test_keys_during_npc_playback_submit_no_action(services, monkeypatch):
    monkeypatch.setattr("tui.screens.fight.INPUT_DELAY_SECONDS", 60)
    session = start_test_fight(services, ambush_side=1)
    async with run_headless_app(services, session, pace="slow") as player:
        player.queue_keys(*["enter", "a", "e"] * 5)
        await player.wait_until(lambda: player.queue_keys("enter") or player.app.screen.menu_controller)
        await player.press_keys("enter", "a")
        assert all(action.actor != 0 for action in session.runner.action_history)


@run_async_test
async def test_slow_policy_on_a_cloned_state_does_not_block_input(tmp_path):
    release_event, received_states = threading.Event(), []

    class BlockingPolicy(TacticianPolicy):
        def choose(self, fight, question):
            received_states.append(fight)
            release_event.wait(20)
            return super().choose(fight, question)

    services = build_services(tmp_path, foe_ai="slow", plugins={"slow": BlockingPolicy})
    session = start_test_fight(services)
    async with run_headless_app(services, session) as player:
        await player.wait_until(lambda: received_states)
        await player.press_keys("x", "tab")
        assert "Examine" in player.screen_text
        release_event.set()
        await player.press_keys("x")
        await player.wait_for_question()
        assert session.fight not in received_states


@run_async_test
async def test_watch_mode_supports_pause_and_takeover(tmp_path):
    services = build_services(tmp_path, watch=True)
    session = start_test_fight(services)
    async with run_headless_app(services, session, pace="slow") as player:
        await player.press_keys(" ")
        assert "Space resume" in player.screen_text
        await player.press_keys("o", "b")
        await player.wait_for_question()
        assert session.active_human_ids == [1]


@run_async_test
async def test_pun_input_is_not_parsed_as_markup(services):
    session = start_test_fight(services, "roc")
    session.fight.config = evolve(session.fight.config, pun_margin=0)  # any success allows a pun
    play_suggestions(
        session, lambda controller: any(row.key == "p" for row in controller.navigator.menu.options)
    )
    async with run_headless_app(services, session) as player:
        await player.press_keys("p")
        player.queue_keys(*"[/b] q? [@click=app.quit]x")
        await player.press_keys("enter", "v")
        assert 'Ash: "[/b] q? [@click=app.quit]x"' in player.screen_text


@run_async_test
async def test_disabled_row_resets_the_highlight_with_a_reason(services):
    async with run_headless_app(services, start_test_fight(services)) as player:
        await player.wait_for_question()
        await player.press_keys("h")
        assert "Heal: Aura is full." in player.screen_text
        await player.press_keys("enter")
        controller = player.app.screen.menu_controller
        assert controller.navigator.highlighted_item.key == "a"
        await player.press_keys("z", "h")
        item, idea = controller.suggestion.item, controller.suggestion.idea
        assert f"Hint: {item.label}, {idea.format_reason(controller.fight)}"[:60] in player.screen_text


@run_async_test
async def test_log_shows_policy_reason_and_rulebook_search_filters(services):
    session = start_test_fight(services)
    play_suggestions(session, lambda controller: controller.fight.round == 2)
    index = max(index for index, line in enumerate(session.log) if line.policy_reason)
    async with run_headless_app(services, session) as player:
        await player.press_keys("v", *["up"] * (len(session.log) - 1 - index))
        assert f"Why: {session.log[index].policy_reason}" in player.screen_text
        await player.press_keys("escape", "q", "r", *"FREE")
        assert "1 found" in player.screen_text
        assert "Telling a teammate" in player.screen_text


@run_async_test
async def test_log_screen_reflows_after_resize(services):
    session = start_test_fight(services)
    session.log += [LogLine(f"entry {number}.") for number in range(60)]
    async with run_headless_app(services, session) as player:
        await player.press_keys("v")
        assert "entry 30." not in player.screen_text
        await player.pilot.resize_terminal(120, 40)
        await player.pilot.pause()
        assert "entry 30." in player.screen_text


@run_async_test
async def test_objective_does_not_truncate_the_menu_title(services):
    async with run_headless_app(
        services, start_test_fight(services, objective=Objective("hold", 4))
    ) as player:
        await player.wait_for_question()
        assert "Hold out for 4 rounds" in player.screen_text.splitlines()[0]
        assert player.app.screen.menu_controller.navigator.menu.title in player.screen_text


@run_async_test
async def test_long_menu_title_does_not_hide_the_objective(services):
    session = start_test_fight(services, objective=Objective("hold", 4))
    session.fight.profiles[0] = evolve(session.fight.profiles[0], name="Ash " * 20)
    async with run_headless_app(services, session, size=(110, 30)) as player:
        await player.wait_for_question()
        assert "Hold out for 4 rounds" in player.screen_text


@run_async_test
async def test_oversized_map_scrolls_to_the_cursor(services):
    board = Board("Wide", ("." * 40,) * 29 + ("." * 39 + "T",))
    async with run_headless_app(services, start_test_fight(services, board=board)) as player:
        await player.wait_for_question()
        assert "map ↓→" in player.screen_text
        assert "♣" not in player.screen_text
        await player.press_keys("x")
        player.app.screen.examine_panel.square = encode_square(38, 28)
        await player.press_keys("3")
        assert "map ←↑ " in player.screen_text
        assert "Obstacle" in player.screen_text


@run_async_test
async def test_undersized_terminal_blocks_input_until_resized(services):
    session = start_test_fight(services)
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        await player.press_keys("q")
        await player.pilot.resize_terminal(30, 9)
        await player.press_keys("b", "enter")
        assert "it is 30x9, and the game needs 80x23" in " ".join(player.screen_text.split())
        await player.pilot.resize_terminal(80, 23)
        await player.wait_for_idle()
        assert "Back to the fight" in player.screen_text
        await player.press_keys("b")
        assert all(expected_text in player.screen_text for expected_text in ("Round 1", "End turn", "q quit"))
        assert all(action.actor != 0 for action in session.runner.action_history)


@run_async_test
async def test_persisted_settings_apply_immediately(services, tmp_path):
    async with run_headless_app(services, start_test_fight(services)) as player:
        await player.wait_for_question()
        await player.press_keys("q", "s", "d", "m", "c", "up", "enter", "k", "enter", "o", "enter")
        assert "o is already the key for Orders" in player.screen_text
        await player.press_keys("backspace", "a", "enter", "escape")
        text = player.screen_text
        assert text.isascii()
        assert "11.5 m" in text
        assert " ft" not in text
        assert "a examine" in text
        assert "a" not in [row.key for row in player.app.screen.menu_controller.navigator.menu.options]
        saved_settings = player.app.settings
    async with run_headless_app(build_services(tmp_path)) as player:
        assert player.app.settings == saved_settings


@run_async_test
async def test_displayed_save_error_does_not_block_actions(services):
    def fail_save(runner, session_state):
        raise SaveError("the game could not be saved: No space left on device")

    session = start_test_fight(services, save=fail_save)
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        assert "No space left on device" in player.screen_text
        await player.press_keys("a")
        assert "NOT SAVED" in player.screen_text
        assert "Ash attacks" in get_log_text(session)


@run_async_test
async def test_title_screen_resumes_and_deletes_a_save(services):
    start_test_fight(services)
    async with run_headless_app(services) as player:
        await player.press_keys("enter")
        assert isinstance(player.app.screen, FightScreen)
        assert player.app.screen.session.fight.title == "Drill"
        await player.press_keys("q", "t", "g", "enter", "d", "y")
        assert "Continue" not in player.screen_text
        assert not services.store.list_saves()


@pytest.mark.parametrize(("extra_foe_count", "expected_row"), [(0, "»h9 [b]霧"), (18, "»h9 14")])
@run_async_test
async def test_roster_scrolls_to_the_target_and_escapes_markup(services, extra_foe_count, expected_row):
    participants = start_test_fight(services).state.scenario.participants
    profile = evolve(participants[2].combatant.profile, name="[b]霧[/", mark="h9")
    extra_foes = [evolve(participants[2], square=encode_square(x, y)) for x in range(6, 9) for y in range(6)]
    markup_foe = evolve(
        participants[2],
        combatant=evolve(participants[2].combatant, profile=profile),
        square=encode_square(9, 0),
    )
    session = start_test_fight(
        services, participants=(*participants, *extra_foes[:extra_foe_count], markup_foe)
    )
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        await player.press_keys("9")
        assert expected_row in player.screen_text
        assert ("more rows: Tab" in player.screen_text) == bool(extra_foe_count)


@run_async_test
async def test_function_key_opens_orders_and_ctrl_t_toggles_team_control(services):
    session = start_test_fight(services)
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        await player.press_keys("f2")
        assert "Orders for Birch" in player.screen_text
        await player.press_keys("b")
        assert session.fight.orders[1].kind == "fall back"
        await player.press_keys("ctrl+t")
        assert session.active_human_ids == [0, 1]
        await player.press_keys("ctrl+t")
        assert session.active_human_ids == [0]


@run_async_test
async def test_two_column_roster_shows_every_intent(services):
    participants = start_test_fight(services).state.scenario.participants
    extra_foes = tuple(
        evolve(participants[2], square=encode_square(x, y)) for x in range(6, 11) for y in (0, 1)
    )
    session = start_test_fight(
        services,
        participants=participants[:2] + extra_foes + (evolve(participants[2], square=encode_square(6, 2)),),
    )
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        assert (
            len(re.findall(r"h1 14 (?:\w+ )*(?:As|Bi)", player.screen_text))
            == len(session.fight.intents)
            == 11
        )


@pytest.mark.parametrize("is_guest", [False, True])
@run_async_test
async def test_size_warning_omits_the_plain_flag_for_guests(tmp_path, is_guest):
    async with run_headless_app(build_services(tmp_path, guest=is_guest), size=(60, 20)) as player:
        assert "too small" in player.screen_text
        assert ("--plain" in player.screen_text) != is_guest


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_part_is_rendered_targetable_and_examinable(rules, services):
    *other_participants, foe = start_test_fight(services, rules).state.scenario.participants
    monster = evolve(foe.combatant.monster, size=2, parts=(Part(name="tail", health_percent=50),))
    participants = (*other_participants, evolve(foe, combatant=evolve(foe.combatant, monster=monster)))
    session = start_test_fight(services, rules, participants=participants)
    (part_id,) = session.fight.parts
    mark = session.fight.profiles[part_id].mark
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        assert player.screen_text.count(mark) >= 2  # on the map and in the roster
        await player.press_keys(mark[-1])
        assert player.app.screen.menu_controller.target == part_id
        await player.press_keys("x")
        assert "'s tail" in player.screen_text
        await player.press_keys("escape", "o", "escape", "y", "y")
        await player.wait_until(lambda: isinstance(player.app.screen, ResultScreen))


@pytest.mark.parametrize("kind", ["defeat", "hold"])
@pytest.mark.parametrize("extra_foe_count", [0, 18])
@run_async_test
async def test_bonus_goal_is_displayed_once_for_any_roster_size(services, kind, extra_foe_count):
    participants = start_test_fight(services).state.scenario.participants
    foes = [evolve(participants[2], square=encode_square(x, y)) for x in range(6, 9) for y in range(6)]
    session = start_test_fight(
        services,
        participants=(*participants, *foes[:extra_foe_count]),
        objective=Objective(kind, 4, bonus=BonusGoal("no-losses")),
    )
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        assert player.screen_text.count("Bonus: lose no one") == 1


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_header_shows_key_hints_that_overflow_the_footer(rules, services):
    async with run_headless_app(services, start_test_fight(services, rules)) as player:
        await player.wait_for_question()
        for hint in ("* hint", "o orders", "w wait", "z auto", "x examine", "v log", "q quit"):
            assert player.screen_text.count(hint) == 1
        assert "u undo" not in player.screen_text
        await player.press_keys("m", "up", "enter")
        assert "u undo" in player.screen_text


@run_async_test
async def test_long_label_uses_the_unused_width_of_its_row(services):
    item = MenuItem("Earth phial: armor-piercing", disabled_reason="out of reach")
    async with run_headless_app(services) as player:
        renderer = MenuRowRenderer(player.app.screen.styler, 46, None, shows_hotkeys=True)
        assert "Earth phial: armor-piercing out of reach" in renderer.render_rows([item], 0)[0].plain


@run_async_test
async def test_roster_marks_an_intent_with_several_possible_targets(services):
    session = start_test_fight(services)
    advance_to_human_question(session)
    session.fight.intents[2] = Intent(None, 0)
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        assert re.search(r"h1 Hound .* anyone", player.screen_text)


@run_async_test
async def test_every_order_row_has_a_description(services):
    assert set(ORDER_DETAILS) == set(get_args(OrderKind))
    async with run_headless_app(services, start_test_fight(services)) as player:
        await player.wait_for_question()
        await player.press_keys("o")
        items = player.app.screen.menu_controller.navigator.menu.options
        assert {item.detail for item in items} >= set(ORDER_DETAILS.values())


def test_legend_entries_leave_a_gap_between_columns():
    assert (
        max(len(f"{glyph} {description}") for glyph, _, description in MAP_LEGEND) < LEGEND_COLUMN_WIDTH - 1
    )


@run_async_test
async def test_roster_wraps_a_long_map_event(services):
    event = MapEvent(round=2, kind="collapse", columns=1)
    session = start_test_fight(services, objective=Objective(events=(event,)))
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        lines = player.app.screen.query_one(RosterPanel).render_content(width=35, height=20)
        assert max(line.cell_len for line in lines) <= 35
        assert format_map_event(event) in " ".join(word for line in lines for word in line.plain.split())


@run_async_test
async def test_dialog_with_a_tall_header_keeps_its_border_and_scrolls(services):
    async with run_headless_app(services) as player:
        menu = Menu("", tuple(MenuItem(f"Row {index}") for index in range(7)))
        dialog = MenuDialog(player.app.screen.context, lambda: menu, [Text("Header")] * 15)
        await player.app.push_screen(dialog)
        await player.press_keys(*["down"] * 6)
        assert all(text in player.screen_text for text in ("╭", "Row 6", "╰", "Enter choose"))
