"""Builds the builder's rows that edit one field of a hero."""

from collections.abc import Callable, Iterable
from functools import partial
from string import ascii_lowercase

from attrs import evolve, frozen

from engine.campaign.builder.decisions import (
    EditCharacterDecision,
    EditSheetDecision,
)
from engine.campaign.decisions import build_decision_menu_item, build_menu_with_hotkeys
from engine.campaign.state import CampaignState
from engine.definitions.campaign_rules import SheetSetting
from engine.presentation.menus import RESERVED_KEYS, Menu, MenuItem, TextInput
from engine.setup.character_spec import CharacterSpec

type FieldChoices = Iterable[tuple[str, str, CharacterSpec]]  # label, description, resulting spec


def _assign_first_letter_hotkeys(items: list[MenuItem]) -> list[MenuItem]:
    """Give each initial to the first of `items` that starts with it, before any item takes a later letter."""
    used_keys, keyed_items = set(RESERVED_KEYS), []
    for item in items:
        initial = item.label[:1].lower()
        is_free = initial in ascii_lowercase and initial not in used_keys
        keyed_items.append(evolve(item, key=initial) if is_free else item)
        used_keys.add(initial)
    return keyed_items


@frozen
class HeroForm:
    """Builds the menu items that edit the hero at `hero_index`."""

    campaign: CampaignState
    hero_index: int
    spec: CharacterSpec

    def _build_choice_menu_item(self, label: str, description: str, spec: CharacterSpec) -> MenuItem:
        item = build_decision_menu_item(self.campaign, EditCharacterDecision(spec, actor=self.hero_index))
        is_current = spec == self.spec
        outcome = "now" if is_current else item.outcome
        return evolve(
            item, label=label, outcome=outcome, detail=description or item.detail, is_initial=is_current
        )

    def build_hero_field_menu_item(
        self,
        label: str,
        value: str,
        parse_text: Callable[[str], CharacterSpec] | None = None,
        list_choices: Callable[[], FieldChoices] = tuple,
        description: str = "",
    ) -> MenuItem:
        """Build an item whose submenu offers `list_choices`, a text input for `parse_text`, or both."""

        def build_submenu() -> Menu:
            items = [self._build_choice_menu_item(*choice) for choice in list_choices()]
            if parse_text is None:
                return build_menu_with_hotkeys(label, *_assign_first_letter_hotkeys(items))
            text_input = TextInput(
                label,
                lambda text: self._build_choice_menu_item(text, "", parse_text(text.strip())),
            )
            return Menu(
                label,
                tuple(
                    items or [self._build_choice_menu_item(value or "None", "Leave it as it is.", self.spec)]
                ),
                text_input=text_input,
            )

        return MenuItem(f"{label}…", outcome=value, detail=description, open_submenu=build_submenu)

    def build_sheet_setting_menu_item(self, setting: SheetSetting) -> MenuItem:
        def build_submenu() -> Menu:
            decisions = [
                EditSheetDecision(setting.name, choice.label, actor=self.hero_index)
                for choice in setting.choices
            ]
            return build_menu_with_hotkeys(
                setting.name, *map(partial(build_decision_menu_item, self.campaign), decisions)
            )

        return MenuItem(
            f"{setting.name}…",
            setting.rule,
            outcome=setting.value,
            detail=setting.description,
            open_submenu=build_submenu,
        )
