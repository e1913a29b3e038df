"""The recap of the foes' turn."""

from engine.grid.bitboard import encode_square
from engine.model import events as ev
from engine.presentation.enemy_turn_recap import RecapRecorder, format_enemy_turn_recap
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.d6_combatants import build_fight, build_hero


def test_recap_totals_each_entity_with_the_most_damaged_first():
    fight = build_fight("AB.a", {"B": build_hero("Bay")}).fight
    events = [
        ev.MoveEvent("", 2, encode_square(3, 0), encode_square(2, 0)),
        ev.DamageEvent("", 0, 2, 2),
        ev.StatusAppliedEvent("", 0, "held"),
        ev.DamageEvent("", 1, 2, 5),
        ev.DamageEvent("", 1, 2, 7),
        ev.AuraBreakEvent("", 1),
        ev.HealEvent("", 2, 2, 3),
    ]
    assert format_enemy_turn_recap(fight, events)[1:] == (
        "Team: Bay -12, Aura broken; Ash -2, held.",
        "Foes: Wolf +3; 1 moved.",
    )


def test_recorder_covers_only_the_foes_turn():
    fixture = build_fight("Aa")
    recorder = RecapRecorder(fixture.fight)
    fixture.events.append(ev.DamageEvent("", 1, 0, 9))
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[6, 4])
    recorder.record_events(fixture.fight, fixture.events)
    assert recorder.lines == ()
    fixture.events.clear()
    fixture.end_side_turn()
    recorder.record_events(fixture.fight, fixture.events)
    assert recorder.lines == ("Attacks: 1 of 1 hit.", "Team: Ash -4.", "Foes: no change.")


def test_recap_counts_each_hit_without_a_roll_once():
    fight = build_fight("AB.a", {"B": build_hero("Bay")}).fight
    hit = [ev.AbilityUsedEvent("", 2, "claw", 1), ev.DamageEvent("", 1, 2, 3), ev.DamageEvent("", 1, 2, 1)]
    hazard_damage = ev.DamageEvent("", 0, None, 2)
    assert format_enemy_turn_recap(fight, [*hit, hazard_damage, *hit])[0] == "Attacks: 2 of 2 hit."
