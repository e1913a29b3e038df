"""Construction of a skirmish's scenario from a `SkirmishConfig`."""

from itertools import cycle, islice
from random import Random

from attrs import evolve

from content.factories import combatants
from content.factories.encounters import get_encounter
from content.library import ContentError, Library
from engine.definitions.story_schema import StoryFight
from engine.model.scenario import Scenario
from engine.setup.encounter import Encounter
from engine.setup.encounter_generator import choose_random
from engine.setup.scenario_builder import build_scenario
from engine.setup.skirmish_config import SkirmishConfig

MAX_LEVEL = 100
MAX_PARTY_SIZE = 40


def select_team_id(library: Library, skirmish_config: SkirmishConfig) -> str:
    """Return the configured team id, or else a seeded random one.

    Only built-in teams are candidates, so installing a team does not change the fight for any seed.
    """
    builtin_ids = [name for name in library.teams if ("teams", name) not in library.source_files]
    playable_ids = [name for name in builtin_ids if not library.teams[name].rivals] or builtin_ids
    return skirmish_config.team or choose_random(Random(f"team {skirmish_config.seed}"), playable_ids)


def _select_encounter(library: Library, encounter_id: str | None) -> Encounter:
    if not encounter_id:
        return Encounter("")
    encounter = get_encounter(library, encounter_id)
    has_placeholder = isinstance(encounter, StoryFight) and "{" in encounter.name
    return evolve(encounter, name=encounter_id) if has_placeholder else encounter


def build_skirmish_scenario(
    library: Library, skirmish_config: SkirmishConfig, encounter: Encounter | None = None
) -> Scenario:
    """`encounter` replaces the one that `skirmish_config` names."""
    rules = library.rules[skirmish_config.rules]
    if not 1 <= skirmish_config.level <= MAX_LEVEL:
        raise ContentError(f"the level must be from 1 to {MAX_LEVEL}, not {skirmish_config.level}")
    if skirmish_config.size is not None and not 1 <= skirmish_config.size <= MAX_PARTY_SIZE:
        raise ContentError(f"a party has 1 to {MAX_PARTY_SIZE} members, not {skirmish_config.size}")
    team_id = select_team_id(library, skirmish_config)
    heroes = combatants.build_team(library, team_id, rules.id)
    leader_index = skirmish_config.hero % len(heroes)
    heroes.insert(0, heroes.pop(leader_index))
    heroes = list(islice(cycle(heroes), skirmish_config.size or len(heroes)))
    party = [
        rules.adapt_hero_to_fight_role(
            rules.advance_to_level(hero, skirmish_config.level), "teammate" if index else "player"
        )
        for index, hero in enumerate(heroes)
    ]
    encounter = encounter or _select_encounter(library, skirmish_config.encounter)
    encounter = evolve(
        encounter,
        objective=skirmish_config.objective or encounter.objective,
        map=skirmish_config.map or encounter.map,
    )
    catalog, team_name = combatants.build_encounter_catalog(library, rules.id), library.teams[team_id].name
    try:
        return build_scenario(
            catalog,
            rules,
            encounter,
            team_name=team_name,
            party=party,
            level=skirmish_config.level,
            difficulty=skirmish_config.difficulty,
            seed=skirmish_config.seed,
        )
    except ValueError as error:
        raise ContentError(str(error)) from None
