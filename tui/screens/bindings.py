"""Key bindings that several screens share, and the keymap that applies the player's settings to them."""

from textual.binding import Binding

from tui.session.settings import DEFAULT_KEY_BINDINGS, Settings

ARROW_KEYS = ("up", "down", "left", "right")
BACK_KEYS = ("escape", "backspace")
UNBOUND_KEY = "unbound"  # no terminal sends this key name

BACK_BINDING = Binding("escape,backspace", "go_back", "back", key_display="Esc")
MENU_BINDINGS = (
    Binding("enter", "send_key('enter')", "choose", key_display="Enter"),
    Binding("up", "send_key('up')", "move", key_display="↑↓"),
    Binding("escape", "send_key('escape')", "back", key_display="Esc"),
    Binding("tab", "send_key('tab')", key_display="Tab"),
)


def build_command_key_binding(command: str, action: str, description: str = "") -> Binding:
    """Bind `action` to the key of `command`, which the player can change in the settings."""
    return Binding(DEFAULT_KEY_BINDINGS[command][1], action, description, id=command)


def build_keymap(settings: Settings) -> dict[str, str]:
    """Map each command to its key, and to the uppercase key unless that has a command of its own."""
    keymap = {}
    for command in DEFAULT_KEY_BINDINGS.keys() - ARROW_KEYS:
        key = settings.get_key_for_command(command)
        keys = [key]
        if key.upper() != key and settings.find_command_for_key(key.upper()) == command:
            keys.append(key.upper())
        keymap[command] = "comma" if key == "," else ",".join(keys) or UNBOUND_KEY
    return keymap
