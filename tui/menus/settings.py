"""The settings menu and its key binding submenus."""

from collections.abc import Mapping
from functools import partial

from attrs import evolve

from engine.presentation.menus import Menu, MenuItem, TextInput
from tui.menus.navigator import CommandItem, build_cycling_choice_menu_item
from tui.session.settings import DEFAULT_KEY_BINDINGS, PACE_SECONDS, SettingsStore

THEME_LABELS = frozendict(
    auto="Automatic",
    night="Night",
    day="Day",
    dark16="16 colours, dark",
    light16="16 colours, light",
    mono="No colour",
)
PACE_LABELS = frozendict({pace: pace.capitalize() for pace in PACE_SECONDS})
UNIT_LABELS = frozendict(feet="Feet", metres="Metres")
HINT_LABELS = frozendict(request="On request", always="Always")
PROMPT_LABELS = frozendict(few="Real choices", all="Every one")
SWITCH_LABELS = frozendict({True: "On", False: "Off"})


def build_settings_menu(store: SettingsStore) -> Menu:
    def build_item[T](label: str, key: str, name: str, *, labels: Mapping[T, str], detail: str) -> MenuItem:
        on_change = partial(store.update_setting, name)
        value: T = getattr(store.current, name)
        return build_cycling_choice_menu_item(
            label, key, labels, value=value, on_change=on_change, detail=detail
        )

    theme_detail = "Automatic follows the terminal's colours and NO_COLOR."
    pace_detail = "How long each NPC action is shown. Any key skips ahead."
    animation_detail = "Moves, attacks, Dust and damage play out on the map."
    mouse_detail = "Off leaves selecting text to the terminal. It applies from the next start."
    ascii_detail = "For terminals and fonts that lack line drawing."
    hints_detail = "Always: each question opens on the AI's suggestion, not on the plain action."
    prompts_detail = "Every one: no automatic defense or end of turn, and one pick at a time."
    items = (
        build_item("Theme", "t", "theme", labels=THEME_LABELS, detail=theme_detail),
        build_item("Pace", "p", "pace", labels=PACE_LABELS, detail=pace_detail),
        build_item("Animation", "a", "animation", labels=SWITCH_LABELS, detail=animation_detail),
        build_item("Distances", "d", "units", labels=UNIT_LABELS, detail="How distances are given."),
        build_item("ASCII only", "c", "ascii", labels=SWITCH_LABELS, detail=ascii_detail),
        build_item("Hints", "h", "hints", labels=HINT_LABELS, detail=hints_detail),
        build_item("Questions", "n", "prompts", labels=PROMPT_LABELS, detail=prompts_detail),
        build_item(
            "Briefings", "b", "briefings", labels=SWITCH_LABELS, detail="The card that opens a fight."
        ),
        build_item("Mouse", "m", "mouse", labels=SWITCH_LABELS, detail=mouse_detail),
        MenuItem(
            "Keys…",
            key="k",
            detail="Change the keys of a fight's commands.",
            open_submenu=partial(_build_key_bindings_menu, store),
        ),
    )
    return Menu("Settings", items)


def _build_key_bindings_menu(store: SettingsStore) -> Menu:
    items = [
        MenuItem(
            label,
            outcome=store.current.get_key_for_command(command),
            open_submenu=partial(_build_key_rebind_menu, store, command),
        )
        for command, (label, _) in DEFAULT_KEY_BINDINGS.items()
    ]
    reset_item = CommandItem("Restore the usual keys", on_select=partial(store.update_setting, "keys", {}))
    return Menu("Keys", (*items, reset_item))


def _build_key_rebind_menu(store: SettingsStore, command: str) -> Menu:
    def build_bind_item(text: str) -> MenuItem:
        keys = store.current.keys | {command: text.strip()}
        try:
            evolve(store.current, keys=keys)  # runs the validator
        except ValueError as error:
            return MenuItem("Use this key", disabled_reason=str(error))
        return CommandItem("Use this key", on_select=partial(store.update_setting, "keys", keys))

    return Menu(DEFAULT_KEY_BINDINGS[command][0], (), text_input=TextInput("New key", build_bind_item))
