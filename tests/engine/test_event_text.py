import pytest

from engine.d6.attack import AttackAction
from engine.d6.dust import Cartridge
from engine.dice.rolls import Modifier
from engine.model import events as ev
from engine.presentation.event_text import format_events
from engine.systems.monster_abilities import MonsterAbilityAction
from engine.systems.status_effects import set_status
from tests.support.d6_combatants import build_fight, build_hero


def format_lines(fight, events):
    return [line.text.strip() for line in format_events(fight, events)]


def test_monster_ability_shares_a_line_with_its_roll():
    fixture = build_fight("Aa")
    fixture.end_side_turn()
    fixture.fight.intents.clear()
    [line] = [
        text
        for text in format_lines(
            fixture.fight, fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[1])
        )
        if text.startswith(fixture.fight.get_name(1))
    ]
    assert " uses " in line
    assert f" on {fixture.fight.get_name(0)}: [1]" in line


def test_cost_shares_a_line_with_its_action():
    fixture = build_fight("A.a", {"A": build_hero(loaded={"fire": 1})})
    [line] = format_lines(
        fixture.fight,
        fixture.apply_action(AttackAction(actor=0, target=1, dust=(Cartridge("fire", 1),)), dice=[1]),
    )
    assert f"attacks {fixture.fight.get_name(1)} (1 fire Dust): [1]" in line


def test_second_ability_use_starts_a_new_line():
    fight = build_fight("Aa").fight
    lines = format_lines(
        fight,
        [
            ev.AbilityUsedEvent("", actor=0, name="Ward"),
            ev.ResourceSpentEvent("", actor=0, resource="Aura", amount=3),
            ev.AbilityUsedEvent("", actor=0, name="Bark"),
        ],
    )
    assert lines == [f"{fight.get_name(0)} uses Ward (3 Aura).", f"{fight.get_name(0)} uses Bark."]


def test_cost_of_another_actor_has_its_own_line():
    fight = build_fight("Aa").fight
    lines = format_lines(
        fight,
        [
            ev.ResourceSpentEvent("", actor=0, resource="Aura", amount=3),
            ev.AbilityUsedEvent("", actor=1, name="claw"),
        ],
    )
    assert lines == [f"{fight.get_name(0)} spends 3 Aura.", f"{fight.get_name(1)} uses claw."]


def test_statuses_are_grouped_by_common_target_or_name():
    fight = build_fight("Aa").fight
    hero_name, monster_name = fight.get_name(0), fight.get_name(1)
    applied_statuses = [(0, "swift"), (1, "swift"), (1, "held"), (1, "stunned"), (1, "cover")]
    assert format_lines(
        fight, [ev.StatusAppliedEvent("", target, status) for target, status in applied_statuses]
    ) == [
        f"{hero_name} and {monster_name} are swift.",
        f"{monster_name} is held and stunned.",
        f"{monster_name} has cover.",
    ]


@pytest.mark.parametrize(
    ("faces", "modifiers", "expected_suffix"),
    [
        ((), (Modifier("", 4),), ""),
        ((), (Modifier("spines", 4),), ": 4 spines"),
        ((), (Modifier("", 6), Modifier("armour", -2)), ": 6 -2 armour"),
        ((2, 3), (Modifier("", 1), Modifier("shield", -2)), ": [2,3] +1 -2 shield"),
    ],
)
def test_damage_line_lists_its_terms(faces, modifiers, expected_suffix):
    fight = build_fight("Aa").fight
    event = ev.DamageEvent("", target=0, source=1, amount=4, faces=faces, modifiers=modifiers)
    assert format_lines(fight, [event]) == [f"{fight.get_name(0)} takes 4{expected_suffix}"]


def test_attack_preview_includes_the_shield_in_the_defeat_chance():
    fight = build_fight("A.a", {"a": build_hero()}).fight
    fight.aura[1] = 0
    assert AttackAction(actor=0, target=1).build_preview(fight).outcome == "takes them down"
    set_status(fight, 1, "shielded", until=99, amount=12)
    assert AttackAction(actor=0, target=1).build_preview(fight).outcome == "1d6 down 0%"


@pytest.mark.parametrize(("is_consequence", "expected_text"), [(False, "Done."), (True, "  Done.")])
def test_message_is_indented_only_if_it_is_a_consequence(is_consequence, expected_text):
    event = ev.MessageEvent("", "Done.", is_consequence=is_consequence)
    [line] = format_events(build_fight("Aa").fight, [event])
    assert (line.text, line.is_consequence) == (expected_text, is_consequence)
