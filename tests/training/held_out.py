"""The content that training never sees, and fights that are made of it."""

from random import Random

from attrs import evolve

from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library

HELD_OUT_TEAMS = ("fawn", "plum")
HELD_OUT_MAPS = ("red-canyon", "cargo-docks", "frozen-lake", "ruined-temple")
HELD_OUT_FOES = (
    *("nuckelavee", "slagmaw", "beringel", "manticore", "sabyr", "griffon", "centinel", "longspine"),
    *("blister", "thornback", "marksman", "duellist", "thresher", "mortar-crab"),
)
MAX_ATTEMPTS = 200


def list_foe_ids(scenario):
    return {member.combatant.profile.id for member in scenario.participants if member.combatant.monster}


def build_held_out_scenario(config):
    """Return a fight like `config` with a held-out team and map, and at least one held-out foe."""
    library, rng = load_builtin_library(), Random(f"held out {config.seed}")
    config = evolve(config, team=rng.choice(HELD_OUT_TEAMS), map=rng.choice(HELD_OUT_MAPS))
    for _ in range(MAX_ATTEMPTS):
        scenario = build_skirmish_scenario(library, evolve(config, seed=rng.randrange(2**26)))
        if not list_foe_ids(scenario).isdisjoint(HELD_OUT_FOES):
            return scenario
    raise RuntimeError(f"seed {config.seed} gave no held-out foe in {MAX_ATTEMPTS} attempts")
