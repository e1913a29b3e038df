"""A fight's notable deeds, found in its events, and their record in the journal."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from attrs import Factory, define, evolve, frozen

from engine.campaign.personal.history import HeroDeed
from engine.campaign.personal.story_line_selection import LineSubject, create_story_rng, render_story_line
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.personal_schema import DeedKind
from engine.model import events as ev
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.setup.objective_setup import NEST_PROFILE_ID
from engine.systems.body_parts import get_body_part

COPY_SUFFIX_PATTERN = re.compile(r" (\d+|[A-Z])$")  # as in "Beowolf 2" and "Nest A"
MAX_HIGHLIGHTS = 3
MIN_SPREE_COUNT = 3
MIN_SUPPORT_COUNT = 3
MAX_LONG_SHOT_CHANCE = 0.3
DEED_PRIORITY: tuple[DeedKind, ...] = get_args(DeedKind)  # the most notable first


@frozen
class Highlight:
    """A deed of the hero at `hero_index`, completed by the fight's event number `event_index`."""

    hero_index: int
    deed: HeroDeed
    event_index: int


@define
class _HighlightCollector:
    """Accumulates one fight's events. Each `hero_index` is an entity id."""

    fight: FightState
    hero_ids: range
    boss_names: Mapping[str, str]
    highlights: dict[tuple[int, DeedKind], Highlight] = Factory(dict)
    last_attackers: dict[EntityId, EntityId | None] = Factory(dict)
    counts: Counter[tuple[int, DeedKind]] = Factory(Counter)
    fallen_ids: set[EntityId] = Factory(set)
    best_hit: Highlight | None = None
    last_blow: Highlight | None = None
    event_index: int = 0

    def format_foe_noun_phrase(self, entity_id: EntityId | None) -> str:
        """Return a noun phrase for `entity_id`: a character's name, or a species with an article."""
        profile = (
            None if entity_id is None else self.fight.profiles.get(self.fight.get_body_entity_id(entity_id))
        )
        if profile is None:
            return "the battlefield itself"
        if profile.kind in ("huntsman", "bystander"):
            return profile.name
        name = COPY_SUFFIX_PATTERN.sub("", profile.name)
        if name.lower().startswith("the "):
            return f"the {name[4:]}"
        if profile.id == NEST_PROFILE_ID and name == profile.name:  # an encounter gave it a name of its own
            return f"the {name}"
        if profile.id in self.boss_names:  # a renamed boss, such as a nemesis, has a proper name
            return f"the {name}" if name == self.boss_names[profile.id] else name
        return f"an {name}" if name[0].lower() in "aeiou" else f"a {name}"

    def is_foe(self, entity_id: EntityId | None) -> bool:
        return entity_id in self.fight.profiles and bool(self.fight.get_faction(entity_id))

    def add_hero_highlight(self, hero_id: int, deed: HeroDeed) -> None:
        self.highlights[hero_id, deed.kind] = Highlight(hero_id, deed, self.event_index)

    def count_hero_deed(self, hero_id: int, deed: HeroDeed, minimum_count: int) -> None:
        self.counts[hero_id, deed.kind] += 1
        if (count := self.counts[hero_id, deed.kind]) >= minimum_count:
            self.add_hero_highlight(hero_id, evolve(deed, amount=count))

    def record_event(self, event: ev.Event) -> None:
        hero_ids, fight = self.hero_ids, self.fight
        self.event_index += 1
        match event:
            case ev.DamageEvent(target=target, source=source, amount=amount) if target in fight.profiles:
                self.last_attackers[target] = self.last_attackers[fight.get_body_entity_id(target)] = source
                is_best = event.rule not in fight.rules.instant_defeat_rule_ids and amount > (
                    self.best_hit.deed.amount if self.best_hit else 0
                )
                if source is not None and source in hero_ids and self.is_foe(target) and is_best:
                    deed = HeroDeed("heavy-hit", foe=self.format_foe_noun_phrase(target), amount=amount)
                    self.best_hit = Highlight(source, deed, self.event_index)
            case ev.DefeatEvent(fate="withdrawn"):
                pass
            case ev.DefeatEvent(target=target) if target in hero_ids:
                if target not in self.fallen_ids and self.is_foe(attacker := self.last_attackers.get(target)):
                    self.add_hero_highlight(
                        target, HeroDeed("fell", foe=self.format_foe_noun_phrase(attacker))
                    )
                self.fallen_ids.add(target)
            case ev.DefeatEvent(target=target) if self.is_foe(target) and target not in fight.parts:
                self._record_foe_defeat(target)
            case ev.PartBrokenEvent(target=part, body=body):
                if (hero_id := self.last_attackers.get(part)) is not None and hero_id in hero_ids:
                    part_name = get_body_part(fight, part).name
                    deed = HeroDeed("part", foe=self.format_foe_noun_phrase(body), detail=part_name.lower())
                    self.add_hero_highlight(hero_id, deed)
            case ev.RollEvent(actor=actor, target=int(target)) if actor in hero_ids and event.result.success:
                self._record_successful_roll(event, target)
            case ev.HealEvent(target=target, source=source) if (
                source != target and source in hero_ids and target in hero_ids
            ):
                self.count_hero_deed(
                    source, HeroDeed("support", teammate=fight.get_name(target)), MIN_SUPPORT_COUNT
                )

    def _record_successful_roll(self, event: ev.RollEvent, target: EntityId) -> None:
        if event.kind == "check" and target in self.fallen_ids and target != event.actor:
            self.add_hero_highlight(event.actor, HeroDeed("rescue", teammate=self.fight.get_name(target)))
        elif event.kind == "attack" and event.chance <= MAX_LONG_SHOT_CHANCE and self.is_foe(target):
            percent = max(1, round(event.chance * 100))
            self.add_hero_highlight(
                event.actor, HeroDeed("long-shot", foe=self.format_foe_noun_phrase(target), amount=percent)
            )

    def _record_foe_defeat(self, foe_id: EntityId) -> None:
        hero_id = self.last_attackers.pop(foe_id, None)
        self.last_blow = None
        if hero_id is None or hero_id not in self.hero_ids:
            return
        foe = self.format_foe_noun_phrase(foe_id)
        self.count_hero_deed(hero_id, HeroDeed("spree", foe=foe), MIN_SPREE_COUNT)
        if self.fight.profiles[foe_id].id in self.boss_names:
            self.add_hero_highlight(hero_id, HeroDeed("boss", foe=foe))
        else:
            self.last_blow = Highlight(hero_id, HeroDeed("last-blow", foe=foe), self.event_index)

    def list_hero_highlights(self) -> list[Highlight]:
        is_victory = bool(self.fight.outcome and self.fight.outcome.result == "Victory")
        standing_ids = [
            hero_id
            for hero_id in self.hero_ids
            if self.fight.defeat_states.get(hero_id) in (None, "withdrawn")
        ]
        if is_victory and len(standing_ids) == 1:
            self.add_hero_highlight(standing_ids[0], HeroDeed("last-standing"))
        last_blow = self.last_blow if is_victory else None
        return [*self.highlights.values(), *filter(None, (self.best_hit, last_blow))]


