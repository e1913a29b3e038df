"""The builder's rows that pick a preset Semblance, assemble one, or start a practice fight with it."""

from functools import partial

from attrs import evolve, frozen

from engine.campaign.builder.decisions import EditCharacterDecision, get_draft_sheet
from engine.campaign.builder.hero_form import HeroForm
from engine.campaign.builder.practice_fight import StartPracticeDecision
from engine.campaign.builder.semblance_descriptions import (
    WORKSHOP_RULE_ID,
    build_ability_as_resolved_in_fight,
    format_ability_description,
)
from engine.campaign.content import CampaignContent
from engine.campaign.decisions import build_decision_menu_item, build_menu_with_hotkeys
from engine.presentation.menus import Menu, MenuItem
from engine.setup.character_spec import (
    EFFECT_KINDS,
    SEMBLANCE_TIERS,
    CharacterSpec,
    SemblanceSpec,
    SemblanceTier,
    get_semblance_spec_error,
)
from engine.setup.semblance_assembly import MODIFIER_SLOTS, ModifierSlot, find_default_shape_modifier

DEFAULT_SEMBLANCE_NAME = "Semblance"
_SLOT_DESCRIPTIONS = frozendict(
    shape="Whom it reaches. The fewer, the stronger it is.",
    trigger="Makes it wait, and go off by itself later.",
    drawback="A price to the user that buys strength.",
)


def _replace_semblance_field(spec: SemblanceSpec, field_name: str, value: str) -> SemblanceSpec:
    return evolve(spec, **{field_name: value})


def _is_valid_semblance_spec(content: CampaignContent, spec: SemblanceSpec) -> bool:
    return get_semblance_spec_error(spec, content.semblance_effects, content.semblance_modifiers) is None


def replace_semblance_effect(
    content: CampaignContent, spec: SemblanceSpec, tier: SemblanceTier, effect_id: str
) -> SemblanceSpec:
    """Return `spec` with `effect_id` in `tier`, without modifiers or a preset's name for the old effect."""
    if effect_id == spec.get_effect_id(tier):
        return spec
    preset_names = {
        name
        for preset in content.creation_options.semblances
        for name in (preset.weak_name, preset.strong_name)
    }
    changes: dict[str, str] = {f"{tier}_{slot}": "" for slot in MODIFIER_SLOTS}
    if (spec.weak_name if tier == "weak" else spec.strong_name) in preset_names:
        changes[f"{tier}_name"] = ""
    return _replace_semblance_field(evolve(spec, **changes), tier, effect_id)


def list_offered_modifier_ids(
    content: CampaignContent, spec: SemblanceSpec, tier: SemblanceTier, slot: ModifierSlot
) -> list[str]:
    """Return the ids that can fill `slot` of `tier`. A drawback is offered only if it buys something."""
    field_name, offered_ids = f"{tier}_{slot}", []
    unmodified = build_ability_as_resolved_in_fight(
        content, _replace_semblance_field(spec, field_name, ""), tier
    )
    for modifier_id, modifier in content.semblance_modifiers.items():
        candidate = _replace_semblance_field(spec, field_name, modifier_id)
        if modifier.slot != slot or not _is_valid_semblance_spec(content, candidate):
            continue
        ability = build_ability_as_resolved_in_fight(content, candidate, tier)
        benefits = evolve(ability, effects=ability.effects[: len(unmodified.effects)])
        if slot != "drawback" or benefits != unmodified or candidate == spec:
            offered_ids.append(modifier_id)
    return offered_ids


