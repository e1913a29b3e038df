"""The layout of a fight's panels, shared by the fight screen and the replay screen."""

from attrs import evolve
from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from engine.grid.bitboard import Square, SquareMask
from engine.model.entities import EntityId
from engine.presentation.entity_text import IntentPreview, build_intent_preview
from engine.systems.body_parts import find_entity_shown_on_square, get_map_symbol_square
from engine.systems.map_events import get_due_map_event_squares
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import build_command_key_binding
from tui.screens.fight_geometry import compute_fight_panel_sizes
from tui.session.fight import ActionResult, FightSession
from tui.theme.map_cells import MapHighlights, get_entity_style_role
from tui.widgets import fight_text
from tui.widgets.boss_bar import list_bosses, render_boss_bar
from tui.widgets.briefing_card import BriefingCard
from tui.widgets.canvas import Canvas
from tui.widgets.examine_panel import ExaminePanel
from tui.widgets.forecast_panel import ForecastPanel
from tui.widgets.line_layout import fit_to_width
from tui.widgets.log import LogPanel
from tui.widgets.map_animator import MapAnimator
from tui.widgets.map_polylines import list_map_polylines
from tui.widgets.map_scene_builder import build_fight_map_scene
from tui.widgets.map_view import MapView
from tui.widgets.menu import MenuPanel
from tui.widgets.roster import RosterPanel
from tui.widgets.roster_rows import RosterState
lazy from tui.menus.danger_view import DangerView, build_danger_view
lazy from tui.menus.fight import FightMenuController, assign_target_hotkeys
lazy from tui.screens.log import LogScreen

MAX_TITLE_NAME_WIDTH = 24


