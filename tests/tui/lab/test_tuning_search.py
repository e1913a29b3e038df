"""The tuner's search, against models whose true win rates are known."""

from math import exp, log2
from random import Random

import pytest

from ai.playtest.win_rate_curve import FightSample
from tui.cli.parser import DEFAULT_TUNING_FIGHTS
from tui.lab.tuning.levers import Lever, NumberField
from tui.lab.tuning.search import TuningSearch

BASE_VALUES = {"damage": 8, "health": 80, "count": 2, "armour": 30, "colour": 50}
BASE_ROUNDS = 5


class EncounterModel:
    """Each doubling of a field lowers the log odds of a win by its slope. Only health adds rounds."""

    def __init__(self, base_log_odds, **slopes):
        self.base_log_odds, self.slopes = base_log_odds, slopes

    def compute_log_odds(self, edits):
        return self.base_log_odds - sum(
            self.slopes.get(edit.key, 0) * log2(edit.new_value / edit.old_value) for edit in edits
        )

    def compute_win_rate(self, edits):
        return 1 / (1 + exp(-self.compute_log_odds(edits)))

    def sample_fights(self, edits, fight_count, rng):
        win_count = rng.binomialvariate(fight_count, self.compute_win_rate(edits))
        health = next((edit.new_value / edit.old_value for edit in edits if edit.key == "health"), 1)
        margin_sum = fight_count * 10 * self.compute_log_odds(edits) + rng.gauss(0, 20 * fight_count**0.5)
        return FightSample(
            fight_count, win_count, fight_count * BASE_ROUNDS * health, 50 * win_count + margin_sum / 2
        )


def run_search(model, target_win_rate, seed=0, max_rounds=None):
    levers = [
        Lever(
            key,
            (NumberField(key, value, (1, 9999)),),
            adds_durability=key == "health",
            is_broad=key == "armour",
        )
        for key, value in BASE_VALUES.items()
    ]
    search, rng, requests = (
        TuningSearch(levers, target_win_rate, DEFAULT_TUNING_FIGHTS, max_rounds),
        Random(seed),
        [],
    )
    generator, samples = search.run_tuning_search(), None
    try:
        while True:
            requests.append(request := generator.send(samples))
            samples = [model.sample_fights(edits, request.fight_count, rng) for edits in request.candidates]
    except StopIteration:
        return search, requests


@pytest.mark.parametrize(("base_log_odds", "target"), [(5, 0.6), (-3, 0.6), (4, 0.85), (2, 0.3)])
def test_true_win_rate_is_within_five_points_in_95_percent_of_searches(base_log_odds, target):
    model = EncounterModel(base_log_odds, damage=2.5, health=3, count=2, armour=0.7)
    runs = [run_search(model, target, seed) for seed in range(40)]
    hits = [
        search.status == "reached" and abs(model.compute_win_rate(search.edits) - target) <= 0.05
        for search, _ in runs
    ]
    assert sum(hits) >= 38
    fight_counts = [
        sum(len(request.candidates) * request.fight_count for request in requests) for _, requests in runs
    ]
    assert sorted(fight_counts)[20] < 2500


def test_strongest_lever_is_ranked_first_but_not_used_if_it_prolongs_the_fight():
    model = EncounterModel(4, damage=2, health=4)
    search, requests = run_search(model, 0.6)
    assert [entry.lever.name for entry in search.measurements[:2]] == ["health", "damage"]
    assert "damage" in [edit.key for edit in search.edits]
    assert search.samples[search.edits].mean_rounds <= search.round_limit == BASE_ROUNDS + 1.5
    assert (requests[-1].stage, list(requests[-1].candidates)) == ("Confirming", [search.edits])
    assert [edit.key for edit in run_search(model, 0.6, max_rounds=20)[0].edits] == ["health"]


@pytest.mark.parametrize(("base_log_odds", "target"), [(6, 0.6), (-5, 0.6)])
def test_levers_are_combined_and_no_candidate_exceeds_a_factor_of_three(base_log_odds, target):
    model = EncounterModel(base_log_odds, damage=2.5, armour=2)  # damage alone needs a factor of 4.5
    hit_count = 0
    for seed in range(20):
        search, requests = run_search(model, target, seed)
        if search.status == "reached":
            assert {edit.key for edit in search.edits} >= {"damage", "armour"}
            hit_count += abs(model.compute_win_rate(search.edits) - target) <= 0.05
        for edit in (edit for request in requests for edits in request.candidates for edit in edits):
            assert round(edit.old_value / 3) <= edit.new_value <= 3 * edit.old_value
    assert hit_count >= 18


def test_highest_ranked_lever_is_used_first_and_the_next_one_completes_it():
    model = EncounterModel(7.5, count=3.5, damage=1.8, armour=0.5)
    for seed in range(10):
        search, _ = run_search(model, 0.6, seed)
        assert search.status == "reached"
        assert [edit.key for edit in search.edits[:2]] == ["count", "damage"]
        assert search.edits[0].new_value == 3 * BASE_VALUES["count"]


def test_coarse_lever_is_corrected_with_a_fine_one():
    model = EncounterModel(3.5, count=7, armour=1.5)  # 2 foes give 97% wins, and 3 give 36%
    search, _ = run_search(model, 0.6)
    assert search.status == "reached"
    assert {edit.key for edit in search.edits} >= {"count", "armour"}
    assert model.compute_win_rate(search.edits) == pytest.approx(0.6, abs=0.05)


def test_lever_that_matters_only_beyond_one_step_is_found():
    class ThresholdModel(EncounterModel):
        def compute_log_odds(self, edits):
            steps = sum(edit.steps for edit in edits if edit.key == "colour")
            return self.base_log_odds - 12 * max(0, steps - 1)

    model = ThresholdModel(5)
    for seed in range(5):
        search, _ = run_search(model, 0.6, seed)
        assert search.status == "reached"
        assert model.compute_win_rate(search.edits) == pytest.approx(0.6, abs=0.06)


def test_default_round_limit_is_relaxed_but_an_explicit_one_is_not():
    model = EncounterModel(4, health=6)  # 60% needs 1.5 times the health, and so 7.6 rounds
    search, _ = run_search(model, 0.6)
    assert (search.status, search.is_limit_relaxed, search.round_limit) == (
        "reached",
        True,
        2 * BASE_ROUNDS,
    )
    search, _ = run_search(model, 0.6, max_rounds=6.5)
    assert (search.status, search.is_blocked_by_round_limit) == ("unreachable", True)


def test_encounter_on_target_is_left_unchanged():
    search, _ = run_search(EncounterModel(0.405, damage=2), 0.6)
    assert (search.status, search.edits) == ("reached", ())


@pytest.mark.parametrize("slopes", [{}, {"damage": 0.3}, {"damage": 1.5}, {"health": 2}])
def test_unreachable_target_proposes_no_change(slopes):
    search, _ = run_search(EncounterModel(5, **slopes), 0.6)
    assert (search.status, search.edits) == ("unreachable", ())
