"""The calibration command and the depth measurements."""

from argparse import Namespace
from math import exp
from random import Random

import pytest
from attrs import evolve

from engine.setup.level_scaling import ScalingRow
from tests.bench import calibrate, depth

ROW = ScalingRow(level=1, count=1, damage=1, health=1, aim=0, guard=0)


def test_fit_finds_middle_of_band_on_known_curve(monkeypatch):
    rng = Random(1)

    def get_win_chance(row):
        return 1 / (1 + exp(4 * calibrate.measure_strength(row, ROW) - 4))

    def play_fights(rules_id, difficulty, row, seeds):
        return [(rng.random() < get_win_chance(row), 5) for _ in seeds]

    monkeypatch.setattr(calibrate, "play_fights", play_fights)
    assert get_win_chance(calibrate.fit_row("d6", "hard", ROW, 300)) == pytest.approx(0.675, abs=0.07)


def test_standard_row_keeps_damage_budget_and_round_range():
    row = calibrate.build_row(ROW, 0.3, calibrate.DAMAGE_RANGES["standard"], rounds_at_unit_health=4)
    assert row == evolve(ROW, aim=2, health=1)
    row = calibrate.build_row(ROW, 2, calibrate.DAMAGE_RANGES["standard"], rounds_at_unit_health=4)
    assert row == evolve(ROW, aim=3, health=1.26)


def test_write_row_changes_only_fitted_values(tmp_path):
    text = (
        "[rules.d6.grades] # note\nhard = [\n    { level = 1, damage = 1, health = 1, aim = 0 }, # first\n]\n"
    )
    (path := tmp_path / "d6.toml").write_text(text)
    calibrate.write_row(path, "d6", "hard", evolve(ROW, health=1.25))
    assert path.read_text() == text.replace("health = 1", "health = 1.25")


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_benchmarks_play_real_fights(rules):
    row = calibrate.load_builtin_library().rules[rules].config.grades["easy"][1]
    assert [won for won, _ in calibrate.play_fights(rules, "easy", evolve(row, health=0.1), [0, 1])] == [
        True
    ] * 2
    assert len(depth.build_depth_table(Namespace(level=[1], seed=0, fights=1, jobs=1), rules)) == 8
