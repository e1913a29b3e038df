"""Shapes, triggers and drawbacks, and the built-in effects and presets that use them."""

from random import Random

import pytest
from attrs import evolve

from ai.playtest.autoplay import assign_policies, play_automated_fight
from content.factories.campaigns import build_campaign_content
from content.factories.combatants import build_semblance_effects
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from content.loading import packs
from content.validation.entries import ENTRY_VALIDATORS
from engine.d6.semblance import SemblanceAction
from engine.dice.amount import Amount
from engine.presentation.entity_text import format_entity_details
from engine.presentation.event_text import format_events
from engine.setup.character_spec import (
    SemblanceSpec,
    build_semblance,
    get_semblance_spec_error,
    list_semblance_ids_for_stories,
)
from engine.setup.skirmish_config import SkirmishConfig
from tests.bench.semblances import count_preset_results
from tests.support.d6_combatants import build_fight, build_grimm, build_hero
from tests.support.invariants import check_invariants

LIBRARY = load_builtin_library()
PRESETS = [preset for options in LIBRARY.creation.values() for preset in options.semblances]
both_rulesets = pytest.mark.parametrize("rules", ["d6", "roc"])


def build_spec(effect_id, **modifier_ids):
    slots = {f"weak_{slot}": modifier_id for slot, modifier_id in modifier_ids.items()}
    return SemblanceSpec("Gift", "", effect_id, effect_id, **slots)


def assemble_weak_ability(rules, effect_id, **modifier_ids):
    effects = build_semblance_effects(LIBRARY, rules)
    return build_semblance(build_spec(effect_id, **modifier_ids), effects, LIBRARY.modifiers).weak


def get_spec_error(spec, rules="d6"):
    return get_semblance_spec_error(spec, build_semblance_effects(LIBRARY, rules), LIBRARY.modifiers)


def test_the_pack_has_enough_effects_and_valid_presets():
    assert (len(LIBRARY.effects) >= 30, len(PRESETS) >= 16) == (True, True)
    assert [get_spec_error(preset, rules) for preset in PRESETS for rules in LIBRARY.rules] == [
        None
    ] * 2 * len(PRESETS)
    assert all(effect.kind != "other" for effect in LIBRARY.effects.values())


def test_a_drawback_offsets_the_damage_cost_of_an_area():
    damages = [
        assemble_weak_ability("d6", "burst", **modifier_ids).damage
        for modifier_ids in ({}, {"shape": "area"}, {"drawback": "draining"})
    ]
    assert damages == [Amount(2, 2), Amount(1, 3), Amount(3, 3)]


def test_power_changes_the_difficulty_of_a_check():
    difficulties = [
        assemble_weak_ability("roc", "burst", **modifier_ids).difficulty
        for modifier_ids in ({}, {"shape": "area"}, {"drawback": "draining"})
    ]
    assert difficulties == [14, 18, 10]


def test_power_changes_the_duration_or_reach_of_an_ability_without_amounts():
    assert assemble_weak_ability("d6", "bind", drawback="winded").effects[0].extra_rounds == 1
    assert assemble_weak_ability("d6", "bind", shape="area").reach == 15


def test_triggered_ability_is_paid_for_before_it_acts():
    ability = assemble_weak_ability("d6", "burst", trigger="when-hit", drawback="draining")
    fixture = build_fight("Aa", {"A": build_hero(weak=ability)})
    fixture.apply_action(SemblanceAction(0, strong=False, target=0))
    fight = fixture.fight
    assert (fight.aura[0], fight.health[1], fight.reactions[0][0].reaction.target) == (7, 20, "foe")


def test_line_hits_the_foes_on_its_previewed_squares():
    ability = assemble_weak_ability("d6", "burst", shape="line")
    foes = {mark: build_grimm(mark) for mark in "abc"}
    fixture = build_fight("A.a.b\n.....\n..c..", {"A": build_hero(weak=ability), **foes})
    action = SemblanceAction(0, strong=False, target=1)
    assert action.build_preview(fixture.fight).squares == 0b11110
    fixture.apply_action(action, dice=[1] * 4)
    assert [fixture.fight.health[foe] for foe in (1, 2, 3)] == [18, 18, 20]


