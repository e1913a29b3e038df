"""Translates the events of one action into a timeline. It reads types, ids and numbers, never text."""

from collections import defaultdict
from collections.abc import Sequence
from functools import singledispatchmethod

from attrs import evolve

from engine.grid.bitboard import Square, SquareMask, decode_square
from engine.grid.pathfinding import flood_fill, trace_path
from engine.model import events as ev
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState
from engine.presentation.event_text import format_events
from engine.presentation.presenter import get_presenter
from engine.systems import attack_statuses, pair_techniques, teleports, triggered_abilities
from engine.systems.targeting import get_area_mask
from tui.animation import effects, particles
from tui.animation.particles import ParticleStyle, get_dust_particle_style
from tui.animation.sequencer import BURST_SECONDS, LABEL_SECONDS, STRIKE_SECONDS, Sequencer
from tui.animation.timeline import Banner, Timeline
from tui.theme.map_cells import get_entity_style_role

PHASE_RULE_ID, SCENERY_RULE_ID, INTENT_RULE_ID = "house.phases", "house.scenery", "house.intents"
CLIMAX_COOL = 3
HIT_INTERVAL_SECONDS = 0.12  # between consecutive hits on one target
COMBO_SECONDS = 0.3
DISSOLVE_SECONDS_PER_SQUARE = 0.35
MAX_PATH_STEPS = 64


def find_walking_path(fight: FightState, event: ev.MoveEvent) -> tuple[Square, ...]:
    """Return the route by which the rules reach `event.to`. A rush extends the ordinary move's range."""
    mover = event.actor
    if fight.at.get(mover) != event.origin:
        return event.origin, event.to
    terrain, (layers, leap) = (
        fight.get_terrain(mover),
        get_presenter(fight).get_move_flood_fill_layers(fight, mover, event.to),
    )
    if path := trace_path(terrain, layers, event.to, leap):
        return path
    layers = flood_fill(terrain, event.origin, fight.get_blocked_squares(mover), MAX_PATH_STEPS, leap)
    return trace_path(terrain, layers, event.to, leap) or (event.origin, event.to)


def _find_affected_entity(event: ev.Event) -> EntityId | None:
    """Return the entity on which `event` has its effect."""
    match event:
        case ev.DamageEvent() | ev.StatusAppliedEvent() | ev.HealEvent():
            return event.target
        case ev.MoveEvent() | ev.RollEvent(kind="check" | "defense"):
            return event.actor
        case ev.MessageEvent():
            return event.actor if event.target is None else event.target
        case ev.AbilityUsedEvent():
            return event.target
    return None


