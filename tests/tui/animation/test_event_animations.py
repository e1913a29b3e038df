"""The translation of events into timelines."""

from itertools import groupby

import pytest
from attrs import evolve

from content.library import load_builtin_library
from engine.d6.attack import AttackAction
from engine.d6.combo import ComboAction, ComboPartner, JoinComboAction
from engine.d6.dust import Cartridge
from engine.d6.movement import MoveAction
from engine.d6.stats import BUILTIN_DUST_KINDS
from engine.grid.bitboard import decode_square, encode_square
from engine.model import events as ev
from engine.presentation.presenter import get_presenter
from tests.support import roc_combatants
from tests.support.d6_combatants import build_fight, build_grimm, build_hero
from tui.animation import effects, particles
from tui.animation.event_animations import build_animation_timeline
from tui.theme.ascii_fallback import convert_to_ascii


def animate_action(fixture, action, dice=()):
    before = fixture.fight.clone_state()
    return build_animation_timeline(before, fixture.fight, fixture.apply_action(action, dice=dice))


def list_effects(timeline, effect_type):
    return [clip.effect for clip in timeline.clips if isinstance(clip.effect, effect_type)]


def list_frames(timeline):
    return [
        timeline.build_animation_frame(index / 100)
        for index in range(int(timeline.duration_seconds * 100) + 2)
    ]


def list_label_texts(timeline, entity_id, slot="amount"):
    """Return the successive texts that the frames show."""
    labels = [frame.labels.get((entity_id, slot)) for frame in list_frames(timeline)]
    return [text for text, _ in groupby(label.text for label in labels if label)]


def test_move_follows_the_route_around_a_wall():
    fixture = build_fight("A#..a\n.#...\n.....")
    timeline = animate_action(fixture, MoveAction(actor=0, to=encode_square(2, 0)))
    (walk,) = list_effects(timeline, effects.Walk)
    assert (walk.path[0], walk.path[-1]) == ((0, 0), (2, 0))
    assert (1, 2) in walk.path
    assert list_frames(timeline)[-1].positions == {0: (2, 0)}


@pytest.mark.parametrize(("map_text", "effect_type"), [("A...a", effects.Tracer), ("Aa", effects.Lunge)])
def test_ordinary_attack_is_animated_in_a_third_of_a_second(map_text, effect_type):
    timeline = animate_action(build_fight(map_text), AttackAction(actor=0, target=1), dice=[6, 4])
    assert len(list_effects(timeline, effect_type)) == 1
    assert list_label_texts(timeline, 1) == ["-4"]
    assert timeline.duration_seconds == pytest.approx(1 / 3, abs=0.02)


def test_miss_shows_no_flash():
    timeline = animate_action(build_fight("A...a"), AttackAction(actor=0, target=1), dice=[1])
    assert list_label_texts(timeline, 1) == ["miss"]
    assert not list_effects(timeline, effects.Flash)


def test_converging_combo_shows_a_running_total():
    fixture = build_fight("A..a..B", {"B": build_hero("Bay")})
    fixture.apply_action(ComboAction(actor=0, target=2, partners=(ComboPartner(entity_id=1),)))
    timeline = animate_action(fixture, JoinComboAction(actor=1), dice=[6, 5, 6, 1])
    assert len(timeline.build_animation_frame(0.1).beams) == 2
    assert list_label_texts(timeline, 2) == ["-6", "-7 ×2"]


def test_grimm_dissolves_only_after_it_is_hit():
    fixture = build_fight("A..ab", {"a": build_grimm(health=2), "b": build_grimm()})
    frames = list_frames(animate_action(fixture, AttackAction(actor=0, target=1), dice=[6, 4]))
    assert (frames[0].erosions, frames[-1].erosions) == ({}, {1: 1})
    assert any(particle.role == "dust.smoke" for frame in frames for particle in frame.particles)


