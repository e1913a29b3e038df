"""`FightSession` and its menus: saving, policies, undo, orders and automatic play."""

from itertools import count

import pytest
from attrs import evolve

from ai.ideas import Idea
from ai.playtest.first_attack_effort import ATTACK_OCCASIONS
from ai.policies.registry import BUILTIN_POLICIES
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.dice.amount import Amount
from engine.grid.bitboard import encode_square
from engine.model.components import TeammateOrder
from engine.runner import HUMAN_CONTROLLER
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from saves.format import SaveError
from saves.store import SaveStore, SlotOwnershipError
from tests.support.app_fixture import (
    RULESET_IDS,
    advance_to_human_question,
    build_services,
    get_log_text,
    load_test_library,
    play_suggestions,
    select_by_keys,
    start_test_fight,
)
from tui.menus.fight import assign_target_hotkeys
from tui.menus.skirmish_setup import SkirmishForm
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import (
    resume_skirmish,
    start_quick_fight,
    start_rematch,
    start_similar_skirmish,
)


def build_participants(changes_by_id):
    """Return the drill's participants. `changes_by_id` maps an entity id to its changed fields."""
    participants = build_skirmish_scenario(load_test_library(), SkirmishConfig("d6", 1, "drill")).participants
    return tuple(
        evolve(member, **changes_by_id.get(entity_id, {})) for entity_id, member in enumerate(participants)
    )


def resume_latest_save(data_directory, **options):
    new_services = build_services(data_directory, **options)
    return resume_skirmish(new_services, new_services.get_latest_save().slot)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_every_question_resumes_with_the_same_menu_dice_and_log(rules, services, tmp_path):
    uninterrupted_session = start_test_fight(build_services(tmp_path / "other"), rules)
    play_suggestions(uninterrupted_session)
    session = start_test_fight(services, rules)
    while menu_controller := advance_to_human_question(session):
        session = resume_latest_save(tmp_path)
        resumed_controller = advance_to_human_question(session)
        assert [item.label for item in resumed_controller.navigator.menu.options] == [
            item.label for item in menu_controller.navigator.menu.options
        ]
        select_by_keys(resumed_controller, "enter")
    assert session.runner.action_history == uninterrupted_session.runner.action_history
    assert session.fight.outcome == uninterrupted_session.fight.outcome
    assert session.log[-3:] == uninterrupted_session.log[-3:]
    assert not services.store.list_saves()


def test_a_failed_save_is_retried_on_the_next_action(services):
    saved_action_counts, failures = [], [True]

    def save_or_fail(runner, session_state):
        if failures:
            raise SaveError("the disk is full")
        saved_action_counts.append(len(runner.action_history))

    session = start_test_fight(services, save=save_or_fail)
    select_by_keys(advance_to_human_question(session), "a")
    assert session.save_error == "the disk is full"
    failures.clear()
    select_by_keys(advance_to_human_question(session), "e")
    assert not session.save_error
    assert saved_action_counts[-1] == len(session.runner.action_history)


def test_the_first_copy_stops_when_a_second_opens_its_game(services, tmp_path):
    menu_controller = advance_to_human_question(start_test_fight(services))
    resume_latest_save(tmp_path)
    with pytest.raises(SlotOwnershipError):
        select_by_keys(menu_controller, "a")


class FaultyPolicy:
    def __init__(self, tactics, rng):
        pass

    def choose(self, fight, question):
        raise ValueError("bad\x1b[2J\nluck")


def test_a_failing_plugin_is_replaced_with_a_notice(tmp_path):
    session = start_test_fight(
        build_services(tmp_path, foe_ai="mine:Faulty", plugins={"mine:Faulty": FaultyPolicy})
    )
    advance_to_human_question(session)
    line_number = FaultyPolicy.choose.__code__.co_firstlineno + 1
    assert (
        f"'mine:Faulty' raised ValueError at {__file__}, line {line_number}: bad [2J luck (seed 1, round 1), "
        "so tactician plays its seats."
    ) in get_log_text(session)
    assert resume_latest_save(tmp_path).runner.controllers == {
        0: HUMAN_CONTROLLER,
        1: "tactician",
        2: "tactician",
        3: "tactician",
    }


