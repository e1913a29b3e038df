"""The menu that asks for one line of text."""

from collections.abc import Callable
from functools import partial

from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.serialization.player_text_validation import get_player_text_error
from tui.menus.navigator import MAX_INPUT_LENGTH, CommandItem


def build_text_entry_menu(
    title: str, prompt: str, on_submit: Callable[[str], object], max_length: int = MAX_INPUT_LENGTH
) -> Menu:
    """`prompt` is a capitalized noun. `on_submit` receives valid text, without surrounding spaces."""

    def build_submit_item(text: str) -> MenuItem:
        if error_message := get_player_text_error(f"a {prompt.lower()}", text, max_length):
            return MenuItem("Send", disabled_reason=error_message)
        return CommandItem("Send", detail=text, on_select=partial(on_submit, text.strip()))

    return Menu(title, (), text_input=TextInput(prompt, build_submit_item))
