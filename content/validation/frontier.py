"""Validation of a generated campaign: its region, places, jobs, nemeses, activities and events."""

from collections.abc import Collection, Iterator
from typing import get_args

from attrs import evolve

from content.library import REGION_TABLES, Library
from content.validation.story import (
    KnownFlags,
    KnownIds,
    StoryErrors,
    StoryValidator,
    validate_no_placeholders,
)
from engine.campaign.frontier.events import list_linked_event_ids
from engine.campaign.frontier.generation import STARTING_FEARS
from engine.campaign.frontier.nemesis import find_borrowed_ability
from engine.campaign.frontier.placeholders import (
    REGION_PLACEHOLDERS,
    iter_nested_values,
    list_required_story_roles,
)
from engine.campaign.presentation.templates import iter_placeholder_errors
from engine.definitions.frontier_schema import (
    PEOPLE_PER_SETTLEMENT,
    RUN_LENGTH_NAMES,
    BorrowedAbility,
    RegionEvent,
    RegionSpec,
    SiteFate,
)
from engine.definitions.region_schema import NemesisKind, RegionEffects, RegionNeeds, VowKind
from engine.definitions.story_schema import RESUME_NODE_ID, Act, Requirements, StoryResult
from engine.registry import RULESETS
from engine.serialization.converter import format_unknown_name
from engine.setup.scenario_builder import EncounterCatalog

CHAINED_TIMINGS = ("sequel", "return")
# The roles that are filled in every run, wherever a text is shown.
_CONSTANT_ROLES = frozenset({"place", "nemesis", "lair", "region", "step"})
_ENCOUNTER_ROLES = frozenset({"battleground", "grudge"})
_RESIDENTLESS_TIMINGS = ("road", "camp")


def _iter_region_entries(library: Library, region_id: str) -> Iterator[tuple[str, object]]:
    """Yield the key path and value of each entry that the region `region_id` uses."""
    yield f"regions.{region_id}", library.regions[region_id]
    for table in REGION_TABLES[1:]:
        yield from ((f"{table}.{name}", entry) for name, entry in library.registries[table].items())


def _validate_known_id(key: str, kind: str, name: str, known_ids: Collection[str]) -> StoryErrors:
    if name and name not in known_ids:
        yield key, format_unknown_name(kind, name, known_ids)


def _validate_story_roles(key: str, value: object, allowed_roles: Collection[str]) -> StoryErrors:
    for role in sorted(list_required_story_roles(value).difference(allowed_roles)):
        yield key, f"the role {{{role}}} may be vacant here: remove the text, need or effect that uses it"


def _validate_borrowed_ability(key: str, borrowed: BorrowedAbility, catalog: EncounterCatalog) -> StoryErrors:
    ability = find_borrowed_ability(catalog, borrowed)
    if ability is None:
        yield f"{key}.ability", f"{borrowed.foe!r} has no ability named {borrowed.ability!r}"
    elif any(effect.verb == "summon" for effect in (*ability.effects, *ability.if_empty)):
        yield f"{key}.ability", "a summon cannot be borrowed: use `followers`"


