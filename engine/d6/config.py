"""The configurable values of the ruleset, as read from content packs."""

from attrs import Factory, frozen

from engine.d6.stats import BUILTIN_DUST_KINDS, Attribute, DustKind
from engine.model.abilities import Effect
from engine.model.components import Difficulty
from engine.setup.level_scaling import ScalingRow


@frozen
class CustomDust:
    """A Dust kind defined by a pack. `does` is its menu text.

    If `resist` is None, `effects` apply on a hit, like gravity. Otherwise they apply when the target fails a
    roll of the `resist` attribute, like electricity. Cartridges with the same target share one roll, and each
    applies `effects`.
    """

    does: str
    effects: tuple[Effect, ...]
    resist: Attribute | None = None


@frozen
class RulesConfig:
    """Rule parameters, each documented in the built-in pack. Distances are in feet."""

    attributes: tuple[int, ...]
    aura: int
    weak_cost: int
    strong_cost: int
    keen_dice: int
    heavy_dice: int
    melee_reach: int
    longest_range: int
    actions: int
    dodge: int
    move: int
    move_per_agility: int
    move_per_aura: int
    leap: int
    heal_reach: int
    stabilize: int
    rounds_to_die: int
    free_captive: int
    fall: int
    loaded: int
    carried: int
    fire_dice: int
    ice_length: int
    ice_height: int
    wind_push: int
    resist: int
    platform_height: int
    dust_reach: int
    milestone_aura: int
    milestone_points: int
    highest_attribute: int
    budget: int
    budget_rounds: int
    grades: dict[Difficulty, tuple[ScalingRow, ...]]
    dust: dict[DustKind, CustomDust] = Factory(dict)
    adaptation: float = 0.0

    @property
    def dust_kinds(self) -> tuple[DustKind, ...]:
        return (*BUILTIN_DUST_KINDS, *self.dust)
