"""The player's settings: their validation, and the store that loads and saves them."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Literal

from attrs import Factory, evolve, field, fields_dict, frozen

from engine.serialization.converter import converter, format_unknown_name
from tui.session.distance_units import convert_to_metres
from tui.session.settings_file import SettingsFile
from tui.text_sanitizing import sanitize_line
lazy from content.loading.toml_reader import normalize_toml_key

# The seconds for which an NPC's action is shown.
PACE_SECONDS = frozendict({"slow": 1.4, "normal": 0.7, "fast": 0.25, "instant": 0.0})
# The label and default key of each command. A key bound to a direction works in addition to its arrow.
DEFAULT_KEY_BINDINGS = frozendict(
    {
        "examine": ("Examine", "x"),
        "orders": ("Orders", "o"),
        "wait": ("Let others act", "w"),
        "auto": ("Hand over", "z"),
        "hint": ("Hint", "*"),
        "dust": ("Dust or follow-up", "/"),
        "boost": ("Boost", "+"),
        "danger": ("Show threats", "!"),
        "undo": ("Undo", "u"),
        "log": ("Log", "v"),
        "help": ("Rule or help", "?"),
        "quit": ("Game menu", "q"),
        "chat": ("Chat at a table", ":"),
        "ping": ("Ping a square", "@"),
        "table": ("Table menu", "#"),
        **{arrow: (f"Also {arrow}", "") for arrow in ("up", "down", "left", "right")},
    }
)
# A settings file may predate these commands, so each is left unbound if another command has its default key.
YIELDING_COMMANDS = frozenset({"hint", "dust", "boost", "danger", "chat", "ping", "table"})


def _resolve_key_binding(keys: dict[str, str], command: str) -> str:
    """Return the key of `command` under the custom bindings `keys`, or "" if it has none."""
    default_key = DEFAULT_KEY_BINDINGS[command][1]
    return keys.get(
        command, "" if command in YIELDING_COMMANDS and default_key in keys.values() else default_key
    )


def _get_key_binding_error(keys: dict[str, str], command: str) -> str | None:
    """Return why the binding of `command` in `keys` is invalid, or None."""
    key = keys[command]
    if command not in DEFAULT_KEY_BINDINGS:
        return format_unknown_name("command", command, DEFAULT_KEY_BINDINGS)
    if len(key) != 1 or key.isdigit() or key.isspace() or not key.isprintable():
        return "a key is one letter or sign; digits pick targets"
    for other_command, (label, _) in DEFAULT_KEY_BINDINGS.items():
        if other_command != command and _resolve_key_binding(keys, other_command) == key:
            return f"{key} is already the key for {label}"
    return None


def _validate_key_bindings(_: object, __: object, keys: dict[str, str]) -> None:
    for command in keys:
        if error_message := _get_key_binding_error(keys, command):
            raise ValueError(error_message)


@frozen
class Settings:
    theme: Literal["auto", "night", "day", "dark16", "light16", "mono"] = "auto"
    pace: Literal["slow", "normal", "fast", "instant"] = "normal"
    animation: bool = True
    units: Literal["feet", "metres"] = "feet"
    ascii: bool = False
    briefings: bool = True
    mouse: bool = True
    hints: Literal["request", "always"] = "request"
    prompts: Literal["few", "all"] = "few"
    keys: dict[str, str] = field(default=Factory(dict), validator=_validate_key_bindings)

    @property
    def reserved_keys(self) -> set[str]:
        """The rebound keys, which menu rows may not use, in addition to `RESERVED_KEYS`."""
        return set(self.keys.values())

    @property
    def command_keys(self) -> dict[str, str]:
        return {command: self.get_key_for_command(command) for command in DEFAULT_KEY_BINDINGS}

    def get_key_for_command(self, command: str) -> str:
        return _resolve_key_binding(self.keys, command)

    def find_command_for_key(self, key: str) -> str | None:
        """Return the command bound to `key`, or else to its lowercase form."""
        commands = {bound_key: command for command, bound_key in self.command_keys.items() if bound_key}
        return commands.get(key) or commands.get(key.lower())

    def convert_distance_units(self, text: str, protected_names: Collection[str] = ()) -> str:
        """Return `text` with its distances in `units`, leaving `protected_names` unchanged."""
        return text if self.units == "feet" else convert_to_metres(text, protected_names)


type SettingError = tuple[str, str]  # a setting's dotted name and the error message


def _parse_key_bindings(raw_bindings: Any, errors: list[SettingError]) -> dict[str, str]:
    """Return the valid entries of `raw_bindings`, and append to `errors` for each invalid one."""
    if not isinstance(raw_bindings, dict):
        raise ValueError('write names and values in braces, like {"undo": "U"}')
    keys = {
        normalize_toml_key(name): key.strip() if isinstance(key, str) else ""
        for name, key in raw_bindings.items()
    }
    while True:  # removing a binding restores its default key, which may conflict with another
        for command in reversed(keys):
            if error_message := _get_key_binding_error(keys, command):
                errors.append((f"keys.{command}", error_message))
                del keys[command]
                break
        else:
            return keys


def _parse_settings(raw_settings: dict[str, Any]) -> tuple[Settings, list[SettingError]]:
    """Return the valid settings in `raw_settings`, and an error for each invalid or unknown one."""
    settings, setting_fields = Settings(), fields_dict(Settings)
    errors: list[SettingError] = []
    for key, value in raw_settings.items():
        if (name := normalize_toml_key(key)) not in setting_fields:
            errors.append((name, format_unknown_name("setting", name, setting_fields)))
            continue
        try:
            if name == "keys":
                value = _parse_key_bindings(value, errors)
            elif name == "units" and isinstance(value, str) and normalize_toml_key(value) == "meters":
                value = "metres"
            settings = evolve(
                settings, **{name: converter.structure(value, setting_fields[name].type or object)}
            )
        except ValueError as error:
            errors.append((name, str(error)))
    return settings, errors


class SettingsStore:
    """Holds the `current` settings. `error_message` says what could not be read or written."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / "settings.json"
        self.error_message = ""
        self.on_change: Callable[[], None] = lambda: None
        self._pending_changes: dict[tuple[str, ...], Any] = {}
        file = SettingsFile(self._path)
        self.current, errors = _parse_settings(file.values)
        if file.error:
            self.error_message = sanitize_line(
                f"settings.json is ignored until it is fixed or replaced: {file.error}"
            )
        else:
            self._set_error_message(errors)

    def _set_error_message(self, errors: list[SettingError], backup_path: Path | None = None) -> None:
        """Several keys are listed before their descriptions, because the title screen shows two lines."""
        messages = []
        if backup_path:
            messages.append(f"The previous settings.json is kept as {backup_path.name}.")
        if errors:
            messages.append("Ignored in settings.json:")
            if len(errors) > 1:
                messages.append(", ".join(name for name, _ in errors) + ".")
            messages.append("; ".join(f"{name}: {message}" for name, message in errors))
        self.error_message = sanitize_line(" ".join(messages))

    def update_setting(self, name: str, value: Any) -> None:
        """Apply one setting, and write only that to the file, with any whose earlier write failed."""
        if name == "keys" and value:
            self._pending_changes |= {
                (name, command): value.get(command)
                for command, _ in value.items() ^ self.current.keys.items()
            }
        else:
            self._pending_changes = {
                path: item for path, item in self._pending_changes.items() if path[0] != name
            }
            self._pending_changes[name,] = value
        self.current = evolve(self.current, **{name: value})
        file = SettingsFile(self._path)
        old_errors = _parse_settings(file.values)[1]
        file.apply_settings_changes(self._pending_changes)
        errors = _parse_settings(file.values)[1]
        try:
            backup_path = file.write_settings_file(force_backup=not set(old_errors) <= set(errors))
        except OSError as error:
            self.error_message = (
                f"The settings could not be saved, so they last until you quit: {error.strerror}"
            )
        else:
            self._pending_changes = {}
            self._set_error_message(errors, backup_path)
        self.on_change()
