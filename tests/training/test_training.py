"""The training command and its scenarios."""

import json

import numpy as np
import pytest

from ai.ranking.decision_context import CONTEXT_NAMES
from ai.ranking.model import load_ranking_model, parse_ranking_model
from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from tests.training import train
from tests.training.actor import Actor
from tests.training.critic import Critic
from tests.training.held_out import HELD_OUT_FOES, HELD_OUT_MAPS, HELD_OUT_TEAMS, build_held_out_scenario
from tests.training.scenarios import build_training_scenario


def list_held_out_kinds(scenario):
    library = load_builtin_library()
    profile_ids = {participant.combatant.profile.id for participant in scenario.participants}
    heroes = {member for name in HELD_OUT_TEAMS for member in library.teams[name].members}
    is_map_held_out = scenario.board.name in {library.maps[name].name for name in HELD_OUT_MAPS}
    return [bool(profile_ids & heroes), bool(profile_ids & set(HELD_OUT_FOES)), is_map_held_out]


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_held_out_content_is_only_in_held_out_fights(rules):
    assert not any(any(list_held_out_kinds(build_training_scenario(rules, index))) for index in range(30))
    assert all(list_held_out_kinds(build_held_out_scenario(SkirmishConfig(rules, difficulty="deadly"))))


def test_training_continues_from_the_shipped_weights(tmp_path):
    train.main(["--rules", "d6", "--fights", "4", "--jobs", "1", "--output-directory", str(tmp_path)])
    shipped, trained = (
        load_ranking_model("d6"),
        parse_ranking_model(json.loads((tmp_path / "d6.json").read_bytes())),
    )
    assert trained.fight_count == shipped.fight_count + 4
    assert trained.ranker != shipped.ranker
    assert trained.ranker["utility"] == pytest.approx(shipped.ranker["utility"], abs=0.1)


def test_actor_raises_the_weight_of_a_feature_whose_choice_had_an_advantage():
    context = (1.0,) + (0.0,) * (len(CONTEXT_NAMES) - 1)
    candidates = [([("helpful", 1.0)], context), ([("harmful", 1.0)], context)]
    actor = Actor({"utility": context})
    actor.update_weights(
        [(candidates, [0.5, 0.5], 0), (candidates, [0.5, 0.5], 1)], np.array([0.1, -0.1]), 10, 1
    )
    weights = actor.build_ranker()
    assert weights["helpful"][0] > 0 > weights["harmful"][0]


def test_plain_python_network_equals_the_trained_one():
    network, rng = load_ranking_model("d6").value, np.random.default_rng(0)
    state = rng.normal(0, 0.3, len(network.inputs))
    wins, costs, _ = Critic(network, rng).predict_outcomes(state[None])
    features = dict(zip(network.inputs, state.tolist(), strict=True))
    assert network.predict_win_chance_and_cost(features) == pytest.approx((wins[0], costs[0]))
