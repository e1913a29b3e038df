"""The description of one square of the map and of its occupant."""

from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from engine.grid.bitboard import Square
from engine.model.hero_identity import prefix_name_with_emblem
from engine.presentation.entity_text import format_square_details
from engine.systems.body_parts import find_entity_shown_on_square, get_map_symbol_square
from tui.menus.navigator import CURSOR_OFFSETS, move_cursor
from tui.session.fight import FightSession
from tui.theme.map_cells import get_entity_style_role
from tui.widgets.scroll_panel import ScrollPanel
from tui.widgets.target_card import style_entity_details
from tui.widgets.text_styler import TextStyler


class ExaminePanel(ScrollPanel, inherit_bindings=False):
    """Describes `square`, which is None while the panel is closed."""

    BINDINGS = [
        *(Binding(key, f"move_cursor({key!r})", key_display="←↑↓→") for key in CURSOR_OFFSETS),
        Binding("tab", "cycle_entity(1)", key_display="Tab"),
        Binding("shift+tab", "cycle_entity(-1)"),
        Binding("enter", "cycle_page", key_display="Enter"),
        Binding("escape,backspace", "close", key_display="Esc"),
    ]
    KEY_HINTS = frozendict({"left": "square", "tab": "next fighter", "enter": "scroll", "escape": "back"})

    class Closed(Message):
        pass

    def __init__(self, styler: TextStyler, session: FightSession) -> None:
        super().__init__(styler, self._render_description)
        self._styler = styler
        self._session = session
        self.square: Square | None = None

    @property
    def is_open(self) -> bool:
        return self.square is not None

    def show_square_details(self, square: Square) -> None:
        self.square = square
        self.action_scroll_home()

    def action_close(self) -> None:
        self.square = None
        self.post_message(self.Closed())

    def action_move_cursor(self, key: str) -> None:
        if self.square is not None:
            self.show_square_details(move_cursor(self._session.fight.board, self.square, key))

    def action_cycle_entity(self, delta: int) -> None:
        fight = self._session.fight
        if squares := list(
            dict.fromkeys(get_map_symbol_square(fight, entity_id) for entity_id in sorted(fight.at))
        ):
            index = squares.index(self.square) + delta if self.square in squares else 0
            self.show_square_details(squares[index % len(squares)])

    def action_cycle_page(self) -> None:
        """Scroll down one page, or from the last page to the first."""
        if self.scroll_y < self.max_scroll_y:
            self.action_scroll_pages(1)
        else:
            self.action_scroll_home()

    def _render_description(self, width: int) -> list[Text]:
        fight, styler = self._session.fight, self._styler
        if self.square is None:
            return []
        terrain = styler.style_game_text(". ".join(format_square_details(fight, self.square)), "dim")
        paragraphs = [terrain]
        if (entity_id := find_entity_shown_on_square(fight, self.square)) is not None:
            name = Text(
                prefix_name_with_emblem(fight.profiles[entity_id].emblem, fight.get_name(entity_id)),
                get_entity_style_role(fight, entity_id),
            )
            paragraphs = [
                Text.assemble(name, " · ", terrain),
                *style_entity_details(styler, fight, entity_id),
            ]
        return styler.wrap_paragraphs(paragraphs, width, hanging_indent=2)
