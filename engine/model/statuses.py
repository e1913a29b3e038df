"""Statuses and traits. A trait is a status that a monster has for the whole fight."""

from typing import Annotated, Literal, get_args

from attrs import frozen
from cattrs import override

from engine.model.entities import EntityId

NEVER_EXPIRES = 1 << 30
GUARD_REACH_FEET = 15

# The statuses that content may apply. Each ruleset defines their effects.
Condition = Literal[
    "stunned",
    "staggered",
    "held",
    "confused",
    "weakened",
    "blinded",
    "disarmed",
    "charmed",
    "cover",
    "inspired",
    "swift",
    "shielded",
    "hidden",
    "grounded",
    "lucky",
    "jinxed",
    "storing",
    "charged",
    "mighty",
]
Trait = Literal[
    "armoured",
    "swarm",
    "spined",
    "flying",
    "burrowing",
    "pack",
    "steady",
    "relentless",
    "frenzied",
    "bulletproof",
    "bladeproof",
    "quick",
    "guardian",
    "vengeful",
]
# Every status, with those that only the rules apply. Saves store the names as plain strings.
StatusName = Literal[
    Condition,
    Trait,
    "bound",
    "chilled",
    "cleaved",
    "copying",
    "crippled",
    "down",
    "exposed",
    "fleeing",
    "inert",
    "misled",
    "nullified",
    "provoked",
    "repeated",
    "seeded",
    "spoiled",
    "untouchable",
    "wary",
]

TRAITS = frozenset(get_args(Trait))
BUFFS = frozenset(
    {"cover", "inspired", "swift", "shielded", "hidden", "lucky", "storing", "charged", "mighty", "copying"}
)
UNCLEANSABLE_STATUSES = TRAITS | BUFFS | {"down", "bound", "inert", "fleeing"}  # not removed by `cleanse`

# These mean the same under both rulesets. `{n}` is the status's amount.
STATUS_DESCRIPTIONS = frozendict(
    {
        "armoured": "takes {n} less from each hit, at least 1, unless weakened",
        "bulletproof": "takes {n} less from each ranged weapon hit, at least 1, unless weakened",
        "bladeproof": "takes {n} less from each melee weapon hit, at least 1, unless weakened",
        "swarm": "takes at most {n} from a hit, unless it is an area's",
        "spined": "deals {n} to whoever hits it in melee",
        "flying": "hovers 10 ft up and crosses anything but walls; a swoop or a hold brings it low",
        "burrowing": "moves under fighters, barriers, rises and gaps",
        "pack": "+{n} to hit a target that another of its side stands beside",
        "steady": "cannot be pushed, pulled or thrown",
        "relentless": "after a stun it cannot be stunned again for a turn",
        "frenzied": "+{n} to hit",
        "quick": "has {n} more actions a turn, and may repeat its plain attack as often",
        "guardian": f"unless stunned, allies within {GUARD_REACH_FEET} ft take {{n}} less from each hit",
        "vengeful": "deals {n} to everyone but the first who hits it in a turn, unless it is stunned",
        "provoked": "has been hit this turn, so it strikes back at any other attacker",
        "repeated": "has repeated its plain attack this turn",
        "fleeing": "escapes with stolen Dust as its turn ends, unless held or stunned; beating it returns it",
        "wary": "cannot be stunned",
        "shielded": "absorbs the next {n} damage",
        "hidden": "can be targeted only from beside it",
        "lucky": "rolls for its attacks, and against it, get a spare die that counts in its favour",
        "jinxed": "rolls for its attacks, and against it, get a spare die that counts against it",
        "storing": "each point of damage that hits it adds {n} to its next weapon hit",
        "charged": "its next weapon hit deals {n} more",
        "mighty": "each of its weapon hits deals {n} more",
        "copying": "its weak Semblance ability is a copy of another's strong one",
        "misled": "cannot pick the one who misled it, unless beside them",
        "charmed": "can attack only the one who charmed it",
        "untouchable": "nothing can affect it",
        "grounded": "within reach of melee",
        "bound": "cannot act or be harmed until freed",
        "inert": "never moves or acts",
        "spoiled": "has only its plain attack this turn",
        "down": "cannot move or act",
    }
)


@frozen
class Status:
    """A status applied by `source` during turn `since` and removed when turn `until` ends.

    If a short, strong status overlaps a long, weak one, `amount` drops to `residual_amount` when turn
    `decay_turn` ends.
    """

    since: int
    until: int
    amount: int = 0
    source: EntityId | None = None
    decay_turn: Annotated[int, override(rename="wanes")] = NEVER_EXPIRES
    residual_amount: Annotated[int, override(rename="least")] = 0
