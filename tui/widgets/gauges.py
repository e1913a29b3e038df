"""Gauges and odds, coloured by their fraction of the maximum."""

from rich.text import Text

lazy from engine.dice.rolls import format_percent
lazy from engine.presentation.presenter import Gauge


def _get_fraction_style_role(fraction: float) -> str:
    if fraction > 0.6:
        return "good"
    return "fair" if fraction > 0.3 else "bad"


def combine_vital_gauges(gauges: tuple[Gauge, ...]) -> Gauge:
    """Add a character's Health to its first gauge. The sum is never full at 1 Health."""
    first, *others = gauges
    health = next((gauge for gauge in others if gauge.name == "Health"), None)
    if health is None:
        return first
    return Gauge(first.name, first.value + health.value, first.maximum + max(2, health.maximum))


def get_gauge_style_role(gauge: Gauge) -> str:
    return _get_fraction_style_role(gauge.value / max(1, gauge.maximum))


def count_filled_gauge_cells(gauge: Gauge, width: int) -> int:
    """Scale `gauge` to `width` cells. The result is 0 only if it is empty, and `width` only if full."""
    if gauge.value <= 0:
        return 0
    if gauge.value >= gauge.maximum:
        return width
    return min(width - 1, max(1, round(gauge.value / gauge.maximum * width)))


def render_gauge_bar(gauge: Gauge, width: int) -> Text:
    filled_count = count_filled_gauge_cells(gauge, width)
    return Text.assemble(
        ("■" * filled_count, get_gauge_style_role(gauge)), ("·" * (width - filled_count), "line")
    )


def render_gauge_value(gauge: Gauge) -> Text:
    return (
        Text(gauge.empty_label, "bad")
        if gauge.value <= 0 and gauge.empty_label
        else Text(f"{gauge.value}/{gauge.maximum}")
    )


def render_odds(odds: float | None) -> Text:
    return Text() if odds is None else Text(format_percent(odds), _get_fraction_style_role(odds))
