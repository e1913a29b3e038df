"""Fits the value network by TD(lambda), and turns episodes into advantages."""

from collections import deque

import numpy as np

from ai.ranking.model import ValueNetwork

HIDDEN_UNIT_COUNT = 20
REPLAY_EPISODE_COUNT, MINIBATCH_SIZE, STEPS_PER_EPISODE = 2500, 256, 3
LEARNING_RATE, WEIGHT_DECAY, COST_LOSS_WEIGHT = 0.002, 2e-4, 10
VALUE_LAMBDA, ADVANTAGE_LAMBDA = 0.94, 0.82  # for each segment; a round has about ten
MIN_OUTCOME_VARIANCE = 0.04


def accumulate_errors(errors, decay):
    """Return the sums of `errors` from each index on, discounted by `decay` for each step."""
    sums, total = np.empty(len(errors)), 0.0
    for index, error in zip(range(len(errors) - 1, -1, -1), reversed(errors.tolist()), strict=True):
        sums[index] = total = error + decay * total
    return sums


class Critic:
    def __init__(self, network, rng):
        self.rng, self.inputs = rng, list(network.inputs)
        input_count, outputs = len(self.inputs), np.array([network.win, network.cost]).T
        if network.hidden:
            hidden, readout = np.array(network.hidden).T, outputs[input_count:]
        else:
            hidden, readout = (
                rng.normal(0, 0.15, (input_count, HIDDEN_UNIT_COUNT)),
                np.zeros((HIDDEN_UNIT_COUNT, 2)),
            )
        self.parameters = [hidden, outputs[:input_count], readout]
        self.replay = deque(maxlen=REPLAY_EPISODE_COUNT)
        self.luck_moments = self.luck_targets = 0
        self._reset_optimizer()

    def _reset_optimizer(self):
        self.step_count = 0
        self.moments = [(np.zeros_like(values), np.zeros_like(values)) for values in self.parameters]

    def build_network(self):
        hidden, direct, readout = self.parameters
        win, cost = map(tuple, np.vstack([direct, readout]).T.tolist())
        return ValueNetwork(tuple(self.inputs), tuple(map(tuple, hidden.T.tolist())), win, cost)

    def _add_inputs(self, names):
        """Add each of `names` that is new. In a trained network it starts without effect."""
        if new_names := sorted(names - set(self.inputs)):
            self.inputs += new_names
            hidden, direct, readout = self.parameters
            rows = self.rng.normal(0, 0 if readout.any() else 0.15, (len(new_names), hidden.shape[1]))
            self.parameters = [
                np.vstack([hidden, rows]),
                np.pad(direct, ((0, len(new_names)), (0, 0))),
                readout,
            ]
            padding = ((0, 0), (0, len(new_names)))
            for index, (states, *rest) in enumerate(list(self.replay)):
                self.replay[index] = (np.pad(states, padding), *rest)
            self._reset_optimizer()

    def predict_outcomes(self, states):
        hidden, direct, readout = self.parameters
        units = np.tanh(states @ hidden)
        outputs = states @ direct + units @ readout
        return 1 / (1 + np.exp(-np.clip(outputs[:, 0], -30, 30))), outputs[:, 1], units

    def _compute_errors(self, record):
        """Return the predictions for an episode's `record`, and their one-step errors."""
        states, step_costs, is_won = record
        wins, costs, _ = self.predict_outcomes(states)
        return wins, costs, np.append(wins[1:], is_won) - wins, step_costs + np.append(costs[1:], 0) - costs

    def compute_advantages(self, episodes):
        """Store `episodes`, and return the advantage of each of their segments, less the luck of the dice.

        An advantage is divided by the outcome's standard deviation, so that a fight that is nearly decided
        still teaches something.
        """
        self._add_inputs(
            {name for episode in episodes for segment in episode.segments for name in segment.features}
        )
        rows = []
        for episode in episodes:
            segments = episode.segments
            states = np.array(
                [[segment.features.get(name, 0.0) for name in self.inputs] for segment in segments]
            )
            step_costs = np.diff([*(segment.cost for segment in segments), episode.final_cost])
            self.replay.append(record := (states, step_costs, float(episode.is_won)))
            wins, _, win_errors, cost_errors = self._compute_errors(record)
            variance, luck = wins * (1 - wins), np.array([segment.luck for segment in segments])
            luck = np.hstack([luck * variance[:, None], luck * 0.1])
            self.luck_moments += luck.T @ luck
            self.luck_targets += luck.T @ (win_errors - cost_errors)
            rows.append((win_errors - cost_errors, luck, variance))
        slopes = np.linalg.solve(self.luck_moments + 1e-3 * np.eye(len(self.luck_targets)), self.luck_targets)
        return [
            accumulate_errors(errors - luck @ slopes, ADVANTAGE_LAMBDA)
            / 2
            / np.sqrt(variance + MIN_OUTCOME_VARIANCE)
            for errors, luck, variance in rows
        ]

    def fit_replay(self, episode_count, *, value_lambda=VALUE_LAMBDA):
        """Take Adam steps on the stored episodes, in proportion to the `episode_count` that are new."""
        targets = []
        for record in self.replay:
            wins, costs, win_errors, cost_errors = self._compute_errors(record)
            win_targets = wins + accumulate_errors(win_errors, value_lambda)
            targets.append(
                np.column_stack([win_targets, costs + accumulate_errors(cost_errors, value_lambda)])
            )
        states, targets = np.vstack([record[0] for record in self.replay]), np.vstack(targets)
        for _ in range(STEPS_PER_EPISODE * episode_count):
            indexes = self.rng.integers(len(states), size=MINIBATCH_SIZE)
            self._take_step(states[indexes], targets[indexes])

    def _take_step(self, states, targets):
        wins, costs, units = self.predict_outcomes(states)
        errors = (np.column_stack([wins, costs]) - targets) * [1, COST_LOSS_WEIGHT] / len(states)
        gradients = [
            states.T @ (errors @ self.parameters[2].T * (1 - units**2)),
            states.T @ errors,
            units.T @ errors,
        ]
        self.step_count += 1
        for values, gradient, (mean, square) in zip(self.parameters, gradients, self.moments, strict=True):
            gradient += WEIGHT_DECAY * values
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            scale = np.sqrt(square / (1 - 0.999**self.step_count)) + 1e-8
            values -= LEARNING_RATE * mean / (1 - 0.9**self.step_count) / scale