@frozen
class _Workshop:
    """`semblance` is the hero's Semblance, or a default if they have none."""

    form: HeroForm
    semblance: SemblanceSpec

    @property
    def content(self) -> CampaignContent:
        return self.form.campaign.content

    def _replace_semblance_text(self, field_name: str, text: str) -> CharacterSpec:
        return evolve(self.form.spec, semblance=_replace_semblance_field(self.semblance, field_name, text))

    def _describe_ability(self, semblance: SemblanceSpec, tier: SemblanceTier) -> str:
        sheet = get_draft_sheet(self.form.campaign, self.form.hero_index)
        return format_ability_description(self.content, sheet, semblance, tier)

    def _build_choice_menu_item(
        self, label: str, outcome: str, detail: str, semblance: SemblanceSpec
    ) -> MenuItem:
        decision = EditCharacterDecision(
            evolve(self.form.spec, semblance=semblance), actor=self.form.hero_index
        )
        is_current = semblance == self.form.spec.semblance
        return evolve(
            build_decision_menu_item(self.form.campaign, decision),
            label=label,
            rule=WORKSHOP_RULE_ID,
            outcome="now" if is_current else outcome,
            detail=detail,
            is_initial=is_current,
        )

    def _list_semblance_preset_menu_items(self) -> list[MenuItem]:
        effects, items = self.content.semblance_effects, []
        for preset in self.content.creation_options.semblances:
            weak, strong = effects[preset.weak], effects[preset.strong]
            names = " + ".join(dict.fromkeys((weak.name, strong.name)))
            detail = " ".join(dict.fromkeys((preset.about, weak.about, strong.about)))
            items.append(self._build_choice_menu_item(preset.name, names, detail, preset))
        return items

    def _list_effect_menu_items(self, tier: SemblanceTier) -> list[MenuItem]:
        effects, items = self.content.semblance_effects, []
        for effect_id in sorted(effects, key=lambda name: EFFECT_KINDS.index(effects[name].kind)):
            effect, candidate = (
                effects[effect_id],
                replace_semblance_effect(self.content, self.semblance, tier, effect_id),
            )
            detail = f"{effect.about} {self._describe_ability(candidate, tier)}"
            items.append(self._build_choice_menu_item(effect.name, effect.kind, detail, candidate))
        return items

    def _get_empty_modifier_slot_label(self, tier: SemblanceTier, slot: ModifierSlot) -> str:
        if slot != "shape":
            return "None"
        ability = self.content.semblance_effects[self.semblance.get_effect_id(tier)].get_ability(tier)
        own_shape = find_default_shape_modifier(ability, self.content.semblance_modifiers)
        return own_shape.name if own_shape else "Its own"

    def _list_modifier_menu_items(self, tier: SemblanceTier, slot: ModifierSlot) -> list[MenuItem]:
        items = []
        for modifier_id in ("", *list_offered_modifier_ids(self.content, self.semblance, tier, slot)):
            modifier = self.content.semblance_modifiers.get(modifier_id)
            candidate = _replace_semblance_field(self.semblance, f"{tier}_{slot}", modifier_id)
            label = modifier.name if modifier else self._get_empty_modifier_slot_label(tier, slot)
            detail = f"{self._describe_ability(candidate, tier)} {modifier.about if modifier else ''}".strip()
            items.append(self._build_choice_menu_item(label, "", detail, candidate))
        return items

    def _list_semblance_tier_menu_items(self, tier: SemblanceTier) -> list[MenuItem]:
        content, semblance, title = self.content, self.semblance, tier.capitalize()
        effect = content.semblance_effects[semblance.get_effect_id(tier)]
        items = [
            MenuItem(
                f"{title} effect…",
                WORKSHOP_RULE_ID,
                outcome=effect.name,
                detail=effect.about,
                open_submenu=lambda: build_menu_with_hotkeys(
                    f"{title} effect", *self._list_effect_menu_items(tier)
                ),
            )
        ]
        for slot in MODIFIER_SLOTS if content.semblance_modifiers else ():
            modifier = content.semblance_modifiers.get(semblance.get_modifier_ids(tier).get(slot, ""))
            has_choices = bool(list_offered_modifier_ids(content, semblance, tier, slot))
            items.append(
                MenuItem(
                    f"{title} {slot}…",
                    WORKSHOP_RULE_ID,
                    outcome=modifier.name if modifier else self._get_empty_modifier_slot_label(tier, slot),
                    detail=modifier.about if modifier else _SLOT_DESCRIPTIONS[slot],
                    disabled_reason=None if has_choices else f"none suits {effect.name}",
                    open_submenu=partial(self._build_modifier_menu, tier, slot),
                )
            )
        name = build_ability_as_resolved_in_fight(content, semblance, tier).name
        return [
            *items,
            self.form.build_hero_field_menu_item(
                f"{title} name", name, partial(self._replace_semblance_text, f"{tier}_name")
            ),
        ]

    def _build_modifier_menu(self, tier: SemblanceTier, slot: ModifierSlot) -> Menu:
        return build_menu_with_hotkeys(
            f"{tier.capitalize()} {slot}", *self._list_modifier_menu_items(tier, slot)
        )

    def list_menu_items(self) -> list[MenuItem]:
        form, semblance = self.form, self.semblance
        return [
            MenuItem(
                "Preset…",
                WORKSHOP_RULE_ID,
                "p",
                detail="Start from a ready-made Semblance. Change any part of it afterwards.",
                disabled_reason=None if self.content.creation_options.semblances else "there are none",
                open_submenu=lambda: build_menu_with_hotkeys(
                    "Preset", *self._list_semblance_preset_menu_items()
                ),
            ),
            build_decision_menu_item(form.campaign, StartPracticeDecision(actor=form.hero_index), "t"),
            form.build_hero_field_menu_item(
                "Name", semblance.name, partial(self._replace_semblance_text, "name")
            ),
            form.build_hero_field_menu_item(
                "Description", semblance.about, partial(self._replace_semblance_text, "about")
            ),
            *(item for tier in SEMBLANCE_TIERS for item in self._list_semblance_tier_menu_items(tier)),
        ]


def build_semblance_workshop_menu_items(form: HeroForm) -> list[MenuItem]:
    effect_id = next(iter(form.campaign.content.semblance_effects))
    semblance = form.spec.semblance or SemblanceSpec(DEFAULT_SEMBLANCE_NAME, "", effect_id, strong=effect_id)
    return _Workshop(form, semblance).list_menu_items()
