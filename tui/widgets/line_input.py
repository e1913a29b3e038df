"""A one-line text field."""

import re
from collections.abc import Callable, Collection

from textual import events
from textual.widgets import Input

from engine.serialization.converter import CONTROL_CHARACTERS


class LineInput(Input):
    """Calls `on_change(value)` synchronously after each edit.

    Enter and `passthrough_keys` are left to the screen, and so is every editing key while it is empty.
    """

    def __init__(
        self,
        on_change: Callable[[str], object],
        max_length: int,
        *,
        placeholder: str = "",
        passthrough_keys: Collection[str] = (),
    ) -> None:
        self._change_callback = on_change
        self._passthrough_keys = passthrough_keys
        super().__init__(placeholder=placeholder, max_length=max_length, select_on_focus=False, compact=True)
        self.cursor_blink = False  # blinking sends 2 KB a second

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.value) and not action.startswith(("submit", "scroll_", "page_"))

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key not in self._passthrough_keys and super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._passthrough_keys:
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        """Insert every line of `event.text`; `Input` would keep only the first."""
        event.prevent_default().stop()
        self.replace(" ".join(event.text.splitlines()), *self.selection)

    def replace(self, text: str, start: int, end: int) -> None:
        """Insert `text` with whitespace as spaces and no control characters, cut to `max_length`."""
        text = CONTROL_CHARACTERS.sub("", re.sub(r"\s", " ", text))
        if min(start, end) == 0:
            text = text.lstrip()
        if self.max_length:
            text = text[: self.max_length - len(self.value) + abs(end - start)]
        super().replace(text, start, end)

    def watch_value(self, value: str) -> None:
        self._change_callback(value)
