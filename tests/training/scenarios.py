"""The fights that training plays."""

from functools import cache
from random import Random
from typing import get_args

from attrs import evolve

from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.scenario import ObjectiveKind
from engine.setup.skirmish_config import SkirmishConfig
from tests.bench.calibrate import add_generated_team
from tests.training.held_out import HELD_OUT_FOES, HELD_OUT_MAPS, HELD_OUT_TEAMS

FIRST_TRAINING_SEED = 100_000_000  # far above the seeds that tuning and measurements use
DIFFICULTY_SHARES = {"easy": 0.04, "standard": 0.12, "hard": 0.22, "deadly": 0.62}
OBJECTIVES = [kind for kind in get_args(ObjectiveKind) if kind not in ("defeat", "bout")]
GENERATED_TEAM_SHARE, OBJECTIVE_SHARE, NAMED_ENCOUNTER_SHARE, CONSERVING_SHARE = 0.55, 0.22, 0.1, 0.2
MAX_LEVEL = 11


def _draw_training_config(library, rules_id, rng):
    level = rng.randint(1, MAX_LEVEL) if rng.random() < 0.85 else 1
    seed = FIRST_TRAINING_SEED + rng.randrange(2**30)
    if rng.random() < GENERATED_TEAM_SHARE:
        team_id = add_generated_team(library, rules_id, seed, level)
    else:
        team_id = rng.choice([name for name in load_builtin_library().teams if name not in HELD_OUT_TEAMS])
    difficulty = rng.choices(list(DIFFICULTY_SHARES), list(DIFFICULTY_SHARES.values()))[0]
    return SkirmishConfig(rules_id, seed, level=level, difficulty=difficulty, team=team_id)


@cache
def _build_training_library():
    """Return the built-in library without the held-out content and the encounters that use any."""
    full_library = load_builtin_library()
    library = full_library.copy_library()
    for name in HELD_OUT_MAPS:
        del library.maps[name]
    for name, foe in full_library.foes.items():
        if name in HELD_OUT_FOES or any(other in HELD_OUT_FOES for other in (*foe.escorts, *foe.calls)):
            del library.foes[name]
    for name, encounter in full_library.encounters.items():
        if (
            (encounter.map and encounter.map not in library.maps)
            or any(wave.id not in library.foes for wave in encounter.foes)
            or any(other.team in HELD_OUT_TEAMS for other in encounter.teams)
        ):
            del library.encounters[name]
    return library


def build_training_scenario(rules_id, index):
    """Return training fight `index`, which has no held-out team, foe or map."""
    library, rng = _build_training_library().copy_library(), Random(f"training {rules_id} {index}")
    config, kind_roll = _draw_training_config(library, rules_id, rng), rng.random()
    if kind_roll < NAMED_ENCOUNTER_SHARE:
        config = evolve(config, encounter=rng.choice(list(library.encounters)))
    elif kind_roll < NAMED_ENCOUNTER_SHARE + OBJECTIVE_SHARE:
        config = evolve(config, objective=rng.choice(OBJECTIVES))
    scenario = build_skirmish_scenario(library, config)
    return evolve(scenario, fights_ahead=int(rng.random() < CONSERVING_SHARE))
