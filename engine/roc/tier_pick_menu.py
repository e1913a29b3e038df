"""The menu that takes all the tier picks of one hit at once, also in place of declining to empower it."""

from collections import Counter
from typing import Self

from attrs import evolve, frozen

from engine.model.actions import Action
from engine.offers import assign_hotkeys
from engine.presentation.combined_answer import combine_prompt_answers
from engine.presentation.menus import Menu, MenuItem
from engine.roc.attack_forecast import format_damage_forecast
from engine.roc.attack_resolution import AttackResolution, PickTierAction, TierPrompt
from engine.roc.dust import list_collateral_targets
from engine.roc.empower import EmpowerPrompt
from engine.roc.state import RocFightState
from engine.roc.stats import TIER_EFFECTS, TierEffect
from engine.systems.damage_forecast import DamageForecast

type TierPicks = tuple[TierEffect, ...]

# The picks that only add damage come last in a label, and are abbreviated if there are several picks.
_DAMAGE_PICK_LABELS: frozendict[TierEffect, str] = frozendict({"maximize": "Max", "critical": "Crit"})


def _list_effective_tier_picks(picks: TierPicks) -> list[TierEffect]:
    """Return `picks` in label order. After Dispatch, only Collateral has an effect."""
    if "dispatch" in picks:
        picks = tuple(pick for pick in picks if pick in ("dispatch", "collateral"))
    return sorted(picks, key=lambda pick: (pick == "critical", pick == "maximize", -TIER_EFFECTS.index(pick)))


def _format_tier_picks(picks: TierPicks) -> str:
    if len(picks) == 1:
        return picks[0].capitalize()
    return ", ".join(
        _DAMAGE_PICK_LABELS.get(pick, pick.capitalize()) + (f" ×{count}" if count > 1 else "")
        for pick, count in Counter(_list_effective_tier_picks(picks)).items()
    )


@frozen
class PendingPicks:
    """The remaining picks of `resolution`. `leading_actions` lead from the real state to `fight`."""

    fight: RocFightState
    resolution: AttackResolution
    leading_actions: tuple[Action, ...] = ()

    @classmethod
    def from_pending_prompt(cls, fight: RocFightState) -> Self | None:
        """Return the picks of the pending tier prompt, or those that follow declining to empower, or None."""
        match prompt := fight.stack[-1]:
            case TierPrompt():
                return cls(fight, prompt.resolution)
            case EmpowerPrompt(result=AttackResolution() as result) if result.get_next_tier_margin(fight):
                next_state = fight.clone_state()
                next_state.pop_step()
                next_state.push_steps(TierPrompt(prompt.actor, result))
                return cls(next_state, result, (prompt.get_default_action(fight),))
        return None

    @property
    def remaining_tier_pick_count(self) -> int:
        return self.resolution.count_earned_tier_picks(self.fight) - len(self.resolution.picks)

    def _forecast_tier_pick_damage(self, picks: TierPicks) -> DamageForecast:
        return self.resolution.add_tier_picks(*picks).forecast_damage(self.fight, self.resolution.target)

    def _list_tier_pick_sequences(self) -> list[TierPicks]:
        """Return one legal sequence for each distinct result, by descending damage to the target."""
        sequences: list[TierPicks] = [()]
        for _ in range(self.remaining_tier_pick_count):
            sequences_by_result: dict[TierPicks, TierPicks] = {}
            for picks in sequences:
                prompt = TierPrompt(self.resolution.actor, self.resolution.add_tier_picks(*picks))
                for pick in prompt.list_legal_tier_picks(self.fight):
                    extended = (*picks, pick)
                    sequences_by_result.setdefault(tuple(_list_effective_tier_picks(extended)), extended)
            sequences = list(sequences_by_result.values())
        return sorted(
            sequences,
            key=lambda picks: (
                -self._forecast_tier_pick_damage(picks).effective_mean,
                len(_list_effective_tier_picks(picks)),
            ),
        )

    def _combine_tier_picks_into_answer(self, picks: TierPicks) -> Action:
        actions = (PickTierAction(self.resolution.actor, pick) for pick in picks)
        return combine_prompt_answers(*self.leading_actions, *actions)

    def find_lethal_prompt_answer(self) -> Action | None:
        """Return picks that are certain to defeat the target, if the hit can damage no other foe, or None."""
        resolution = self.resolution
        if resolution.attack_type == "throw" or list_collateral_targets(
            self.fight, resolution.actor, resolution.target
        ):
            return None
        picks = self._list_tier_pick_sequences()[0]
        return (
            self._combine_tier_picks_into_answer(picks)
            if self._forecast_tier_pick_damage(picks).defeat_chance == 1
            else None
        )

    def build_tier_picks_menu_item(self, picks: TierPicks) -> MenuItem:
        """Return the row of the legal sequence `picks`. Critical, which is always legal, completes it."""
        for _ in range(self.remaining_tier_pick_count - len(picks)):
            picks = (*picks, "critical")
        previews = {
            pick: PickTierAction(self.resolution.actor, pick).build_preview(self.fight)
            for pick in _list_effective_tier_picks(picks)
        }
        damage = self.resolution.add_tier_picks(*picks).get_damage(self.fight)
        damage_text = format_damage_forecast(
            damage, self._forecast_tier_pick_damage(picks), is_part=self.resolution.target in self.fight.parts
        )
        effects = [
            f"{preview.label}: {preview.outcome}"
            for pick, preview in previews.items()
            if pick not in _DAMAGE_PICK_LABELS
        ]
        return MenuItem(
            _format_tier_picks(picks),
            next(iter(previews.values())).rule,
            outcome=previews["dispatch"].outcome if "dispatch" in picks else damage_text,
            detail="; ".join(effects) or " and ".join(preview.label for preview in previews.values()),
            warning=" ".join(filter(None, (preview.warning for preview in previews.values()))),
            badges=tuple(badge for preview in previews.values() for badge in preview.badges),
            target=self.resolution.target,
            squares=sum(preview.squares for preview in previews.values()),
            action=self._combine_tier_picks_into_answer(picks),
        )

    def list_menu_items(self) -> list[MenuItem]:
        """Return the most damaging sequence that includes each effect, and a submenu of all the others."""
        sequences = self._list_tier_pick_sequences()
        best_by_effect: dict[TierEffect, TierPicks] = {}
        for picks in sequences:
            for pick in _list_effective_tier_picks(picks):
                best_by_effect.setdefault(pick, picks)
        main_sequences = list(dict.fromkeys(best_by_effect.values()))

        def build_other_menu() -> Menu:
            items = [
                self.build_tier_picks_menu_item(picks) for picks in sequences if picks not in main_sequences
            ]
            # The outcome moves to the details, which leaves the whole row to the long label.
            items = [evolve(item, outcome="", detail=f"{item.outcome}; {item.detail}") for item in items]
            return Menu("Other mixes", assign_hotkeys(items))

        items = [
            evolve(self.build_tier_picks_menu_item(picks), is_initial=picks == sequences[0])
            for picks in main_sequences
        ]
        if len(sequences) > len(main_sequences):
            items.append(MenuItem("Other mixes…", "roc.tier", open_submenu=build_other_menu, is_compact=True))
        return items