class _RegionValidator(StoryValidator):
    exit_node_id = RESUME_NODE_ID

    def __init__(self, library: Library, campaign_id: str, known_ids: KnownIds) -> None:
        scenes = {name: evolve(event, needs=Requirements()) for name, event in library.events.items()}
        super().__init__({"": Act("", scenes=dict(scenes))}, evolve(known_ids, has_region=True))
        self.library, self.region_id = library, library.campaigns[campaign_id].region
        self.keys_by_node_id = {name: f"events.{name}" for name in library.events}
        self.chained_event_ids = [name for name, event in scenes.items() if event.when in CHAINED_TIMINGS]
        self.story_job_ids = [name for name, job in library.jobs.items() if job.purpose == "story"]
        self.values = [
            pair
            for key, entry in _iter_region_entries(library, self.region_id)
            for pair in iter_nested_values(entry, key)
        ]
        results = [value for _, value in self.values if isinstance(value, StoryResult)]
        self.flags = KnownFlags(
            {*self.flags.shared, *(flag for result in results for flag in result.set)},
            {flag for result in results for flag in result.set_personal},
        )

    def iter_region_errors(self) -> StoryErrors:
        library = self.library
        yield from self.iter_story_node_errors()
        for key, value in self.values:
            yield from self._validate_value(key, value)
        yield from _validate_region_spec(f"regions.{self.region_id}", library.regions[self.region_id])
        for name, event in library.events.items():
            yield from self._validate_story_event(f"events.{name}", name, event)
        sequel_ids = {value.sequel for _, value in self.values if isinstance(value, RegionEffects)}
        start_ids = [
            name
            for name, event in library.events.items()
            if event.when != "linked" and (event.when not in CHAINED_TIMINGS or name in sequel_ids)
        ]
        yield from self.iter_unreachable_and_loop_errors(start_ids, start_description="in a `region.sequel`")
        yield from _validate_places_and_nemeses(library)
        offered_job_ids = {value.job for _, value in self.values if isinstance(value, RegionEffects)}
        for name, job in library.jobs.items():
            if job.purpose == "story" and name not in offered_job_ids:
                yield f"jobs.{name}", "nothing offers it: name it in a `region.job`"
            if job.purpose == "hunt" and job.objective != "defeat":
                yield f"jobs.{name}.objective", "a hunt ends when the nemesis is beaten: remove it"
            yield from _validate_story_roles(f"jobs.{name}.name", job.name, _CONSTANT_ROLES | {"rivals"})

    def _validate_value(self, key: str, value: object) -> StoryErrors:
        library = self.library
        if isinstance(value, str):
            yield from ((key, error) for error in iter_placeholder_errors(value, self.known_ids.placeholders))
        elif isinstance(value, Requirements):
            yield from self._validate_requirements(key, value)
        elif isinstance(value, StoryResult) and not key.startswith("events."):
            yield from self._validate_story_result(key, evolve(value, go="", branches=()), RESUME_NODE_ID)
            if value.go or value.branches:
                yield key, "only an event's result has `go` or `branches`: use `region.sequel`"
        elif isinstance(value, BorrowedAbility):
            yield from _validate_borrowed_ability(key, value, self.known_ids.catalog)
        elif isinstance(value, RegionNeeds):
            for field, kind, names, known_ids in (
                ("services", "service", value.services, library.activities),
                ("nemesis", "nemesis or kind", value.nemesis, [*library.nemeses, *get_args(NemesisKind)]),
                ("trades", "trade", value.trades, library.regions[self.region_id].trades),
            ):
                for name in names:
                    yield from _validate_known_id(f"{key}.{field}", kind, name, known_ids)
            if (
                value.min_fear > value.max_fear
                or value.min_regard > value.max_regard
                or value.min_rival > value.max_rival
            ):
                yield key, "a minimum is above its maximum, so this never holds"
        elif isinstance(value, RegionEffects):
            yield from _validate_known_id(
                f"{key}.sequel", "`sequel` or `return` event", value.sequel, self.chained_event_ids
            )
            yield from _validate_known_id(f"{key}.job", "`story` job", value.job, self.story_job_ids)

    def _validate_story_event(self, key: str, event_id: str, event: RegionEvent) -> StoryErrors:
        events = self.library.events
        if event_id == RESUME_NODE_ID or any(
            event_id in act.scenes or event_id in act.fights
            for act in self.library.acts.values()
            if not act.missions
        ):
            yield key, f"the id {event_id!r} is already taken: choose another"
        if event.unlock:
            yield f"{key}.unlock", "an event is timed by `when`: remove it"
        if event.when == "linked" and event.needs != Requirements():
            yield f"{key}.needs", "a `linked` event has no `needs`: use `branches` to reach it"
        linked_events = tuple(
            events[name] for name in list_linked_event_ids(events.build_dict_of_entries(), event_id)
        )
        if event.when in _RESIDENTLESS_TIMINGS:
            yield from _validate_story_roles(key, linked_events, REGION_PLACEHOLDERS.keys() - {"person"})
        for approach in event.approaches:
            for result in approach.results:
                yield from self._validate_story_event_links(key, event, result)

    def _validate_story_event_links(self, key: str, event: RegionEvent, result: StoryResult) -> StoryErrors:
        events = self.library.events
        target_ids = [name for name in result.iter_target_node_ids(event.go) if name in events]
        for target_id in target_ids:
            if events[target_id].when != "linked":
                yield key, f'`go` leads to {target_id!r}, so give that event `when = "linked"`'
        if result.region.fate:
            for start_id in filter(events.__contains__, (*target_ids, result.region.sequel)):
                later_events = tuple(
                    events[name] for name in list_linked_event_ids(events.build_dict_of_entries(), start_id)
                )
                if "person" in list_required_story_roles(later_events):
                    yield key, f"{start_id!r} uses {{person}} after a result with `region.fate`"


