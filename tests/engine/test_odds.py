"""Displayed odds, checked against icepool, and dice notation."""

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.dice.amount import Amount
from engine.dice.rolls import Modifier, Roll, compute_any_success_chance, format_percent
from engine.systems.damage_forecast import Mitigation, forecast_damage

quick_settings = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def build_d6_roll(bonus, threshold):
    return Roll(sides=6, base_dice=1, modifiers=(Modifier("", bonus),), threshold=threshold)


@quick_settings
@given(st.lists(st.integers(-1, 6), min_size=1, max_size=4), st.integers(0, 13))
def test_any_success_chance_matches_the_highest_d6(bonuses, threshold):
    best = icepool.highest([icepool.d6 + bonus for bonus in bonuses])
    expected = best.probability(">=", threshold)
    assert compute_any_success_chance(
        tuple(build_d6_roll(bonus, threshold) for bonus in bonuses)
    ) == pytest.approx(float(expected))


@quick_settings
@given(st.integers(0, 5), st.integers(-1, 1), st.integers(0, 45), st.booleans(), st.sampled_from([0, 5, 20]))
def test_margin_chance_of_2d10_matches_icepool(extra_dice, advantage, threshold, wins_ties, margin):
    pool = icepool.d10.pool(3)
    kept_dice = {0: 2 @ icepool.d10, 1: pool.highest(2).sum(), -1: pool.lowest(2).sum()}[advantage]

    def is_success(dice_total):
        if dice_total == 2 or (dice_total == 20 and not margin):
            return dice_total == 20
        total = dice_total + 7 + (extra_dice + (dice_total == 20)) @ icepool.d10
        return total >= threshold + margin if wins_ties or margin else total > threshold

    roll = Roll(
        sides=10,
        base_dice=2,
        modifiers=(Modifier("", 7),),
        threshold=threshold,
        wins_ties=wins_ties,
        extra_dice=extra_dice,
        advantage=advantage,
        has_naturals=True,
    )
    assert roll.get_success_chance_by_margin(margin) == pytest.approx(
        float(kept_dice.map(is_success).probability(True))
    )


@quick_settings
@given(
    st.lists(st.integers(1, 5), min_size=1, max_size=4),
    st.integers(0, 3),
    st.sampled_from([0, 4]),
    st.integers(1, 50),
)
def test_mitigated_damage_forecast_matches_icepool(dice, armour, cap, damage_to_defeat):
    total = sum((count @ icepool.d6 - armour).clip(1, cap or 999) for count in dice)
    expected = forecast_damage(tuple(map(Amount, dice)), Mitigation(armour, cap), damage_to_defeat)
    assert expected.mean == pytest.approx(float(total.mean()))
    assert expected.defeat_chance == pytest.approx(float(total.probability(">=", damage_to_defeat)))


@pytest.mark.parametrize(
    ("chance", "expected_text"), [(0, "0%"), (0.001, "1%"), (5 / 6, "83%"), (0.999, "99%"), (1, "100%")]
)
def test_only_certain_outcomes_format_as_0_or_100_percent(chance, expected_text):
    assert format_percent(chance) == expected_text


@pytest.mark.parametrize(
    ("text", "amount"), [("2D6", (2, 0)), (" 2d6 + 1 ", (2, 1)), ("d6-1", (1, -1)), ("4", (0, 4))]
)
def test_amount_notation_variants_are_parsed(text, amount):
    assert Amount.parse_dice_notation(text) == Amount(*amount)


@pytest.mark.parametrize("text", ["2d", "1d8", "", "999999d6", "2d6+", "٣d6"])
def test_invalid_amount_notation_is_rejected(text):
    with pytest.raises(ValueError, match=r"not an amount|too large"):
        Amount.parse_dice_notation(text)
