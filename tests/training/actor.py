"""Improves the ranker's weights by natural policy gradient."""

import numpy as np

from ai.ranking.decision_context import CONTEXT_NAMES

CONTEXT_SIZE = len(CONTEXT_NAMES)
STEP_SIZE_PER_EPISODE, MAX_DIVERGENCE = 0.055, 0.02
# Damping slows the weights of rare features, and those that depend on the context even more.
BASE_DAMPING, CONTEXT_DAMPING = 0.001, 0.006
PRIOR_STRENGTH = 0.0015  # the advantage that holds a logit 1 away from its prior
FISHER_DECAY = 0.8
# The weights that training starts from and is drawn back to, by feature and context name.
PRIOR_WEIGHTS = {
    "utility": {"base": 4.0},
    "utility.defense": {"base": 8.0},
    "utility.tier": {"base": 8.0},
    "utility.resist": {"base": 4.0},
    "utility.empower": {"base": 4.0},
    "utility.join": {"base": 2.0},
    "move.intent_damage": {"base": -2.0},
    "move.area_damage": {"base": -3.0},
    "move.shared_damage": {"base": -1.0},
    "move.sole_damage": {"base": -2.5},
    "move.risk": {"base": -2.0},
    "move.aura_cost": {"base": -5.0},
    "move.empties_windup": {"base": -1.0},
    "motive.evade": {"base": -0.7, "lateness": -0.7},
    "approach.sole_damage": {"base": -0.5},
    "approach.risk": {"base": -0.7},
    "momentum_chance": {"base": 8.0, "momentum": -4.0},
    "no_damage": {"lateness": -1.0},
    "cost.dust": {"conserving": -0.5, "advantage": -0.5},
    "outcome.intent_damage": {"base": -0.7},
    "outcome.basic_damage": {"base": -0.7},
    "outcome.risk": {"base": -0.7},
}


def get_prior_row(name):
    return tuple(PRIOR_WEIGHTS.get(name, {}).get(column, 0.0) for column in CONTEXT_NAMES)


class Actor:
    """`average` is a moving average of `weights`. It has less noise, so it is what training writes."""

    def __init__(self, ranker):
        self.indexes = {name: index for index, name in enumerate(ranker)}
        self.weights = np.array(list(ranker.values()))
        self.average = self.weights.copy()
        self.fisher, self.fisher_mass = np.zeros((self.weights.size,) * 2, np.float32), 0.0

    def build_ranker(self, *, is_averaged=False):
        rows = (self.average if is_averaged else self.weights).tolist()
        return dict(zip(self.indexes, map(tuple, rows), strict=True))

    def _add_features(self, names):
        for name in sorted(names - self.indexes.keys()):
            self.indexes[name] = len(self.indexes)
            self.weights = np.vstack([self.weights, get_prior_row(name)])
            self.average = np.vstack([self.average, get_prior_row(name)])
        self.fisher = np.pad(self.fisher, (0, self.weights.size - len(self.fisher)))

    def _build_centred_matrix(self, decisions):
        """Return each candidate's inputs less their mean in its decision, and its probability."""
        rows = [row for candidates, _, _ in decisions for row in candidates]
        self._add_features({name for features, _ in rows for name, _ in features})
        values = np.zeros((len(rows), len(self.indexes)), np.float32)
        entries = [
            (index, self.indexes[name], value) for index, row in enumerate(rows) for name, value in row[0]
        ]
        row_indexes, column_indexes, entry_values = zip(*entries, strict=True)
        np.add.at(
            values, (np.array(row_indexes), np.array(column_indexes)), np.array(entry_values, np.float32)
        )
        contexts = np.array([context for _, context in rows], np.float32)
        matrix = (values[:, :, None] * contexts[:, None, :]).reshape(len(rows), -1)
        probabilities = np.array([value for _, values, _ in decisions for value in values], np.float32)
        start = 0
        for candidates, _, _ in decisions:
            block = matrix[start : start + len(candidates)]
            block -= probabilities[start : start + len(candidates)] @ block
            start += len(candidates)
        return matrix, probabilities

    def update_weights(self, decisions, advantages, episode_count, averaging_rate):
        """Take one step, and return its Kullback-Leibler divergence from the previous policy."""
        matrix, probabilities = self._build_centred_matrix(decisions)
        starts = np.cumsum([0, *(len(candidates) for candidates, _, _ in decisions[:-1])])
        chosen_rows = matrix[starts + [choice for _, _, choice in decisions]]
        gradient = (advantages - advantages.mean()) @ chosen_rows / len(decisions)
        matrix *= np.sqrt(probabilities)[:, None]
        self.fisher = FISHER_DECAY * self.fisher + matrix.T @ matrix / len(decisions)
        self.fisher_mass = FISHER_DECAY * self.fisher_mass + 1
        damping = np.tile([BASE_DAMPING] + [CONTEXT_DAMPING] * (CONTEXT_SIZE - 1), len(self.indexes))
        fisher = self.fisher / self.fisher_mass
        step = np.linalg.solve(fisher + np.diag(damping), gradient)
        prior = np.array([get_prior_row(name) for name in self.indexes])
        step = (
            STEP_SIZE_PER_EPISODE * episode_count * (step - PRIOR_STRENGTH * (self.weights - prior).ravel())
        )
        divergence = step @ fisher @ step / 2
        self.weights += (step * min(1, np.sqrt(MAX_DIVERGENCE / divergence))).reshape(self.weights.shape)
        self.average += averaging_rate * (self.weights - self.average)
        return min(divergence, MAX_DIVERGENCE)
