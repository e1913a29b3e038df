"""The menus and status panels of Test Chamber."""

from engine.d6 import danger_forecast, menus, monster_actions, prompt_menus, semblance, status_panel
from engine.d6.answer_options import D6AnswerOptions
from engine.d6.dust import get_dust_rule_id
from engine.d6.state import D6FightState
from engine.d6.stats import BUILTIN_DUST_KINDS
from engine.presentation.presenter import RulesPresenter


class D6Presenter(RulesPresenter[D6FightState]):
    status_descriptions = status_panel.STATUS_DESCRIPTIONS
    answer_options = D6AnswerOptions()

    build_prompt_menu = staticmethod(prompt_menus.build_prompt_menu)
    build_turn_menu = staticmethod(menus.build_turn_menu)
    build_move_menu = staticmethod(menus.build_move_menu)
    forecast_plain_attack = staticmethod(danger_forecast.forecast_plain_attack)
    get_plain_attack_reach = staticmethod(danger_forecast.get_plain_attack_reach)
    get_move_flood_fill_layers = staticmethod(danger_forecast.get_move_flood_fill_layers)
    format_semblance_ability = staticmethod(semblance.format_semblance_ability)
    build_status_panel = staticmethod(status_panel.build_status_panel)
    list_extra_monster_actions = staticmethod(monster_actions.list_break_barrier_actions)

    def find_dust_kind(self, fight: D6FightState, rule_id: str) -> str | None:
        """A pack's Dust has no rule of its own, so only its `ResourceSpentEvent` names it."""
        return next((kind for kind in BUILTIN_DUST_KINDS if get_dust_rule_id(kind) == rule_id), None)
