"""Lookup of every fight that can be played alone: encounters, and the fights of campaigns."""

from collections import Counter
from functools import lru_cache

from attrs import frozen

from content.library import STORY_FIGHT_TABLES, EntryDict, Library
from engine.definitions.story_schema import StoryFight
from engine.model.components import Difficulty
from engine.setup.encounter import Encounter


@frozen
class IndexedEncounter:
    """`key` is the key path of `encounter`, such as `acts.milk-run.fights.ambush`."""

    key: str
    encounter: Encounter


@lru_cache(maxsize=16)
def index_campaign_fights(library: Library) -> dict[str, IndexedEncounter]:
    """Return the fights of acts and arcs by `OWNER.FIGHT`, and contracts by `contracts.ID`."""
    fights = {
        f"{owner_id}.{fight_id}": IndexedEncounter(f"{table}.{owner_id}.fights.{fight_id}", fight)
        for table in reversed(STORY_FIGHT_TABLES)
        for owner_id, owner in library.registries[table].items()
        for fight_id, fight in owner.fights.items()
    }
    contracts = {f"contracts.{name}": contract for name, contract in library.contracts.items()}
    return fights | {key: IndexedEncounter(key, contract) for key, contract in contracts.items()}


@lru_cache(maxsize=16)
def index_encounters(library: Library) -> EntryDict[IndexedEncounter]:
    """Return the encounters and campaign fights by id. A fight with a unique id is also under that alone."""
    fights, index = index_campaign_fights(library), EntryDict[IndexedEncounter]("encounter")
    short_ids = {name: name.partition(".")[2] for name in fights}
    counts = Counter(short_ids.values())
    index.update({short_ids[name]: fight for name, fight in fights.items() if counts[short_ids[name]] == 1})
    index.update(fights)
    for name, encounter in library.encounters.items():
        index[name] = IndexedEncounter(f"encounters.{name}", encounter)
    return index


def get_encounter(library: Library, encounter_id: str) -> Encounter:
    """Raise `UnknownNameError` if `encounter_id` is neither an encounter nor a campaign fight."""
    return library.encounters.get(encounter_id) or index_encounters(library)[encounter_id].encounter


def get_encounter_field_key_path(library: Library, encounter_id: str, field_name: str) -> str:
    """Return the key path at which `field_name` is written, which may be in a referenced encounter."""
    indexed = index_encounters(library)[encounter_id]
    if isinstance(indexed.encounter, StoryFight) and indexed.encounter.encounter:
        table, owner_id, _, fight_id = indexed.key.split(".", 3)
        if field_name not in library.raw_entries[table, owner_id]["fights"][fight_id]:
            return f"encounters.{indexed.encounter.encounter}.{field_name}"
    return f"{indexed.key}.{field_name}"


def get_default_difficulty(library: Library, encounter_id: str | None, ruleset_id: str) -> Difficulty:
    """Return a story fight's own difficulty, or else "standard"."""
    encounter = get_encounter(library, encounter_id) if encounter_id else None
    return encounter.get_difficulty(ruleset_id) if isinstance(encounter, StoryFight) else "standard"
