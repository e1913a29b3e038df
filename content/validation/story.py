"""Validation of a campaign's story: ids, placeholders, requirements and the scene graph."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches

from attrs import frozen

from engine.campaign.frontier.placeholders import REGION_PLACEHOLDERS
from engine.campaign.presentation.templates import PLACEHOLDER_ATTRIBUTES, iter_placeholder_errors
from engine.definitions.region_schema import RegionEffects, RegionNeeds
from engine.definitions.story_schema import (
    BEREAVED_FLAG,
    DONE_NODE_ID,
    MOURNING_FLAG,
    Act,
    Approach,
    Aside,
    Contract,
    Requirements,
    Scene,
    StoryFight,
    StoryResult,
)
from engine.registry import RULESETS
from engine.serialization.converter import format_unknown_name
from engine.serialization.unicode_lookalikes import replace_lookalikes
from engine.setup.character_spec import DRIVES
from engine.setup.encounter import DEFAULT_PROTECTED_CHARACTER, REQUIRED_MAP_SYMBOLS, Encounter
from engine.setup.scenario_builder import EncounterCatalog

UNCONDITIONAL_APPROACH_COUNTS = range(2, 5)
MAX_APPROACHES = 7
MAX_EXTRA_FOES = 6
_REGION_FIELD_ERROR = "only an event, job, nemesis or activity of a region has `region`: remove it"
type StoryErrors = Iterator[tuple[str, str]]  # (key path, message) pairs


@frozen
class KnownIds:
    """The ids that a story may reference. `region` fields are valid only if `has_region`."""

    catalog: EncounterCatalog
    effects: Collection[str]
    temperaments: Collection[str]
    techniques: Collection[str]
    dusts: Collection[str]
    project_flags: frozenset[str] = frozenset()
    has_region: bool = False

    @property
    def placeholders(self) -> Mapping[str, Collection[str]]:
        return (
            {**PLACEHOLDER_ATTRIBUTES, **REGION_PLACEHOLDERS} if self.has_region else PLACEHOLDER_ATTRIBUTES
        )


def validate_story(acts: Mapping[str, Act], known_ids: KnownIds) -> list[tuple[str, str]]:
    """Return the distinct (key path, message) pairs for the errors in `acts`."""
    return list(dict.fromkeys(StoryValidator(acts, known_ids).iter_story_errors()))


def validate_contract(key: str, contract: Contract, known_ids: KnownIds) -> StoryErrors:
    yield from _validate_encounter_references(key, contract, known_ids.catalog)
    yield from validate_no_placeholders(key, name=contract.name)
    yield from _validate_placeholders(key, about=contract.about, won=contract.won, lost=contract.lost)


def _validate_known_ids(
    key: str, kind: str, names: Collection[str], known_ids: Collection[str]
) -> StoryErrors:
    return (
        (key, format_unknown_name(kind, name, known_ids)) for name in names if name and name not in known_ids
    )


def _validate_placeholders(
    key: str, placeholders: Mapping[str, Collection[str]] = PLACEHOLDER_ATTRIBUTES, /, **texts: str
) -> StoryErrors:
    return (
        (f"{key}.{field}", error_message)
        for field, text in texts.items()
        for error_message in iter_placeholder_errors(text, placeholders)
    )


def validate_no_placeholders(key: str, **texts: str) -> StoryErrors:
    """Reject placeholders in `texts`, which are displayed verbatim."""
    for field in (field for field, text in texts.items() if "{" in text):
        yield f"{key}.{field}", "placeholders are not filled here: write it out"


def _validate_encounter_references(key: str, entry: Encounter, catalog: EncounterCatalog) -> StoryErrors:
    yield from _validate_known_ids(f"{key}.map", "map", [entry.map], known_ids=catalog.maps)
    yield from _validate_known_ids(
        f"{key}.foes", "foe", [wave.id for wave in entry.foes], known_ids=catalog.foes
    )
    yield from _validate_known_ids(
        f"{key}.teams", "team", [party.team for party in entry.teams], known_ids=catalog.teams
    )
    if entry.objective in ("escort", "rescue"):
        yield from _validate_known_ids(
            f"{key}.ward", "hero", [entry.ward or DEFAULT_PROTECTED_CHARACTER], known_ids=catalog.characters
        )
    symbol = REQUIRED_MAP_SYMBOLS.get(entry.objective)
    if symbol and entry.map in catalog.maps and not catalog.maps[entry.map].board.get_map_symbol_mask(symbol):
        yield f"{key}.map", f"{entry.map} has no {symbol!r} square, which this objective needs"


def iter_story_node_results(node: Scene | StoryFight) -> Iterator[tuple[str, StoryResult]]:
    if isinstance(node, StoryFight):
        yield from zip(("victory", "defeat"), node.results, strict=True)
    else:
        for index, approach in enumerate(node.approaches):
            for name, result in zip(("success", "failure"), approach.results, strict=False):
                yield f"approaches[{index}].{name}", result


@frozen
class KnownFlags:
    """The campaign flags and the personal flags that some result sets."""

    shared: Collection[str]
    personal: Collection[str]

    @classmethod
    def collect_flags_from_story_nodes(cls, nodes: Iterable[Scene | StoryFight]) -> KnownFlags:
        results = [result for node in nodes for _, result in iter_story_node_results(node)]
        return cls(
            {MOURNING_FLAG, *(flag for result in results for flag in result.set)},
            {BEREAVED_FLAG, *(flag for result in results for flag in result.set_personal)},
        )


def validate_requirements(
    key: str, requirements: Requirements, known_ids: KnownIds, flags: KnownFlags
) -> StoryErrors:
    for kind, names, known_names in (
        ("flag", requirements.flags + requirements.without, {*flags.shared, *known_ids.project_flags}),
        ("personal flag", requirements.personal + requirements.bequeathed, flags.personal),
    ):
        for name in names:
            if name not in known_names:
                yield key, f"nothing sets this flag; {format_unknown_name(kind, name, known_names)}"
    if requirements.region != RegionNeeds() and not known_ids.has_region:
        yield f"{key}.region", _REGION_FIELD_ERROR
    yield from _validate_known_ids(f"{key}.dust", "Dust", requirements.dust, known_ids.dusts)
    yield from _validate_known_ids(
        f"{key}.effects", "Semblance effect", requirements.effects, known_ids.effects
    )
    yield from _validate_known_ids(
        f"{key}.temperaments", "temperament", requirements.temperaments, known_ids.temperaments
    )


class StoryValidator:
    """Validates the nodes of `acts`. `iter_story_errors` also validates their missions, endings and graph."""

    exit_node_id = DONE_NODE_ID

    def __init__(self, acts: Mapping[str, Act], known_ids: KnownIds) -> None:
        self.acts, self.known_ids = acts, known_ids
        self.keys_by_node_id: dict[str, str] = {}
        self.nodes = {name: node for act in acts.values() for name, node in (act.scenes | act.fights).items()}
        self.flags = KnownFlags.collect_flags_from_story_nodes(self.nodes.values())
        self.successors = {
            name: {
                target
                for _, result in iter_story_node_results(node)
                for target in result.iter_target_node_ids(node.go)
            }
            for name, node in self.nodes.items()
        }

    def _validate_placeholders(self, key: str, /, **texts: str) -> StoryErrors:
        return _validate_placeholders(key, self.known_ids.placeholders, **texts)

    def iter_story_errors(self, *, needs_missions: bool = True) -> StoryErrors:
        for act_id, act in self.acts.items():
            for table in ("scenes", "fights", "endings"):
                for name in getattr(act, table):
                    key = f"acts.{act_id}.{table}.{name}"
                    if name == DONE_NODE_ID or self.keys_by_node_id.setdefault(name, key) != key:
                        yield key, f"the id {name!r} is already taken: choose another"
        for act_id, act in self.acts.items():
            yield from validate_no_placeholders(f"acts.{act_id}", name=act.name)
            yield from _validate_placeholders(f"acts.{act_id}", about=act.about)
            yield from self._validate_story_asides(f"acts.{act_id}.ending_asides", act.ending_asides)
            for name, mission in act.missions.items():
                key = f"acts.{act_id}.missions.{name}"
                yield from _validate_known_ids(
                    f"{key}.start", "scene or fight", [mission.start or "?"], known_ids=self.nodes
                )
                yield from self._validate_requirements(f"{key}.needs", mission.needs)
                yield from self._validate_placeholders(key, about=mission.about)
                yield from validate_no_placeholders(key, name=mission.name, place=mission.place)
            for name, ending in act.endings.items():
                yield from self._validate_text_and_asides(
                    self.keys_by_node_id.get(name, name), ending.text, ending.asides
                )
                yield from self._validate_placeholders(
                    self.keys_by_node_id.get(name, name), title=ending.title
                )
        yield from self.iter_story_node_errors()
        if needs_missions:
            yield from self._validate_story_graph()

    def iter_story_node_errors(self) -> StoryErrors:
        for name, node in self.nodes.items():
            key = self.keys_by_node_id.get(name, name)
            yield from (
                self._validate_scene(key, node)
                if isinstance(node, Scene)
                else self._validate_story_fight(key, node)
            )
            yield from self._validate_target_node_ids(f"{key}.go", [node.go])
            for part, result in iter_story_node_results(node):
                yield from self._validate_story_result(f"{key}.{part}", result, node.go)

    def _validate_text_and_asides(self, key: str, text: str, asides: tuple[Aside, ...]) -> StoryErrors:
        yield from self._validate_placeholders(key, text=text)
        yield from self._validate_story_asides(f"{key}.asides", asides)

    def _validate_story_asides(self, key: str, asides: tuple[Aside, ...]) -> StoryErrors:
        for index, aside in enumerate(asides):
            yield from self._validate_placeholders(f"{key}[{index}]", text=aside.text)
            yield from self._validate_requirements(f"{key}[{index}].needs", aside.needs)

    def _validate_requirements(self, key: str, requirements: Requirements) -> StoryErrors:
        return validate_requirements(key, requirements, self.known_ids, self.flags)

    def _validate_scene(self, key: str, scene: Scene) -> StoryErrors:
        yield from self._validate_text_and_asides(key, scene.text, scene.asides)
        yield from self._validate_placeholders(key, title=scene.title)
        yield from self._validate_placeholders(f"{key}.voices", **scene.voices)
        yield from _validate_known_ids(
            f"{key}.voices", "temperament", scene.voices, self.known_ids.temperaments
        )
        yield from self._validate_requirements(f"{key}.needs", scene.needs)
        if (
            sum(approach.needs == Requirements() for approach in scene.approaches)
            not in UNCONDITIONAL_APPROACH_COUNTS
        ):
            yield f"{key}.approaches", "a scene has two to four approaches that need nothing"
        if len(scene.approaches) > MAX_APPROACHES:
            yield f"{key}.approaches", f"a scene has at most {MAX_APPROACHES} approaches"
        if not scene.unlock and (scene.at or scene.again or scene.needs != Requirements()):
            yield key, "only a scene with `unlock` has `at`, `again` or `needs`: use `branches` to reach it"
        for index, approach in enumerate(scene.approaches):
            yield from self._validate_scene_approach(f"{key}.approaches[{index}]", approach)

    def _validate_scene_approach(self, key: str, approach: Approach) -> StoryErrors:
        yield from self._validate_placeholders(key, label=approach.label)
        yield from self._validate_requirements(f"{key}.needs", approach.needs)
        yield from _validate_known_ids(
            f"{key}.fits",
            "drive or temperament",
            approach.fits,
            known_ids=[*DRIVES, *self.known_ids.temperaments],
        )
        for name, result in zip(("success", "failure"), approach.results, strict=False):
            yield from _validate_known_ids(
                f"{key}.{name}.effect_texts", "Semblance effect", result.effect_texts, self.known_ids.effects
            )
        if len({part is None for part in (approach.verb, approach.skill, approach.failure)}) > 1:
            yield key, "give all of `verb`, `skill` and `failure` for a roll, or none of them"

    def _validate_story_fight(self, key: str, story_fight: StoryFight) -> StoryErrors:
        yield from _validate_encounter_references(key, story_fight, self.known_ids.catalog)
        yield from _validate_known_ids(f"{key}.under", "ruleset", story_fight.under, known_ids=RULESETS)
        yield from self._validate_placeholders(key, name=story_fight.name, about=story_fight.about)

    def _validate_target_node_ids(self, key: str, target_ids: Collection[str]) -> StoryErrors:
        unknown_ids = [name for name in target_ids if name not in self.keys_by_node_id]
        if any(name not in ("", self.exit_node_id) for name in unknown_ids):
            known_ids = [*self.keys_by_node_id, self.exit_node_id]
            yield from _validate_known_ids(key, "scene, fight or ending", unknown_ids, known_ids)

    def _validate_story_result(self, key: str, result: StoryResult, default_target: str) -> StoryErrors:
        catalog, fight_modifiers = self.known_ids.catalog, result.fight
        yield from self._validate_placeholders(
            key, text=result.text, stakes=result.stakes, epithet=result.epithet
        )
        yield from self._validate_placeholders(f"{key}.effect_texts", **result.effect_texts)
        if result.region != RegionEffects() and not self.known_ids.has_region:
            yield f"{key}.region", _REGION_FIELD_ERROR
        if not (result.go or default_target):
            yield key, f'it leads nowhere: give it a `go`, or "{DONE_NODE_ID}" to go back to camp'
        yield from self._validate_target_node_ids(f"{key}.go", [*result.iter_target_node_ids("")])
        for index, branch in enumerate(result.branches):
            yield from self._validate_requirements(f"{key}.branches[{index}].needs", branch.needs)
        yield from _validate_known_ids(f"{key}.clear", "flag", result.clear, known_ids=self.flags.shared)
        yield from _validate_known_ids(
            f"{key}.clear_personal", "personal flag", result.clear_personal, known_ids=self.flags.personal
        )
        yield from _validate_known_ids(
            f"{key}.technique", "pair technique", [result.technique], known_ids=self.known_ids.techniques
        )
        yield from _validate_known_ids(
            f"{key}.fight.map", "map", [fight_modifiers.map], known_ids=catalog.maps
        )
        yield from _validate_known_ids(
            f"{key}.fight.allies", "hero", fight_modifiers.allies, known_ids=catalog.characters
        )
        if abs(fight_modifiers.foes) > MAX_EXTRA_FOES:
            yield f"{key}.fight.foes", f"a scene adds or removes at most {MAX_EXTRA_FOES} foes"

    def _find_reachable_nodes(self, start_ids: Collection[str]) -> set[str]:
        reached, pending = set(start_ids), list(start_ids)
        while pending:
            unvisited = self.successors.get(pending.pop(), set()) - reached
            reached |= unvisited
            pending += unvisited
        return reached

    def iter_unreachable_and_loop_errors(
        self, start_ids: Collection[str], start_description: str
    ) -> StoryErrors:
        """Report each node that `start_ids` do not lead to, and each that is part of a loop."""
        reached = self._find_reachable_nodes(start_ids)
        # An unknown target has its own error, so follow it to the node that it probably misspells.
        for unknown_id in reached - {*self.keys_by_node_id, self.exit_node_id}:
            reached |= self._find_reachable_nodes(
                get_close_matches(replace_lookalikes(unknown_id), self.keys_by_node_id)
            )
        for name, key in self.keys_by_node_id.items():
            if name not in reached:
                yield key, f"nothing leads here: name it in a `go` or {start_description}"
            if name in self._find_reachable_nodes(self.successors.get(name, ())):
                yield key, "it leads back to itself: a story only goes forward"

    def _validate_story_graph(self) -> StoryErrors:
        missions = [
            (f"acts.{act_id}.missions.{name}", mission)
            for act_id, act in self.acts.items()
            for name, mission in act.missions.items()
        ]
        camp_scene_ids = [
            name for name, node in self.nodes.items() if isinstance(node, Scene) and node.unlock
        ]
        start_ids = [mission.start for _, mission in missions] + camp_scene_ids
        yield from self.iter_unreachable_and_loop_errors(
            start_ids, start_description="as a mission's `start`"
        )
        if not missions:
            yield "acts", "a campaign has at least one mission"
            return
        key, last_mission = missions[-1]
        can_return_to_camp = DONE_NODE_ID in self._find_reachable_nodes([last_mission.start])
        if last_mission.needs != Requirements() or can_return_to_camp:
            yield key, "the last mission must need nothing, and every way through it must reach an ending"