def _validate_region_spec(key: str, spec: RegionSpec) -> StoryErrors:
    for field, actual_keys, expected_keys in (
        ("lengths", spec.lengths, RUN_LENGTH_NAMES),
        ("vows", spec.vows, get_args(VowKind)),
        ("fates", spec.fates, get_args(SiteFate)),
    ):
        yield from (
            (f"{key}.{field}.{name}", "it is missing: add it")
            for name in expected_keys
            if name not in actual_keys
        )
    for rules_id in spec.guard_steps:
        yield from _validate_known_id(f"{key}.guard_steps", "ruleset", rules_id, RULESETS)
    names = [name for group in spec.people.values() for name in group]
    if len(set(names)) < max(len(names), minimum_count := len(STARTING_FEARS) * PEOPLE_PER_SETTLEMENT):
        yield f"{key}.people", f"give at least {minimum_count} names, each once"
    yield from _validate_story_roles(key, spec, _CONSTANT_ROLES)


def _validate_places_and_nemeses(library: Library) -> StoryErrors:
    for name, place in library.places.items():
        yield from validate_no_placeholders(f"places.{name}", name=place.name, about=place.about)
        if place.service in library.activities and not library.activities[place.service].is_service:
            yield f"places.{name}.service", f"the activity {place.service!r} needs `is_service = true`"
        if any(other.name == place.name for other_id, other in library.places.items() if other_id < name):
            yield f"places.{name}.name", "another place has this name: choose another"
    for name, activity in library.activities.items():
        yield from validate_no_placeholders(f"activities.{name}", name=activity.name)
    for name, nemesis in library.nemeses.items():
        key = f"nemeses.{name}"
        yield from validate_no_placeholders(key, title=nemesis.title, about=nemesis.about)
        yield from _validate_story_roles(
            key, evolve(nemesis, after_losing="", after_winning=""), _CONSTANT_ROLES
        )
        yield from _validate_story_roles(
            key, (nemesis.after_losing, nemesis.after_winning), _CONSTANT_ROLES | _ENCOUNTER_ROLES
        )
        if nemesis.foe in library.foes and library.foes[nemesis.foe].rank != "boss":
            yield f"{key}.foe", f'{nemesis.foe!r} is no boss: give it `rank = "boss"`'


def validate_generated_campaign(
    library: Library, campaign_id: str, known_ids: KnownIds
) -> list[tuple[str, str]]:
    """Return the distinct (key path, message) pairs for a campaign that has a `region`, and for its acts."""
    acts = {act_id: library.acts[act_id] for act_id in library.campaigns[campaign_id].acts}
    errors = [
        (f"campaigns.{campaign_id}.acts", f"a campaign with a `region` plays no missions: remove {act_id!r}")
        for act_id, act in acts.items()
        if act.missions
    ]
    errors += StoryValidator(acts, known_ids).iter_story_errors(needs_missions=False)
    errors += _RegionValidator(library, campaign_id, known_ids).iter_region_errors()
    return list(dict.fromkeys(errors))
