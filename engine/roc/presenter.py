"""The menus and status panels of Rule of Cool."""

from engine.model.entities import EntityId
from engine.presentation.presenter import Hold, RulesPresenter
from engine.roc import cool_menu, danger_forecast, menus, move_menu, prompt_menus, status_panel
from engine.roc.answer_options import RocAnswerOptions
from engine.roc.state import RocFightState


class RocPresenter(RulesPresenter[RocFightState]):
    natural_labels = frozendict(high=" Natural 20!", low=" Natural 2!")
    cool_rule_ids = frozenset({"roc.cool", "roc.natural-20"})
    status_descriptions = status_panel.STATUS_DESCRIPTIONS
    answer_options = RocAnswerOptions()

    build_prompt_menu = staticmethod(prompt_menus.build_prompt_menu)
    build_turn_menu = staticmethod(menus.build_turn_menu)
    build_move_menu = staticmethod(move_menu.build_move_menu)
    forecast_plain_attack = staticmethod(danger_forecast.forecast_plain_attack)
    get_plain_attack_reach = staticmethod(danger_forecast.get_plain_attack_reach)
    get_move_flood_fill_layers = staticmethod(danger_forecast.get_move_flood_fill_layers)
    build_status_panel = staticmethod(status_panel.build_status_panel)

    def get_maintained_grapple(self, fight: RocFightState, entity_id: EntityId) -> Hold | None:
        grapple = fight.grapples.get(entity_id)
        return Hold(grapple.target, is_ride=grapple.hold == "ride") if grapple else None

    def find_dust_kind(self, fight: RocFightState, rule_id: str) -> str | None:
        colours = fight.config.dust.items()
        return next((kind for kind, dust in colours if rule_id in (dust.crystal.rule, dust.round.rule)), None)

    def list_briefing_lines(self, fight: RocFightState) -> list[str]:
        return cool_menu.list_cool_briefing_lines(fight)

    def get_cool(self, fight: RocFightState) -> int:
        return fight.cool

    def format_header_status(self, fight: RocFightState) -> str:
        return f"Cool {fight.cool}"