class _Translator:
    def __init__(
        self, before: FightState, after: FightState, events: Sequence[ev.Event], area_mask: SquareMask
    ) -> None:
        self._before, self._after, self._events = before, after, events
        self._presenter, self._sequencer = get_presenter(after), Sequencer(before, after)
        self._area_mask = area_mask  # 0 once it has been shown
        self._phases = dict(before.phases)
        self._amounts: defaultdict[tuple[EntityId, str], list[int]] = defaultdict(list)
        self._spent_dust: defaultdict[EntityId, list[str]] = defaultdict(list)
        self._shown_dust: set[tuple[str, EntityId]] = set()
        self._announced_attacks: set[tuple[EntityId, EntityId | None]] = set()  # their rolls add no strike
        self._area_actor: EntityId | None = None

    def build_animation_timeline(self) -> Timeline:
        for event in self._events:
            self._add_dust_animations(event)
            self._animate_event(event)
        self._animate_unshown_dust()
        self._animate_implicit_moves()
        self._animate_cool_banners()
        return self._sequencer.build_animation_timeline()

    def _list_event_dust_kinds(self, event: ev.Event) -> list[str]:
        kinds = (self._presenter.find_dust_kind(self._after, rule) for rule in (event.rule, *event.also))
        return [kind for kind in kinds if kind]

    def _find_attack_particle_style(self, actor: EntityId) -> ParticleStyle | None:
        hits = (
            event for event in self._events if isinstance(event, ev.DamageEvent) and event.source == actor
        )
        kinds = [
            *self._spent_dust[actor],
            *(kind for hit in hits for kind in self._list_event_dust_kinds(hit)),
        ]
        return get_dust_particle_style(kinds[0]) if kinds else None

    def _does_any_event_name_dust_target(self, kind: str) -> bool:
        """Whether an event names the entity on which the Dust of `kind` acts."""
        return any(
            kind in self._list_event_dust_kinds(event) and _find_affected_entity(event) is not None
            for event in self._events
        )

    def _add_dust_particle_burst(self, kind: str, subject: EntityId) -> None:
        if (key := (kind, self._after.get_body_entity_id(subject))) not in self._shown_dust:
            self._shown_dust.add(key)
            self._sequencer.add_particle_burst(
                subject, get_dust_particle_style(kind), BURST_SECONDS, reach=1.3
            )

    def _add_dust_animations(self, event: ev.Event) -> None:
        if (subject := _find_affected_entity(event)) is None:
            return
        for kind in self._list_event_dust_kinds(event):
            if isinstance(event, ev.MessageEvent) and event.actor is not None and self._area_mask:
                self._shown_dust.add((kind, subject))
                self._animate_previewed_area(event.actor, get_dust_particle_style(kind))
            else:
                self._add_dust_particle_burst(kind, subject)

    def _animate_unshown_dust(self) -> None:
        """Show Dust that has had no effect yet, as in a combo that is still forming, on its user."""
        shown_kinds = {kind for kind, _ in self._shown_dust}
        for actor, kinds in self._spent_dust.items():
            for kind in kinds:
                if kind not in shown_kinds:
                    self._add_dust_particle_burst(kind, actor)

    def _animate_implicit_moves(self) -> None:
        """Slide the entities that a swap or a lost platform displaced."""
        for entity_id, square in list(self._sequencer.anchors.items()):
            if (destination := self._after.at.get(entity_id, square)) != square:
                self._sequencer.add_walk_animation(entity_id, (square, destination), trail_role="speech")

    def _animate_previewed_area(self, actor: EntityId, style: ParticleStyle) -> None:
        self._sequencer.animate_area_effect(actor, self._area_mask, style)
        self._area_mask, self._area_actor = 0, actor

    def _animate_cool_banners(self) -> None:
        messages = [
            event
            for event in self._events
            if isinstance(event, ev.MessageEvent)
            and event.tone == "good"
            and not self._presenter.cool_rule_ids.isdisjoint(event.list_rule_ids())
        ]
        final_cool = self._presenter.get_cool(self._after)
        for cool in range(self._presenter.get_cool(self._before) + 1, final_cool + 1):
            lines = format_events(self._after, messages[:1])
            del messages[:1]
            if cool == CLIMAX_COOL:
                heroes = [
                    hero for hero in self._after.loadouts if self._after.get_faction(hero) == PLAYER_FACTION
                ]
                self._sequencer.animate_team_burst(heroes, particles.CLIMAX_STYLE)
            subtitle = lines[0].text.strip() if lines else ""
            self._sequencer.animate_banner(
                Banner(f"COOL {cool}", subtitle, "banner.cool", is_climax=cool == CLIMAX_COOL)
            )

    @singledispatchmethod
    def _animate_event(self, event: ev.Event) -> None:
        """An event of any other type has no effect of its own."""

    @_animate_event.register
    def _animate_resource_spent_event(self, event: ev.ResourceSpentEvent) -> None:
        if event.dust_kind:
            self._spent_dust[event.actor].append(event.dust_kind)

    @_animate_event.register
    def _animate_move_event(self, event: ev.MoveEvent) -> None:
        if event.actor not in self._sequencer.anchors or event.origin == event.to:
            return
        if event.verb == teleports.TELEPORT_VERB:
            style = self._get_semblance_particle_style(event.actor, particles.PHANTOM_STYLE)
            seconds = self._sequencer.add_teleport_animation(event.actor, event.to, style)
        elif event.rule == f"{self._after.rules.id}.move":
            seconds = self._sequencer.add_walk_animation(event.actor, find_walking_path(self._before, event))
        else:
            seconds = self._sequencer.add_walk_animation(
                event.actor, (event.origin, event.to), trail_role="loud"
            )
        self._sequencer.advance_timeline_cursor(seconds)

    @_animate_event.register
    def _animate_ability_event(self, event: ev.AbilityUsedEvent) -> None:
        sequencer, actor, target = self._sequencer, event.actor, event.target
        dust_kinds, is_monster = self._list_event_dust_kinds(event), self._after.is_monster(actor)
        self._spent_dust[actor] += dust_kinds
        if dust_kinds:
            return
        if event.rule == pair_techniques.RULE_ID:
            sequencer.animate_banner(
                Banner(event.name.upper(), self._format_technique_pair_names(event), "banner.pair")
            )
        if triggered_abilities.RULE_ID in event.also:
            self._area_mask = self._find_triggered_ability_area(event)
        style = self._get_semblance_particle_style(actor, particles.SEMBLANCE_STYLE)
        if not is_monster:
            sequencer.add_particle_burst(actor, style, LABEL_SECONDS)
        if not is_monster or self._area_mask or target in (None, actor):
            sequencer.add_floating_label(actor, "note", event.name, "label")
        if self._area_mask:
            self._animate_previewed_area(actor, particles.BLAST_STYLE if is_monster else style)
        elif target is not None and target != actor:
            self._announced_attacks.add((actor, target))
            if self._find_destroyed_decoy(actor, target) is None:
                sequencer.add_strike_animation(actor, target, None, STRIKE_SECONDS)
            sequencer.advance_timeline_cursor(STRIKE_SECONDS)

    def _get_semblance_particle_style(self, entity_id: EntityId, style: ParticleStyle) -> ParticleStyle:
        return evolve(style, role=get_entity_style_role(self._after, entity_id))

    def _find_destroyed_decoy(self, attacker: EntityId, owner: EntityId) -> Square | None:
        for event in self._events:
            if isinstance(event, ev.ConstructEvent) and (event.change, event.actor, event.target) == (
                "destroyed",
                owner,
                attacker,
            ):
                return event.square
        return None

    @_animate_event.register
    def _animate_construct_event(self, event: ev.ConstructEvent) -> None:
        sequencer, point = self._sequencer, decode_square(event.square)
        style = self._get_semblance_particle_style(event.actor, particles.PHANTOM_STYLE)
        if event.target is not None and (other_point := sequencer.find_entity_centre(event.target)):
            start, end = (point, other_point) if event.change == "attacks" else (other_point, point)
            sequencer.add_animation_effect(effects.Tracer(start, end, style.role), STRIKE_SECONDS)
            sequencer.advance_timeline_cursor(STRIKE_SECONDS)
        if event.change == "destroyed" and event.target is not None:
            sequencer.add_floating_label(event.target, "note", "a decoy!", "label")
        if event.change != "attacks":
            sequencer.add_animation_effect(
                effects.Burst(point, 2 if event.kind == "glyph" else 1, style), BURST_SECONDS
            )

    def _format_technique_pair_names(self, event: ev.AbilityUsedEvent) -> str:
        for pair in self._before.pairs:
            if pair.technique.name == event.name and event.actor in (pair.first, pair.second):
                return f"{self._after.get_name(pair.first)} and {self._after.get_name(pair.second)}"
        return self._after.get_name(event.actor)

    def _find_triggered_ability_area(self, event: ev.AbilityUsedEvent) -> SquareMask:
        anchor, size = self._sequencer.anchors.get(event.actor), self._sequencer.get_size(event.actor)
        for ability in self._after.monsters[event.actor].abilities:
            if ability.trigger and ability.radius and ability.name == event.name and anchor is not None:
                return get_area_mask(self._before, ability, anchor, size=size)
        return 0

    @_animate_event.register
    def _animate_roll_event(self, event: ev.RollEvent) -> None:
        sequencer, is_success = self._sequencer, event.result.success
        if event.kind in ("attack", "combo") and event.target is not None:
            self._animate_attack(event, event.target)
        elif event.kind == "defense" and is_success:
            sequencer.add_particle_burst(event.actor, particles.GUARD_STYLE, LABEL_SECONDS, reach=0.7)
            sequencer.add_floating_label(event.actor, "amount", "defended", "label")
        elif event.kind == "check" and self._list_event_dust_kinds(event) and is_success:
            sequencer.add_floating_label(event.actor, "note", "resists", "label")
        elif event.kind == "check" and not self._list_event_dust_kinds(event) and not is_success:
            sequencer.add_floating_label(event.actor, "note", "fails", "label")

    def _animate_attack(self, event: ev.RollEvent, target: EntityId) -> None:
        sequencer = self._sequencer
        attackers = [event.actor, *(entity_id for entity_id, _, _ in event.other_rolls)]
        if (event.actor, target) in self._announced_attacks:
            self._announced_attacks.remove((event.actor, target))
        elif event.actor != self._area_actor:
            seconds = COMBO_SECONDS if event.other_rolls else STRIKE_SECONDS
            for attacker in attackers:
                sequencer.add_strike_animation(
                    attacker, target, self._find_attack_particle_style(attacker), seconds
                )
                if event.other_rolls:
                    sequencer.add_flash_animation(attacker, "title", seconds)
            sequencer.advance_timeline_cursor(seconds)
        if event.result.success:
            for kind in self._spent_dust[event.actor]:
                if not self._does_any_event_name_dust_target(kind):
                    self._add_dust_particle_burst(kind, target)
        if not self._amounts[target, "hit"]:  # a hit's damage may follow in a later action
            sequencer.add_floating_label(target, "amount", "hit" if event.result.success else "miss", "label")

    def _show_running_total_label(self, target: EntityId, amount: int, sign: str, role: str) -> None:
        """Show the running total of this action's amounts of `role` on `target`, and their count."""
        amounts = self._amounts[target, role]
        if amounts:
            self._sequencer.advance_timeline_cursor(HIT_INTERVAL_SECONDS)
        amounts.append(amount)
        text = f"{sign}{sum(amounts)}" + (f" ×{len(amounts)}" if len(amounts) > 1 else "")
        self._sequencer.add_floating_label(target, "amount", text, role)
        self._sequencer.add_flash_animation(target, role)
        if target not in self._after.defeat_states or target in self._before.defeat_states:
            self._sequencer.add_animation_effect(effects.Update(target))

    @_animate_event.register
    def _animate_damage_event(self, event: ev.DamageEvent) -> None:
        if event.amount:
            self._show_running_total_label(event.target, event.amount, "-", "hit")
            self._sequencer.add_particle_burst(event.target, particles.IMPACT_STYLE, LABEL_SECONDS, reach=0.4)
        elif not self._amounts[event.target, "hit"]:
            self._sequencer.add_floating_label(event.target, "amount", "no damage", "label")

    @_animate_event.register
    def _animate_heal_event(self, event: ev.HealEvent) -> None:
        self._show_running_total_label(event.target, event.amount, "+", "mend")
        self._sequencer.add_particle_burst(event.target, particles.HEAL_STYLE, BURST_SECONDS)

    @_animate_event.register
    def _animate_status_event(self, event: ev.StatusAppliedEvent) -> None:
        self._sequencer.add_floating_label(event.target, "note", event.status, "label")

    @_animate_event.register
    def _animate_aura_break_event(self, event: ev.AuraBreakEvent) -> None:
        style = evolve(particles.SHATTER_STYLE, role=get_entity_style_role(self._after, event.target))
        self._play_break_animation(event.target, style, "AURA BREAKS")

    @_animate_event.register
    def _animate_part_break_event(self, event: ev.PartBrokenEvent) -> None:
        self._play_break_animation(event.target, particles.DEBRIS_STYLE, "BROKEN")

    def _play_break_animation(self, target: EntityId, style: ParticleStyle, text: str) -> None:
        self._sequencer.advance_timeline_cursor(HIT_INTERVAL_SECONDS)
        self._sequencer.add_flash_animation(target, "title")
        self._sequencer.add_particle_burst(target, style, 1.3 * BURST_SECONDS, reach=2)
        self._sequencer.add_floating_label(target, "note", text, "banner.cool")
        self._sequencer.advance_timeline_cursor(BURST_SECONDS)

    @_animate_event.register
    def _animate_defeat_event(self, event: ev.DefeatEvent) -> None:
        sequencer, target = self._sequencer, event.target
        if target in self._after.parts:
            return
        sequencer.advance_timeline_cursor(HIT_INTERVAL_SECONDS)
        if target in self._after.at:
            sequencer.add_animation_effect(effects.Update(target))
            sequencer.add_floating_label(target, "note", event.fate.upper(), "hit")
            sequencer.add_flash_animation(target, "hit", BURST_SECONDS)
            return
        seconds = DISSOLVE_SECONDS_PER_SQUARE * sequencer.get_size(target)
        sequencer.add_animation_effect(effects.Fade(target), seconds)
        if event.fate in ("destroyed", "dead"):
            is_grimm = self._after.profiles[target].kind == "grimm"
            style = particles.SMOKE_STYLE if is_grimm else particles.DEBRIS_STYLE
            sequencer.add_particle_burst(target, style, seconds + HIT_INTERVAL_SECONDS, reach=0.8)
        else:
            sequencer.add_floating_label(target, "note", event.fate, "label")

    @_animate_event.register
    def _animate_arrival_event(self, event: ev.ArrivalEvent) -> None:
        if event.actor in self._after.at:
            self._sequencer.anchors[event.actor] = self._after.at[event.actor]
            self._sequencer.add_animation_effect(effects.Update(event.actor))
            self._sequencer.add_animation_effect(effects.Fade(event.actor, is_appearing=True), BURST_SECONDS)
            self._sequencer.add_particle_burst(event.actor, particles.ARRIVAL_STYLE, BURST_SECONDS)
            self._sequencer.add_floating_label(event.actor, "note", "arrives", "label")

    @_animate_event.register
    def _animate_message_event(self, event: ev.MessageEvent) -> None:
        if (actor := event.actor) is None:
            return
        if event.rule == PHASE_RULE_ID and self._phases.get(actor, 0) < self._after.phases.get(actor, 0):
            self._phases[actor] = phase = self._phases.get(actor, 0) + 1
            title = f"{self._after.get_name(actor).upper()}: PHASE {phase + 1}"
            self._sequencer.advance_timeline_past_effects()
            self._sequencer.add_flash_animation(actor, "threat", BURST_SECONDS)
            self._sequencer.add_particle_burst(actor, particles.ROAR_STYLE, BURST_SECONDS, reach=3)
            text = self._after.monsters[actor].phases[phase - 1].text
            self._sequencer.animate_banner(Banner(title, text, "hit"))
        elif event.rule == SCENERY_RULE_ID and self._area_mask:
            self._animate_previewed_area(actor, evolve(particles.BLAST_STYLE, role="scenery"))
        elif event.rule == attack_statuses.RULE_ID:
            self._sequencer.add_particle_burst(
                actor, self._get_semblance_particle_style(actor, particles.SEMBLANCE_STYLE), BURST_SECONDS
            )
            self._sequencer.add_floating_label(
                actor, "note", f"stores +{self._after.get_status_amount(actor, 'charged')}", "label"
            )
        elif event.rule == INTENT_RULE_ID:
            text = "spoiled" if event.tone == "good" else "winds up"
            self._sequencer.add_floating_label(actor, "note", text, "label")
        elif event.tone != "quiet" and not self._list_event_dust_kinds(event) and len(self._events) == 1:
            self._sequencer.add_flash_animation(actor, "title")


def build_animation_timeline(
    before: FightState, after: FightState, events: Sequence[ev.Event], area_mask: SquareMask = 0
) -> Timeline:
    """Animate the `events` that led from `before` to `after`. `area_mask` is the action's previewed area."""
    return _Translator(before, after, events, area_mask).build_animation_timeline()