class FightLayoutScreen(BaseScreen):
    """Below the map is the examine panel if it is open, else `menu_controller`'s menu, else `last_result`."""

    BINDINGS = [
        build_command_key_binding("examine", "toggle_examine"),
        build_command_key_binding("log", "open_log"),
        build_command_key_binding("danger", "toggle_danger"),
    ]

    def __init__(self, context: ScreenContext, session: FightSession) -> None:
        super().__init__(context)
        self.session = session
        self.menu_controller: FightMenuController | None = None
        self.last_result: ActionResult | None = None
        self._cached_intents: dict[EntityId, IntentPreview] | None = None
        self.examine_panel = ExaminePanel(self.styler, session)
        self.map_view = MapView(self.styler)
        self.animator = MapAnimator(self.map_view, context.output_link, self._finish_animation)
        self._roster = RosterPanel(self.styler)
        self._menu_panel = MenuPanel(self.styler, min_title_depth=0)
        self._result_panel = Canvas(self.styler, lambda width, _: self.render_action_result(width))
        self._log_panel = LogPanel(self.styler, session.log)
        self._boss_bar = Canvas(
            self.styler,
            lambda width, _: render_boss_bar(self.animator.previous_fight or self.session.fight, width),
            id="boss-bar",
        )
        self._map_pane = Vertical(self._boss_bar, self.map_view)
        self._upper_pane = Horizontal(self._map_pane, self._roster)
        self._lower_left_pane = Vertical(self._menu_panel, self._result_panel)
        self._forecast_panel = ForecastPanel(self.styler, session)
        self._lower_right_pane = Vertical(self._forecast_panel, self._log_panel)
        self._lower_pane = Horizontal(self._lower_left_pane, self._lower_right_pane)
        self.briefing_card = BriefingCard(self.styler)
        self._shows_danger = False

    def compose_content(self) -> ComposeResult:
        self.sync_widgets_with_fight(None)
        self._update_pane_sizes()
        self.update_widgets()
        yield Canvas(self.styler, self._render_header, id="header")
        yield self._upper_pane
        yield Canvas(self.styler, self._render_divider, id="heading")
        yield self._lower_pane
        yield self.examine_panel
        yield self.briefing_card

    def get_widget_to_focus(self) -> Widget | None:
        return self.examine_panel if self.examine_panel.is_open else self._menu_panel.active_text_input

    def on_resize(self) -> None:
        self._update_pane_sizes()
        self.call_after_refresh(self.refresh_view)

    def _get_reserved_height(self) -> int:
        """Return the number of lines that a subclass uses for widgets of its own."""
        return 0

    def _update_pane_sizes(self) -> None:
        (width, height), fight = self.app.size, self.session.fight
        height -= self._get_reserved_height()
        geometry = compute_fight_panel_sizes(
            fight.board,
            width,
            height,
            roster_height=len(fight.profiles) + len(fight.sides) + 1 + max(0, height - 26) // 3,
            has_boss=bool(list_bosses(fight)),
        )
        self._map_pane.styles.width = geometry.map_width
        self._boss_bar.display = geometry.has_boss_bar
        self._upper_pane.styles.height = geometry.upper_height
        self._lower_left_pane.styles.width = geometry.menu_width
        self._lower_right_pane.styles.layout = "horizontal" if geometry.has_forecast_column else "vertical"
        self._forecast_panel.styles.height = geometry.forecast_height
        self.briefing_card.fit_card_to_screen(self.app.size, geometry.upper_height)

    def sync_widgets_with_fight(self, action_result: ActionResult | None) -> None:
        """Invalidate what is derived from the fight. Call it after each change, with its result."""
        if action_result and action_result.log_lines:
            self.last_result = action_result
        self._cached_intents = None

    @property
    def _intents(self) -> dict[EntityId, IntentPreview]:
        """The foes' intents, computed on demand because most states of a skipped turn are never drawn."""
        if self._cached_intents is None:
            fight = self.session.fight
            self._cached_intents = {
                entity_id: intent
                for entity_id in fight.intents
                if (intent := build_intent_preview(fight, entity_id))
            }
        return self._cached_intents

    def animate_action(self, action_result: ActionResult | None) -> None:
        if action_result and self.settings.animation:
            self.animator.play_action_animation(action_result, self.session.fight)

    def _finish_animation(self) -> None:
        self._boss_bar.repaint_lines()
        self.handle_animation_end()

    def handle_animation_end(self) -> None:
        self.animator.restore_static_map()

    def intercept_input_event(self, event: events.Event) -> bool:
        """Any input ends the animation, and then has its usual effect."""
        self.animator.stop()
        return False

    def action_toggle_examine(self) -> None:
        if self.examine_panel.is_open:
            self.examine_panel.action_close()
            return
        highlights, positions = self._build_map_highlights(), self.session.fight.at
        entity_ids = (highlights.target, highlights.actor, *positions)
        square = next(
            (
                get_map_symbol_square(self.session.fight, entity_id)
                for entity_id in entity_ids
                if entity_id in positions
            ),
            0,
        )
        self.examine_panel.show_square_details(square if highlights.cursor is None else highlights.cursor)

    def on_map_view_square_clicked(self, message: MapView.SquareClicked) -> None:
        self.handle_map_square_click(message.square)

    def handle_map_square_click(self, square: Square) -> None:
        """Handle a click on `square`, or on the roster row of its occupant."""
        self.examine_panel.show_square_details(square)

    def action_toggle_danger(self) -> None:
        self._shows_danger = not self._shows_danger

    def _get_danger_mask(self, highlights: MapHighlights) -> SquareMask:
        """Return the reach of the examined foe, or else of all foes if the player has asked for it."""
        if not self._shows_danger and not self.examine_panel.is_open:
            return 0
        report = self.session.get_danger_report(self.menu_controller.actor if self.menu_controller else None)
        examined_id = highlights.target if self.examine_panel.is_open else None
        if examined_id is not None and (foe := report.fight.get_body_entity_id(examined_id)) in report.foes:
            return report.get_threat_mask(foe)
        return report.get_threat_mask() if self._shows_danger else 0

    def action_open_log(self) -> None:
        self.app.push_screen(LogScreen(self.context, self.session.log, self.session.fight.rules.id))

    def _build_map_highlights(self) -> MapHighlights:
        if (square := self.examine_panel.square) is not None:
            return MapHighlights(
                target=find_entity_shown_on_square(self.session.fight, square), cursor=square
            )
        if self.menu_controller:
            return self._build_map_highlights_from_menu(self.menu_controller)
        if result := self.last_result:
            return MapHighlights(result.actor, result.preview.target)
        return MapHighlights()

    def _build_map_highlights_from_menu(self, controller: FightMenuController) -> MapHighlights:
        navigator = controller.navigator
        item, picker = navigator.highlighted_item, navigator.menu.square_picker
        enabled_item = item if item and not item.disabled_reason else None
        default_target = controller.target if controller.is_turn_question and not picker else None
        return MapHighlights(
            actor=controller.actor,
            target=default_target if item is None or item.target is None else item.target,
            destination=enabled_item.approach_square if enabled_item else None,
            cursor=navigator.current_menu_level.cursor,
            area_mask=enabled_item.squares if enabled_item else 0,
            free_move_mask=picker.free_squares if picker else 0,
            costly_move_mask=picker.costly_squares if picker else 0,
        )

    def _update_map(self, highlights: MapHighlights, danger_view: DangerView | None) -> None:
        fight, threat_mask = self.session.fight, get_due_map_event_squares(self.session.fight)
        for intent in self._intents.values():
            threat_mask |= intent.squares
        item = self.menu_controller.navigator.highlighted_item if self.menu_controller else None
        viewer = next(iter(self.session.active_human_ids), 0) if self.session.viewer_faction else 0
        focus_ids = [
            *fight.get_enemies(viewer),
            *fight.get_allies(viewer),
            highlights.actor,
            highlights.target,
        ]
        if item and item.target is None:
            focus_ids.append(highlights.actor)  # the actor takes precedence over the previous target
        focus_squares = [fight.at[entity_id] for entity_id in focus_ids if entity_id in fight.at]
        focus_squares += [
            square
            for square in (*highlights.ping_squares, highlights.destination, highlights.cursor)
            if square is not None
        ]
        self.map_view.scene = build_fight_map_scene(
            self.services.options.library,
            fight,
            evolve(highlights, danger_mask=self._get_danger_mask(highlights)),
            threat_mask=threat_mask,
            lines=list_map_polylines(fight, self._intents, danger_view, highlights),
            focus_squares=tuple(focus_squares),
        )
        self.map_view.repaint_lines()  # before the header, which shows `overflow_arrows`

    def update_widgets(self) -> None:
        fight, controller, highlights = self.session.fight, self.menu_controller, self._build_map_highlights()
        danger_view = build_danger_view(controller) if controller and controller.is_turn_question else None
        self._forecast_panel.view, self._forecast_panel.display = danger_view, danger_view is not None
        self._update_map(highlights, danger_view)
        self._roster.roster_state = RosterState(
            self.session.runner,
            self._intents,
            highlights.actor,
            target=highlights.target,
            target_keys=assign_target_hotkeys(fight, controller.actor) if controller else {},
            player_names=self.session.get_player_names(),
        )
        self._log_panel.suppressed_text = self.notice
        self._log_panel.recap_lines = (
            self.session.recap.lines if controller and controller.is_turn_question else ()
        )
        self._menu_panel.navigator = controller.navigator if controller else None
        if controller:
            self._menu_panel.fight = fight
            suggestion = controller.suggestion
            self._menu_panel.suggested_action = suggestion.item.action if suggestion else None
            self._menu_panel.suggestion_reason = suggestion.idea.format_reason(fight) if suggestion else ""
        self._menu_panel.display = controller is not None
        self._result_panel.display = controller is None
        self._lower_pane.display = not self.examine_panel.is_open
        self.examine_panel.display = self.examine_panel.is_open

    def _render_header(self, width: int, height: int) -> list[Text]:
        arrows, help_key = self.map_view.overflow_arrows, self.settings.get_key_for_command("help")
        header = fight_text.render_fight_header(
            self.session,
            width,
            overflow_arrows=arrows,
            help_key=help_key,
            key_hints=self.get_header_key_hints(),
        )
        return [header]

    def get_header_key_hints(self) -> dict[str, str]:
        """Return the labels, by key, of the hints that do not fit the footer."""
        return {}

    def _render_divider(self, width: int, height: int) -> list[Text]:
        fight, title = self.session.fight, Text()
        if self.examine_panel.is_open:
            title = Text("Examine", "title")
        elif self.menu_controller:
            text = self.menu_controller.navigator.menu.title
            name, separator, details = text.partition(" · ")
            if separator and cell_len(name) > MAX_TITLE_NAME_WIDTH:  # keeps the actor's resources in view
                text = fit_to_width(name, MAX_TITLE_NAME_WIDTH).plain + separator + details
            title = self.styler.style_game_text(text, "title")
        elif self.last_result:
            actor = self.last_result.actor
            title = Text(fight.get_name(actor), get_entity_style_role(fight, actor))
        includes_bonus_goal = not self._roster.shows_bonus_goal
        return [fight_text.render_fight_divider(fight, title, width, includes_bonus_goal=includes_bonus_goal)]

    def render_action_result(self, width: int) -> list[Text]:
        return (
            fight_text.render_action_result(self._log_panel, self.last_result, width)
            if self.last_result
            else []
        )
