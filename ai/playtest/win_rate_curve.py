"""Estimates the win rate along a range of values from noisy samples of a few of them."""

from collections.abc import Sequence
from math import log, tanh

from attrs import Factory, define, frozen

from ai.playtest.statistics import RESULTS, SimulationStatistics

WIN_RATE_TOLERANCE = 0.05
# A confirmation that misses by more than this is repeated, so that a lucky sample rarely hides a real miss.
RETRY_THRESHOLD = 0.04
MAX_CONFIRMATION_COUNT = 3
FIT_WEIGHT_FIGHTS = 150  # the fitted curve counts as this many fights at each value
MAX_FITTED_LOG_ODDS_DISTANCE = 1.6  # from the target: the curve may bend beyond it


@frozen
class FightSample:
    """Totals over some fights. A fight's score is the mean of its margin and 100 for a win or 0 otherwise."""

    fight_count: int = 0
    win_count: int = 0
    round_sum: float = 0
    score_sum: float = 0

    @classmethod
    def from_statistics(cls, statistics: SimulationStatistics) -> FightSample:
        score_sum = sum(
            count * (score.margin + 100 * (RESULTS[score.result] == "Victory")) / 2
            for score, count in statistics.score_counts.items()
        )
        fight_count = statistics.fight_count
        return cls(
            fight_count, statistics.results["Victory"], statistics.mean_rounds * fight_count, score_sum
        )

    def __add__(self, other: FightSample) -> FightSample:
        return FightSample(
            self.fight_count + other.fight_count,
            self.win_count + other.win_count,
            self.round_sum + other.round_sum,
            self.score_sum + other.score_sum,
        )

    @property
    def win_rate(self) -> float:
        return self.win_count / (self.fight_count or 1)

    @property
    def mean_rounds(self) -> float:
        return self.round_sum / (self.fight_count or 1)

    @property
    def mean_score(self) -> float:
        return self.score_sum / (self.fight_count or 1)


@define
class WinRateCurve:
    """A logistic fit of the win rate against `positions`. `samples` is keyed by an index into them."""

    positions: Sequence[float]
    samples: dict[int, FightSample] = Factory(dict)

    def add_fight_sample(self, index: int, sample: FightSample) -> None:
        self.samples[index] = self.samples.get(index, FightSample()) + sample

    def _list_fitted_points(self, target_win_rate: float) -> list[tuple[float, float, float]]:
        """Return the position, log odds and inverse variance of each sample around `target_win_rate`.

        On each side of the nearest sample, the first one beyond `MAX_FITTED_LOG_ODDS_DISTANCE` is the last.
        """
        points = []
        for index, sample in sorted(self.samples.items()):
            wins, losses = sample.win_count + 0.5, sample.fight_count - sample.win_count + 0.5
            points.append((self.positions[index], log(wins / losses), wins * losses / (wins + losses)))
        target_log_odds = log((target_win_rate + 0.005) / (1.005 - target_win_rate))
        distances = [abs(log_odds - target_log_odds) for _, log_odds, _ in points]
        nearest = distances.index(min(distances))
        distant = [index for index, value in enumerate(distances) if value > MAX_FITTED_LOG_ODDS_DISTANCE]
        first = max((index for index in distant if index < nearest), default=0)
        last = min((index for index in distant if index > nearest), default=len(points))
        return points[first : last + 1]

    def _fit_log_odds_line(self, target_win_rate: float) -> tuple[float, float]:
        """Return the intercept and slope of the empirical log odds, by inverse-variance least squares."""
        points = self._list_fitted_points(target_win_rate)
        total_weight = sum(weight for _, _, weight in points)
        mean_x = sum(x * weight for x, _, weight in points) / total_weight
        mean_y = sum(y * weight for _, y, weight in points) / total_weight
        variance = sum(weight * (x - mean_x) ** 2 for x, _, weight in points)
        covariance = sum(weight * (x - mean_x) * (y - mean_y) for x, y, weight in points)
        slope = covariance / variance if variance > 1e-9 else 0.0
        return mean_y - slope * mean_x, slope

    def estimate_win_rates(self, target_win_rate: float) -> list[float]:
        """Return the fit at each position, moved toward that position's own sample. Needs one sample."""
        intercept, slope = self._fit_log_odds_line(target_win_rate)
        estimates = [(1 + tanh((intercept + slope * position) / 2)) / 2 for position in self.positions]
        for index, sample in self.samples.items():
            estimates[index] = (sample.win_count + FIT_WEIGHT_FIGHTS * estimates[index]) / (
                sample.fight_count + FIT_WEIGHT_FIGHTS
            )
        return estimates

    def find_index_nearest_win_rate(self, target_win_rate: float) -> tuple[int, float]:
        """Return the index whose estimate is nearest to `target_win_rate`, and that estimate."""
        estimates = self.estimate_win_rates(target_win_rate)
        return min(enumerate(estimates), key=lambda item: abs(item[1] - target_win_rate))

    def estimate_mean_rounds(self, index: int) -> float:
        """Return the mean of the samples' rounds, weighted by size and by inverse squared distance."""
        weights = {
            other: sample.fight_count / (0.01 + (self.positions[other] - self.positions[index]) ** 2)
            for other, sample in self.samples.items()
        }
        weighted_sum = sum(self.samples[other].mean_rounds * weight for other, weight in weights.items())
        return weighted_sum / sum(weights.values())


def is_win_rate_within_tolerance(win_rate: float, target_win_rate: float, tolerance: float) -> bool:
    return round(abs(win_rate - target_win_rate), 9) <= tolerance
