"""Seeded packs that combine the foe and encounter mechanics at random, and pass validation."""

from pathlib import Path
from typing import get_args

from content.library import load_builtin_library
from content.loading.packs import apply_pack_tables
from engine.model.abilities import TerrainChange
from engine.model.goals import BonusKind
from engine.model.scenario import ObjectiveKind
from engine.model.statuses import STATUS_DESCRIPTIONS, Condition, Trait
from engine.setup.encounter import REQUIRED_MAP_SYMBOLS

ENCOUNTER_ID = "random-encounter"
MAX_ATTEMPTS = 50
VERB_AMOUNTS = {"deal": 9, "heal": 4, "puppet": 5, "push": 20, "pull": 20}
PART_TRAITS = ("armoured", "swarm", "spined", "vengeful", "guardian", "quick", "bulletproof")


def build_effects(rng, verbs=(*VERB_AMOUNTS, "status", "status", "shed", "cleanse", "swap", "steal")):
    effects = []
    for verb in rng.sample(verbs, rng.randrange(3)):
        effect = {"verb": verb, "on": "user" if "swap" in verbs and rng.random() < 0.15 else "target"}
        if verb in VERB_AMOUNTS:
            effect["amount"] = VERB_AMOUNTS[verb]
        if verb in ("status", "shed"):
            effect["status"] = rng.choice(get_args(Condition) + get_args(Trait))
        if verb == "status" and "{n}" in STATUS_DESCRIPTIONS.get(effect["status"], ""):
            effect["amount"] = 2
        effects.append(effect)
    return effects


def build_ability(rng):
    ability = {"name": "special", "damage": "2d6", "effects": build_effects(rng)}
    kind = rng.choice(("single", "burst", "burst", "cone", "line", "death", "phase", "round", "escape"))
    if kind != "single":
        ability |= {"radius": rng.choice((5, 10, 20)), "wild": rng.random() < 0.3}
        if rng.random() < 0.7:
            ability["terrain"] = rng.choice(get_args(TerrainChange))
    if kind in ("death", "phase", "round", "escape"):
        ability |= {"trigger": kind, "target": "self"}
        extra_fields = {
            "phase": {"phase": 1},
            "round": {"round": 2},
            "death": {"effects": build_effects(rng, ("deal", "puppet", "status"))},
        }
        return ability | extra_fields.get(kind, {})
    ability |= {"reach": rng.choice((5, 15, 40)), "rush": rng.choice((0, 20)), "windup": rng.random() < 0.5}
    if kind in ("cone", "line"):
        ability["shape"] = kind
    if ability["windup"] and kind != "single":
        ability |= rng.choice(({"tracks": True}, {"interrupt": 10}, {"if_empty": [{"verb": "cleanse"}]}))
    return ability


def build_part(rng, index):
    return {
        "name": f"limb {index}",
        "health_percent": rng.choice((5, 30)),
        "wound_percent": rng.choice((0, 20, 100)),
        "shields": rng.random() < 0.3,
        "traits": dict.fromkeys(rng.sample(PART_TRAITS, rng.randrange(2)), 2),
        "effects": build_effects(rng),
        "abilities": [build_ability(rng) for _ in range(rng.randrange(2))],
    }


def build_foe(rng, name):
    attack = {"name": "claw", "damage": "1d6", "rush": 10, "effects": build_effects(rng)}
    return {
        "name": name,
        "size": rng.randint(1, 3),
        "d6": {"health": 30, "power": 2, "ferocity": 1},
        "roc": {"health": 50, "speed": 18, "defense": 14, "attack": 20, "special": 17},
        "traits": dict.fromkeys(rng.sample(get_args(Trait), rng.randrange(3)), 1),
        "phases": [{"below": 60, "text": "It rages.", "effects": build_effects(rng)}],
        "abilities": [attack, *(build_ability(rng) for _ in range(rng.randint(1, 3)))],
        "parts": [build_part(rng, index) for index in range(rng.randrange(3))],
    }


def build_encounter(rng):
    objective, maps = rng.choice(get_args(ObjectiveKind)), load_builtin_library().maps
    symbol = REQUIRED_MAP_SYMBOLS.get(objective, "")
    timings = [{"round": 2}, {"when": "foe-falls"}, {"when": "alarm"}, {"when": "zone"}]
    if objective not in ("defeat", "bout"):
        timings += [{"round": 2, "repeat": True}] * 2
    events = [
        {"kind": "sweep", "round": rng.randint(1, 3)},
        {"kind": "collapse", "round": rng.randint(1, 3), "columns": rng.randint(1, 14)},
    ]
    return {
        "name": "Random encounter",
        "objective": objective,
        "map": rng.choice([map_id for map_id in maps if symbol in maps[map_id].rows]),
        "foes": [{"id": "first", "count": rng.randint(1, 2)}, {"id": "second", **rng.choice(timings)}],
        "events": rng.sample(events, rng.randrange(3)),
        "bonus": rng.choice(get_args(BonusKind)),
    }


def build_random_library(rng):
    """Return the built-in library with a random valid encounter, whose id is `ENCOUNTER_ID`."""
    for _ in range(MAX_ATTEMPTS):
        first, second = build_foe(rng, "First"), build_foe(rng, "Second")
        if rng.random() < 0.3:
            first["phases"][0]["effects"].append({"verb": "summon"})
            first |= {"calls": ["second"], "escorts": ["second"]}
        tables = {
            "foes": {"first": first, "second": second},
            "encounters": {ENCOUNTER_ID: build_encounter(rng)},
        }
        result = apply_pack_tables(load_builtin_library(), Path("random.toml"), tables)
        if not result.problems:
            return result.library
    raise AssertionError(f"no valid pack in {MAX_ATTEMPTS} attempts: {result.problems}")
