"""The sources of Cool, their limits, and the pun action."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from re import findall
from typing import ClassVar

from attrs import frozen

from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.entities import HERO_ID, PLAYER_FACTION, EntityId
from engine.model.events import CoolChangedEvent, MessageEvent
from engine.roc.config import Complication
from engine.roc.state import CoolSource, RocFightState

COOL_BADGE = ("+Cool",)
MAX_PUN_LENGTH = 80
SUGGESTED_PUN_COUNT = 3
_COOL_SOURCE_LABELS: frozendict[CoolSource, str] = frozendict(
    {
        "tandem": "Teamwork",
        "role-play": "Well played",
        "crossfire": "Foe against foe",
        "lateral": "Lateral thinking",
        "vertical": "From on high",
        "desire": "True to themselves",
        "pun": "Dreadful",
    }
)


def can_earn_cool(fight: RocFightState, entity_id: EntityId, kind: CoolSource) -> bool:
    """Return whether `entity_id` can earn `kind` now. The party earns each kind once, and one per round."""
    return (
        kind not in fight.earned_cool_sources
        and fight.last_cool_round != fight.round
        and fight.get_faction(entity_id) == PLAYER_FACTION
        and not is_cool_reserved_for_hero(fight, entity_id)
    )


def count_teammate_cool_awards(fight: RocFightState) -> int:
    return len(fight.cool_earners) - fight.cool_earners.count(HERO_ID)


def is_cool_reserved_for_hero(fight: RocFightState, entity_id: EntityId) -> bool:
    """Return whether `entity_id` is a teammate, and the teammates have earned `teammate_cool` awards."""
    return entity_id != HERO_ID and 0 < fight.config.teammate_cool <= count_teammate_cool_awards(fight)


def make_latest_cool_award_earnable(fight: RocFightState) -> None:
    """After the party loses a Cool, allow its latest award in this fight to be earned again."""
    if fight.cool_earners and fight.config.regain_lost_cool:
        fight.cool_earners = fight.cool_earners[:-1]
        fight.earned_cool_sources = fight.earned_cool_sources[:-1]
        fight.last_cool_round = 0


def emit_cool_gain_event(
    fight: RocFightState,
    context: ActionContext,
    kind: CoolSource,
    entity_id: EntityId | None,
    change: int = 1,
) -> None:
    context.emit_event(
        CoolChangedEvent(
            f"roc.cool.{kind}",
            entity_id,
            change=change,
            total=fight.cool,
            cause=_COOL_SOURCE_LABELS[kind],
            also=("roc.cool",),
        )
    )


def award_cool(fight: RocFightState, context: ActionContext, entity_id: EntityId, kind: CoolSource) -> None:
    if can_earn_cool(fight, entity_id, kind):
        fight.cool += 1
        fight.earned_cool_sources += (kind,)
        fight.cool_earners += (entity_id,)
        fight.last_cool_round = fight.round
        emit_cool_gain_event(fight, context, kind, entity_id)
        if is_cool_reserved_for_hero(fight, entity_id) and fight.is_active(HERO_ID):
            text = "The team has done its part: the next Cool is up to {actor}."
            context.emit_event(MessageEvent("roc.cool", text, HERO_ID, tone="loud"))


def find_cool_source_earned_by_hit(
    fight: RocFightState,
    entity_id: EntityId,
    target: EntityId,
    *,
    takes_complication: bool,
    is_crossfire: bool,
) -> CoolSource | None:
    """Return the Cool source that a hit on `target` would earn (the rarest of several), or None."""
    if (
        not (takes_complication or is_crossfire or fight.vaulted_entities or fight.tandem_setups)
        or fight.last_cool_round == fight.round
    ):
        return None
    conditions: tuple[tuple[CoolSource, bool], ...] = (
        ("desire", takes_complication),
        ("crossfire", is_crossfire),
        ("vertical", entity_id in fight.vaulted_entities),
        ("tandem", fight.tandem_setups.get(fight.get_body_entity_id(target), (entity_id,)) != (entity_id,)),
    )
    return next(
        (kind for kind, is_met in conditions if is_met and can_earn_cool(fight, entity_id, kind)), None
    )


def record_tandem_setup(fight: RocFightState, entity_id: EntityId, foe: EntityId) -> None:
    if entity_id not in (ally_ids := fight.tandem_setups.get(foe, ())):
        fight.tandem_setups[foe] = (*ally_ids, entity_id)


@contextmanager
def track_tandem_setups(fight: RocFightState, entity_id: EntityId) -> Iterator[None]:
    """Record a tandem setup by `entity_id` on each enemy that moves or gains a status inside the block."""
    positions, statuses = fight.at.copy(), fight.statuses.copy()
    yield
    for foe in fight.get_enemies(entity_id):
        if foe in positions and (
            fight.at[foe] != positions[foe] or fight.statuses[foe].keys() - statuses[foe]
        ):
            record_tandem_setup(fight, entity_id, foe)


@lru_cache(maxsize=256)
def _does_hero_desire_match_keywords(desire: str, words: tuple[str, ...]) -> bool:
    """Return whether any word of `desire` starts with one of `words`."""
    return any(word.startswith(words) for word in findall(r"\w+", desire.lower()))


def find_complication(fight: RocFightState, entity_id: EntityId) -> Complication | None:
    """Return the first complication that matches the desire of `entity_id`, defaulting to the last one."""
    desire, complications = fight.profiles[entity_id].desire, fight.config.complications
    if not desire or not complications:
        return None
    return next(
        (
            candidate
            for candidate in complications
            if _does_hero_desire_match_keywords(desire, candidate.words)
        ),
        complications[-1],
    )


def _normalize_pun(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text.strip()


def list_unused_puns(fight: RocFightState, entity_id: EntityId) -> list[str]:
    """Return up to `SUGGESTED_PUN_COUNT` unused puns, selected by `entity_id` and the fight state."""
    unused_puns = [
        line
        for line in fight.config.puns
        if not fight.used_puns or _normalize_pun(line) not in fight.used_puns
    ]
    start_index = (entity_id * 7 + fight.turn + fight.at[entity_id] + sum(fight.health.values())) % (
        len(unused_puns) or 1
    )
    return (unused_puns[start_index:] + unused_puns[:start_index])[:SUGGESTED_PUN_COUNT]


def grant_pun_opportunity(fight: RocFightState, entity_id: EntityId) -> None:
    """Make `entity_id` eligible for a pun until their next action, if it is their turn."""
    if entity_id in fight.ready_entities and entity_id not in fight.pun_eligible_entities:
        fight.pun_eligible_entities += (entity_id,)


def format_pun_requirement(fight: RocFightState) -> str:
    margin = fight.config.pun_margin
    return f"a finishing blow or a hit {margin} over Defense" if margin else "a success"


def can_earn_pun_cool(fight: RocFightState, entity_id: EntityId) -> bool:
    return entity_id in fight.pun_eligible_entities and can_earn_cool(fight, entity_id, "pun")


@frozen
class PunAction(Action[RocFightState]):
    """A free action that is legal only directly after the actor meets `format_pun_requirement`."""

    tag: ClassVar[str] = "roc.pun"
    text: str

    def get_validation_error(self, fight: RocFightState) -> str | None:
        if self.actor not in fight.pun_eligible_entities:
            return f"only straight after {format_pun_requirement(fight)}"
        if not self.text.strip():
            return "say something first"
        if len(self.text) > MAX_PUN_LENGTH:
            return f"a one-liner has at most {MAX_PUN_LENGTH} characters"
        return None if self.text.isprintable() else "use printable characters only"

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, normalized_pun, groans = self.actor, _normalize_pun(self.text), fight.config.groans
        fight.pun_eligible_entities = tuple(
            [other_id for other_id in fight.pun_eligible_entities if other_id != entity_id]
        )
        context.emit_event(
            MessageEvent(
                "roc.cool.pun",
                '{actor}: "{detail}"',
                entity_id,
                target=None,
                detail=self.text.strip(),
                tone="speech",
            )
        )
        if groans and (
            allies := [
                ally
                for ally in fight.get_allies(entity_id)
                if ally != entity_id and ally not in fight.objective.targets
            ]
        ):
            listener, groan = (
                allies[len(normalized_pun) % len(allies)],
                groans[len(normalized_pun) % len(groans)],
            )
            context.emit_event(
                MessageEvent("roc.cool.pun", "{actor} {detail}", listener, detail=groan, is_consequence=True)
            )
        if normalized_pun in fight.used_puns:
            context.emit_event(
                MessageEvent("roc.cool.pun", "They have heard that one before.", is_consequence=True)
            )
        else:
            fight.used_puns += (normalized_pun,)
            award_cool(fight, context, entity_id, kind="pun")

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        earns_cool = (
            can_earn_cool(fight, self.actor, "pun") and _normalize_pun(self.text) not in fight.used_puns
        )
        return ActionPreview(
            f'Pun: "{self.text.strip()}"',
            "roc.cool.pun",
            cost="free",
            detail=self.text.strip() if earns_cool else "It earns no Cool now.",
            badges=COOL_BADGE if earns_cool else (),
        )