def test_a_saved_plug_in_resumes_only_when_it_is_named_again(tmp_path):
    plugins = {"mine:Faulty": FaultyPolicy}
    start_test_fight(build_services(tmp_path, team_ai="mine:Faulty", plugins=plugins))
    assert resume_latest_save(tmp_path, plugins=plugins).runner.controllers[1] == "mine:Faulty"
    session = resume_latest_save(tmp_path)
    assert session.runner.controllers[1] == "tactician"
    assert "'mine:Faulty' was not named for this run" in session.notice


def test_undo_reverts_a_move_with_its_log_line(services):
    session = start_test_fight(services)
    menu_controller = advance_to_human_question(session)
    log, start_square = get_log_text(session), session.fight.at[0]
    select_by_keys(menu_controller, "m", "up", "enter")
    assert session.fight.at[0] != start_square
    assert session.undo_action()
    assert (get_log_text(session), session.fight.at[0]) == (log, start_square)


def test_undo_does_not_revert_a_roll(services):
    session = start_test_fight(services)
    select_by_keys(advance_to_human_question(session), "a")
    assert not session.undo_action()


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_an_order_survives_a_save(rules, services, tmp_path):
    session = start_test_fight(services, rules)
    menu_controller = advance_to_human_question(session)
    menu_controller.open_command_menu("orders")
    select_by_keys(menu_controller, "f", "2")
    assert resume_latest_save(tmp_path).fight.orders == {1: TeammateOrder("focus", 3)}


def test_control_of_a_teammate_round_trips(tmp_path):
    session = start_test_fight(build_services(tmp_path, team_ai="brawler"))
    for controller, actors in ((HUMAN_CONTROLLER, (0, 1)), ("brawler", (0,))):
        menu_controller = advance_to_human_question(session)
        menu_controller.open_command_menu("orders")
        select_by_keys(menu_controller, "2", "t")
        assert (session.runner.controllers[1], session.human_question.actors) == (controller, actors)


def test_either_of_two_humans_may_act_next(services):
    menu_controller = advance_to_human_question(start_test_fight(services, controllers={1: HUMAN_CONTROLLER}))
    menu_controller.open_command_menu("wait")
    select_by_keys(menu_controller, "b")
    assert menu_controller.navigator.menu.title.startswith("Birch")


def test_waiting_lets_teammates_act_first_with_logged_reasons(services):
    session = start_test_fight(services, "roc")
    menu_controller = advance_to_human_question(session)
    menu_controller.open_command_menu("wait")
    select_by_keys(menu_controller, "w")
    assert advance_to_human_question(session).actor == 0
    assert session.fight.ready_entities == (0,)
    assert any(line.policy_reason for line in session.log if line.text.startswith("Birch"))


def test_turn_autoplay_stops_after_one_turn(services):
    session = start_test_fight(services)
    session.set_autoplay_scope("turn")
    assert advance_to_human_question(session)
    assert session.fight.round == 2


@pytest.mark.parametrize(
    ("changes", "expected_reason"),
    [({0: {"aura": 1}, 1: {"aura": 1}}, "Aura broke"), ({3: {"round": 2}}, "Toad arrived")],
)
def test_automatic_play_stops_with_a_reason(changes, expected_reason, services):
    participants = list(build_participants(changes))
    hound = participants[2].combatant  # must survive into round 2, where its attacks are unrestricted
    bite = evolve(hound.monster.abilities[0], damage=Amount(0, 15))  # breaks a full Aura
    hound = evolve(
        hound, stats=evolve(hound.stats, health=200), monster=evolve(hound.monster, abilities=(bite,))
    )
    participants[2] = evolve(participants[2], combatant=hound)
    session = start_test_fight(services, participants=tuple(participants), ambush_side=1)
    session.set_autoplay_scope("fight")
    assert advance_to_human_question(session)
    assert expected_reason in session.notice


def test_the_player_directs_a_teammate_once_the_hero_falls(services):
    session = start_test_fight(services, participants=build_participants({0: {"aura": 0}}))
    while (menu_controller := advance_to_human_question(session)).actor == 0:
        session.submit_action(
            EndTurnAction(actor=0)
            if menu_controller.is_turn_question
            else menu_controller.suggestion.idea.action
        )
        session.fight.health.update(dict.fromkeys(session.fight.get_enemies(0), 14))
    assert "You now direct Birch." in get_log_text(session)


