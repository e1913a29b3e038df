"""Mouse input before Textual dispatches it: the wheel and the right button act as keys."""

from textual import events
from textual.errors import NoWidget
from textual.screen import Screen
from textual.widget import Widget

from tui.input_queue import InputEvent
from tui.widgets.scroll_panel import ScrollPanel

LEFT_BUTTON, RIGHT_BUTTON = 1, 3


def find_widget_under_mouse(screen: Screen[object], event: events.MouseEvent) -> Widget | None:
    try:
        return screen.get_widget_at(*event.screen_offset)[0]
    except NoWidget:
        return None


def translate_mouse_event(screen: Screen[object], event: events.MouseEvent) -> InputEvent | None:
    """Return the key that `event` stands for, or `event` if a widget handles it, or None to ignore it."""
    widget = find_widget_under_mouse(screen, event)
    match event:
        case events.MouseScrollUp() | events.MouseScrollDown():
            if widget and any(isinstance(node, ScrollPanel) for node in widget.ancestors_with_self):
                return event
            key = "up" if isinstance(event, events.MouseScrollUp) else "down"
        case events.MouseDown() if event.button == RIGHT_BUTTON:
            key = "escape"
        case _:
            return event if widget and event.button == LEFT_BUTTON else None
    key_event = events.Key(key, None)
    key_event.time = event.time
    return key_event
