"""Parts: the separately targetable pieces of a monster."""

from typing import Literal

from attrs import Factory, frozen

from engine.model.abilities import Effect
from engine.model.entities import EntityId
from engine.model.statuses import Condition, Trait

# These stay on the part that receives them. Every other status is applied to its body.
PART_STATUSES = frozenset({"weakened", "cleaved"})


@frozen(kw_only=True)
class PartSpec:
    """The fields of a part that packs and fights share.

    `health_percent` is its health, and `wound_percent` the damage to the body when it breaks, both as
    percentages of the body's maximum health. `guard` makes it harder to hit than the body, in units that each
    ruleset defines. `square` is where it is drawn: 1-based in the footprint's reading order, or 0 for the
    next one. When it breaks, `text` is logged, `effects` apply to the body, and the body's own guard falls by
    `guard_loss`.

    It can be targeted from phase `phase` on, once the part named `behind` is broken, and while the body has
    any of `exposed_by`, where `winding-up` means a declared windup. While it can be targeted, a part that
    `shields` receives the body's damage.
    """

    name: str
    health_percent: int
    text: str = ""
    guard: int = 0
    traits: dict[Trait, int] = Factory(dict)
    guard_loss: int = 0
    square: int = 0
    wound_percent: int = 0
    effects: tuple[Effect, ...] = ()
    shields: bool = False
    phase: int = 0
    behind: str = ""
    exposed_by: tuple[Literal[Condition, "winding-up"], ...] = ()


@frozen(kw_only=True)
class Part(PartSpec):
    """`ability_indexes` are the abilities of the body that require this part."""

    ability_indexes: tuple[int, ...] = ()


@frozen
class PartLink:
    """Identifies a part's entity as `Monster.parts[index]` of the entity `body`."""

    body: EntityId
    index: int