@pytest.mark.parametrize("is_replayed", [False, True])
def test_dust_is_shown_from_tracer_to_target(is_replayed):
    fixture = build_fight("A...a", {"A": build_hero(loaded={"fire": 1})})
    before = fixture.fight.clone_state()
    action = AttackAction(actor=0, target=1, dust=(Cartridge("fire", target=1),))
    events = fixture.apply_action(action, dice=[6, 1, 2, 2])
    if is_replayed:  # a replay does not store `dust_kind`
        events = [evolve(event, dust_kind="") if hasattr(event, "dust_kind") else event for event in events]
    timeline = build_animation_timeline(before, fixture.fight, events)
    assert [tracer.role for tracer in list_effects(timeline, effects.Tracer)] == ["fire"]
    bursts = list_effects(timeline, effects.Burst)
    assert [burst.centre for burst in bursts if burst.style.role == "fire"] == [(4, 0)]


def test_pack_dust_has_the_default_style():
    fight = build_fight("A.a").fight
    event = ev.ResourceSpentEvent("d6.dust.spend", 0, "glass Dust", 1, dust_kind="glass")
    (burst,) = list_effects(build_animation_timeline(fight, fight, [event]), effects.Burst)
    assert burst.style == particles.DEFAULT_DUST_STYLE


def test_each_dust_of_a_ruleset_is_distinct_in_ascii_without_colour():
    for kinds in (BUILTIN_DUST_KINDS, load_builtin_library().rules["roc"].config.dust):
        styles = [*(particles.DUST_STYLES[kind] for kind in kinds), particles.DEFAULT_DUST_STYLE]
        assert len({convert_to_ascii(style.glyphs) for style in styles}) == len(kinds) + 1


def test_each_roc_dust_effect_maps_to_its_colour():
    fight = roc_combatants.build_fight().fight
    for kind, dust in fight.config.dust.items():
        for effect in (dust.crystal, dust.round):
            assert get_presenter(fight).find_dust_kind(fight, effect.rule) == kind


def test_area_spreads_from_an_adjacent_user_over_every_square():
    fight, squares = build_fight("a....A").fight, [encode_square(x, 0) for x in range(1, 6)]
    event = ev.AbilityUsedEvent("house.ability", 1, "breath")
    timeline = build_animation_timeline(
        fight, fight, [event], area_mask=sum(1 << square for square in squares)
    )
    tinted = dict.fromkeys(square for frame in list_frames(timeline) for square in frame.tints)
    assert list(tinted) == squares


def test_later_damage_follows_a_pushed_target_along_its_trail():
    before = build_fight("Aa...").fight
    after, destination = before.clone_state(), encode_square(3, 0)
    after.set_position(1, destination)
    events = [ev.MoveEvent("d6.dust.wind", 1, before.at[1], destination), ev.DamageEvent("", 1, 0, 2)]
    timeline = build_animation_timeline(before, after, events)
    assert timeline.build_animation_frame(0.05).beams
    assert list_frames(timeline)[-1].labels[1, "amount"].centre == decode_square(destination)


@pytest.mark.parametrize(
    ("event", "slot", "expected_text"),
    [
        (ev.HealEvent("", 0, 0, 3), "amount", "+3"),
        (ev.DamageEvent("", 0, 1, 0), "amount", "no damage"),
        (ev.AuraBreakEvent("", 0), "note", "AURA BREAKS"),
        (ev.StatusAppliedEvent("", 0, "stunned"), "note", "stunned"),
        (ev.DefeatEvent("", 0, "down"), "note", "DOWN"),
        (ev.ArrivalEvent("", 0), "note", "arrives"),
    ],
)
def test_event_labels_its_subject(event, slot, expected_text):
    fight = build_fight("A.a").fight
    assert list_label_texts(build_animation_timeline(fight, fight, [event]), 0, slot) == [expected_text]


def test_cool_banners_build_to_a_climax_at_the_third():
    before = roc_combatants.build_fight(cool=1).fight
    after = before.clone_state()
    after.cool = 3
    banners = [
        effect.banner
        for effect in list_effects(build_animation_timeline(before, after, []), effects.ShowBanner)
    ]
    assert [(banner.title, banner.is_climax) for banner in banners] == [("COOL 2", False), ("COOL 3", True)]
    assert not build_animation_timeline(after, before, []).clips


def test_pair_technique_has_a_banner():
    fight = build_fight("A.a").fight
    timeline = build_animation_timeline(fight, fight, [ev.AbilityUsedEvent("house.pairs", 0, "Crosscut", 1)])
    assert timeline.build_animation_frame(0).banner.title == "CROSSCUT"
