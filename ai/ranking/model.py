"""The learned weights of a ruleset, and their file format."""

import json
from functools import cache
from math import exp, sumprod, tanh
from pathlib import Path
from typing import Any

from attrs import frozen

from ai.ranking.decision_context import CONTEXT_NAMES
from ai.ranking.features import UTILITY_FEATURE, Features

WEIGHTS_DIRECTORY = Path(__file__).parent / "weights"
type Vector = tuple[float, ...]


@frozen
class ValueNetwork:
    """A network with one tanh layer. Both outputs read the inputs, followed by the hidden units."""

    inputs: tuple[str, ...]
    hidden: tuple[Vector, ...]
    win: Vector
    cost: Vector

    def predict_win_chance_and_cost(self, features: dict[str, float]) -> tuple[float, float]:
        """Return the win chance and the cost that is still to come. A missing feature counts as 0."""
        values = [features.get(name, 0.0) for name in self.inputs]
        values += [tanh(sumprod(row, values)) for row in self.hidden]
        logit = max(-30.0, min(30.0, sumprod(self.win, values)))
        return 1 / (1 + exp(-logit)), sumprod(self.cost, values)


@frozen
class Model:
    """`ranker` maps a feature to one weight for each of `CONTEXT_NAMES`. Other features weigh nothing."""

    ranker: dict[str, Vector]
    value: ValueNetwork
    fight_count: int = 0  # the fights that it was trained on

    def score_features(self, features: Features, context: Vector) -> float:
        score, ranker = 0.0, self.ranker
        for name, value in features:
            if name in ranker:
                score += value * sumprod(ranker[name], context)
        return score


# For a ruleset without a weights file: the hand-written utility ranks, and the strength ratio is the value.
UNTRAINED_MODEL = Model(
    {UTILITY_FEATURE: (4.0,) + (0.0,) * (len(CONTEXT_NAMES) - 1)},
    ValueNetwork(("outlook",), (), (2.0,), (0.0,)),
)


def parse_ranking_model(document: dict[str, Any]) -> Model:
    """Build a model from its JSON. Context columns are matched by name, and a missing one is 0."""
    columns, network = document["context"], document["value"]
    ranker = {}
    for name, row in document["ranker"].items():
        weights = dict(zip(columns, row, strict=True))
        ranker[name] = tuple([float(weights.get(column, 0.0)) for column in CONTEXT_NAMES])
    hidden = tuple([tuple(row) for row in network["hidden"]])
    value = ValueNetwork(tuple(network["inputs"]), hidden, tuple(network["win"]), tuple(network["cost"]))
    return Model(ranker, value, document["fights"])


@cache
def load_ranking_model(ruleset_id: str) -> Model:
    path = WEIGHTS_DIRECTORY / f"{ruleset_id}.json"
    return parse_ranking_model(json.loads(path.read_bytes())) if path.exists() else UNTRAINED_MODEL