def find_fight_highlights(
    fight: FightState,
    events: Iterable[ev.Event],
    hero_ids: range,
    boss_names: Mapping[str, str] = frozendict(),
) -> list[Highlight]:
    """Return the heroes' deeds in `events`. `boss_names` has the name of each boss species, by id."""
    collector = _HighlightCollector(fight, hero_ids, boss_names)
    for event in events:
        collector.record_event(event)
    return collector.list_hero_highlights()


def _select_journal_highlights(highlights: Iterable[Highlight]) -> list[Highlight]:
    """Return the most notable `highlights` in event order, with no hero or kind of deed twice."""
    selected: list[Highlight] = []
    for highlight in sorted(
        highlights,
        key=lambda item: DEED_PRIORITY.index("rescue" if item.deed.kind == "fell" else item.deed.kind),
    ):
        if all(
            highlight.hero_index != other.hero_index and highlight.deed.kind != other.deed.kind
            for other in selected
        ):
            selected.append(highlight)
    return sorted(selected[:MAX_HIGHLIGHTS], key=lambda highlight: highlight.event_index)


def record_deed(campaign: CampaignState, hero_index: int, deed: HeroDeed) -> None:
    history = campaign.heroes[hero_index].history.add_deed(evolve(deed, outing_number=campaign.missions_done))
    campaign.update_hero_history(hero_index, deeds=history.deeds)


def record_fight_highlights(
    campaign: CampaignState, context: ActionContext, fight_name: str, highlights: Iterable[Highlight]
) -> None:
    """Count the fight and its `highlights` in each hero's history, and add a paragraph to the journal."""
    named = [evolve(highlight, deed=evolve(highlight.deed, fight=fight_name)) for highlight in highlights]
    for hero_index in campaign.living_hero_indexes:
        campaign.update_hero_history(
            hero_index, fight_count=campaign.heroes[hero_index].history.fight_count + 1
        )
    for highlight in named:
        record_deed(campaign, highlight.hero_index, highlight.deed)
    rng = create_story_rng(campaign, "highlight")
    sentences = [
        line.text
        for highlight in _select_journal_highlights(named)
        for line in render_story_line(
            campaign,
            rng,
            "highlight",
            [LineSubject(campaign.heroes[highlight.hero_index], deeds=(highlight.deed,))],
        )
    ]
    if sentences:
        emit_journal_entries(context, "text", " ".join(sentences))
