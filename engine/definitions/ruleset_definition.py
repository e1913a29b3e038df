"""What a ruleset registers: every class, limit and validator that shared code needs from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from attrs import frozen

from engine.definitions.campaign_rules import CampaignRules
from engine.model.abilities import Effect
from engine.model.components import Stats
from engine.model.ruleset import Ruleset
from engine.presentation.presenter import RulesPresenter

Span = tuple[float, float]  # inclusive
ANY = "*"  # in a table of limits, every field of the class that has no limit of its own
DISTANCE_SPAN: Span = (5, 320)
SMALL_SPAN: Span = (0, 10)
POSITIVE_SPAN: Span = (1, 20)
SCALING_SPANS: Mapping[str, Span] = frozendict(
    {"level": (1, 100), "count": (0.1, 5), "damage": (0.1, 20), "health": (0.1, 20), ANY: (-20, 50)}
)
MAX_LIST_LENGTH = 500

type ContentErrors = Iterator[tuple[str, str]]  # each is a key and an error message
type FieldLimits = Mapping[type, Mapping[str, Span]]


class EffectValidator(Protocol):
    def __call__(self, key: str, effects: tuple[Effect, ...], *, allow_strike: bool) -> ContentErrors: ...


@frozen
class DiceBudget:
    """A written encounter budget: `dice` damage dice for each hero, over `rounds` rounds."""

    dice: int
    rounds: int


@frozen
class TunableStat:
    """Fields of a stat block that the tuner raises together, by `step` for each step of difficulty."""

    name: str
    field_names: tuple[str, ...]
    step: int
    adds_durability: bool = False


@frozen(kw_only=True)
class RulesetDefinition[ConfigT = Any]:
    """One ruleset's entry in the registry. `ConfigT` is its `config_type`."""

    rules_type: type[Ruleset[Any, ConfigT]]
    presenter: RulesPresenter
    campaign_rules_type: type[CampaignRules]

    # The classes of its table in a hero's entry and in a foe's. Packs that were written before a ruleset
    # existed have neither, so a new ruleset leaves `requires_tables` unset.
    sheet_type: type[Stats]
    stat_block_type: type[Stats]
    requires_tables: bool = False

    value_ranges: FieldLimits
    list_lengths: FieldLimits
    # Takes the configuration to validate and the built-in one. Its keys are relative to the configuration.
    validate_config: Callable[[ConfigT, ConfigT, EffectValidator], ContentErrors]
    # The values of an ability's `roll`, and the further ones that only a foe's ability may have.
    get_roll_names: Callable[[ConfigT], Iterable[str]]
    get_defense_names: Callable[[ConfigT], Iterable[str]] | None = None
    get_dice_budget: Callable[[ConfigT], DiceBudget] | None = None
    tunable_stats: tuple[TunableStat, ...] = ()  # besides `health`
    faunus_attributes: tuple[str, ...] = ()  # if not empty, the values of a Faunus trait's `suits`
    sells_dust_by_kind: bool = False  # whether the shop's prices are keyed by kind of Dust

    # Tutorial hints, by question kind and by a menu item's rule id. `{auto}` and the like are keys.
    question_hints: Mapping[str, str] = frozendict()
    rule_hints: Mapping[str, str] = frozendict()