@pytest.mark.parametrize(
    ("spec", "expected_message"),
    [
        (build_spec("burst", shape="ally"), "the shape 'ally' does not suit the weak effect 'burst': choose"),
        (build_spec("blink", shape="touch"), "does not suit"),
        (build_spec("swap", trigger="when-hit"), "does not suit"),
        (build_spec("haste", drawback="rooted"), "does not suit"),
        (build_spec("store", trigger="when-hit"), "does not suit"),
        (build_spec("might", shape="ally", trigger="on-miss"), "Ally needs an ally"),
        (build_spec("burst", trigger="line"), "unknown trigger 'line'"),
    ],
)
def test_senseless_combination_is_rejected(spec, expected_message):
    assert expected_message in get_spec_error(spec)


def test_check_reports_a_modifier_without_the_fields_of_its_slot():
    library = LIBRARY.copy_library()
    library.set_library_entry(
        "modifiers", "odd", {"name": "Odd", "about": "", "slot": "shape", "trigger": "hit"}
    )
    assert [message for _, message in ENTRY_VALIDATORS["modifiers"](library, "key", "odd")] == [
        "a shape needs `hostile` or `friendly`: add it",
        "only a trigger has `trigger`: remove it",
    ]


def test_story_text_finds_an_effect_by_id_resemblance_and_kind():
    effects = build_semblance_effects(LIBRARY, "d6")
    assert set(list_semblance_ids_for_stories(build_spec("decoy"), effects)) == {"decoy", "veil", "illusion"}


def choose_random_spec(rng, effects, weak, strong):
    while True:
        slots = {
            f"{tier}_{LIBRARY.modifiers[modifier_id].slot}": modifier_id
            for tier, effect_id in (("weak", weak), ("strong", strong))
            for modifier_id in effects[effect_id].get_suitable_modifier_ids(tier)
            if rng.random() < 0.15
        }
        if not get_spec_error(spec := SemblanceSpec("Gift", "", weak, strong, **slots)):
            return spec


def play_with_random_semblances(rules, seed, policy):
    """Play a fight whose characters have eight consecutive effects, starting at index `8 * seed`."""
    effects, rng = build_semblance_effects(LIBRARY, rules), Random(seed)
    scenario, effect_ids = build_skirmish_scenario(LIBRARY, SkirmishConfig(rules, seed)), list(effects)
    participants = list(scenario.participants)
    for index, participant in enumerate(participants):
        if loadout := participant.combatant.loadout:
            weak, strong = (effect_ids[(8 * seed + 2 * index + step) % len(effect_ids)] for step in (0, 1))
            semblance = build_semblance(
                choose_random_spec(rng, effects, weak, strong), effects, LIBRARY.modifiers
            )
            combatant = evolve(participant.combatant, loadout=evolve(loadout, semblance=semblance))
            participants[index] = evolve(participant, combatant=combatant)
    scenario, events = evolve(scenario, participants=tuple(participants)), []
    controllers = assign_policies(scenario, policy, policy)
    return play_automated_fight(LIBRARY.rules[rules], scenario, seed, controllers, events).fight, events


@both_rulesets
@pytest.mark.parametrize("policy", ["tactician", "random"])
def test_policies_finish_fights_with_every_effect(rules, policy):
    for seed in range(5):
        fight, events = play_with_random_semblances(rules, seed, policy)
        check_invariants(fight)
        assert all(line.text for line in format_events(fight, events))
        assert any("Semblance: Gift" in line for line in format_entity_details(fight, 0))
        assert {rule_id for event in events for rule_id in event.list_rule_ids()} <= LIBRARY.rulebook.keys()


@both_rulesets
@pytest.mark.parametrize(
    "name", ["Paper Doll", "Short Fuse", "Loaded Dice", "Scaffold", "Slipstream", "True North"]
)
def test_tactician_uses_the_preset_in_hard_fights(rules, name):
    presets = [preset for preset in PRESETS if preset.name == name]
    results = (count_preset_results(rules, 1, presets, seed)[0] for seed in range(20))
    assert any(weak_uses or strong_uses for _, weak_uses, strong_uses in results)


def test_older_pack_keeps_its_own_effect_under_an_id_that_is_now_built_in(tmp_path):
    size = {"target": "ally", "reach": 30, "effects": [{"verb": "swap"}], "roc": {"difficulty": 12}}
    tables = {"effects": {"might": {"name": "Mine", "about": "Swaps.", "weak": size, "strong": size}}}
    result = packs.apply_pack_tables(LIBRARY, tmp_path / "pack.toml", tables)
    content = build_campaign_content(result.library, "roc")
    assert not result.problems
    assert [effect.verb for effect in content.semblance_effects["might"].weak.effects] == ["swap"]
    presets = {preset.name: preset for preset in content.creation_options.semblances}
    assert presets["Short Fuse"].strong == "might-built-in"