def test_a_default_answer_applies_until_it_is_removed(services, tmp_path):
    session = start_test_fight(services, "roc", controllers={1: HUMAN_CONTROLLER}, ambush_side=1)
    menu_controller = play_suggestions(
        session, lambda menu_controller: menu_controller.question.kind == "defense"
    )
    default_answer = next(
        item.default_answer
        for item in menu_controller.navigator.menu.options
        if item.default_answer and not item.disabled_reason
    )
    menu_controller.open_command_menu("auto")
    select_by_keys(
        menu_controller,
        next(
            item.key
            for item in menu_controller.navigator.menu.options
            if item.label == f"Always {default_answer}"
        ),
    )
    session = resume_latest_save(tmp_path)
    assert session.default_answers == {menu_controller.actor: {"defense": default_answer}}
    assert session.fight.question.kind == "defense"
    assert not session.human_question
    session.set_default_answer(menu_controller.actor, "defense", None)
    assert session.human_question


def test_rare_unique_remarks_use_the_voice_first(tmp_path):
    first_remarks = []
    for seed in range(8):
        session = start_test_fight(
            build_services(tmp_path, watch=True), seed=seed, save=lambda runner, session_state: None
        )
        play_suggestions(session)
        remarks = [line.text.split('"')[1] for line in session.log if line.tone == "speech"]
        assert len(remarks) == len(set(remarks)) <= len(session.runner.action_history) // 5 + 1
        first_remarks += remarks[:1]
    assert first_remarks
    assert set(first_remarks) <= {"Timber.", "Felled.", "With you."}


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_target_key_highlights_the_attack_on_that_foe(rules, services):
    menu_controller = advance_to_human_question(start_test_fight(services, rules))
    assert assign_target_hotkeys(menu_controller.fight, 0) == {2: "1", 3: "2"}
    for key, foe in (("2", 3), ("tab", 2), ("1", 2)):
        assert menu_controller.handle_target_key(key)
        assert (
            menu_controller.navigator.highlighted_item.key,
            menu_controller.navigator.highlighted_item.target,
        ) == ("a", foe)
    assert not menu_controller.handle_target_key("7")


def test_a_rematch_keeps_the_scenario(services):
    previous_session = start_test_fight(services)
    assert start_rematch(services, previous_session).state.scenario == previous_session.state.scenario


def test_a_similar_skirmish_keeps_the_controllers(services):
    previous_session = start_test_fight(services, controllers={1: HUMAN_CONTROLLER, 2: "random", 3: "random"})
    controllers = start_similar_skirmish(services, previous_session).runner.controllers
    assert [controllers.pop(0), controllers.pop(1)] == [HUMAN_CONTROLLER, HUMAN_CONTROLLER]
    assert set(controllers.values()) == {"random"}


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_quick_fight_opens_on_the_players_attack(rules, tmp_path, monkeypatch):
    monkeypatch.setattr("tui.session.skirmish_launcher.generate_seed", count().__next__)
    services = GameServices(PlayOptions(load_builtin_library()), SaveStore(tmp_path))
    menu_controller = advance_to_human_question(start_quick_fight(services, rules))
    assert menu_controller.fight.turn == 0
    result = select_by_keys(
        menu_controller,
        "enter" if menu_controller.suggestion.idea.motive.occasion in ATTACK_OCCASIONS else "a",
    )
    assert result.preview.odds > 0
    assert menu_controller.fight.get_faction(result.preview.target) == 1


def test_an_npcs_consecutive_moves_share_one_log_line(services):
    session = start_test_fight(services)
    advance_to_human_question(session)
    line_count = len(session.log)
    for x in (2, 3, 4):
        session.apply_decision(Idea(session.fight.rules.move(1, encode_square(x, 2))))
    assert [line.text for line in session.log[line_count:]] == ["Birch moves 15 ft."]


@pytest.mark.parametrize("guest", [False, True])
def test_an_installed_policy_loads_only_when_a_local_player_picks_it(tmp_path, monkeypatch, guest):
    loaded_names = []
    monkeypatch.setattr("tui.session.services.list_installed_policies", lambda: ["outsider"])
    monkeypatch.setattr(
        "tui.session.services.load_policy",
        lambda name: loaded_names.append(name) or BUILTIN_POLICIES["brawler"],
    )
    services = build_services(tmp_path, guest=guest)
    assert ("outsider" in services.list_policy_names()) != guest
    form = SkirmishForm(services, lambda create_session: create_session())
    form.controllers[1] = "outsider"
    assert form.build_menu().options[0].on_select().runner.controllers[1] == (
        "tactician" if guest else "outsider"
    )
    assert resume_latest_save(tmp_path).runner.controllers[1] == "tactician"
    assert loaded_names == ([] if guest else ["outsider"])
