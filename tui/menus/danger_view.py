"""The danger that goes with the highlighted row or square of a turn's menu."""

from attrs import frozen

from engine.model.entities import EntityId
from engine.presentation.danger.enemy_turn import TurnForecast
from engine.presentation.danger.report import DangerReport, OptionForecast, SquareForecast
from engine.systems.common_actions import EndTurnAction
from tui.menus.fight import FightMenuController


@frozen
class DangerView:
    """`option` is set for a row with an action, and `square` for a move of `actor`."""

    report: DangerReport
    actor: EntityId
    option: OptionForecast | None = None
    square: SquareForecast | None = None
    is_ending_turn: bool = False

    @property
    def forecast(self) -> TurnForecast:
        return (self.square or self.option or self.report).forecast


def build_danger_view(controller: FightMenuController) -> DangerView:
    navigator, actor = controller.navigator, controller.actor
    report, item = controller.session.get_danger_report(actor), navigator.highlighted_item
    if item is None or item.action is None or item.disabled_reason:
        return DangerView(report, actor)
    if isinstance(item.action, EndTurnAction):
        return DangerView(report, actor, is_ending_turn=True)
    is_move = navigator.menu.square_picker is not None and item.action.actor == actor
    if is_move and item.approach_square is not None and not report.fight.is_monster(actor):
        return DangerView(report, actor, square=report.forecast_danger_on_square(actor, item.approach_square))
    return DangerView(report, actor, option=report.forecast_danger_after_action(item.action))
